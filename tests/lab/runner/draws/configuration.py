"""A recipe as Terraform files. Every root name has the case's tag, so that cases can share a root."""

import json
import re
from dataclasses import dataclass, field, replace

from ..hcl import block, joined
from . import providers, workload
from .recipe import Recipe
from .subjects import SUBJECTS

TENANT = "aaaaaaaa-0000-4000-8000-000000000001"
# Every value that the lab makes up begins with this.
SECRET_PREFIX = "s3cr3t-"
# In a JSON value, before and after the team changes that field.
HOST, CHANGED_HOST = "db1.internal", "db2.internal"


@dataclass(frozen=True)
class Knowledge:
    """What the team knows and wants when it writes the configuration."""

    # Of each object's container, by the object's name. Empty where there is none.
    ids: dict[str, str] = field(default_factory=dict)
    # The vault's resource group, the mount's path, or the namespace.
    place: str = ""
    pasted_reference: str = ""
    release: int = 1
    meant: str = "none"


@dataclass(frozen=True)
class Repetition:
    """How one block stands for all of a recipe's names."""

    argument: str
    name: str
    index: str = ""
    first_index: str = ""


def vault_name(recipe: Recipe, tag: str) -> str:
    return f"KV-{tag}" if recipe.spelling == "mixed" else f"kv-{tag}"


