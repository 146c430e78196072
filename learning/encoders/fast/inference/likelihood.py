"""How people answer, given where the trajectories lie.

A person weights the shared dimensions in their own way, picks a pair with probability proportional to
exp(-distance), and at their own lapse rate guesses instead.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learning.arrays import Floats, Ints
from learning.triplets import opposite_differences

SOFTENING = 0.04  # added to squared distances, so that they have a derivative at zero
LAPSE_RATES = np.array([0.002, 0.03, 0.1, 0.3, 0.6, 0.97])
LAPSE_PRIOR = np.array([0.3, 0.5, 0.13, 0.03, 0.01, 0.03])


@dataclass(frozen=True)
class Answers:
    triplets: Ints  # (3, m) the odd one last
    people: Ints  # (m,) from 0, ascending, with none left out

    @cached_property
    def starts(self) -> Ints:
        """(people,) where each person's answers begin."""
        return np.flatnonzero(np.diff(self.people, prepend=-1))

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
    log_weights: Floats  # (dimensions, people), each row with mean 0
    lapse_rates: Floats  # (people,)
    variety: float = 0.5  # prior variance of a log weight

    def with_dimensions(self, rows: list[int]) -> "Crowd":
        """The weights of these dimensions; any past the last is a new one."""
        return replace(
            self, log_weights=np.pad(self.log_weights, ((0, 1), (0, 0))).take(rows, 0, mode="clip")
        )


def pair_chances(squared_distances: Floats) -> Floats:
    """(..., 3, m) the chance of each pair from someone who is paying attention."""
    distances = np.sqrt(squared_distances + SOFTENING)
    odds = np.exp(np.maximum(distances.min(axis=-2, keepdims=True) - distances, -30))
    return np.asarray(odds / odds.sum(axis=-2, keepdims=True))


def with_lapses(chances: Floats, lapse_rates: Floats) -> Floats:
    return (1 - lapse_rates) * chances + lapse_rates / 3


class Choices:
    """The model's view of every answer, for one embedding (dimensions, n) and one crowd."""

    def __init__(self, embedding: Floats, crowd: Crowd, answers: Answers) -> None:
        self.answers = answers
        self.weights = np.exp(crowd.log_weights)[:, answers.people]  # (dimensions, m)
        self.lapse_rates = crowd.lapse_rates[answers.people]  # (m,)
        self.differences = answers.differences(embedding)  # (3, dimensions, m)
        self.squares = self.weights * self.differences**2
        self.chances = pair_chances(self.squares.sum(axis=1))  # (3, m)
        self.observed = with_lapses(self.chances, self.lapse_rates)
        self.log_likelihood = float(np.log(self.observed[2]).sum())

    def lapse_posterior(self) -> tuple[Floats, float]:
        """Each person's expected lapse rate, and the log likelihood with the rates integrated out."""
        logs = self.answers.per_person(np.log(with_lapses(self.chances[2], LAPSE_RATES[:, None])))
        joint = logs + np.log(LAPSE_PRIOR)[:, None]
        total = np.logaddexp.reduce(joint, axis=0)
        return LAPSE_RATES @ np.exp(joint - total), float(total.sum())

    @cached_property
    def residuals(self) -> Floats:
        """(m,) The gradient is the first row of a design times these."""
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
        return np.asarray(np.array(rows) / (-2 * np.sqrt(self.squares.sum(axis=1) + SOFTENING)))

    @cached_property
    def by_difference(self) -> Floats:
        """(2, 3, dimensions, m) likewise by each pair's difference along each dimension."""
        return 2 * self.by_square[:, :, None] * (self.weights * self.differences)

    def design(self, dimension: int, columns: Floats) -> Floats:
        """(p, 2 m) whitened derivative by the weights of `columns` (p, n), added to a dimension."""
        by_pair = self.by_difference[:, :, dimension]
        first, second, odd = (columns.take(row, axis=1) for row in self.answers.triplets)
        design = (first - odd)[:, None] * (by_pair[:, 2] - by_pair[:, 1])
        design += (second - odd)[:, None] * (by_pair[:, 0] - by_pair[:, 2])
        return np.asarray(design.reshape(len(columns), by_pair[:, 0].size))

    def gradient(self, design: Floats) -> Floats:
        return design[:, : len(self.residuals)] @ self.residuals

    @cached_property
    def stretch(self) -> Floats:
        """(3, m) gradient of the log likelihood by each pair's squared distance."""
        return np.asarray(self.by_square[0] * self.residuals)

    def pull(self, dimension: int, size: int) -> Floats:
        """(size,) gradient of the log likelihood by each trajectory's place along a dimension."""
        return self.answers.gathered(self.by_difference[0, :, dimension] * self.residuals, size)
