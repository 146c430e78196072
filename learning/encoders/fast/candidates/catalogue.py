"""The candidates that give one number each, and their values on the trajectories that people saw.

Working out every term of every signal would take most of the time. So each signal is first scouted, by
a term or two on thinned trajectories, and only signals that look promising are explored in full.
"""

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.signals import CandidateSignal
from learning.encoders.fast.candidates.variants import MOST_VARIANTS, ROUNDING, variants
from learning.encoders.fast.features.descriptors import Descriptor
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.outputs import Outputs
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Linear
from learning.encoders.fast.inference.likelihood import Answers

FINAL = -1  # in place of a signal's number, for a row that has nothing left to explore


class Catalogue:
    """It has one row for each term or descriptor. `first_rows` is how many may come before exploring."""

    def __init__(self, outputs: Outputs, rough: Motion, answers: Answers, first_rows: int) -> None:
        self._outputs, self._rough, self._answers = outputs, rough, answers
        self.sources: list[Term | Descriptor] = []
        self._signals: list[CandidateSignal] = []
        self._blocks: dict[int, Linear] = {}
        # Pages of memory that stay empty cost nothing, so the arrays start at their full size.
        room = first_rows + answers.settings.most_explored_terms
        self._values = np.empty((room, len(rough)), np.float32)
        self._squares = np.empty((room, *answers.triplets.shape), np.float32)
        self._squared = 0  # how many rows of `_squares` are filled
        self._spreads, self._log_priors = np.empty((2, room))
        self._signal_of = np.empty(room, np.intp)

    @property
    def values(self) -> Floats:
        """(rows, n), standardised."""
        return self._values[: len(self.sources)]

    @property
    def squares(self) -> Floats:
        """(rows, 3, m) squared differences within each pair of each query."""
        # Rows are added one at a time, but their differences are quicker to take many at once.
        while self._squared < len(self.sources):
            rows = slice(self._squared, min(self._squared + 32, len(self.sources)))
            np.square(self._answers.differences(self._values[rows]).swapaxes(0, 1), out=self._squares[rows])
            self._squared = rows.stop
        return self._squares[: len(self.sources)]

    @property
    def log_priors(self) -> Floats:
        """(rows,), and minus infinity for a scout whose signal has since been explored."""
        return self._log_priors[: len(self.sources)]

    def add_descriptor(self, descriptor: Descriptor, prior: float) -> None:
        self._append(descriptor, prior, self._outputs.one(descriptor)[0], FINAL)

    def scout(self, signal: CandidateSignal) -> Ints:
        """Take in a further signal. Returns the rows that this adds."""
        before = len(self.sources)
        self._signals.append(signal)
        self._add_terms(signal, self._rough, len(self._signals) - 1)
        return np.arange(before, len(self.sources))

    def explore(self, rows: Ints) -> Ints:
        """Work out in full the signals that these rows scouted. Returns the rows that this adds."""
        before = len(self.sources)
        for row in rows:
            index = self._signal_of[row]
            if index != FINAL and len(self.sources) + MOST_VARIANTS <= len(self._values):
                scouts = np.flatnonzero(self._signal_of[: len(self.sources)] == index)
                self._log_priors[scouts], self._signal_of[scouts] = -np.inf, FINAL
                self._add_terms(self._signals[index], self._outputs.motion, FINAL)
        return np.arange(before, len(self.sources))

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
            for term, weight, output in variants(signal, motion, scouting=index != FINAL):
                self._append(term, signal.prior * weight, output, index)

    def _append(self, source: Term | Descriptor, prior: float, output: Floats, index: int) -> None:
        row, mean = len(self.sources), output.mean()
        centred = output - mean
        spread = np.sqrt(centred @ centred / len(centred))
        if ROUNDING * abs(mean) + 1e-18 < spread < np.inf and row < len(self._values):
            self.sources.append(source)
            self._values[row] = centred / spread
            self._spreads[row], self._signal_of[row], self._log_priors[row] = spread, index, np.log(prior)
