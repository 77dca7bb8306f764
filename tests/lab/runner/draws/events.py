"""What can happen to each kind of object outside Terraform. The weights are guesses."""

# Runs of Terraform among the events: `apply -refresh-only`, and an apply that fails half way.
INTERLUDES = ("refresh", "half_apply")

_ROTATIONS = dict(rotate=5, rotate_twice=2)
_REMOVALS = dict(purge=2, recreate=2)
_DISABLINGS = dict(disable_old=4, disable_newest=2)
_DESTRUCTIONS = dict(destroy_old=4, destroy_newest=2)
_OF_CONTAINER = dict(vault_purge=1, vault_recreate=2, move=2)
_AZURE = _ROTATIONS | _REMOVALS | _DISABLINGS | _OF_CONTAINER
_AZURE |= dict(expire=2, soft_delete=3, vault_delete=2, recover=6)
_KV1 = dict(rotate=5) | _REMOVALS | _OF_CONTAINER
_IMMUTABLE = _REMOVALS | dict(recreate=4, annotate=1, vault_purge=1, vault_recreate=2)
_MUTABLE = _IMMUTABLE | dict(recreate=2, rotate=4, add_key=2)
_MUTABLE |= dict(rotate_by_manifest=2, rotate_server_side=2, rotate_traceless=1)

EVENTS: dict[str, dict[str, dict[str, int]]] = {
    "azure": {"secret": _AZURE, "key": _AZURE, "certificate": _AZURE},
    "aws": {
        "secret": _ROTATIONS | _REMOVALS | dict(roll_back=3, pending=1, soft_delete=3, recover=5),
        "parameter": _ROTATIONS | _REMOVALS,
        "key": dict(disable_newest=2, soft_delete=3, recover=3),
    },
    "gcp": {
        "secret": _ROTATIONS | _REMOVALS | _DISABLINGS | _DESTRUCTIONS | dict(recover=3),
        "key": _ROTATIONS | _DISABLINGS | _DESTRUCTIONS | dict(recover=3),
    },
    "vault": {
        "secret": _KV1
        | _DESTRUCTIONS
        | dict(rotate_twice=2, disable_old=3, soft_delete=3, recover=4),
        "kv1": _KV1,
        "generic": _KV1,
    },
    "kubernetes": {"secret": _MUTABLE, "unversioned": _MUTABLE, "immutable": _IMMUTABLE},
}


def can_follow(event: str, past: tuple[str, ...]) -> bool:
    """By a rough model. The store has the last word."""
    standing, versions, is_disabled = "live", 1, False
    for earlier in past:
        versions += {"rotate": 1, "rotate_twice": 2}.get(earlier, 0)
        if earlier in ("recreate", "vault_recreate"):
            standing, versions, is_disabled = "live", 1, False
        elif earlier in ("soft_delete", "vault_delete", "purge", "vault_purge"):
            standing = earlier
        elif earlier == "recover":
            standing, is_disabled = "live", False
        elif earlier == "disable_newest":
            is_disabled = True
    if past and event == past[-1] and event != "rotate":
        return False
    match event:
        case "recover":
            return is_disabled or standing in ("soft_delete", "vault_delete")
        case "vault_recreate":
            return True
        case "vault_purge":
            return standing != "vault_purge"
        case "recreate" | "vault_delete":
            return standing not in ("vault_delete", "vault_purge")
        case "purge":
            return standing in ("live", "soft_delete")
        case "disable_old" | "destroy_old" | "roll_back":
            return standing == "live" and versions > 1
        case "move":
            return standing == "live" and "move" not in past
    return standing == "live"
