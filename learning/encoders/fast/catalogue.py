"""Candidate terms and their values on the trajectories that people saw.

Working out every term of every signal would take most of the time. So each signal is first scouted, by
a term or two on thinned trajectories, and only signals that look promising are explored in full.
"""

from dataclasses import replace

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.blocks import Linear
from learning.encoders.fast.choices import Answers
from learning.encoders.fast.motion import Motion
from learning.encoders.fast.signals import Lead
from learning.encoders.fast.terms import Term, read

# Prior weights of the summaries, and of the profiles that bend at each quantile of a reading.
SUMMARIES = {"mean": 10.0, "min": 3.0, "max": 3.0, "last": 2.0, "first": 0.5, "spread": 0.5, "total": 5.0}
REACHES = {0.05: 0.5, 0.2: 0.7, 0.5: 0.7, 0.8: 0.7}
ROOM_TO_EXPLORE = 2500


class Catalogue:
    def __init__(self, leads: list[Lead], motion: Motion, rough: Motion, answers: Answers) -> None:
        self._leads, self._motion, self._answers = leads, motion, answers
        self._explored: set[int] = set()
        self._blocks: dict[int, Linear] = {}
        self.terms: list[Term] = []
        room = 3 * len(leads) + ROOM_TO_EXPLORE
        self._values = np.empty((room, len(motion)), np.float32)
        self._squares = np.empty((room, *answers.triplets.shape), np.float32)
        self._spreads = np.empty(room)
        self._log_priors = np.empty(room)
        self._lead_of = np.empty(room, np.intp)
        self._mean_is_total = np.ptp(motion.timeline.clock[-1]) <= 1e-6 * motion.timeline.clock.max()
        for index in range(len(leads)):
            self._add(index, rough, scouting=True)
        self._scouts = len(self.terms)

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
            if index not in self._explored and len(self.terms) + 32 <= len(self._values):
                self._explored.add(index)
                self._log_priors[: self._scouts][self._lead_of[: self._scouts] == index] = -np.inf
                self._add(index, self._motion, scouting=False)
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
        values, timeline = lead.signal.trace(motion)
        readings = read(values, lead.reading)
        plain = Term(lead.signal, lead.reading, "mean")
        still = len(timeline.clock) == 1 or np.array_equal(readings[:, 0], readings[:, -1])
        summaries = {"mean": 15.0} if still else dict(SUMMARIES)
        if self._mean_is_total:
            summaries.pop("total", None)
        if scouting:
            wanted = ("mean", "max", "last") if lead.reading == "value" else ("mean", "min")
            wanted = ("mean", "max") if lead.signal.order else wanted
            variants = [
                (replace(plain, summary=name), summaries[name]) for name in wanted if name in summaries
            ]
        else:
            variants = [(replace(plain, summary=name), weight) for name, weight in summaries.items()]
            variants += _bent(plain, readings, "total" in summaries)
        found = [(term, weight, term.summed_up(readings, timeline)[0]) for term, weight in variants]
        if lead.reading == "length" and len(values) > 1 and (still or not scouting):
            for axis, direction in enumerate(timeline.summarise(read(values, "direction"), "mean")):
                rolled = lead.signal.mapped(np.roll(np.eye(len(values), len(values) + 1), -axis, axis=0))
                found.append((Term(rolled, "direction", "mean"), 3.0 if still else 0.2, direction))
        for term, weight, column in found:
            self._keep(index, term, lead.prior * weight / 25, column)

    def _keep(self, index: int, term: Term, prior: float, column: Floats) -> None:
        row, mean = len(self.terms), column.mean()
        centred = column - mean
        spread = np.sqrt(centred @ centred / len(centred))
        if spread > 1e-5 * abs(mean) + 1e-18 and row < len(self._values):
            self.terms.append(term)
            self._values[row] = centred / spread
            self._squares[row] = self._answers.differences(self._values[row]) ** 2
            self._spreads[row], self._log_priors[row], self._lead_of[row] = spread, np.log(prior), index


def _bent(plain: Term, readings: Floats, with_totals: bool) -> list[tuple[Term, float]]:
    """Curved versions of a term, with their prior weights."""
    is_length = plain.reading == "length"
    sample = np.sort(readings[0, :, :: max(1, readings[0].size // 2000)], axis=None)
    found = [(replace(plain, profile="square"), 2.0 if is_length else 0.3)]
    for quantile, weight in REACHES.items():
        reach = float(sample[int(quantile * len(sample))])
        found.append((replace(plain, profile="below", reach=reach), weight if is_length else weight / 3))
        if is_length and reach > 1e-4 * sample[-1]:
            found.append((replace(plain, profile="near", reach=reach), weight))
    return found + [(replace(term, summary="total"), weight / 2) for term, weight in found if with_totals]
