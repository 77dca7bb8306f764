"""Results as text."""

from collections import Counter
from collections.abc import Callable

from .result import ASSUMED, LOSS, MISSED_HARM, OTHER_FAULT, Result


def _has(fault_class: str) -> Callable[[Result], bool]:
    return lambda result: any(fault["class"] == fault_class for fault in result.faults)


def _misses_only_by_assumption(result: Result) -> bool:
    missed = [fault["name"] for fault in result.faults if fault["class"] == MISSED_HARM]
    return bool(missed) and all(name.endswith(ASSUMED) for name in missed)


COLUMNS: dict[str, Callable[[Result], bool]] = {
    "cases": lambda _: True,
    "twin harmed": lambda result: result.twin == "harmful",
    "repaired": lambda result: result.ending == "repaired",
    "needs a person": lambda result: result.ending == "needs a person",
    LOSS: _has(LOSS),
    MISSED_HARM: _has(MISSED_HARM),
    "of these, assumed": _misses_only_by_assumption,
    OTHER_FAULT: _has(OTHER_FAULT),
    "unjudged": lambda result: result.ending == "unjudged",
}


def line(result: Result) -> str:
    word = "FAIL" if not result.has_passed else "ok" if result.ending == "repaired" else "person"
    faults = f"  [{', '.join(sorted(result.fault_names)) or result.why}]" * (word == "FAIL")
    return f"{word:<6} {'' if result.seed is None else result.seed:>5} {result.label}{faults}"


def story(result: Result) -> str:
    lines = [
        f"folder: {result.folder}",
        f"happened: {', '.join(result.happened) or 'nothing'}",
        f"twin: {result.twin} {result.twin_details}",
        *"\n".join(result.diary).splitlines(),
        f"ending: {result.ending}{f': {result.why}' * bool(result.why)}",
        *("{class}: {name}: {says}".format_map(fault) for fault in result.faults),
    ]
    return "\n    ".join([line(result), *lines]) + "\n"


def summary(results: list[Result]) -> str:
    stores = sorted({result.store for result in results})
    groups = {store: [each for each in results if each.store == store] for store in stores}
    groups |= {"all": results} if len(stores) > 1 else {}
    lines = ["  ".join(["store", *COLUMNS, "s a case"])]
    for name, group in groups.items():
        cells = [f"{sum(map(test, group)):>{len(title)}}" for title, test in COLUMNS.items()]
        seconds = sum(result.seconds for result in group) / len(group)
        lines.append("  ".join([f"{name:<5}", *cells, f"{seconds:8.1f}"]))
    reasons = Counter(f"fault: {name}" for result in results for name in result.fault_names)
    reasons.update(f"person: {each.why}" for each in results if each.ending == "needs a person")
    lines += [f"{count:>5}  {reason}" for reason, count in sorted(reasons.items())]
    return "\n".join(lines)
