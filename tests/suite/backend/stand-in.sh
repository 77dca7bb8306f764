#!/bin/sh
# Stands in for terraform, tofu and terragrunt. $BACKEND holds the stored state, a log, and the test's scripts.
PATH=/usr/bin:/bin
[ "$1" != run ] || shift 2
case $1 in -chdir=*) cd "${1#-chdir=}" && shift ;; esac
echo "${0##*/} $* [$TF_WORKSPACE]" >> "$BACKEND/log"
step=$1
case $1 in state | workspace | info) step=$2 ;; esac
env > "$BACKEND/$step.env"
stored=$BACKEND/stored
[ ! -e zz_tfmend_override.tf ] || stored=$(sed -n 's/^ *path = "\(.*\)"/\1/p' zz_tfmend_override.tf)
serial() { sed -n 's/^  "serial": \([0-9]*\),/\1/p' "$1"; }

[ ! -e "$BACKEND/before-$step" ] || . "$BACKEND/before-$step"
case $step in
  pull) cat "$stored" ;;
  list) printf '* default\n  staging\n\n' ;;
  print) printf '{\n  "working_dir": "%s/.terragrunt-cache/work"\n}\n' "$PWD" ;;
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
