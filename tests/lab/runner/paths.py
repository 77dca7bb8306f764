"""Where the lab, the project and the installed tools are."""

import os
from pathlib import Path

from . import releases

LAB = Path(__file__).resolve().parent.parent
PROJECT = LAB.parent.parent
AZURE_CONTROL = LAB / "clouds" / "azure" / "ctl"
STATES = LAB.parent / "fixtures" / "states"
TOOLS = Path(os.environ["TFMEND_LAB"]).resolve()
# Terraform and its providers, in the chosen releases.
RELEASES = TOOLS / ("old" if releases.ARE_OLD else "env")
PLUGINS = {"terraform": RELEASES / "plugins", "tofu": TOOLS / "tofu-plugins"}
