"""Which methods run, at what scale and with which settings."""

import hashlib
import json
import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from learning.checks import look_up
from learning.encoders import ENCODERS
from learning.encoders.recipe import Recipe
from learning.errors import SirlError
from learning.experiments.measurements import EncoderSpec
from learning.experiments.scales import PRESETS, Scale
from learning.experiments.worlds import WORLDS
from learning.extras import installed, missing_extra
from learning.plugins import naming_plugin, source_digest
from learning.settings import read_settings


def recipe_of(method: str) -> Recipe | None:
    row = ENCODERS[method]
    with naming_plugin(method, row.fit, row.is_plugin):
        fit = pkgutil.resolve_name(row.fit)
    return fit if isinstance(fit, Recipe) else None


def missing_world(world: str) -> SirlError:
    return missing_extra(str(WORLDS[world].extra), f"The world {world}")


@dataclass(frozen=True)
class Plan:
    preset: str
    scales: Mapping[str, Scale]  # of the worlds that run
    added: tuple[str, ...]  # methods beyond each experiment's own
    only: tuple[str, ...]  # if not empty, an experiment keeps only these of its own methods
    settings: Mapping[str, Mapping[str, Any]]  # by method; these override the scale's
    unavailable: tuple[str, ...] = ()  # worlds that were not asked for by name, and whose extra is missing

    def methods(self, own: Sequence[str]) -> list[str]:
        kept = [each for each in own if each in self.only or not self.only]
        return list(dict.fromkeys([*kept, *self.added]))

    def specs(self, world: str, method: str, budget: int, left_out: int | None = None) -> list[EncoderSpec]:
        """Returns one encoder a seed. A method that uses no answers has the same ones at every budget."""
        recipe = recipe_of(method)
        if not ENCODERS[method].uses_answers and not (recipe and recipe.uses_other_feedback):
            budget, left_out = 0, None
        seeds = range(self.scales[world].seeds)
        return [EncoderSpec(world, method, budget, seed, left_out) for seed in seeds]

    def encoder_settings(self, world: str, method: str) -> dict[str, Any]:
        scale, recipe = self.scales[world], recipe_of(method)
        chosen: dict[str, Any] = {"hidden_units": scale.hidden_units} if recipe or method == "random" else {}
        if recipe:
            fields = recipe.settings.model_fields
            chosen |= scale.model_dump(include={"precision", "l2_weight", "vae_learning_rate"} & set(fields))
            chosen |= {name: scale.steps(fields[name].default) for name in fields if name.endswith("epochs")}
            if recipe.choosers:
                chosen["learning_rate"] = scale.preference_learning_rate
        return chosen | scale.encoders.get(method, {}) | dict(self.settings.get(method, {}))

    def fingerprint(self, world: str, method: str) -> str:
        """Hashes all that affects this method's results, so that results of different plans never mix."""
        facts = [self.scales[world].result_settings(), self.encoder_settings(world, method)]
        facts += [{"revision": each} for each in range(1, ENCODERS[method].revision)]
        facts += [{"source": source_digest(ENCODERS[method].fit)}] if ENCODERS[method].is_plugin else []
        return hashlib.sha256(json.dumps(facts, sort_keys=True, default=repr).encode()).hexdigest()[:16]


def make_plan(
    preset: str = "standard",
    *,
    worlds: Sequence[str] = (),
    add: Sequence[str] = (),
    only: Sequence[str] = (),
    scale: Mapping[str, Any] | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
) -> Plan:
    """Checks the options. `scale` overrides the preset in every world; `worlds` defaults to all that run."""
    fields = look_up(PRESETS, preset, "preset")
    for world in worlds:
        look_up(WORLDS, world, "world")
    unavailable = tuple(name for name, row in WORLDS.items() if row.extra and not installed(row.extra))
    if refused := [world for world in worlds if world in unavailable]:
        raise missing_world(refused[0])
    for method in (*add, *only, *(settings or {})):
        look_up(ENCODERS, method, "encoder")
    running = worlds or [world for world in WORLDS if world not in unavailable]
    scales = {world: read_settings(Scale, fields[world] | dict(scale or {})) for world in running}
    name = f"{preset}, changed" if scale or settings else preset
    plan = Plan(name, scales, tuple(add), tuple(only), settings or {}, () if worlds else unavailable)
    for method, given in plan.settings.items():
        if recipe := recipe_of(method):  # checked now, not when its turn comes an hour later
            read_settings(recipe.settings, given)
    return plan
