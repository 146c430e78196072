"""Question 2: what did people attend to?"""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from learning.arrays import Floats
from learning.attention.descriptors import Measure
from learning.attention.selection import Attended, Selector
from learning.evaluation.similarity import triplet_hits
from learning.evaluation.splits import query_numbers
from sirl_desktop.results.findings.pattern import Pattern
from sirl_desktop.results.inspection import Space
from sirl_desktop.results.statistics import CHANCE, FEWEST_FOR_TESTS, Estimate, jackknife_half_width
from sirl_desktop.results.training import Trainer

_EXAMPLES = 3
_JACKKNIFE_GROUPS = 10
_FEWEST_TO_RESAMPLE = 3  # people


class Example(BaseModel):
    trajectory: int
    value: float | None  # in the measure's unit; none for a direction or a shape


class AttendedDescriptor(BaseModel):
    name: str
    measure: str  # the way of measuring it that fits best
    unit: str
    own: bool  # the researcher added it
    share: Estimate  # of the weight of all that were found
    survival: float | None  # the share of resamples of people in which it is found again
    confounded_with: list[str]
    examples: list[Example]  # from low to high


class Attention(BaseModel):
    descriptors: list[AttendedDescriptor]
    considered: list[str]  # all that vary in the pool
    accuracy: Estimate | None  # of those found, on the same held-out answers as the learner's
    unexplained: float  # the share of the learner's lead over chance that they do not reach


def find_attention(
    trainer: Trainer, selector: Selector, found: list[Attended], pattern: Pattern
) -> Attention:
    considered = list(dict.fromkeys(each.descriptor for each in selector.measures))
    if not found:
        return Attention(descriptors=[], considered=considered, accuracy=None, unexplained=1)
    people, primaries = trainer.scorer.triplet_people, [selector.measures[each.members[0]] for each in found]
    shown = np.unique(trainer.scorer.triplets)  # the examples are among what people saw
    line = Space("", np.column_stack([main_axis(each)[shown] for each in primaries]))
    descriptors = [
        AttendedDescriptor(
            name=each.descriptor,
            measure=measure.name,
            unit=measure.unit if measure.values.ndim == 1 else "",
            own=measure.is_own,
            share=share,
            survival=selector.survival(each, people)
            if len(trainer.scorer.judges) >= _FEWEST_TO_RESAMPLE
            else None,
            confounded_with=each.confounded_with,
            examples=[
                Example(trajectory=index, value=measure.values[index] if measure.values.ndim == 1 else None)
                for index in shown[line.walk(number, _EXAMPLES)].tolist()
            ],
        )
        for number, (each, measure, share) in enumerate(
            zip(found, primaries, _shares(trainer, selector, found), strict=True)
        )
    ]
    accuracy = trainer.accuracy(_held_out_hits(trainer, selector.measures))
    explained = (accuracy.value - CHANCE) / (pattern.learner.estimate.value - CHANCE)
    return Attention(
        descriptors=descriptors,
        considered=considered,
        accuracy=accuracy,
        unexplained=np.clip(1 - explained, 0, 1),
    )


def main_axis(measure: Measure) -> Floats:
    """(n,) the measure itself or, for a direction or a shape, the axis along which it varies most."""
    values = measure.standardised()
    if values.shape[1] == 1:
        return values[:, 0]
    axis = np.linalg.eigh(values.T @ values).eigenvectors[:, -1]
    return np.asarray(values @ (axis * np.sign(axis[np.abs(axis).argmax()])))


def descriptor_weights(selector: Selector, found: list[Attended], parameters: Floats) -> Floats:
    """(b, descriptors) from the (b, measures + 1) parameters of the chosen measures."""
    order, weights = sorted(selector.chosen), np.exp(parameters[:, :-1])
    return np.column_stack([weights[:, list(map(order.index, each.members))].sum(axis=1) for each in found])


def _shares(trainer: Trainer, selector: Selector, found: list[Attended]) -> list[Estimate]:
    """With intervals by the jackknife on their logits: over people, or over triplets where people are few."""
    if len(found) == 1:
        return [Estimate(value=1)]
    scorer = trainer.scorer
    units = (
        scorer.triplet_people if len(scorer.judges) >= FEWEST_FOR_TESTS else query_numbers(scorer.triplets)
    )
    group = np.unique(units, return_inverse=True)[1] % _JACKKNIFE_GROUPS
    counts = np.array([group != each for each in (-1, *np.unique(group))], float)
    weights = descriptor_weights(selector, found, selector.fit(selector.chosen, counts))
    estimates = []
    for whole, *without_each in np.log(weights / (weights.sum(axis=1, keepdims=True) - weights)).T:
        half = jackknife_half_width(without_each)
        value, low, high = 1 / (1 + np.exp([-whole, half - whole, -half - whole]))
        estimates.append(Estimate(value=value, low=low, high=high))
    return estimates


def _held_out_hits(trainer: Trainer, measures: Sequence[Measure]) -> Floats:
    """As for the learner: in each of its folds, measures are chosen and weighted without the test answers."""
    scorer, hits = trainer.scorer, []
    for fold in trainer.test_folds:
        selector = Selector(measures, scorer.triplets[fold.train], scorer.triplet_scorable[fold.train])
        hits.append(triplet_hits(selector.embedding(), scorer.triplets[fold.test]))
    return np.concatenate(hits)
