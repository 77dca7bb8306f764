# The server's repos.yaml, for --repo-config. Put tfmend on the server's PATH.
repos:
  - id: /.*/
    workflow: guarded
workflows:
  guarded:
    plan:
      steps:
        - init
        - plan
        # Atlantis chooses Terraform's version for each project, so it writes the JSON itself.
        - show
        - run: tfmend guard --plan "$SHOWFILE" --workspace "$WORKSPACE"
    apply:
      steps:
        # Again, because a secret can be rotated while the pull request waits.
        - run: tfmend guard --plan "$SHOWFILE" --workspace "$WORKSPACE"
        - apply
