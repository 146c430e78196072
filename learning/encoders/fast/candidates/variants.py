"""The terms that one signal gives rise to, with their prior weights and their values."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.candidates.signals import CandidateSignal
from learning.encoders.fast.features.motion import Motion, Timeline
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.terms import Term, read

# Prior weights, which with those of the bent terms add up to about 1 for a signal.
SUMMARY_PRIORS = {
    "mean": 0.4,
    "min": 0.12,
    "max": 0.12,
    "last": 0.08,
    "middle": 0.03,
    "first": 0.02,
    "spread": 0.02,
    "total": 0.2,
}
BEND_PRIORS = {0.05: 0.02, 0.2: 0.028, 0.5: 0.028, 0.8: 0.028}  # by the quantile at which a profile bends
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
    if np.ptp(readings) <= _rounding_error(candidate.signal, readings, motion):
        return []
    mean_term = Term(candidate.signal, candidate.reading, "mean")
    is_steady = bool((readings == readings[:, :1]).all())  # within each trajectory, so all summaries agree
    summaries = {"mean": 0.6} if is_steady else dict(SUMMARY_PRIORS)
    if timeline.equal_durations:
        summaries.pop("total", None)
    if scouting:
        summaries = {
            name: weight for name, weight in summaries.items() if name in _scouted_summaries(candidate)
        }
    terms = [(replace(mean_term, summary=name), weight) for name, weight in summaries.items()]
    if not scouting:
        terms += _bent_terms(mean_term, readings, summaries)
    evaluated = [(term, weight, term.summed_up(readings, timeline)[0]) for term, weight in terms]
    if candidate.reading == "length" and len(values) in (2, 3) and (is_steady or not scouting):
        evaluated += _direction_terms(candidate.signal, values, timeline, 0.12 if is_steady else 0.008)
    return evaluated


def _scouted_summaries(candidate: CandidateSignal) -> tuple[str, ...]:
    """The mean, and the other summaries that people are likeliest to notice of such a signal."""
    if candidate.reading == "value":
        return "mean", "last", "max"
    return "mean", "max" if candidate.signal.order else "min"  # the top speed, or the closest pass


def _rounding_error(signal: Signal, readings: Floats, motion: Motion) -> float:
    """How much a constant reading can seem to vary, such as a rigid link's length or a steady speed."""
    if signal.order == 0:
        return ROUNDING * float(abs(readings.flat[0]))
    size = np.abs(motion.values[signal.channels, :, :50]).max()
    return float(ROUNDING * size / (float(motion.timeline.gaps.max(initial=0)) or 1) ** signal.order)


def _bent_terms(mean_term: Term, readings: Floats, summaries: Container[str]) -> list[tuple[Term, float]]:
    """The terms that bend the readings, each with its prior weight."""
    is_length = mean_term.reading == "length"
    sample = np.sort(readings[0, :, :: max(1, readings[0].size // 2000)], axis=None)
    means = [(replace(mean_term, profile="square"), 0.08 if is_length else 0.012)]
    for quantile, weight in BEND_PRIORS.items():
        reach = float(sample[int(quantile * len(sample))])
        means.append((replace(mean_term, profile="below", reach=reach), weight if is_length else weight / 3))
        if is_length and reach > 1e-4 * readings.max():
            means.append((replace(mean_term, profile="near", reach=reach), weight))
    if "max" not in summaries:
        return means
    totals = [(replace(term, summary="total"), weight / 2) for term, weight in means if "total" in summaries]
    peaks = [(replace(term, summary="max"), weight / 4) for term, weight in means if is_length and term.reach]
    return means + totals + peaks


def _direction_terms(signal: Signal, values: Floats, timeline: Timeline, weight: float) -> list[Variant]:
    """The mean direction of the signal, as one term for each axis."""
    return [
        (Term(signal.rolled(axis), "direction", "mean"), weight, direction)
        for axis, direction in enumerate(timeline.summarise(read(values, "direction"), "mean"))
    ]
