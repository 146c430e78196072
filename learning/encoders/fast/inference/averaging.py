"""Averaging over the views that people may have used, by Gibbs sampling.

In one sample, the squared distance is a weighted sum over a few slots, each of which holds one view or
none. A further slot can hold only the first guess. The posterior mean of the views' weights keeps every
explanation that the answers leave open, in proportion to how likely it is.
"""

from dataclasses import dataclass
from math import lgamma

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.inference.gaps import Gaps
from learning.encoders.fast.inference.likelihood import SharedChoices

GUESS = np.array([0])  # The first guess is view 0.


@dataclass(frozen=True)
class Average:
    weights: Floats  # (views,) the posterior mean of each view's squared size
    evidence: float  # the log evidence over guessing


@dataclass(frozen=True)
class Options:
    """The posterior of one slot, given the others."""

    views: Ints
    chances: Floats  # (sizes, views); what they leave of 1 is the chance that the slot is empty
    gains: Floats  # (sizes, views) log likelihood against leaving the slot empty
    evidence: float  # of the slot as a whole, likewise


class Sampler:
    def __init__(self, gaps: Gaps, log_priors: Floats, choices: SharedChoices) -> None:
        self._gaps, self._log_priors, self._choices = gaps, log_priors, choices
        self._settings = settings = choices.settings
        self._weights = np.array(settings.view_sizes, np.float32) ** 2
        [self._guess] = gaps.of(GUESS)
        self._answers = self._guess.shape[1]

    def guess_alone(self) -> Average:
        """The model in which people go by the first guess and nothing else. Only its size is unknown."""
        options = self._options(np.zeros_like(self._guess), GUESS, np.zeros(1))
        weights = np.zeros(len(self._log_priors))
        weights[GUESS] = self._weights @ options.chances
        return Average(weights, options.evidence)

    def average(self, rng: np.random.Generator) -> Average:
        """The first sweep only finds a start. The evidence is a rough value, the mean of the sweeps' own."""
        slots = 1 + self._settings.slots
        held, held_weights = np.zeros(slots, np.intp), np.zeros(slots, np.float32)
        # More answers leave less doubt, so fewer samples show it.
        sweeps = max(2, round(self._settings.sweeps * min(1, 100 / self._answers) ** 0.5))
        samples = [self._sweep(held, held_weights, rng) for _ in range(1 + sweeps)][1:]
        weights = np.mean([sample.weights for sample in samples], axis=0)
        return Average(weights, float(np.mean([sample.evidence for sample in samples])))

    def _sweep(self, held: Ints, held_weights: Floats, rng: np.random.Generator) -> Average:
        """Draw anew what each slot holds, in place."""
        weights, price, needed = np.zeros(len(self._log_priors)), 0.0, 0
        for slot in range(len(held)):
            held_weights[slot] = 0
            others = np.tensordot(held_weights, self._gaps.of(held), axes=1)
            views = self._promising(others, held[slot]) if slot else GUESS
            options = self._options(others, views, self._log_priors[views] if slot else np.zeros(1))
            # Adding up the chances, and not the draws, takes most of the noise out of the mean.
            weights[views] += self._weights @ options.chances
            drawn, gain = int(np.searchsorted(np.cumsum(options.chances), rng.random())), 0.0
            if drawn < options.chances.size:
                size, column = divmod(drawn, len(views))
                held[slot], held_weights[slot] = views[column], self._weights[size]
                gain = options.gains[size, column]
            price += gain - options.evidence
            needed += slot > 0 and options.evidence > self._settings.established
        fit = self._choices.log_likelihoods(np.tensordot(held_weights, self._gaps.of(held), axes=1))
        # The views that the answers insist on could lie in any of the slots.
        arrangements = lgamma(len(held)) - lgamma(len(held) - needed)
        return Average(weights, float(fit + self._answers * np.log(3) - price + arrangements))

    def _promising(self, others: Floats, held: int) -> Ints:
        """The views that the likelihood's gradient favours, and the one that the slot has `held`."""
        # The gradient is taken a little way out, since at zero distance it is too steep to be a guide.
        gradient = self._choices.gradient(others + self._guess)
        slopes = self._gaps.slopes(gradient)
        promise = np.median(self._weights) * slopes + self._log_priors
        count = max(self._settings.shortlist, self._settings.view_trials // self._answers)
        return np.union1d(np.argsort(-promise)[:count], [held])

    def _options(self, others: Floats, views: Ints, log_priors: Floats) -> Options:
        """For a slot that may hold one of these views, beside the squared distances `others` (3, m)."""
        empty, squares = self._settings.empty_chance, self._gaps.of(views)
        fits = [self._choices.log_likelihoods(others + weight * squares) for weight in self._weights]
        gains = np.array(fits) - self._choices.log_likelihoods(others)
        scores = gains + log_priors + np.log((1 - empty) / len(fits))
        evidence = float(np.logaddexp.reduce(np.append(scores, np.log(empty))))
        return Options(views, np.exp(scores - evidence), gains, evidence)
