# Shell functions for the stage scripts of this folder.
# shellcheck shell=bash

# record NAME COMMAND...: adds NAME.tf.later to the configuration for one run, which must fail, and keeps NAME.log.
record() {
  cp "$1.tf.later" "$1.tf"
  if terraform "${@:2}" -no-color -parallelism=30 > "$1.log" 2>&1; then fail "terraform $2 was meant to fail"; fi
  rm "$1.tf"
}

record_all() {
  record reads plan -refresh=false
  record writes apply -refresh=false -auto-approve
}
