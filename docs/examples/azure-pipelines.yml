# Replace OWNER with the account that has tfmend's repository, and `production` with your service connection.
# The agent needs Terraform on its PATH.
trigger: [main]
pool:
  vmImage: ubuntu-24.04
variables:
  TFMEND_INSTALLER: https://raw.githubusercontent.com/OWNER/tfmend/v0.1.0/release/install
  TFMEND_RELEASE: https://github.com/OWNER/tfmend/releases/download/v0.1.0
steps:
  - task: AzureCLI@2
    inputs:
      azureSubscription: production
      addSpnToEnvironment: true
      scriptType: bash
      scriptLocation: inlineScript
      inlineScript: |
        set -e
        curl -fsSL -o "$AGENT_TEMPDIRECTORY/install-tfmend" "$TFMEND_INSTALLER"
        sh "$AGENT_TEMPDIRECTORY/install-tfmend" "$TFMEND_RELEASE" "$AGENT_TEMPDIRECTORY/bin"
        export PATH="$AGENT_TEMPDIRECTORY/bin:$PATH"

        # Up to Terraform 1.10, the azurerm backend does not take a service connection's `az` login.
        ARM_SUBSCRIPTION_ID=$(az account show --query id --output tsv)
        export ARM_SUBSCRIPTION_ID ARM_CLIENT_ID="$servicePrincipalId" ARM_TENANT_ID="$tenantId"
        if [ -n "$idToken" ]; then
          # This token lasts about ten minutes. For a longer plan, apply in a second task.
          export ARM_USE_OIDC=true ARM_OIDC_TOKEN="$idToken"
        else
          export ARM_CLIENT_SECRET="$servicePrincipalKey"
        fi

        terraform init -input=false
        terraform plan -input=false -out tfplan
        tfmend guard --plan tfplan
        terraform apply tfplan
