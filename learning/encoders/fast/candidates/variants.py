"""The terms that one signal gives rise to, with their prior weights and their values."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.candidates.signals import CandidateSignal
from learning.encoders.fast.features.motion import Motion, Timeline
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.terms import Term, read

# Prior weights, which with the curved terms add up to about 1 for a signal.
SUMMARIES = {
    "mean": 0.4,
    "min": 0.12,
    "max": 0.12,
    "last": 0.08,
    "middle": 0.03,
    "first": 0.02,
    "spread": 0.02,
    "total": 0.2,
}
REACHES = {0.05: 0.02, 0.2: 0.028, 0.5: 0.028, 0.8: 0.028}  # by the quantile at which a profile bends
ROUNDING = 1e-5  # changes smaller than this share of a value may be single precision's own
MOST_VARIANTS = 40  # No signal has more terms.

Variant = tuple[Term, float, Floats]  # a term, its prior weight, and its first output (n,)


def variants(candidate: CandidateSignal, motion: Motion, scouting: bool) -> list[Variant]:
    """All terms of a signal, or the few that are enough to tell whether it is of interest."""
    if candidate.is_duration:
        term = Term(candidate.signal, candidate.reading, "total")
        return [(term, 1, term.evaluate(motion)[0])]
    values, timeline = candidate.signal.trace(motion)
    readings = read(values, candidate.reading)
    if np.ptp(readings) <= _rounding(candidate.signal, readings, motion):
        return []
    plain, still = (
        Term(candidate.signal, candidate.reading, "mean"),
        bool((readings == readings[:, :1]).all()),
    )
    summaries = {"mean": 0.6} if still else dict(SUMMARIES)
    if timeline.equal_durations:
        summaries.pop("total", None)
    if scouting:
        telling = (
            ("last", "max")
            if candidate.reading == "value"
            else ("max",)
            if candidate.signal.order
            else ("min",)
        )
        summaries = {name: weight for name, weight in summaries.items() if name in ("mean", *telling)}
    terms = [(replace(plain, summary=name), weight) for name, weight in summaries.items()]
    if not scouting:
        terms += _curved(plain, readings, summaries)
    found = [(term, weight, term.summed_up(readings, timeline)[0]) for term, weight in terms]
    if candidate.reading == "length" and len(values) in (2, 3) and (still or not scouting):
        found += _directions(candidate.signal, values, timeline, 0.12 if still else 0.008)
    return found


def _rounding(signal: Signal, readings: Floats, motion: Motion) -> float:
    """How much a constant reading can seem to vary, such as a rigid link's length or a steady speed."""
    if signal.order == 0:
        return ROUNDING * float(abs(readings.flat[0]))
    size = np.abs(motion.values[signal.channels, :, :50]).max()
    return float(ROUNDING * size / (float(motion.timeline.gaps.max(initial=0)) or 1) ** signal.order)


def _curved(plain: Term, readings: Floats, summaries: Container[str]) -> list[tuple[Term, float]]:
    """The terms that bend the readings, each with its prior weight."""
    is_length = plain.reading == "length"
    sample = np.sort(readings[0, :, :: max(1, readings[0].size // 2000)], axis=None)
    found = [(replace(plain, profile="square"), 0.08 if is_length else 0.012)]
    for quantile, weight in REACHES.items():
        reach = float(sample[int(quantile * len(sample))])
        found.append((replace(plain, profile="below", reach=reach), weight if is_length else weight / 3))
        if is_length and reach > 1e-4 * readings.max():
            found.append((replace(plain, profile="near", reach=reach), weight))
    if "max" not in summaries:
        return found
    totals = [(replace(term, summary="total"), weight / 2) for term, weight in found if "total" in summaries]
    peaks = [(replace(term, summary="max"), weight / 4) for term, weight in found if is_length and term.reach]
    return found + totals + peaks


def _directions(signal: Signal, values: Floats, timeline: Timeline, weight: float) -> list[Variant]:
    """The mean direction of the signal, as one term for each axis."""
    return [
        (Term(signal.rolled(axis), "direction", "mean"), weight, direction)
        for axis, direction in enumerate(timeline.summarise(read(values, "direction"), "mean"))
    ]
