#!/bin/sh
# Stands in for Terraform, and records each argument of a change on a line of the file `calls`.
case "$1 $2" in
  'workspace show') echo "${WORKSPACE:-default}" ;;
  'workspace list') echo '  default' ;;
  'state pull') cat terraform.tfstate ;;
  'state rm')
    printf '%s\n' "$@" ${TF_CLI_ARGS_state_rm:+"$TF_CLI_ARGS_state_rm"} >> calls
    sed 's/"serial": 7/"serial": 8/' terraform.tfstate > next && mv next terraform.tfstate ;;
  import*)
    [ -z "${NO_VARIABLE:-}" ] || { echo 'Error: No value for required variable'; exit 1; }
    [ -f calls ] || { echo 'Error: Resource already managed by Terraform'; exit 1; }
    [ -z "${FORBIDDEN:-}" ] || exit 1
    printf '%s\n' "$@" >> calls ;;
  *) exit 64 ;;
esac
