"""Where the lab, the project and the installed tools are."""

import os
from pathlib import Path

LAB = Path(__file__).resolve().parent.parent
PROJECT = LAB.parent.parent
AZURE_CONTROL = LAB / "clouds" / "azure" / "ctl"
STATES = LAB.parent / "fixtures" / "states"
TOOLS = Path(os.environ["TFMEND_LAB"]).resolve()
PLUGINS = {"terraform": TOOLS / "env" / "plugins", "tofu": TOOLS / "tofu-plugins"}
