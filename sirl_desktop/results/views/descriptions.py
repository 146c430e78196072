"""Plain words for the inspector: what a direction of the map follows, and how two trajectories differ."""

import numpy as np

from learning.arrays import Floats
from learning.attention.descriptors import Measure, Precedence
from learning.attention.paths import Paths
from sirl_desktop.results.findings.questions import snapshot_measures
from sirl_desktop.results.snapshot import Snapshot
from sirl_desktop.results.views.wording import with_unit

_LEAST_CORRELATION = 0.5  # between a direction and the descriptor that names it
_LEAST_DIFFERENCE = 0.5  # in standard deviations over the pool


class Describer:
    """It takes a moment to make, since it measures the whole pool."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.measures: dict[str, Measure] = {}  # each plain descriptor's usual one, by name
        for each in snapshot_measures(snapshot, Paths.of(snapshot.pool, snapshot.playback_seconds)):
            if each.values.ndim == 1 and each.precedence != Precedence.GENERAL:
                self.measures.setdefault(each.descriptor, each)
        columns = [each.standardised() for each in self.measures.values()]
        self._scores = np.hstack([np.zeros((len(snapshot.pool), 0)), *columns])  # (n, descriptors)

    def direction(self, values: Floats) -> str:
        """What rises with `values` (n,), such as "higher"; empty where no descriptor follows them closely."""
        if not self.measures or not values.std():
            return ""
        correlations = (values - values.mean()) / values.std() @ self._scores / len(values)
        best = int(np.abs(correlations).argmax())
        words = list(self.measures.values())[best].comparatives[int(correlations[best] > 0)]
        return words if abs(correlations[best]) >= _LEAST_CORRELATION else ""

    def difference(self, trajectory: int, other: int, most: int = 2) -> str:
        """Where `other` differs most from `trajectory`, such as "higher (0.9 m against 0.7 m)"."""
        gaps, measures = self._scores[other] - self._scores[trajectory], list(self.measures.values())
        phrases = [
            f"{measures[each].comparatives[int(gaps[each] > 0)]} "
            f"({with_unit(measures[each].values[other], measures[each].unit)} against "
            f"{with_unit(measures[each].values[trajectory], measures[each].unit)})"
            for each in np.argsort(-np.abs(gaps))[:most]
            if abs(gaps[each]) >= _LEAST_DIFFERENCE
        ]
        return ", ".join(phrases) or "alike in every descriptor"
