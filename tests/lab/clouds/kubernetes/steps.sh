# Kubernetes steps for stage, solve and judge.
# shellcheck shell=bash
. "$LAB/clouds/none/steps.sh"

# secret NAMESPACE NAME FILTER: something of the live Secret, whose `data` is decoded.
secret() { kubectl -n "$1" get secret "$2" -o json | jq -r ".data |= map_values(@base64d) | $3"; }

# rotate NAMESPACE NAME PASSWORD
rotate() { kubectl -n "$1" patch secret "$2" -p "{\"stringData\": {\"password\": \"$3\"}}" > /dev/null; }

# intact ADDRESS NAMESPACE NAME PASSWORD: the Secret holds that password, and ADDRESS names that very object.
intact() {
  same "the password in $2/$3" "$(secret "$2" "$3" .data.password)" "$4"
  same "the state's uid of $2/$3" "$(held "$1" '.metadata[0].uid')" "$(secret "$2" "$3" .metadata.uid)"
}
