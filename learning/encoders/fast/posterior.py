"""Fit one structure by Fisher scoring, and weigh it by its evidence (Laplace; MacKay 1992)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.blocks import Block, Free
from learning.encoders.fast.choices import Answers, Choices, Crowd

CONVERGED = 0.1  # expected gain of a further step, in nats


@dataclass(frozen=True, eq=False)
class Part:
    block: Block
    dimension: int
    weights: Floats
    variance: float  # of each weight under the prior, itself learned

    @classmethod
    def starting(cls, block: Block, dimension: int, weights: Floats) -> "Part":
        """With a prior wide enough not to crush the weights before they have been fitted."""
        return cls(
            block, dimension, weights, float(max((weights @ block.columns).var(), np.mean(weights**2), 0.1))
        )

    @property
    def output(self) -> Floats:
        return self.weights @ self.block.columns

    def scaled(self, factor: float) -> "Part":
        """With its output multiplied."""
        if isinstance(self.block, Free) and factor < 0:
            return replace(self, block=replace(self.block, sign=-self.block.sign).at(self.weights)).scaled(
                -factor
            )
        return replace(self, weights=factor * self.weights)


class Posterior:
    """Laplace's approximation at the given weights."""

    def __init__(self, parts: Sequence[Part], crowd: Crowd, answers: Answers, size: int) -> None:
        self.parts, self.crowd, self.answers = tuple(parts), crowd, answers
        self.embedding = np.zeros((len(crowd.log_weights), size))
        for part in parts:
            self.embedding[part.dimension] += part.output
        self.choices = Choices(self.embedding, crowd, answers)
        counts = [len(part.weights) for part in parts]
        self.places = [np.arange(start, end) for start, end in pairwise(np.cumsum([0, *counts]))]
        self.weights = np.concatenate([np.zeros(0), *(part.weights for part in parts)])
        self.variances = np.repeat([part.variance for part in parts], counts)
        self.penalty = (
            (self.weights**2 / self.variances).sum() + (crowd.log_weights**2).sum() / crowd.variety
        ) / 2

    @cached_property
    def design(self) -> Floats:
        designs = [self.choices.design(part.dimension, part.block.columns) for part in self.parts]
        return np.concatenate([np.zeros((0, 2 * len(self.answers.people))), *designs])

    @cached_property
    def precision(self) -> Floats:
        return np.asarray(self.design @ self.design.T + np.diag(1 / self.variances))

    @cached_property
    def covariance(self) -> Floats:
        return np.linalg.inv(self.precision)

    @cached_property
    def _people(self) -> tuple[Floats, Floats]:
        """Gradient (people, d) and precision (people, d, d) of the log weights."""
        design = np.einsum("rjm,jdm->rdm", self.choices.by_square, self.choices.squares)
        gradient = self.answers.per_person(design[0] * self.choices.residuals)
        information = self.answers.per_person(np.einsum("rdm,rem->dem", design, design))
        prior = np.eye(len(self.embedding)) / self.crowd.variety
        return (gradient - self.crowd.log_weights / self.crowd.variety).T, information.T + prior

    @cached_property
    def evidence(self) -> float:
        """Log of the structure's prior times the likelihood with all weights integrated out."""
        occam = np.linalg.slogdet(self.precision).logabsdet + np.log(self.variances).sum()
        # The mean log weight is fixed, which leaves one person fewer.
        people = np.linalg.slogdet(self._people[1] * self.crowd.variety).logabsdet
        prior = sum(part.block.log_prior for part in self.parts)
        fit = self.choices.lapse_posterior()[1] - self.penalty
        return float(fit - (occam + people.sum() - people.mean()) / 2 + prior)

    def places_of(self, parts: Sequence[Part]) -> Ints:
        """Where the weights of these parts lie in `weights`."""
        return np.concatenate([np.zeros(0, np.intp), *(self.places[self.parts.index(p)] for p in parts)])

    def parts_of(self, dimension: int) -> list[Part]:
        return [part for part in self.parts if part.dimension == dimension]

    def rebuilt(self, parts: Sequence[Part]) -> "Posterior":
        """With other parts. A dimension that none uses is dropped, and one past the last is opened."""
        used = sorted({part.dimension for part in parts})
        parts = [replace(part, dimension=used.index(part.dimension)) for part in parts]
        return Posterior(parts, self.crowd.with_dimensions(used), self.answers, self.embedding.shape[1])

    def refined(self, steps: int, rival: float = -np.inf) -> "Posterior":
        """After at most so many steps, or as soon as it cannot hope to beat the evidence `rival`."""
        current = self
        for step in range(steps if self.parts else 0):
            current, gain = current._stepped()
            if gain < CONVERGED or (step and current.evidence + 3 * gain + 1 < rival):
                break
        return current

    def _stepped(self) -> tuple["Posterior", float]:
        gradient = self.choices.gradient(self.design) - self.weights / self.variances
        step = self.covariance @ gradient
        people_covariance = np.linalg.inv(self._people[1])
        people_step = np.einsum("pde,pe->dp", people_covariance, self._people[0])
        people_step -= people_step.mean(axis=1, keepdims=True)
        start, size = self.choices.log_likelihood - self.penalty, self.embedding.shape[1]
        for length in (1, 0.4, 0.1):
            moved = [
                part.weights + length * step[at] for part, at in zip(self.parts, self.places, strict=True)
            ]
            parts = [
                replace(part, block=part.block.at(weights), weights=weights)
                for part, weights in zip(self.parts, moved, strict=True)
            ]
            crowd = replace(self.crowd, log_weights=self.crowd.log_weights + length * people_step)
            trial = Posterior(parts, crowd, self.answers, size)
            gain = trial.choices.log_likelihood - trial.penalty - start
            if gain > 0:
                break
        else:
            return self, 0.0
        # MacKay's rule: a prior's variance is the squared weights over the number that the answers determine.
        determined = 1 - np.diag(self.covariance) / self.variances
        variances = [
            float((part.weights @ part.weights + 0.1) / (determined[at].sum() + 0.3))
            for part, at in zip(parts, self.places, strict=True)
        ]
        gain += sum(
            determined[at].sum() * np.log(new / part.variance) ** 2 / 4
            for part, new, at in zip(parts, variances, self.places, strict=True)
        )
        known = (1 - np.einsum("pdd->pd", people_covariance) / crowd.variety).sum() * (
            1 - 1 / len(people_covariance)
        )
        variety = float(((crowd.log_weights**2).sum() + 0.5) / (known + 1))
        crowd = Crowd(crowd.log_weights, trial.choices.lapse_posterior()[0], variety)
        parts = [replace(part, variance=new) for part, new in zip(parts, variances, strict=True)]
        return Posterior(parts, crowd, self.answers, size), gain
