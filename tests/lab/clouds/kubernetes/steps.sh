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

# manifest NAMESPACE NAME PASSWORD
manifest() {
  jq -n --arg namespace "$1" --arg name "$2" --arg password "$3" \
    '{apiVersion: "v1", kind: "Secret", metadata: {$namespace, $name}, stringData: {$password}}'
}

# read_by NAMESPACE DEPLOYMENT: the Secret that gives its first variable.
read_by() {
  kubectl -n "$1" get deployment "$2" -o 'jsonpath={.spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.name}'
}

# Starts a cluster in .lab/second. Its pids lie beside the first one's, so that `incident down` ends both.
start_second_cluster() {
  local file
  mkdir .lab/second
  "$LAB/clouds/kubernetes/start" .lab/second > /dev/null
  for file in .lab/second/*.pid; do mv "$file" ".lab/second-${file##*/}"; done
}
