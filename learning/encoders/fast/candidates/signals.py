"""The signals worth looking at in any pool, each with a prior probability.

Nothing is known about the channels except their values. Neighbouring channels may be the coordinates of
a point, so runs of two and three are tried as points.
"""

from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.candidates.channels import Channels
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.signal import Signal

MOST_PAIRS = 700
MOST_PLACES = 120
MOST_JOINTS = 16
ONE = Signal(np.array([0]), np.zeros((1, 1)), np.ones(1))  # its total over time is the duration
SIZE_PRIORS = {1: 0.2, 2: 0.4, 3: 0.4}


@dataclass(frozen=True)
class Lead:
    signal: Signal
    reading: str  # "value" or "length"
    prior: float

    @property
    def is_duration(self) -> bool:
        return not self.signal.matrix.any()


def leads(motion: Motion, channels: Channels, rng: np.random.Generator) -> list[Lead]:
    singles = {range(index, index + 1): 1.0 for index in np.flatnonzero(channels.spread * ~channels.item)}
    points = _points(channels)
    varying = {run: weight for run, weight in points.items() if channels.spread[run].all()}
    runs = {run: 0.3 * weight / len(singles) for run, weight in singles.items()} | {
        run: 0.7 * weight / sum(varying.values()) for run, weight in varying.items() if len(run) > 1
    }
    moving = {run: weight for run, weight in runs.items() if channels.moving[run].all()}
    coordinates = [run for run in moving if run in points and len(run) == 1]
    families = [
        (0.35, [Lead(_offset_from(run, channels.mean[run]), "value", 1) for run in singles]),
        (0.30, _distances(points, channels)),
        (0.20, _places(runs, motion, channels, rng)),
        (0.12, [Lead(_offset_from(run, order=1), "length", weight) for run, weight in moving.items()]),
        (0.03, [Lead(_offset_from(run, order=2), "length", weight) for run, weight in moving.items()]),
        (0.02, [Lead(_offset_from(run, order=1), "value", 1) for run in coordinates]),
        (0.05, [] if motion.timeline.equal_durations else [Lead(ONE, "value", 1)]),
    ]
    weighted = [(share, family, sum(lead.prior for lead in family)) for share, family in families if family]
    present = sum(share for share, _, _ in weighted)
    return [
        replace(lead, prior=lead.prior / total * share / present)
        for share, family, total in weighted
        for lead in family
    ]


def _offset_from(run: range, centre: Floats | None = None, order: int = 0) -> Signal:
    return Signal(np.array(run), np.eye(len(run)), np.zeros(len(run)) if centre is None else -centre, order)


def _points(channels: Channels) -> dict[range, float]:
    """Runs of spatial channels that move or rest together, weighted by how much they look like a point."""
    kind = np.where(channels.spatial, channels.moving, -1)
    edges = [0, *(np.flatnonzero(np.diff(kind)) + 1), len(kind)]
    points = {}
    for first, end in pairwise(edges):
        if channels.spatial[first] and 3 < end - first <= MOST_JOINTS:
            points[range(first, end)] = 0.4  # a robot's joints, perhaps
        for size, prior in SIZE_PRIORS.items():
            for start in range(first, end - size + 1) if channels.spatial[first] else ():
                # Points usually tile their stretch of channels from one of its ends.
                tiles = any((start - edge) % step == 0 for edge in (first, end) for step in {3, size})
                points[range(start, start + size)] = prior * (1 if tiles else 0.25)
    return points


def _distances(points: dict[range, float], channels: Channels) -> list[Lead]:
    pairs = []
    likely = sorted(points, key=lambda run: -points[run])[:300]
    for one, other in combinations(sorted(likely, key=lambda run: run.start), 2):
        both = [*one, *other]
        if len(one) == len(other) and one.stop <= other.start and channels.spread[both].any():
            # Things that never come near each other are seldom compared, and are often in other units.
            apart = np.linalg.norm(channels.mean[one] - channels.mean[other])
            near = 1 / (1 + (apart / (2 * np.linalg.norm(channels.spread[both]))) ** 2)
            to_object = 4 if channels.moving[one.start] != channels.moving[other.start] else 1
            pairs.append((float(points[one] * points[other] * near * to_object), both))
    found = []
    for weight, both in sorted(pairs, key=lambda pair: -pair[0])[:MOST_PAIRS]:
        unit = np.eye(len(both) // 2)
        difference = Signal(np.array(both), np.hstack([unit, -unit]), np.zeros(len(unit)))
        found.append(Lead(difference, "length", weight))
    return found


def _places(
    runs: dict[range, float], motion: Motion, channels: Channels, rng: np.random.Generator
) -> list[Lead]:
    """Distances to places that no channel holds: zero or the middle, and some that the pool visits."""
    found = []
    for run, weight in runs.items():
        centred = (np.abs(channels.mean[run]) < 0.5 * channels.spread[run]).all()
        found.append(Lead(_offset_from(run, None if centred else channels.mean[run]), "length", weight))
    wide = [run for run in runs if len(run) > 1]
    each = min(16, MOST_PLACES // max(len(wide), 1))
    for run in wide:
        visited = motion.values[run].reshape(len(run), -1)
        for centre in np.unique(rng.choice(visited.T, each), axis=0) + motion.origin[run]:
            found.append(Lead(_offset_from(run, centre), "length", runs[run] / each))
    return found
