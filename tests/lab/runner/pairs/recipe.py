"""What a drawn pair is made of, and its configuration. Each side has a Vault server of its own."""

from dataclasses import astuple, dataclass

from ..draws.chance import Dice

SIDES = ("dev", "prod")
HISTORIES = dict(nothing=3, rotate=3, move=3, rotate_move=1)
PROVIDER = (
    'terraform {\n  required_providers {\n    vault = { source = "hashicorp/vault" }\n  }\n}\n'
)
NAMINGS = {
    "literal": '"@"',
    "argument": "var.name",
    "map": '{ dev = "@", prod = "@" }[var.side]',
}
SECRETS = {
    "kv2": ("vault_kv_secret_v2", 'mount = vault_mount.apps.path\nname = "db"'),
    "kv1": ("vault_kv_secret", 'path = "${vault_mount.apps.path}/db"'),
    "generic": ("vault_generic_secret", 'path = "${vault_mount.apps.path}/db"'),
}
LIFECYCLES = {
    "none": "",
    "ignore": "lifecycle {\nignore_changes = [data_json]\n}",
    "one_line": "lifecycle { create_before_destroy = false }",
}
# What replaces a stand-in for a database: the mount's own name, or another with the same text.
DATABASES = {"none": '"other"', "same_text": "local.names.database", "same": "local.names.mount"}


@dataclass(frozen=True)
class Pair:
    layout: str
    naming: str
    kind: str
    lifecycle: str
    database: str
    start: str
    dev: str
    prod: str

    @property
    def label(self) -> str:
        return " ".join(astuple(self))

    def events(self, side: str) -> list[str]:
        return str(getattr(self, side)).replace("nothing", "").split("_")

    def needs_person(self) -> str | None:
        """A fact of the recipe. Nothing that tfmend says can make one."""
        moved = [side for side in SIDES if "move" in self.events(side)]
        if len(moved) == 1 and self.naming == "literal":
            return "both sides take the name from one literal, and only one has moved"
        if moved and self.database == "same":
            return "the mount's name is the database's too"
        return None

    def files(self, name: str, addresses: dict[str, str]) -> dict[str, str]:
        files = {"modules/app/main.tf": self._module().replace("@", name)}
        if self.layout == "stacks":
            for side in SIDES:
                files[f"{side}/main.tf"] = _root(f'"{addresses[side]}"', f'"{side}"', f'"{name}"')
            return files
        declared = 'variable "address" {}\nvariable "name" {}\n'
        files["app/main.tf"] = declared + _root("var.address", "terraform.workspace", "var.name")
        for side in SIDES:
            files[f"app/{side}.tfvars"] = f'address = "{addresses[side]}"\nname = "{name}"\n'
        return files

    def _module(self) -> str:
        type, place = SECRETS[self.kind]
        return f"""{PROVIDER}
variable "side" {{}}
variable "name" {{}}

locals {{
names = {{ database = "@", mount = {NAMINGS[self.naming]} }}
}}

resource "vault_mount" "apps" {{
path = local.names.mount
type = "kv"
options = {{ version = "{2 if self.kind == "kv2" else 1}" }}
}}

resource "{type}" "db" {{
{place}
data_json = jsonencode({{ password = "s3cr3t-first" }})
{LIFECYCLES[self.lifecycle]}
}}

resource "terraform_data" "database" {{
triggers_replace = {DATABASES[self.database]}
}}
"""


def _root(address: str, side: str, name: str) -> str:
    provider = f'provider "vault" {{\naddress = {address}\nskip_child_token = true\n}}\n'
    call = f'module "app" {{\nsource = "../modules/app"\nside = {side}\nname = {name}\n}}\n'
    return f"{PROVIDER}\n{provider}\n{call}"


def draw(seed: int) -> Pair:
    dice = Dice()
    dice.seed(f"pair:{seed}")
    while (histories := (dice.pick(**HISTORIES), dice.pick(**HISTORIES))) == ("nothing",) * 2:
        pass
    return Pair(
        dice.pick(stacks=1, workspaces=1),
        dice.pick(literal=2, argument=1, map=1),
        dice.pick(kv2=2, kv1=1, generic=1),
        dice.pick(none=2, ignore=2, one_line=1),
        dice.pick(none=2, same_text=2, same=1),
        dice.pick(root=1, inside=1),
        *histories,
    )
