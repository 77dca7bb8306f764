# Replace OWNER with the account that has tfmend's repository, and add your own sign-in to the cloud.
name: apply
on:
  push:
    branches: [main]
permissions:
  contents: read
  id-token: write
jobs:
  apply:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
      - run: terraform init -input=false && terraform plan -input=false -out tfplan
      - uses: OWNER/tfmend@v0.1.0
        with:
          plan: tfplan
      - run: terraform apply tfplan
