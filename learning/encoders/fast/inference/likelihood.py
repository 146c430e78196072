"""How people answer, given where the trajectories lie.

A person weights the shared dimensions in their own way, picks a pair with probability proportional to
exp(-distance), and at their own lapse rate guesses instead.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.settings import FastSettings
from learning.triplets import opposite_differences

VALUES_IN_CACHE = 60_000  # Arithmetic is several times faster on pieces that fit the processor's cache.


@dataclass(frozen=True)
class Answers:
    triplets: Ints  # (3, m) the odd one last
    people: Ints  # (m,) from 0, ascending, with none left out
    settings: FastSettings = field(default_factory=FastSettings)  # what is assumed about those who answered

    @cached_property
    def starts(self) -> Ints:
        """(people,) where each person's answers begin."""
        return np.flatnonzero(np.diff(self.people, prepend=-1))

    @cached_property
    def stride(self) -> int:
        """Every so-manyth answer is in `sample`."""
        return -(-len(self.people) // self.settings.sampled_answers)

    @cached_property
    def sample(self) -> "Answers":
        """Enough of the answers for a rough figure. A person may be left out of it."""
        return replace(
            self, triplets=self.triplets[:, :: self.stride].copy(), people=self.people[:: self.stride]
        )

    def differences(self, values: Floats) -> Floats:
        """(..., n) to (3, ..., m): the differences within each query's pairs. The last was chosen."""
        return opposite_differences(np.array([values.take(row, axis=-1) for row in self.triplets]))

    def gathered(self, by_pair: Floats, size: int) -> Floats:
        """(3, m) to (size,): the transpose of `differences`."""
        totals = np.bincount(self.triplets.ravel(), -opposite_differences(by_pair).ravel(), size)
        return totals.astype(np.float64)

    def per_person(self, values: Floats) -> Floats:
        """(..., m) summed to (..., people)."""
        return np.add.reduceat(values, self.starts, axis=-1)


@dataclass(frozen=True)
class Crowd:
    """How the participants differ from each other."""

    log_weights: Floats  # (dimensions, people), each row with mean 0
    lapse_rates: Floats  # (people,)
    variety: float = 0.5  # prior variance of a log weight

    @property
    def scales(self) -> Floats:
        """(dimensions,) factors that make a squared distance the mean of the participants' own."""
        return np.asarray(np.sqrt(np.exp(self.log_weights).mean(axis=1)))

    def with_dimensions(self, rows: list[int]) -> "Crowd":
        """The crowd with only these dimensions. A number past the last stands for a new one."""
        return replace(
            self, log_weights=np.pad(self.log_weights, ((0, 1), (0, 0))).take(rows, 0, mode="clip")
        )


def pair_chances(distances: Floats) -> Floats:
    """(..., 3, m) the chance of each pair from someone who is paying attention."""
    odds = np.exp(np.maximum(distances.min(axis=-2, keepdims=True) - distances, -30))
    return np.asarray(odds / odds.sum(axis=-2, keepdims=True))


def with_lapses(chances: Floats, lapse_rates: Floats) -> Floats:
    return (1 - lapse_rates) * chances + lapse_rates / 3


class SharedChoices:
    """The likelihood of squared distances (..., 3, m) that everyone shares, in single precision for speed."""

    def __init__(self, answers: Answers, lapse_rates: Floats) -> None:
        self.settings = answers.settings
        self._lapse_rates = lapse_rates[answers.people].astype(np.float32)

    def log_likelihoods(self, squares: Floats) -> Floats:
        """One for each (3, m) of `squares`."""
        distances = np.sqrt(squares + self.settings.softening)
        odds = np.exp(np.minimum(distances[..., 2:, :] - distances[..., :2, :], 30))
        chosen = 1 / (1 + odds[..., 0, :] + odds[..., 1, :])
        return np.asarray(np.log(with_lapses(chosen, self._lapse_rates)).sum(axis=-1), np.float64)

    def gradient(self, squares: Floats) -> Floats:
        """(3, m) by each squared distance."""
        distances = np.sqrt(squares + self.settings.softening)
        chances = pair_chances(distances)
        attentive = (1 - self._lapse_rates) * chances[2] / with_lapses(chances[2], self._lapse_rates)
        chances[2] -= 1
        return np.asarray(attentive * chances / (2 * distances))


class Choices:
    """The model's view of every answer, for one embedding (dimensions, n) and one crowd."""

    def __init__(self, embedding: Floats, crowd: Crowd, answers: Answers) -> None:
        self.answers = answers
        self.weights = np.exp(crowd.log_weights)[:, answers.people]  # (dimensions, m)
        self.lapse_rates = crowd.lapse_rates[answers.people]  # (m,)
        self.differences = answers.differences(embedding)  # (3, dimensions, m)
        self.squares = self.weights * self.differences**2
        self.distances = np.sqrt(self.squares.sum(axis=1) + answers.settings.softening)  # (3, m)
        self.chances = pair_chances(self.distances)
        self.observed = with_lapses(self.chances, self.lapse_rates)
        self.log_likelihood = float(np.log(self.observed[2]).sum())

    def lapse_posterior(self) -> tuple[Floats, float]:
        """Each person's expected lapse rate, and the log likelihood with the rates integrated out."""
        rates, prior = np.transpose(self.answers.settings.lapse_prior)
        logs = self.answers.per_person(np.log(with_lapses(self.chances[2], rates[:, None])))
        joint = logs + np.log(prior / prior.sum())[:, None]
        total = np.logaddexp.reduce(joint, axis=0)
        return rates @ np.exp(joint - total), float(total.sum())

    @cached_property
    def residuals(self) -> Floats:
        """(m,) whitened residuals. The first half of a design times these is the gradient."""
        return np.asarray(np.sqrt((self.observed[0] + self.observed[1]) / self.observed[2]))

    @cached_property
    def by_square(self) -> Floats:
        """(2, 3, m) whitened derivative by each pair's squared distance.

        An answer is two coin flips: was it the chosen pair, and if not, which other? Each gives one row,
        scaled so that a design times its transpose is the Fisher information.
        """
        first, second, chosen = self.observed
        slopes = (1 - self.lapse_rates) * self.chances[:, None] * (np.eye(3)[..., None] - self.chances)
        rows = [
            slopes[2] / np.sqrt(chosen * (first + second)),
            (second * slopes[0] - first * slopes[1]) / np.sqrt(first * second * (first + second)),
        ]
        return np.asarray(np.array(rows) / (-2 * self.distances))

    @cached_property
    def by_difference(self) -> Floats:
        """(2, 3, dimensions, m) whitened derivative by each pair's difference along each dimension."""
        return 2 * self.by_square[:, :, None] * (self.weights * self.differences)

    def design(self, dimension: int, columns: Floats, precision: type = np.float64) -> Floats:
        """(p, 2 m) whitened derivative by the weights of `columns` (p, n), added to a dimension."""
        by_pair = self.by_difference[:, :, dimension]
        by_first, by_second = (by_pair[:, 2] - by_pair[:, 1]), (by_pair[:, 0] - by_pair[:, 2])
        by_first, by_second = by_first.astype(precision, copy=False), by_second.astype(precision, copy=False)
        design: Floats = np.empty((len(columns), *by_first.shape), precision)
        rows = max(1, VALUES_IN_CACHE // by_first.size)
        for start in range(0, len(columns), rows):
            piece: Floats = columns[start : start + rows].astype(precision, copy=False)
            out = design[start : start + rows]
            first, second, odd = (piece.take(row, axis=1) for row in self.answers.triplets)
            np.multiply((first - odd)[:, None], by_first, out=out)
            out += (second - odd)[:, None] * by_second
        return design.reshape(len(columns), by_first.size)

    def usual_information(self, dimension: int) -> float:
        """About the information on the weight of a column of variance 1 that is unlike the dimension."""
        return float(2 * (self.by_difference[:, :, dimension] ** 2).sum() + 1e-9)

    def gradient(self, design: Floats) -> Floats:
        return design[:, : len(self.residuals)] @ self.residuals

    @cached_property
    def stretch(self) -> Floats:
        """(3, m) gradient of the log likelihood by each pair's squared distance."""
        return np.asarray(self.by_square[0] * self.residuals)

    def pull(self, dimension: int, size: int) -> Floats:
        """(size,) gradient of the log likelihood by each trajectory's place along a dimension."""
        return self.answers.gathered(self.by_difference[0, :, dimension] * self.residuals, size)
