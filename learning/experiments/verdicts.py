"""Tests each of the thesis's claims against the measurements."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.encoders import ENCODERS
from learning.experiments.catalogue import point
from learning.experiments.claims import CLAIMS, Claim, Side
from learning.experiments.measurements import Results, by_seed
from learning.experiments.plan import Plan
from learning.experiments.scales import PRESETS, Scale

ALIKE_TPA, ALIKE_ERROR = 0.03, 0.2  # alike is within this accuracy, or this share of the larger error
_SIZE_SETTINGS = {"budgets", "tpa_budgets", "preferences", "pool_size", "rewards", "hidden_units"}
_SIZE_SETTINGS |= {"step_share", "splits", "reward_epochs", "demonstrations", "rollouts"}


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    world: str
    holds: bool  # for the means over seeds
    full_scale: bool
    seeds_for: int  # the number of single seeds in which it holds
    seeds: int
    evidence: str  # the comparison that decides it

    @property
    def text(self) -> str:
        found = "holds" if self.holds else "does not hold"
        return found if self.full_scale else f"not run at that scale (reduced: {found})"


class _SideValues(NamedTuple):
    label: str
    values: Floats  # (seeds,)

    @property
    def text(self) -> str:
        mean = self.values.mean()
        return f"{self.label} {mean:{'#.3g' if abs(mean) < 100 else '.0f'}}"


def at_full_scale(plan: Plan, world: str) -> bool:
    thesis = Scale(**PRESETS["thesis"][world])
    return plan.scales[world].model_dump(include=_SIZE_SETTINGS) == thesis.model_dump(include=_SIZE_SETTINGS)


def claim_margin(relation: str, side: Side, first: Floats, second: Floats) -> Floats:
    """Returns how clearly `first` stands in `relation` to `second`. It is positive where it does."""
    lead = first - second if side.higher_is_better or relation == "farther" else second - first
    tolerance = ALIKE_TPA if side.measure == "tpa" else ALIKE_ERROR * np.maximum(first, second)
    return {
        "a tenth better": lead - 0.1 * second,
        "slightly better": np.minimum(lead, tolerance - lead),
        "alike": tolerance - np.abs(lead),
    }.get(relation, lead)


def _side_values(plan: Plan, world: str, side: Side | float, results: Results) -> _SideValues | None:
    """Returns the side's best method with its values, or None if any of its measurements is missing."""
    scale = plan.scales[world]
    if not isinstance(side, Side):
        return _SideValues("chance", np.full(scale.seeds, side))
    if side.budget >= len(scale.tpa_budgets):
        return None
    budget, methods = sorted(scale.tpa_budgets)[side.budget], []
    preferences = scale.preferences if side.frozen is None else scale.ablation_preferences
    amounts = sorted({"tpa": preferences, "arr": scale.demonstrations}.get(side.measure, [0]))
    amounts = amounts if side.amount is None else [amounts[side.amount]]
    for method in [side.methods] if isinstance(side.methods, str) else side.methods:
        measurements = [
            measurement
            for amount in amounts
            for measurement in point(plan, world, method, budget, side.measure, amount, side.frozen)
        ]
        if not all(results.get(measurement) for measurement in measurements):
            return None
        label = ENCODERS[method].label + {None: "", True: " frozen", False: " unfrozen"}[side.frozen]
        if measurements[0].spec.budget > 0 and budget < max(scale.tpa_budgets):
            label += f" (N = {budget})"
        if side.amount is not None:
            label += f" (M = {amounts[0]})"
        values = results
        if side.spread:
            values = {each: [float(np.std(results[each]))] for each in measurements}
        methods.append(_SideValues(label, by_seed(measurements, values)))
    return (max if side.higher_is_better else min)(methods, key=lambda each: each.values.mean())


def _judge(plan: Plan, world: str, claim: Claim, results: Results) -> Verdict | None:
    read = [[_side_values(plan, world, side, results) for side in pair] for pair in claim.pairs]
    pairs = [(first, second) for first, second in read if first and second]
    if len(pairs) < len(read):
        return None
    judged, needed = claim.pairs[0][0], math.ceil(claim.share * len(pairs))
    first, second = np.array([[side.values for side in pair] for pair in pairs]).transpose(1, 0, 2)
    of_means = claim_margin(claim.relation, judged, first.mean(axis=1), second.mean(axis=1))
    deciding = np.argsort(-of_means)[needed - 1]
    seeds = (claim_margin(claim.relation, judged, first, second) > 0).sum(axis=0) >= needed
    evidence = " against ".join(side.text for side in pairs[deciding])
    if len(pairs) > 1:
        evidence += f"; {(of_means > 0).sum()} of {len(pairs)} comparisons agree"
    holds, full = bool(of_means[deciding] > 0), at_full_scale(plan, world)
    return Verdict(claim, world, holds, full, int(seeds.sum()), len(seeds), evidence)


def verdicts(plan: Plan, results: Results) -> Iterator[Verdict]:
    """Yields a verdict on each claim whose figures have been run, world by world."""
    for world in plan.scales:
        found = (_judge(plan, world, claim, results) for claim in CLAIMS if world in claim.worlds)
        yield from filter(None, found)
