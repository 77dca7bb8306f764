name: tfmend guard
description: Stops a Terraform or OpenTofu apply that would destroy, overwrite or lose track of a live secret.
inputs:
  directory:
    description: The initialised Terraform directory.
    default: .
  plan:
    description: A saved plan in that directory. Without one, tfmend runs a plan.
    default: ""
  allow:
    description: The ADDRESS@MARK entries that guard printed for what is meant, one on each line. .tfmend-allow can hold them too.
    default: ""
outputs:
  status:
    description: safe, harmful, unknown or error.
    value: ${{ steps.guard.outputs.status }}
  comment:
    description: A Markdown file with the verdict, for a pull request.
    value: ${{ steps.guard.outputs.comment }}
runs:
  using: composite
  steps:
    - name: Install tfmend, unless it is on the PATH
      shell: bash
      env:
        RELEASE: ${{ github.server_url }}/${{ github.action_repository }}/releases/download
      run: |
        command -v tfmend && exit
        version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
        bash "$GITHUB_ACTION_PATH/release/install" "$RELEASE/v$version" "$RUNNER_TEMP/tfmend"
        echo "$RUNNER_TEMP/tfmend" >> "$GITHUB_PATH"
    - id: guard
      name: Judge the plan
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        PLAN: ${{ inputs.plan }}
        ALLOW: ${{ inputs.allow }}
      run: bash "$GITHUB_ACTION_PATH/release/guard-step"
