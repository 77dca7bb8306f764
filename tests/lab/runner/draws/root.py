"""One case as tfmend sees it: a root module of its own, with its own state."""

import json
import shutil
import uuid
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..folder import Folder
from .cloud import TERRAFORM_SECONDS, Cloud
from .configuration import Configuration, Knowledge
from .outside import OUTSIDERS
from .recipe import Recipe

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
        # Where a remote backend would keep it: out of sight.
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
        if (own / "modules").exists():
            self.folder.run("terraform", "get")

    def variable_options(self, flag: str) -> list[str]:
        return [word for each in self.configuration.variable_arguments for word in (flag, each)]

    def state(self) -> State:
        if self.state_file.exists():
            return dict(json.loads(self.state_file.read_text()))
        return {"serial": 0, "lineage": str(uuid.uuid4()), "resources": [], "outputs": {}}

    def store_state(self, state: State) -> None:
        if self.recipe.backup == "beside" and self.state_file.exists():
            shutil.copy(self.state_file, self.folder.path / "terraform.tfstate.backup")
        self.state_file.write_text(json.dumps(state, indent=2) + "\n")

    def instances(self, type: str) -> list[dict[str, Any]]:
        """The attributes of each managed one."""
        return [
            instance["attributes"]
            for resource in self.state()["resources"]
            if (resource["mode"], resource["type"]) == ("managed", type)
            for instance in resource["instances"]
        ]
