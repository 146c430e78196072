"""Fit one structure by Fisher scoring, and weigh it by its evidence (Laplace; MacKay 1992)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.features.outputs import Mix, summed
from learning.encoders.fast.inference.likelihood import Answers, Choices, Crowd
from learning.encoders.fast.inference.parts import Part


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
        squares = (self.weights**2 / self.variances).sum() + (crowd.log_weights**2).sum() / crowd.variety
        self.penalty = squares / 2

    @cached_property
    def design(self) -> Floats:
        designs = [self.choices.design(part.dimension, part.block.columns) for part in self.parts]
        return np.concatenate([np.zeros((0, 2 * len(self.answers.people))), *designs])

    @cached_property
    def gradient(self) -> Floats:
        return np.asarray(self.choices.gradient(self.design) - self.weights / self.variances)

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
        # The mean log weight is fixed, which leaves one person fewer.
        people = np.linalg.slogdet(self._people[1] * self.crowd.variety).logabsdet
        variety = (self.crowd.log_weights**2).sum() / self.crowd.variety + people.sum() - people.mean()
        return float(self.choices.lapse_posterior()[1] - self.complexity - variety / 2)

    @property
    def complexity(self) -> float:
        """What choosing the structure and its weights costs in evidence, the people's weights aside."""
        occam = np.linalg.slogdet(self.precision).logabsdet + np.log(self.variances).sum()
        prior = sum(part.block.log_prior for part in self.parts)
        return float((occam + (self.weights**2 / self.variances).sum()) / 2 - prior)

    def mix(self, dimension: int) -> Mix:
        return summed(part.mix for part in self.parts_of(dimension))

    def places_of(self, parts: Sequence[Part]) -> Ints:
        """Where the weights of these parts lie in `weights`."""
        return np.concatenate([np.zeros(0, np.intp), *(self.places[self.parts.index(p)] for p in parts)])

    def parts_of(self, dimension: int) -> list[Part]:
        return [part for part in self.parts if part.dimension == dimension]

    def composite_dimensions(self) -> list[int]:
        """The dimensions that are more than one simple term."""
        dimensions = map(self.parts_of, range(len(self.embedding)))
        return [k for k, parts in enumerate(dimensions) if len(parts) > 1 or parts[0].is_broad]

    def rebuilt(self, parts: Sequence[Part]) -> "Posterior":
        """Other parts for the same people. Unused dimensions go, and one past the last is opened."""
        used = sorted({part.dimension for part in parts})
        parts = [replace(part, dimension=used.index(part.dimension)) for part in parts]
        return Posterior(parts, self.crowd.with_dimensions(used), self.answers, self.embedding.shape[1])

    def refined(self, steps: int, rival: float = -np.inf) -> "Posterior":
        """The fit after at most so many steps. It stops early if it cannot hope to beat `rival`."""
        current = self
        for step in range(steps if self.parts else 0):
            current, gain = current._stepped()
            if gain < self.answers.settings.converged or (step and current.evidence + 3 * gain + 1 < rival):
                break
        return current

    def _stepped(self) -> tuple["Posterior", float]:
        """One step of the weights and then of their priors, and how much that gained."""
        step = self.covariance @ self.gradient
        people_step = np.linalg.solve(self._people[1], self._people[0][..., None])[..., 0].T
        people_step -= people_step.mean(axis=1, keepdims=True)
        for length in (1, 0.4, 0.1):
            weights = self.weights + length * step
            parts = [part.at(weights[at]) for part, at in zip(self.parts, self.places, strict=True)]
            crowd = replace(self.crowd, log_weights=self.crowd.log_weights + length * people_step)
            trial = Posterior(parts, crowd, self.answers, self.embedding.shape[1])
            gain = trial.choices.log_likelihood - trial.penalty - self.choices.log_likelihood + self.penalty
            if gain > 0:
                settled, further = self._with_learned_priors(trial)
                return settled, gain + further
        return self, 0.0

    def _with_learned_priors(self, moved: "Posterior") -> tuple["Posterior", float]:
        """MacKay's rule: a variance is the squared weights over the number that the answers determine.

        The small constants added keep a variance from collapsing to zero.
        """
        determined, parts, gain = 1 - np.diag(self.covariance) / self.variances, [], 0.0
        for part, at in zip(moved.parts, self.places, strict=True):
            variance = float((part.weights @ part.weights + 0.1) / (determined[at].sum() + 0.3))
            gain += determined[at].sum() * np.log(variance / part.variance) ** 2 / 4
            parts.append(replace(part, variance=variance))
        known = 1 - np.einsum("pdd->pd", np.linalg.inv(self._people[1])) / self.crowd.variety
        variety = ((moved.crowd.log_weights**2).sum() + self.answers.settings.usual_variety) / (
            known.sum() * (1 - 1 / len(known)) + 1
        )
        crowd = Crowd(moved.crowd.log_weights, moved.choices.lapse_posterior()[0], float(variety))
        return Posterior(parts, crowd, self.answers, self.embedding.shape[1]), gain
