"""Question 1: is there a pattern in the similarity answers?"""

import math
from typing import Literal

import numpy as np
from pydantic import BaseModel

from learning.arrays import Floats, Ints
from learning.evaluation.similarity import triplet_hits
from learning.evaluation.splits import query_numbers
from sirl_desktop.results.records import shows_pattern
from sirl_desktop.results.snapshot import Snapshot
from sirl_desktop.results.statistics import (
    CHANCE,
    FEWEST_FOR_TESTS,
    Estimate,
    mean_estimate,
    share_error,
    t_p_value,
)
from sirl_desktop.results.training import Trainer

_FEWEST_REPEATED = 5  # triplets, for a noise ceiling
Source = Literal["shared queries", "repeats"]


class Accuracy(BaseModel):
    """The share of held-out answers that one embedding predicts."""

    label: str
    estimate: Estimate
    by_person: list[float]


class Agreement(BaseModel):
    """How often two answers to the same triplet agree, and the accuracy that this leaves possible."""

    source: Source  # two people's answers, or one person's two
    triplets: int
    rate: Estimate
    ceiling: Estimate


class Pattern(BaseModel):
    found: bool | None  # none where too few answers could be held out
    tested: int  # answers
    held_out: Literal["people and triplets", "triplets"]  # with one participant, only triplets can be
    over_people: bool  # whether the interval and the test speak of people in general, or only of these
    p: float  # two-sided, against chance
    learner: Accuracy
    baselines: list[Accuracy]  # they use no answers
    agreements: list[Agreement]

    @property
    def ceiling(self) -> Agreement | None:
        """The agreement with the lowest bound. One that the learner has beaten rests on too few triplets."""
        possible = [each for each in self.agreements if each.ceiling.value >= self.learner.estimate.value]
        return min(possible, key=lambda each: each.ceiling.bounds[1], default=None)


def find_pattern(trainer: Trainer, learner: tuple[str, Floats], baselines: dict[str, Floats]) -> Pattern:
    """`learner` is a label and its hits on the tested answers; `baselines` are embeddings by label."""

    def accuracy(label: str, hits: Floats) -> Accuracy:
        return Accuracy(
            label=label, estimate=trainer.accuracy(hits), by_person=[*trainer.by_session(hits).values()]
        )

    triplets, hits, learned = trainer.scorer.triplets[trainer.tested], learner[1], accuracy(*learner)
    error, freedom = share_error(hits, trainer.units)
    return Pattern(
        found=shows_pattern(learned.estimate, len(hits)),
        tested=len(hits),
        held_out="people and triplets" if len(trainer.scorer.judges) > 1 else "triplets",
        over_people=len(learned.by_person) >= FEWEST_FOR_TESTS,
        p=t_p_value((learned.estimate.value - CHANCE) / error, freedom),
        learner=learned,
        baselines=[accuracy(label, triplet_hits(points, triplets)) for label, points in baselines.items()],
        agreements=agreements(trainer.snapshot),
    )


def noise_ceiling(agreement: float) -> float:
    """The highest accuracy that any predictor can have where two answers agree this often.

    Answers with probabilities (q, r, s) agree with probability q² + r² + s². For a given agreement, q is
    greatest where r = s, which gives the formula. It is concave, so it also bounds the mean over triplets.
    """
    return (1 + math.sqrt(max(6 * agreement - 2, 0))) / 3


def agreements(snapshot: Snapshot) -> list[Agreement]:
    """From the triplets that were drawn at random and answered more than once."""
    asked = [entry for entry in snapshot.answers.of("similarity") if entry.query.drawn_at_random]
    originals = {entry.query.uuid for entry in asked}
    entries = asked + [entry for entry in snapshot.repeats if entry.query.repeat_of in originals]
    triplets = np.array([entry.ordered for entry in entries])
    # Two pooled votes on one triplet are most likely two people's.
    voters = [each.answer.uuid if each.session.is_pooled else each.session.uuid for each in entries]
    query, person = (
        query_numbers(triplets),
        np.unique(voters, return_inverse=True)[1],
    )

    def pairs_sharing(*columns: Ints) -> Floats:
        """For each triplet, how many pairs of its answers are equal in all these columns."""
        groups, sizes = np.unique(np.column_stack([query, *columns]), axis=0, return_counts=True)
        return np.bincount(groups[:, 0], sizes * (sizes - 1) / 2).astype(float)

    own, own_agreeing = pairs_sharing(person), pairs_sharing(person, triplets[:, 2])
    counts: dict[Source, tuple[Floats, Floats]] = {
        "shared queries": (pairs_sharing(triplets[:, 2]) - own_agreeing, pairs_sharing() - own),
        "repeats": (own_agreeing, own),
    }
    found = []
    for source, (agreeing, pairs) in counts.items():
        if len(rates := agreeing[pairs > 0] / pairs[pairs > 0]) >= _FEWEST_REPEATED:
            rate = mean_estimate(rates.tolist(), (0, 1))
            low, high = map(noise_ceiling, rate.bounds)
            ceiling = Estimate(value=noise_ceiling(rate.value), low=low, high=high)
            found.append(Agreement(source=source, triplets=len(rates), rate=rate, ceiling=ceiling))
    return found
