"""Plain words for the inspector: what a direction of the map follows, and how two trajectories differ."""

from learning.arrays import Floats
from learning.attention.descriptors import usual_measures
from learning.attention.paths import Paths
from sirl_desktop.results.findings.questions import pool_measures
from sirl_desktop.results.snapshot import Snapshot
from sirl_desktop.results.views.wording import with_unit

_LEAST_CORRELATION = 0.5  # between a direction and the descriptor that names it
_LEAST_DIFFERENCE = 0.5  # in standard deviations over the pool


class Describer:
    """It takes a moment to make, since it measures the whole pool."""

    def __init__(self, snapshot: Snapshot) -> None:
        paths = Paths.of(snapshot.pool, snapshot.playback_seconds)
        everything = pool_measures(snapshot.candidates, paths)
        self._scores = {each: each.standardised()[:, 0] for each in everything if each.is_plain}
        self.measures = usual_measures(everything)

    def direction(self, values: Floats) -> str:
        """What rises with `values` (n,), such as "higher"; empty where no descriptor follows them closely."""
        scaled = (values - values.mean()) / (values.std() or 1)
        correlations = {each: float(scaled @ scores) / len(scaled) for each, scores in self._scores.items()}
        best = max(correlations, key=lambda each: abs(correlations[each]), default=None)
        if best is None or abs(correlations[best]) < _LEAST_CORRELATION:
            return ""
        return best.comparatives[correlations[best] > 0]

    def difference(self, trajectory: int, other: int, most: int = 2) -> str:
        """Where `other` differs most from `trajectory`, such as "higher (0.9 m against 0.7 m)"."""
        gaps = {
            each: self._scores[each][other] - self._scores[each][trajectory]
            for each in self.measures.values()
        }
        phrases = [
            f"{each.comparatives[int(gaps[each] > 0)]} ({with_unit(each.values[other], each.unit)} against "
            f"{with_unit(each.values[trajectory], each.unit)})"
            for each in sorted(gaps, key=lambda each: -abs(gaps[each]))[:most]
            if abs(gaps[each]) >= _LEAST_DIFFERENCE
        ]
        return ", ".join(phrases) or "alike in every descriptor"
