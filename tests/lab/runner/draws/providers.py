"""Each store's provider, and the other place that its second configuration points to."""

from ..hcl import block

NAMES = {
    "azure": "azurerm",
    "aws": "aws",
    "gcp": "google",
    "vault": "vault",
    "kubernetes": "kubernetes",
}
SUBSCRIPTIONS = {
    "default": "11111111-1111-4111-8111-111111111111",
    "second": "22222222-2222-4222-8222-222222222222",
}
REGIONS = {"default": "us-east-1", "second": "eu-west-1"}
PROJECTS = {"default": "shop-prod", "second": "platform-prod"}


def declared(store: str, has_second: bool, second_server: str) -> str:
    """`second_server` is a Vault server's address, or a cluster's kubeconfig."""
    name = NAMES[store]
    sources = [f'{each} = {{ source = "hashicorp/{each}" }}' for each in (name, "random")]
    common = {
        "azure": ["features {}", 'resource_provider_registrations = "none"'],
        "aws": ["skip_metadata_api_check = true", "max_retries = 2"],
    }.get(store, [])
    first = f'project = "{PROJECTS["default"]}"' * (store == "gcp")
    second = {
        "azure": f'subscription_id = "{SUBSCRIPTIONS["second"]}"',
        "aws": f'region = "{REGIONS["second"]}"',
        "gcp": f'project = "{PROJECTS["second"]}"',
        "vault": f'address = "{second_server}"',
        "kubernetes": f'config_path = "{second_server}"',
    }[store]
    return (
        block("terraform", block("required_providers", *sources))
        + block(f'provider "{name}"', first, *common)
        + block(f'provider "{name}"', 'alias = "second"', second, *common) * has_second
    )
