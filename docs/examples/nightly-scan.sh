#!/bin/sh
# Scans every stack in envs/. It fails on a finding, and only warns of what could not be checked.
set -eu
for dir in envs/*/; do terraform -chdir="$dir" init -input=false; done
status=0
tfmend scan envs --live --format json > report.json || status=$?
jq -r '.verdict, (.findings[] | "\(.source) \(.address): \(.kind), \(.repair)")' report.json
case $status in
  0) ;;
  3) echo "Some references could not be checked." ;;
  *) exit "$status" ;;
esac
