"""What one case came to. A line of a results file holds one."""

from dataclasses import dataclass, field

# The classes of fault, one an invariant.
LOSS = "loss"
MISSED_HARM = "missed harm"
OTHER_FAULT = "other fault"
# Ends the name of a missed harm at an address for which `guard` printed an assumption.
ASSUMED = ", with an assumption"


@dataclass
class Result:
    store: str
    label: str
    seed: int | None
    folder: str = ""
    happened: list[str] = field(default_factory=list)
    # What the unrepaired twin's apply did: harmful, debatable, fails or safe.
    twin: str = ""
    twin_details: list[str] = field(default_factory=list)
    first_guard: int | None = None
    # Each has its `class`, its `name` and what it `says`.
    faults: list[dict[str, str]] = field(default_factory=list)
    # repaired, needs a person, stopped by a fault, or unjudged.
    ending: str = ""
    why: str = ""
    diary: list[str] = field(default_factory=list)
    # Since the draw's previous result, so that only a sum or a mean says anything.
    seconds: float = 0

    def blame(self, fault_class: str, name: str, says: str) -> None:
        fault = {"class": fault_class, "name": name, "says": says}
        if fault not in self.faults:
            self.faults.append(fault)

    @property
    def fault_names(self) -> set[str]:
        return {fault["name"] for fault in self.faults}

    @property
    def has_passed(self) -> bool:
        return not self.faults and self.ending != "unjudged"
