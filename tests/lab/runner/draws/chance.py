"""How a seed becomes a recipe. The weights are guesses, and a change of them changes every seed."""

import random
from dataclasses import replace

from .. import releases
from .events import EVENTS, can_follow
from .recipe import Recipe

KINDS = {
    "azure": dict(secret=3, key=1, certificate=1),
    "aws": dict(secret=6, parameter=2, key=2),
    "gcp": dict(secret=3, key=1),
    "vault": dict(secret=6, generic=3) if releases.ARE_OLD else dict(secret=6, kv1=2, generic=1),
    "kubernetes": dict(secret=5, unversioned=3, immutable=2),
}


class Dice(random.Random):
    def pick(self, **weights: int) -> str:
        return self.choices(list(weights), list(weights.values()))[0]


def draw(store: str, seed: int) -> Recipe:
    dice = Dice()
    dice.seed(f"{store}:{seed}")
    kind = dice.pick(**KINDS[store])
    meant = dice.pick(none=14, value=3, tag=2, secret=2)
    is_alone = meant != "none" and dice.random() < 0.4
    history = () if is_alone else _history(dice, EVENTS[store][kind])
    if meant == "value" and kind in ("key", "certificate"):
        meant = "tag"
    while (recipe := _configured(dice, store, history, kind, meant)).contradiction():
        pass
    while (placed := _in_a_team(dice, recipe)).contradiction():
        pass
    return placed


def _history(dice: Dice, events: dict[str, int]) -> tuple[str, ...]:
    history: tuple[str, ...] = ()
    for _ in range(dice.choice([1, 2, 2, 3])):
        possible = {event: weight for event, weight in events.items() if can_follow(event, history)}
        history += (dice.pick(**possible),) if possible else ()
    interlude = dice.pick(none=6, refresh=2, half_apply=2)
    at = dice.randint(1, len(history))
    return history if interlude == "none" else (*history[:at], interlude, *history[at:])


def _configured(dice: Dice, store: str, history: tuple[str, ...], kind: str, meant: str) -> Recipe:
    has_new_id = "move" in history or (store, kind) == ("aws", "secret") and "recreate" in history
    return Recipe(
        store,
        history,
        kind,
        value=dice.pick(literal=2, random=3, variable=3, write_only=1, ephemeral=1),
        ignore=dice.pick(none=4, value=5, all=1),
        shape=dice.pick(single=3, count=1, for_each=2, module=2, nested=1, module_each=1),
        container=dice.pick(managed=7, data=3, default=1, tfvars=1, cli_var=1, env_var=1),
        consumer=dice.pick(none=1, pin=3, versionless=2, data=2, output=1, typed=1),
        lifecycle=dice.pick(none=6, prevent_destroy=1, create_before_destroy=1),
        spelling=dice.pick(lower=4, mixed=1),
        provider=dice.pick(default=7, second=1),
        after_move=dice.pick(unchanged=1, updated=int(has_new_id)),
        backup=dice.pick(none=1, beside=1),
        meant=meant,
    )


def _in_a_team(dice: Dice, recipe: Recipe) -> Recipe:
    """How the value is laid out, and where and with which rights `guard` runs."""
    format = dice.pick(plain=3, json=2)
    backend = dice.pick(local=3, gitlab=2, http=1)
    clone = dice.pick(kept=1, fresh=1)
    changes_field = format == "json" and recipe.meant == "none" and dice.random() < 0.5
    return replace(
        recipe,
        format=format,
        backend=backend,
        clone=clone,
        refused=dice.pick(none=6, values=1, all=1),
        backup=recipe.backup if (backend, clone) == ("local", "kept") else "none",
        meant="field" if changes_field else recipe.meant,
    )
