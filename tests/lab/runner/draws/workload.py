"""A deployment that uses a Secret. The lab's cluster runs no pod for it."""

from ..hcl import block, resource


def deployment(label: str, namespace: str, secret: str, is_mounted: bool, *lines: str) -> str:
    """`namespace` and `secret` are expressions for their names."""
    key = block("secret_key_ref", f"name = {secret}", 'key = "password"')
    variable = block("env", 'name = "DB_PASSWORD"', block("value_from", key))
    volume = block("volume", 'name = "db"', block("secret", f"secret_name = {secret}"))
    container = block("container", 'name = "app"', 'image = "app:1"', variable * (not is_mounted))
    template = block(
        "template",
        block("metadata", 'labels = { app = "app" }'),
        block("spec", container, volume * is_mounted),
    )
    return resource(
        "kubernetes_deployment_v1",
        label,
        *lines,
        "wait_for_rollout = false",
        block("metadata", 'name = "app"', f"namespace = {namespace}"),
        block("spec", block("selector", 'match_labels = { app = "app" }'), template),
    )
