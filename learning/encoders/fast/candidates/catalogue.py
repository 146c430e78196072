"""Candidate terms and their values on the trajectories that people saw.

Working out every term of every signal would take most of the time. So each signal is first scouted, by
a term or two on thinned trajectories, and only signals that look promising are explored in full.
"""

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.signals import Lead
from learning.encoders.fast.candidates.variants import ROUNDING, variants
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Linear
from learning.encoders.fast.inference.likelihood import Answers

ROOM_TO_EXPLORE = 3500  # rows; pages of memory that stay empty cost nothing
MOST_VARIANTS = 40


class Catalogue:
    def __init__(self, leads: list[Lead], motion: Motion, rough: Motion, answers: Answers) -> None:
        self._motion, self._rough, self._answers = motion, rough, answers
        self._leads: list[Lead] = []
        self._explored: set[int] = set()
        self._blocks: dict[int, Linear] = {}
        self.terms: list[Term] = []
        room = 4 * len(leads) + ROOM_TO_EXPLORE
        self._values = np.empty((room, len(motion)), np.float32)
        self._squares = np.empty((room, *answers.triplets.shape), np.float32)
        self._spreads = np.empty(room)
        self._log_priors = np.empty(room)
        self._lead_of = np.empty(room, np.intp)
        for lead in leads:
            self.scout(lead)

    @property
    def values(self) -> Floats:
        """(terms, n), standardised."""
        return self._values[: len(self.terms)]

    @property
    def squares(self) -> Floats:
        """(terms, 3, m) squared differences within each pair of each query."""
        return self._squares[: len(self.terms)]

    @property
    def log_priors(self) -> Floats:
        """(terms,), and minus infinity for a scout whose signal has since been explored."""
        return self._log_priors[: len(self.terms)]

    def explore(self, rows: Ints) -> Ints:
        """Work out in full the signals of these rows. Returns the rows that this adds."""
        before = len(self.terms)
        for index in map(int, self._lead_of[rows]):
            if index not in self._explored and len(self.terms) + MOST_VARIANTS <= len(self._values):
                self._explored.add(index)
                self.log_priors[self._lead_of[: len(self.terms)] == index] = -np.inf
                self._add(index, self._motion, scouting=False)
        return np.arange(before, len(self.terms))

    def scout(self, lead: Lead) -> Ints:
        """Take in a further signal. Returns the rows that this adds."""
        before = len(self.terms)
        self._leads.append(lead)
        self._add(len(self._leads) - 1, self._rough, scouting=True)
        return np.arange(before, len(self.terms))

    def block(self, row: int) -> Linear:
        """The term worked out exactly. The same row always gives the same object."""
        if row not in self._blocks:
            term = self.terms[row]
            mixing = np.eye(1, term.outputs) / self._spreads[row]
            columns = mixing @ term.evaluate(self._motion)
            self._blocks[row] = Linear(columns, float(self._log_priors[row]), ((term, mixing),))
        return self._blocks[row]

    def _add(self, index: int, motion: Motion, scouting: bool) -> None:
        lead = self._leads[index]
        # A term that overflows, such as the squared acceleration of huge values, is left out.
        with np.errstate(over="ignore", invalid="ignore"):
            for term, weight, output in variants(lead, motion, scouting):
                row, mean = len(self.terms), output.mean()
                centred = output - mean
                spread = np.sqrt(centred @ centred / len(centred))
                if ROUNDING * abs(mean) + 1e-18 < spread < np.inf and row < len(self._values):
                    self.terms.append(term)
                    self._values[row] = centred / spread
                    self._squares[row] = self._answers.differences(self._values[row]) ** 2
                    self._spreads[row], self._lead_of[row] = spread, index
                    self._log_priors[row] = np.log(lead.prior * weight)
