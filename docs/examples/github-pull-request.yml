# Judges each stack of a pull request, and keeps one comment up to date.
# Replace OWNER with the account that has tfmend's repository, and add your own sign-in to the cloud.
name: plan
on: pull_request
permissions:
  contents: read
  id-token: write
  pull-requests: write
jobs:
  plan:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        stack: [platform, orders]
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
      - run: terraform init -input=false && terraform plan -input=false -out tfplan
        working-directory: ${{ matrix.stack }}
      - uses: OWNER/tfmend@v0.1.0
        # Also after a failed plan, so that the comment does not keep an earlier verdict.
        if: ${{ !cancelled() }}
        with:
          directory: ${{ matrix.stack }}
          plan: tfplan
