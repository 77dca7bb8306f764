"""One case as tfmend sees it: a root module of its own, with its own state."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..backends import http
from ..folder import Folder
from ..paths import PLUGINS
from .cloud import TERRAFORM_SECONDS, Cloud
from .configuration import Configuration, Knowledge
from .outside import OUTSIDERS
from .recipe import Recipe
from .refusal import Refusal

State = dict[str, Any]


class Root:
    def __init__(self, cloud: Cloud, recipe: Recipe, tag: str, work: Path) -> None:
        self.cloud, self.recipe, self.tag = cloud, recipe, tag
        self.folder = Folder(work / tag, TERRAFORM_SECONDS)
        self.folder.create()
        self.outsider = OUTSIDERS[recipe.store](cloud.folder, recipe, tag)
        self.knowledge = Knowledge()
        self.happened: list[str] = []
        self.state_file = self.folder.path / "terraform.tfstate"
        is_remote = recipe.backend != "local"
        self.remote = http.Store(keeps_history=recipe.backend == "gitlab") if is_remote else None
        self.refusal = Refusal(cloud.folder, recipe, tag)
        # A copy that the operator can get when tfmend asks for it. Until then it is out of sight.
        self.earlier_state = self.folder.private / "earlier.tfstate"

    def configure(self, **news: Any) -> None:
        self.knowledge = replace(self.knowledge, **news)
        self.configuration = Configuration(self.recipe, self.tag, self.knowledge)
        self.folder.write("providers.tf", self.cloud.providers(self.recipe.provider == "second"))
        for name, text in self.configuration.files.items():
            self.folder.write(name, text.rstrip() + "\n")
        home = {"TFMEND_HOME": str(self.folder.private / "tfmend")}
        self.folder.env = self.cloud.folder.env | home | self.configuration.environment

    def learn_of_containers(self) -> None:
        found = {name: self.outsider.container_id(name) for name in self.recipe.names}
        ids = {name: each or self.knowledge.ids.get(name, "") for name, each in found.items()}
        self.configure(ids=ids, place=self.outsider.place)

    def initialise(self) -> None:
        """Takes the providers of the merged root, which `init` installed from the lab's folder."""
        merged, own = self.cloud.folder.path, self.folder.path
        shutil.copytree(merged / ".terraform/providers", own / ".terraform/providers", True)
        shutil.copy(merged / ".terraform.lock.hcl", own)
        if self.remote:
            self.cloud.servers.enter_context(http.serve(self.remote))
            self.folder.write("backend.tf", self.remote.block)
            self.folder.run("terraform", "init", f"-plugin-dir={PLUGINS['terraform']}")
        elif (own / "modules").exists():
            self.folder.run("terraform", "get")
        self.folder.env |= self.refusal.impose(self.cloud.servers)

    @contextmanager
    def guards_folder(self) -> Iterator[Folder]:
        if self.recipe.clone == "kept":
            yield self.folder
            return
        clone = self.folder.on_another_machine(self.folder.path.with_name(f"{self.tag}-clone"))
        # A plain copy gives each file a new time. `.terraform` stands for the job's own `init`.
        shutil.copytree(
            self.folder.path,
            clone.path,
            symlinks=True,
            ignore=shutil.ignore_patterns(".lab", "*.backup"),
            copy_function=shutil.copy,
            dirs_exist_ok=True,
        )
        try:
            yield clone
        finally:
            shutil.rmtree(clone.path)

    def variable_options(self, flag: str) -> list[str]:
        return [word for each in self.configuration.variable_arguments for word in (flag, each)]

    def stored(self) -> bytes:
        """Empty before the first apply."""
        if self.remote:
            return self.remote.state
        return self.state_file.read_bytes() if self.state_file.exists() else b""

    def state(self) -> State:
        if stored := self.stored():
            return dict(json.loads(stored))
        return {"serial": 0, "lineage": str(uuid.uuid4()), "resources": [], "outputs": {}}

    def store_state(self, state: State) -> None:
        text = json.dumps(state, indent=2) + "\n"
        if self.remote:
            self.remote.write(text.encode())
            return
        if self.recipe.backup == "beside" and self.state_file.exists():
            shutil.copy(self.state_file, self.folder.path / "terraform.tfstate.backup")
        self.state_file.write_text(text)

    def instances(self, type: str) -> dict[str, dict[str, Any]]:
        """The attributes of each managed one, by its address."""
        return {
            _address(resource, instance): instance["attributes"]
            for resource in self.state()["resources"]
            if (resource["mode"], resource["type"]) == ("managed", type)
            for instance in resource["instances"]
        }


def _address(resource: dict[str, Any], instance: dict[str, Any]) -> str:
    address = ".".join(filter(None, [resource.get("module"), resource["type"], resource["name"]]))
    if "index_key" in instance:
        address += f"[{json.dumps(instance['index_key'])}]"
    # An old object waits beside its successor when a replacement fails half way.
    return f"{address} (deposed {instance['deposed']})" if "deposed" in instance else address
