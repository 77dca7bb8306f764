# .gitlab-ci.yml. Replace OWNER with the account that has tfmend's repository, and add your own sign-in to the cloud.
variables:
  TFMEND_INSTALLER: https://raw.githubusercontent.com/OWNER/tfmend/v0.1.0/release/install
  TFMEND_RELEASE: https://github.com/OWNER/tfmend/releases/download/v0.1.0

apply:
  image:
    name: hashicorp/terraform:1.15
    # The image starts Terraform, and GitLab needs a shell.
    entrypoint: [""]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: production
  before_script:
    - wget -q -O "$HOME/install-tfmend" "$TFMEND_INSTALLER"
    - sh "$HOME/install-tfmend" "$TFMEND_RELEASE" "$HOME/bin"
    - export PATH="$HOME/bin:$PATH"
  script:
    - terraform init -input=false
    - terraform plan -input=false -out tfplan
    - tfmend guard --plan tfplan
    - terraform apply tfplan
