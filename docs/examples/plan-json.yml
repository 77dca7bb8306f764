# .gitlab-ci.yml with a policy job that has only the plan's JSON: no checkout, no state and no Terraform.
# Replace OWNER with the account that has tfmend's repository. Give the policy job read access to the stores.
stages: [plan, policy]
variables:
  TFMEND_INSTALLER: https://raw.githubusercontent.com/OWNER/tfmend/v0.1.0/release/install
  TFMEND_RELEASE: https://github.com/OWNER/tfmend/releases/download/v0.1.0

plan:
  stage: plan
  image:
    name: hashicorp/terraform:1.15
    entrypoint: [""]
  script:
    - terraform init -input=false
    - terraform plan -input=false -out tfplan
    - terraform show -json tfplan > plan.json
  artifacts:
    paths: [plan.json, .tfmend-allow]
    # The JSON holds secrets.
    access: none
    expire_in: 1 hour

policy:
  stage: policy
  image: alpine:3
  variables:
    GIT_STRATEGY: empty
  before_script:
    - wget -q -O "$HOME/install-tfmend" "$TFMEND_INSTALLER"
    - sh "$HOME/install-tfmend" "$TFMEND_RELEASE" "$HOME/bin"
    - export PATH="$HOME/bin:$PATH"
  script:
    - tfmend guard --plan plan.json
