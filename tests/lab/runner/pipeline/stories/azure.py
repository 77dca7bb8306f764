"""Azure's resource groups."""

from ...hcl import block, resource
from ...outside import Outside
from ..kinds import GROUPS
from ..secrets import ROTATED, own
from ..story import Step, Story

NAME = "rg-platform"
IMPORT = block("import", "to = azurerm_resource_group.@", f'id = "{GROUPS}/{NAME}"')
GROUP = resource("azurerm_resource_group", "@", f'name = "{NAME}"', 'location = "westeurope"')


def _add_vault(cloud: Outside, id: str) -> None:
    cloud.azure("create-vault", f"kv-{id}", NAME)
    cloud.azure("rotate", f"kv-{id}", "theirs", own(ROTATED, id))


def _has_group(cloud: Outside, id: str) -> bool:
    """The stand-in leaves a deleted group's contents, which Azure deletes. So this reads the group."""
    return f"{GROUPS}/{NAME}".lower() in cloud.azure("dump")["resources"]


_DROPPED = [
    Step("a resource group", IMPORT + GROUP),
    Step("dropped, with another team's vault in it", "", outside=_add_vault, loses=_has_group),
]
STORIES = [Story("azure-group-dropped", "azure", _DROPPED)]
