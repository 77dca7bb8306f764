name: tfmend guard
description: Stops a Terraform or OpenTofu apply that would destroy, overwrite or lose track of a live secret.
inputs:
  directory:
    description: The initialised Terraform directory.
    default: .
  plan:
    description: A saved plan in that directory, or its JSON. Without one, tfmend runs a plan.
    default: ""
  allow:
    description: The ADDRESS@MARK entries that guard printed for what is meant, one on each line. .tfmend-allow can hold them too.
    default: ""
  name:
    description: The stack's name in the pull request's comment. By default, the directory and its workspace.
    default: ""
  token:
    description: Writes the pull request's comment, and needs `pull-requests` write. An empty one turns the comment off.
    default: ${{ github.token }}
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
        STACK: ${{ inputs.name || inputs.directory }}
      run: bash "$GITHUB_ACTION_PATH/release/guard-step"
    - name: Update the pull request's comment
      if: ${{ !cancelled() }}
      continue-on-error: true
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        NAME: ${{ inputs.name }}
        DIRECTORY: ${{ inputs.directory }}
        JOB_INDEX: ${{ strategy.job-index }}
        STATUS: ${{ steps.guard.outputs.status }}
        VERDICT: ${{ steps.guard.outputs.comment }}
      run: bash "$GITHUB_ACTION_PATH/release/guard-comment"
