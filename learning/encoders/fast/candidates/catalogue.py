"""The candidates that give one number each, and their values on the trajectories that people saw.

Working out every term of every signal would take most of the time. So each signal is first scouted, by
a term or two on thinned trajectories, and only signals that look promising are explored in full.
Exploring a row that is already exact adds its thresholds.
"""

from collections.abc import Iterable
from copy import copy

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.signals import CandidateSignal
from learning.encoders.fast.candidates.variants import MOST_VARIANTS, ROUNDING, variants
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.outputs import Outputs
from learning.encoders.fast.features.surface import Source, with_their_sources
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.features.threshold import Measure, Threshold
from learning.encoders.fast.inference.blocks import Linear
from learning.encoders.fast.settings import FastSettings

# In place of the number of the signal that a row scouts:
EXACT = -1  # its thresholds are still to be tried
FINAL = -2  # nothing is left to explore


class Catalogue:
    """It has one row for each measure or threshold. `first_rows` is how many may come before exploring."""

    def __init__(
        self, outputs: Outputs, rough: Motion, settings: FastSettings, first_rows: int, has_thresholds: bool
    ) -> None:
        self._outputs, self._rough = outputs, rough
        self._settings, self._has_thresholds = settings, has_thresholds
        self.sources: list[Measure | Threshold] = []
        self._signals: list[CandidateSignal] = []
        self._blocks: dict[int, Linear] = {}
        # Pages of memory that stay empty cost nothing, so the arrays start at their full size.
        self.room = first_rows + settings.most_explored_terms
        self._values = np.empty((self.room, len(rough)), np.float32)
        self._spreads, self._log_priors = np.empty((2, self.room))
        self._signal_of = np.empty(self.room, np.intp)

    def fork(self, outputs: Outputs) -> "Catalogue":
        """A copy that one fit may explore without changing this one."""
        other = copy(self)
        other._outputs, other._blocks = outputs, {}
        other.sources, other._signals = list(self.sources), list(self._signals)
        other._spreads, other._log_priors = self._spreads.copy(), self._log_priors.copy()
        other._signal_of, other._values = self._signal_of.copy(), np.empty_like(self._values)
        other.values[:] = self.values
        return other

    @property
    def values(self) -> Floats:
        """(rows, n), standardised."""
        return self._values[: len(self.sources)]

    @property
    def log_priors(self) -> Floats:
        """(rows,), and minus infinity for a withdrawn row and for a scout whose signal has been explored."""
        return self._log_priors[: len(self.sources)]

    def add(self, measure: Measure, prior: float) -> None:
        self._append(measure, prior, self._outputs.one(measure)[0], EXACT)

    def scout(self, signal: CandidateSignal) -> Ints:
        """Take in a further signal. Returns the rows that this adds."""
        before = len(self.sources)
        self._signals.append(signal)
        self._add_terms(signal, self._rough, len(self._signals) - 1)
        return np.arange(before, len(self.sources))

    def explore(self, rows: Ints) -> Ints:
        """Add all terms of a scout's signal, or an exact row's thresholds. Returns the new rows."""
        before = len(self.sources)
        for row in rows:
            index = self._signal_of[row]
            if index == EXACT:
                self._add_thresholds(row)
            elif index != FINAL and len(self.sources) + MOST_VARIANTS <= self.room:
                scouts = np.flatnonzero(self._signal_of[: len(self.sources)] == index)
                self._log_priors[scouts], self._signal_of[scouts] = -np.inf, FINAL
                self._add_terms(self._signals[index], self._outputs.motion, EXACT)
        return np.arange(before, len(self.sources))

    def withdraw(self, sources: Iterable[Source]) -> None:
        """Rule out these sources, those that they are made of, and all terms of the same signals."""
        gone = {each.signal if isinstance(each, Term) else each for each in with_their_sources(sources)}
        for row, source in enumerate(self.sources):
            if (source.signal if isinstance(source, Term) else source) in gone:
                self._log_priors[row] = -np.inf

    def block(self, row: int) -> Linear:
        """The row worked out exactly. The same row always gives the same object."""
        if row not in self._blocks:
            source = self.sources[row]
            mixing = np.eye(1, source.outputs) / self._spreads[row]
            columns = mixing @ self._outputs.one(source)
            self._blocks[row] = Linear(columns, float(self._log_priors[row]), {source: mixing})
        return self._blocks[row]

    def _add_terms(self, signal: CandidateSignal, motion: Motion, index: int) -> None:
        # A term that overflows, such as the squared acceleration of huge values, is left out.
        with np.errstate(over="ignore", invalid="ignore"):
            for term, weight, output in variants(signal, motion, scouting=index != EXACT):
                self._append(term, signal.prior * weight, output, index)

    def _add_thresholds(self, row: int) -> None:
        self._signal_of[row], source = FINAL, self.sources[row]
        if isinstance(source, Threshold) or not self._has_thresholds:
            return
        values, shapes = self._outputs.one(source)[0], self._settings.thresholds
        ordered = np.sort(values[:: max(1, len(values) // 2000)])
        prior = np.exp(self._log_priors[row]) * self._settings.threshold_prior / len(shapes)
        for share, width in shapes:
            low, level, high = ordered[(len(ordered) * np.array([0.15, share, 0.85])).astype(np.intp)]
            # Half the range of the middle 70% is a standard deviation that outliers do not inflate.
            spread = (high - low) / 2 + 0.05 * self._spreads[row]
            threshold = Threshold(source, float(level), float(width * spread))
            self._append(threshold, prior, self._outputs.one(threshold)[0], FINAL)

    def _append(self, source: Measure | Threshold, prior: float, output: Floats, index: int) -> None:
        row, mean = len(self.sources), output.mean()
        centred = output - mean
        spread = np.sqrt(centred @ centred / len(centred))
        if ROUNDING * abs(mean) + 1e-18 < spread < np.inf and row < self.room:
            self.sources.append(source)
            self._values[row] = centred / spread
            self._spreads[row], self._signal_of[row], self._log_priors[row] = spread, index, np.log(prior)