class Configuration:
    def __init__(self, recipe: Recipe, tag: str, knowledge: Knowledge) -> None:
        self.recipe, self.tag, self.knowledge = recipe, tag, knowledge
        self.subject = SUBJECTS[recipe.store, recipe.kind]
        self.files: dict[str, str] = {}
        self.variable_arguments: list[str] = []
        self.environment: dict[str, str] = {}
        self.root = ""
        alias = f"{providers.NAMES[recipe.store]}.second"
        self.provider = f"provider = {alias}" * (recipe.provider == "second")
        self.passed = f"providers = {{ {alias.partition('.')[0]} = {alias} }}" * bool(self.provider)

        container, value, repetition = self._container(), self._value(), self._repetition()
        if container and not recipe.shares_container and len(recipe.names) > 1:
            container += f"[{repetition.name}]"
        declare = self._in_root if recipe.shape in ("single", "count", "for_each") else self._called
        self._consumer(declare(repetition, container, value), container)
        if knowledge.meant == "secret":
            self._added(container)
        self.files[f"{tag}.tf"] = self.root

    def _container(self) -> str:
        """Its id as an expression. Empty if each object declares its own."""
        recipe, tag, place = self.recipe, self.tag, self.knowledge.place
        if recipe.container not in ("managed", "data"):
            return self._container_variable()
        if recipe.store == "azure":
            return self._key_vault()
        if recipe.store == "kubernetes":
            return self._namespace()
        if recipe.store != "vault":
            return ""
        if recipe.container == "data":
            # The provider has no data source for a mount, so the path is typed in.
            return f'"{place}"'
        is_tagged = self.knowledge.meant == "tag" and not self.subject.tags
        self.root += block(
            f'resource "vault_mount" "{tag}"',
            self.provider,
            f'path = "{place}"',
            'type = "kv"',
            f'options = {{ version = "{2 if recipe.kind == "secret" else 1}" }}',
            'description = "payments"' * is_tagged,
        )
        return f"vault_mount.{tag}.path"

    def _key_vault(self) -> str:
        query = [
            self.provider,
            f'name = "{vault_name(self.recipe, self.tag)}"',
            f'resource_group_name = "{self.knowledge.place}"',
        ]
        if self.recipe.container == "data":
            self.root += block(f'data "azurerm_key_vault" "{self.tag}"', *query)
            return f"data.azurerm_key_vault.{self.tag}.id"
        self.root += block(
            f'resource "azurerm_key_vault" "{self.tag}"',
            *query,
            'location = "westeurope"',
            f'tenant_id = "{TENANT}"',
            'sku_name = "standard"',
            "rbac_authorization_enabled = true",
            "public_network_access_enabled = false",
        )
        return f"azurerm_key_vault.{self.tag}.id"

    def _namespace(self) -> str:
        is_read = self.recipe.container == "data"
        head = f'{"data" if is_read else "resource"} "kubernetes_namespace_v1" "{self.tag}"'
        name = f'name = "{self.knowledge.place}"'
        self.root += block(head, self.provider, block("metadata", name))
        return f"{'data.' * is_read}kubernetes_namespace_v1.{self.tag}.metadata[0].name"

    def _container_variable(self) -> str:
        recipe, name, ids = self.recipe, f"{self.tag}_store", self.knowledge.ids
        is_map = not recipe.shares_container and len(recipe.names) > 1
        written = json.dumps(ids if is_map else ids[recipe.names[0]])
        raw = written if is_map else ids[recipe.names[0]]
        self.root += block(
            f'variable "{name}"',
            f"type = {'map(string)' if is_map else 'string'}",
            f"default = {written}" * (recipe.container == "default"),
        )
        if recipe.container == "tfvars":
            self.files[f"{self.tag}.auto.tfvars"] = f"{name} = {written}\n"
        elif recipe.container == "cli_var":
            self.variable_arguments.append(f"{name}={raw}")
        elif recipe.container == "env_var":
            self.environment[f"TF_VAR_{name}"] = raw
        return f"var.{name}"

    def _value(self) -> str:
        """Empty if the value is generated beside the object, or there is none."""
        if not self.recipe.has_value or self.recipe.value in ("random", "ephemeral"):
            return ""
        ending = "changed" if self.knowledge.meant == "value" else "configured"
        value = f"{SECRET_PREFIX}{self.tag}-{ending}"
        if self.recipe.value == "literal":
            return f'"{value}"'
        self.root += block(f'variable "{self.tag}_password"', "type = string", "sensitive = true")
        self.environment[f"TF_VAR_{self.tag}_password"] = value
        return f"var.{self.tag}_password"

    def _repetition(self) -> Repetition:
        names, first = json.dumps(self.recipe.names), json.dumps(self.recipe.names[0])
        if self.recipe.shape == "count":
            self.root += block("locals", f"{self.tag}_names = {names}")
            local = f"local.{self.tag}_names"
            counted = f"count = length({local})"
            return Repetition(counted, f"{local}[count.index]", "[count.index]", "[0]")
        if len(self.recipe.names) > 1:
            return Repetition(f"for_each = toset({names})", "each.key", "[each.key]", f"[{first}]")
        return Repetition("", first)

    def _in_root(self, repetition: Repetition, container: str, value: str) -> str:
        """Returns the reference that a consumer takes."""
        objects = Objects(self.recipe, self.tag, self.knowledge, repetition, self.provider)
        reference = objects.declare(f"{self.tag}_main", container, value)
        self.root += objects.text
        return reference

    def _called(self, repetition: Repetition, container: str, value: str) -> str:
        given = {"name": repetition.name, "store": container, "password": value}
        inputs = {name: expression for name, expression in given.items() if expression}
        name = providers.NAMES[self.recipe.store]
        source = f'{name} = {{ source = "hashicorp/{name}" }}'
        head = block("terraform", block("required_providers", source))
        head += "".join(block(f'variable "{each}"', "type = string") for each in inputs)
        objects = Objects(self.recipe, self.tag, self.knowledge, Repetition("", "var.name"), "")
        reference = objects.declare("main", container and "var.store", "var.password")
        module = head + objects.text + block('output "reference"', f"value = {reference}")
        if self.recipe.shape == "nested":
            self.files[f"modules/{self.tag}/inner/main.tf"] = module
            handed_on = [f"{each} = var.{each}" for each in inputs]
            module = head + block('module "inner"', 'source = "./inner"', *handed_on)
            module += block('output "reference"', "value = module.inner.reference")
        self.files[f"modules/{self.tag}/main.tf"] = module
        self.root += block(
            f'module "{self.tag}"',
            f'source = "./modules/{self.tag}"',
            repetition.argument,
            self.passed,
            *(f"{each} = {expression}" for each, expression in inputs.items()),
        )
        return f"module.{self.tag}{repetition.first_index}.reference"

    def _consumer(self, reference: str, container: str) -> None:
        tag, waits = self.tag, ""
        if "half_apply" in self.recipe.history:
            # A migration that fails in one release, before the consumer is updated.
            self.root += block(
                f'resource "terraform_data" "{tag}_migration"',
                f"triggers_replace = {self.knowledge.release}",
                block('provisioner "local-exec"', 'command = "test -z \\"$MIGRATION_FAILS\\""'),
            )
            waits = f"depends_on = [terraform_data.{tag}_migration]"
        if self.recipe.consumer == "typed":
            # Until the object exists there is nothing to paste, and a deployment needs a name.
            reference = json.dumps(self.knowledge.pasted_reference or "unset")
        if self.recipe.consumer == "output":
            self.root += block(f'output "{tag}_reference"', f"value = {reference}")
        elif self.recipe.consumer != "none" and self.recipe.store == "kubernetes":
            is_mounted, lines = self.recipe.consumer == "pin", (self.provider, waits)
            self.root += workload.deployment(f"{tag}_app", container, reference, is_mounted, *lines)
        elif self.recipe.consumer != "none":
            settings = f"input = {{ DB_PASSWORD = {reference} }}"
            self.root += block(f'resource "terraform_data" "{tag}_app"', settings, waits)

    def _added(self, container: str) -> None:
        plain = Recipe(self.recipe.store, (), self.recipe.kind)
        knowledge = replace(self.knowledge, meant="none")
        objects = Objects(plain, self.tag, knowledge, Repetition("", '"added"'), self.provider)
        value = f'"{SECRET_PREFIX}{self.tag}-added"'
        objects.declare(f"{self.tag}_added", container * plain.shares_container, value)
        self.root += objects.text


