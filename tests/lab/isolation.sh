# shellcheck shell=bash
# Keeps a shell from real clouds, credentials and metadata services. A cloud's own variables go on top.
# LAB_NOWHERE is a loopback HOST:PORT that forwards nothing.
unset "${!AWS_@}" "${!ARM_@}" "${!AZURE@}" "${!IDENTITY_@}" "${!MSI_@}" \
  "${!GOOGLE_@}" "${!GCLOUD_@}" "${!CLOUDSDK_@}" "${!GCE_@}" \
  "${!VAULT_@}" "${!BAO_@}" "${!KUBE@}" "${!CONSUL_@}" "${!PG@}" \
  "${!TF_TOKEN_@}" "${!TF_CLOUD_@}" "${!TF_HTTP_@}" "${!TFE_@}" \
  "${!ACTIONS_ID_TOKEN_@}" "${!SYSTEM_@}" "${!XDG_@}" GH_TOKEN GITHUB_TOKEN ALL_PROXY all_proxy

# Some tools ignore a cloud's endpoint variable, but none ignores the proxy.
export HTTP_PROXY="http://${LAB_NOWHERE:?}" HTTPS_PROXY="http://$LAB_NOWHERE" NO_PROXY=127.0.0.1,localhost
export http_proxy="$HTTP_PROXY" https_proxy="$HTTPS_PROXY" no_proxy="$NO_PROXY"

# Metadata services are called without a proxy.
export AWS_EC2_METADATA_DISABLED=true ARM_USE_MSI=false
export GCE_METADATA_HOST="$LAB_NOWHERE" GCE_METADATA_IP="$LAB_NOWHERE"

export TF_CLI_CONFIG_FILE=/dev/null TF_IN_AUTOMATION=1 TF_INPUT=0 CHECKPOINT_DISABLE=1
export POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off
