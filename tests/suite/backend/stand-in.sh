#!/bin/sh
# Stands in for terraform, tofu and terragrunt. $BACKEND holds the stored state, a log, and the test's scripts.
PATH=/usr/bin:/bin
[ "$1" != run ] || shift 2
if [ "${0##*/} $1" = "terragrunt plan" ]; then
  env > "$BACKEND/terragrunt.env"
  cd .terragrunt-cache/work && shift || exit
  [ ! -e "$BACKEND/before-hook" ] || . "$BACKEND/before-hook"
  "$TG_TF_PATH" plan "$@" || exit
  [ ! -e "$BACKEND/after-hook" ] || . "$BACKEND/after-hook"
  exit
fi
case $1 in -chdir=*) cd "${1#-chdir=}" && shift ;; esac
echo "${0##*/} $* [$TF_WORKSPACE]" >> "$BACKEND/log"
step=$1
case $1 in state | workspace | info) step=$2 ;; esac
env > "$BACKEND/$step.env"
stored=$BACKEND/stored
for override in *_tfmend_override.tf; do
  [ -e "$override" ] || continue
  stored=$(sed -n 's/^ *path = "\(.*\)"/\1/p' "$override")
  [ "${TF_WORKSPACE:-default}" = default ] || stored=${stored%/*}/$TF_WORKSPACE/terraform.tfstate
done
serial() { sed -n 's/^  "serial": \([0-9]*\),/\1/p' "$1"; }

[ ! -e "$BACKEND/before-$step" ] || . "$BACKEND/before-$step"
case $step in
  pull) cat "$stored" ;;
  list) printf '* default\n  staging\n\n' ;;
  print) printf '{\n  "terraform_binary": "%s",\n  "working_dir": "%s/.terragrunt-cache/work"\n}\n' "${0%/*}/tofu" "$PWD" ;;
  plan) for word; do case $word in -out=*) : > "${word#-out=}" ;; esac; done ;;
  push)
    cat > "$BACKEND/pushed"
    new=$(serial "$BACKEND/pushed")
    if [ -e "$stored" ] && [ "$(serial "$stored")" -ge "$new" ]; then
      echo "Failed to write state: cannot overwrite existing state with serial $new with a different state" >&2
      exit 1
    fi
    sed "s/^  \"serial\": .*/  \"serial\": $((new + 1)),/" "$BACKEND/pushed" > "$stored" ;;
  init)
    printf '{"backend": {"type": "local", "config": {"path": "%s", "workspace_dir": "%s"}}}' \
      "$stored" "${stored%/*}" > .terraform/terraform.tfstate ;;
  show) if grep -q '"name": "a"' "$stored"; then cat "$BACKEND/plan-without"; else cat "$BACKEND/plan-with"; fi ;;
esac
[ ! -e "$BACKEND/after-$step" ] || . "$BACKEND/after-$step"