@dataclass
class Objects:
    """The blocks for a recipe's secrets, keys or certificates, in the root or in a module."""

    recipe: Recipe
    tag: str
    knowledge: Knowledge
    repetition: Repetition
    provider: str
    text: str = ""

    def __post_init__(self) -> None:
        self.subject = SUBJECTS[self.recipe.store, self.recipe.kind]
        self.is_tagged = self.knowledge.meant == "tag"

    def declare(self, label: str, container: str, value: str) -> str:
        """Returns the reference that a consumer takes to the first object."""
        subject, container = self.subject, container or self._parent(label)
        address = f"{subject.type}.{label}"
        arguments = [self._filled(line, container) for line in subject.arguments]
        holding = self._holding(label, value)
        tags = subject.tags * self.is_tagged
        if any("LABELS" in line for line in arguments):
            arguments, tags = (
                [line.replace("LABELS", tags).replace("  \n", "") for line in arguments],
                "",
            )
        self._add("resource", subject.type, label, *arguments, holding, tags, self._lifecycle())
        reference = subject.versionless if self.recipe.consumer == "versionless" else subject.pinned
        if self.recipe.consumer == "data":
            instance = address + self.repetition.index
            query = [self._filled(line, container).replace("@", instance) for line in subject.query]
            self._add("data", subject.type, label, *query)
            address, reference = f"data.{address}", subject.read or reference
        return reference.replace("@", address + self.repetition.first_index)

    def _add(self, mode: str, type: str, label: str, *lines: str) -> None:
        provider = self.provider * (type != "random_password")
        self.text += block(f'{mode} "{type}" "{label}"', provider, self.repetition.argument, *lines)

    def _filled(self, line: str, container: str) -> str:
        line = line.replace("TAG", self.tag).replace("NAME", self.repetition.name)
        # Nobody writes "${"db"}".
        return re.sub(r'\$\{"([^"]*)"\}', r"\1", line.replace("CONTAINER", container))

    def _parent(self, label: str) -> str:
        if not (parent := self.subject.parent):
            return ""
        name = joined(f"{self.tag}-", self.repetition.name)
        query = [f"{parent.name_attribute} = {name}", *parent.query]
        reference = f"{parent.type}.{label}{self.repetition.index}.id"
        if self.recipe.container == "data":
            self._add("data", parent.type, label, *query)
            return f"data.{reference}"
        tags = parent.tags * self.is_tagged
        self._add("resource", parent.type, label, *query, *parent.arguments, tags)
        return reference

    def _holding(self, label: str, value: str) -> str:
        if not (attribute := self.subject.value_attribute):
            return ""
        source, is_changed = self.recipe.value, self.knowledge.meant == "value"
        if source in ("random", "ephemeral"):
            mode = "resource" if source == "random" else "ephemeral"
            keepers = f"keepers = {{ turn = {1 + is_changed} }}" * (source == "random")
            self._add(mode, "random_password", label, "length = 20", "special = false", keepers)
            value = f"random_password.{label}{self.repetition.index}.result"
            value = value if source == "random" else f"ephemeral.{value}"
        has_new_host = self.knowledge.meant == "field"
        host = f'host = "{CHANGED_HOST if has_new_host else HOST}", '
        fields = f"{{ {host * (self.recipe.format == 'json')}password = {value} }}"
        if self.recipe.store == "kubernetes":
            value = fields
        elif self.recipe.format == "json" or self.recipe.store == "vault":
            value = f"jsonencode({fields})"
        if source in ("write_only", "ephemeral"):
            version = 2 if is_changed or has_new_host else 1
            counter = f"{attribute}_wo_{self.subject.write_only_counter} = {version}"
            return f"{attribute}_wo = {value}\n{counter}"
        return f"{attribute} = {value}"

    def _lifecycle(self) -> str:
        ignored = {"value": f"[{self.subject.value_attribute}]", "all": "all"}
        rules = [
            f"ignore_changes = {ignored.get(self.recipe.ignore)}" * (self.recipe.ignore != "none"),
            f"{self.recipe.lifecycle} = true" * (self.recipe.lifecycle != "none"),
        ]
        return block("lifecycle", *rules) if any(rules) else ""
