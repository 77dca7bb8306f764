#!/bin/sh
# Terragrunt runs this in place of Terraform. All but tfmend's own plan is passed on unchanged.
# That plan gets the unit's inputs, credentials and extra_arguments, and can be sent to a scratch directory.
private=$TFMEND_RELAY_PRIVATE
twin=$TFMEND_RELAY_TWIN
case " $* " in
  " plan"*" -out=$private/plan "*) shift ;;
  *) exec "$TFMEND_RELAY_ENGINE" "$@" ;;
esac

engine() { "$TFMEND_RELAY_ENGINE" ${twin:+"-chdir=$twin"} "$@"; }

# Prints a word in single quotes, without giving it to another process as an argument.
quote() {
  rest=$1
  printf " '"
  while [ "${rest#*\'}" != "$rest" ]; do
    printf '%s' "${rest%%\'*}'\"'\"'"
    rest=${rest#*\'}
  done
  printf "%s'" "$rest"
}

# The operator's variables must follow the unit's to overrule them, and stay out of the arguments. So all go into one text.
options="$TF_CLI_ARGS_plan $TF_CLI_ARGS"
variables=
previous=
for word; do
  options=$options$(quote "$word")
  case $previous in -var | -var-file | --var | --var-file) variables=$variables$(quote "$previous=$word") ;; esac
  case $word in -var=* | -var-file=* | --var=* | --var-file=*) variables=$variables$(quote "$word") ;; esac
  previous=$word
done
printf '%s' "$options" > "$private/options" || exit
unset TF_CLI_ARGS TF_CLI_ARGS_show TF_CLI_ARGS_state TF_CLI_ARGS_state_push TF_LOG TF_LOG_CORE TF_LOG_PROVIDER TF_LOG_PATH
export TF_CLI_ARGS_plan="$options $TFMEND_RELAY_OPTIONS"
if [ -n "$TFMEND_RELAY_IS_TOFU" ]; then
  export TF_CLI_ARGS_show="$variables $TFMEND_RELAY_VARIABLES"
  export TF_CLI_ARGS_state_push="$TF_CLI_ARGS_show" TF_CLI_ARGS_state_pull="$TF_CLI_ARGS_show"
fi

if [ -n "$twin" ]; then
  unset TF_DATA_DIR
  export TF_WORKSPACE="$TFMEND_RELAY_WORKSPACE"
  # A hook may have made files since the twin was filled.
  for name in *; do
    case $name in terraform.tfstate* | errored.tfstate | terragrunt.hcl*) continue ;; esac
    [ -e "$twin/$name" ] || [ -L "$twin/$name" ] || ln -s "$PWD/$name" "$twin/$name" || exit
  done
  # Terragrunt may run this again after an error.
  if [ -e "$private/state" ]; then
    engine state push - < "$private/state" && rm "$private/state" || exit
  fi
  case $TFMEND_RELAY_STEP in
    push) : > "$private/shown"; exit ;;
    pull) engine state pull > "$private/pulled" && mv "$private/pulled" "$private/shown"; exit ;;
  esac
fi

rm -f "$private/plan" "$private/shown"
engine plan -input=false -lock=false -detailed-exitcode=false -json "-out=$private/plan"
status=$?
[ "$status" != 0 ] || : > "$private/planned"
[ ! -e "$private/plan" ] || engine show -json "$private/plan" > "$private/shown" || rm -f "$private/shown"
exit "$status"
