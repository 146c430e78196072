"""How each condition differs from the first, over people. These comparisons are exploratory."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import mean, median

import numpy as np
from pydantic import BaseModel

from learning.arrays import Floats
from learning.rewards import DEFAULT_REWARD
from sirl_desktop.results.fitting.scoring import Scorer
from sirl_desktop.results.request import Request
from sirl_desktop.results.statistics import FEWEST_FOR_TESTS, Estimate, holm, t_critical, t_p_value
from sirl_desktop.results.training import Trainer
from sirl_desktop.study.answers import Entry

ByCondition = dict[str, dict[str, float]]  # then by session UUID
SECONDS = "Response time (s)"


class ConditionComparison(BaseModel):
    measure: str
    condition: str
    reference: str
    paired: bool  # the same people met both
    people: int
    means: tuple[float, float]  # under the condition, and under the reference
    difference: Estimate  # the condition less the reference
    corrected_p: float | None = None  # by Holm's method over all these comparisons


def compare_conditions(
    trainer: Trainer, hits: Floats | None, embeddings: Floats | None
) -> list[ConditionComparison]:
    """`hits` are those on the tested answers. They and the embedding are None where there is no pattern."""
    snapshot = trainer.snapshot
    met = {entry.query.condition for entry in snapshot.answers.entries} - {None}
    in_script = [each.name for script in snapshot.overview.scripts.values() for each in script.condition]
    names = [name for name in dict.fromkeys([*in_script, *snapshot.overview.conditions]) if name in met]
    if len(names) < 2:
        return []
    measures: dict[str, ByCondition] = {}
    if hits is not None:
        entries = snapshot.answers.of("similarity")
        measures["Triplet accuracy"] = _by_person(
            zip([entries[row] for row in trainer.tested], hits, strict=True), mean
        )
    if embeddings is not None:
        measures["TPA"] = {name: _tpa(trainer, name, embeddings) for name in names}
    timed = ((entry, entry.answer.response_seconds) for entry in snapshot.answers.entries)
    measures[SECONDS] = _by_person(((entry, time) for entry, time in timed if time is not None), median)

    found = [
        compared
        for measure, values in measures.items()
        for name in names[1:]
        if (compared := _compare(measure, name, names[0], values.get(name, {}), values.get(names[0], {})))
    ]
    for (comparison, _), corrected in zip(found, holm([p for _, p in found]), strict=True):
        comparison.corrected_p = corrected
    return [comparison for comparison, _ in found]


def _by_person(values: Iterable[tuple[Entry, float]], summary: Callable[[list[float]], float]) -> ByCondition:
    groups = defaultdict[str, dict[str, list[float]]](lambda: defaultdict(list))
    for entry, value in values:
        groups[entry.query.condition or ""][entry.session.uuid].append(float(value))
    return {name: {person: summary(own) for person, own in people.items()} for name, people in groups.items()}


def _tpa(trainer: Trainer, condition: str, embeddings: Floats) -> dict[str, float]:
    answers = trainer.snapshot.narrowed(condition=condition).answers
    scorer = Scorer.of(answers, Request(reward=DEFAULT_REWARD, seed=trainer.request.seed))
    return {answers.sessions[person].uuid: scorer.tpa(person, embeddings) for person in scorer.choosers}


def _compare(
    measure: str, condition: str, reference: str, one: dict[str, float], other: dict[str, float]
) -> tuple[ConditionComparison, float | None] | None:
    """A paired t-test on those who met both conditions or, where nobody did, Welch's test; with its p."""
    both = [person for person in one if person in other]
    sides = [np.array([values[each] for each in both or values]) for values in (one, other)]
    if min(map(len, sides)) < 2:
        return None
    samples = [sides[0] - sides[1]] if both else sides
    variances = np.array([each.var(ddof=1) / len(each) for each in samples])
    difference, error, p = float(sides[0].mean() - sides[1].mean()), float(variances.sum() ** 0.5), None
    estimate = Estimate(value=difference)
    if error > 1e-12:
        freedom = error**4 / sum(
            variance**2 / (len(each) - 1) for variance, each in zip(variances, samples, strict=True)
        )
        half = t_critical(freedom) * error
        estimate = Estimate(value=difference, low=difference - half, high=difference + half)
        p = t_p_value(difference / error, freedom) if min(map(len, sides)) >= FEWEST_FOR_TESTS else None
    comparison = ConditionComparison(
        measure=measure,
        condition=condition,
        reference=reference,
        paired=bool(both),
        people=sum(map(len, samples)),
        means=(sides[0].mean(), sides[1].mean()),
        difference=estimate,
    )
    return comparison, p
