"""The signals that are worth looking at in a pool, each with a prior probability.

Where the caller names the points, distances are measured between those alone. Otherwise neighbouring
channels may be the coordinates of a point, so runs of two and three channels are tried as points.
"""

from dataclasses import dataclass, replace
from itertools import combinations, groupby, pairwise

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.candidates.channels import Channels
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.settings import FastSettings
from learning.encoders.landmarks import Landmarks

MOST_JOINTS = 16  # A longer run of channels is not read as one vector.
ONE = Signal(np.array([0]), np.zeros((1, 1)), np.ones(1))  # Its total over time is the duration.
SIZE_PRIORS = {1: 0.2, 2: 0.4, 3: 0.4}

Group = tuple[int, ...]  # channels that are read together, such as the coordinates of a point
Groups = dict[Group, float]  # each with its prior weight


@dataclass(frozen=True)
class CandidateSignal:
    signal: Signal
    reading: str  # "value" or "length"
    prior: float

    @property
    def is_duration(self) -> bool:
        return not self.signal.matrix.any()


def candidate_signals(
    motion: Motion, channels: Channels, landmarks: Landmarks, settings: FastSettings, rng: np.random.Generator
) -> list[CandidateSignal]:
    """The priors add up to 1."""
    singles: Groups = {
        (int(index),): 1.0 if channels.seen[index] else settings.unseen_weight
        for index in np.flatnonzero(channels.spread * ~channels.item)
    }
    if landmarks.points:
        points = _named_points(landmarks)
        pairs = _named_pairs(landmarks)
        wider = points | dict.fromkeys(_unnamed_groups(channels, landmarks), settings.unseen_weight)
        alone = {
            group: weight
            for group, weight in singles.items()
            if channels.seen[group[0]] or len(singles) <= settings.few_channels
        }
    else:
        wider = points = _guessed_points(channels)
        pairs = _guessed_pairs(points, channels)
        alone = singles
    varying = {group: weight for group, weight in wider.items() if channels.spread[list(group)].all()}
    groups = {group: 0.3 * weight / sum(alone.values()) for group, weight in alone.items()}
    groups |= {g: 0.7 * weight / sum(varying.values()) for g, weight in varying.items() if len(g) > 1}
    moving = {group: weight for group, weight in groups.items() if channels.moving[list(group)].all()}
    values = [CandidateSignal(_offset(g, channels.mean[list(g)]), "value", w) for g, w in singles.items()]
    coordinates = [group for group in moving if group in points and len(group) == 1]
    families = [
        (0.35, values),
        (0.30, _distances(pairs, channels, settings.most_pairs)),
        (0.20, _places(groups, motion, channels, settings.most_places, rng)),
        (0.12, [CandidateSignal(_offset(group, order=1), "length", w) for group, w in moving.items()]),
        (0.03, [CandidateSignal(_offset(group, order=2), "length", w) for group, w in moving.items()]),
        (0.02, [CandidateSignal(_offset(group, order=1), "value", 1) for group in coordinates]),
        (0.05, [] if motion.timeline.equal_durations else [CandidateSignal(ONE, "value", 1)]),
    ]
    weighted = [(share, family, sum(each.prior for each in family)) for share, family in families if family]
    present = sum(share for share, _, _ in weighted)
    return [
        replace(each, prior=each.prior / total * share / present)
        for share, family, total in weighted
        for each in family
    ]


def _offset(group: Group, centre: Floats | None = None, order: int = 0) -> Signal:
    offset = np.zeros(len(group)) if centre is None else -centre
    return Signal(np.array(group), np.eye(len(group)), offset, order)


def _parts_of(point: Group) -> Groups:
    """A point in space, its shadow on the ground, and its height."""
    return {point: SIZE_PRIORS[3], point[:2]: SIZE_PRIORS[2], point[2:]: SIZE_PRIORS[1]}


def _named_points(landmarks: Landmarks) -> Groups:
    """The traced point weighs as much as all the others together."""
    traced, *others = landmarks.points.values()
    groups = {part: w / len(others) for point in others for part, w in _parts_of(point).items()}
    return groups | _parts_of(traced)


def _named_pairs(landmarks: Landmarks) -> list[tuple[Group, Group, float]]:
    points, pairs = list(landmarks.points.values()), []
    for one, other in combinations(points, 2):
        attention = 1 if one == points[0] else 1 / len(points)
        for (part, weight), other_part in zip(_parts_of(one).items(), _parts_of(other), strict=True):
            pairs.append((part, other_part, attention * weight))
    return pairs


def _unnamed_groups(channels: Channels, landmarks: Landmarks) -> list[Group]:
    """Runs of other channels in one unit, such as a velocity or a robot's joints."""

    def kind(index: int) -> tuple[bool, bool, str]:
        return channels.seen[index], channels.moving[index], landmarks.units[index] if landmarks.units else ""

    runs = (tuple(run) for (seen, _, _), run in groupby(range(len(channels.seen)), kind) if not seen)
    return [run for run in runs if 1 < len(run) <= MOST_JOINTS]


def _guessed_points(channels: Channels) -> Groups:
    """Runs of spatial channels that move or rest together, weighted by how much they look like a point."""
    kind = np.where(channels.spatial, channels.moving, -1)
    edges = [0, *(np.flatnonzero(np.diff(kind)) + 1), len(kind)]
    points = {}
    for first, end in pairwise(edges):
        if not channels.spatial[first]:
            continue
        if 3 < end - first <= MOST_JOINTS:
            points[tuple(range(first, end))] = 0.4  # They may be a robot's joints.
        for size, prior in SIZE_PRIORS.items():
            for start in range(first, end - size + 1):
                # Points usually tile their stretch of channels from one of its ends.
                tiles = any((start - edge) % step == 0 for edge in (first, end) for step in {3, size})
                points[tuple(range(start, start + size))] = prior * (1 if tiles else 0.25)
    return points


def _guessed_pairs(points: Groups, channels: Channels) -> list[tuple[Group, Group, float]]:
    pairs = []
    likely = sorted(points, key=lambda point: -points[point])[:300]
    for one, other in combinations(sorted(likely, key=lambda point: point[0]), 2):
        if len(one) == len(other) and one[-1] < other[0]:
            # Things that never come near each other are seldom compared, and are often in other units.
            apart = np.linalg.norm(channels.mean[list(one)] - channels.mean[list(other)])
            reach = 2 * np.linalg.norm(channels.spread[[*one, *other]])
            near = 1 / (1 + (apart / reach) ** 2) if reach else 0
            to_object = 4 if channels.moving[one[0]] != channels.moving[other[0]] else 1
            pairs.append((one, other, float(points[one] * points[other] * near * to_object)))
    return pairs


def _distances(
    pairs: list[tuple[Group, Group, float]], channels: Channels, most: int
) -> list[CandidateSignal]:
    found = []
    for one, other, weight in sorted(pairs, key=lambda pair: -pair[2])[:most]:
        both = np.union1d(one, other)
        if channels.spread[both].any() and one != other:
            matrix = np.equal.outer(one, both).astype(np.float64) - np.equal.outer(other, both)
            found.append(CandidateSignal(Signal(both, matrix, np.zeros(len(one))), "length", weight))
    return found


def _places(
    groups: Groups, motion: Motion, channels: Channels, most: int, rng: np.random.Generator
) -> list[CandidateSignal]:
    """Distances to places that no channel holds: zero or the middle, and some that the pool visits."""
    found = []
    for group, weight in groups.items():
        mean, spread = channels.mean[list(group)], channels.spread[list(group)]
        around_zero = (np.abs(mean) < 0.5 * spread).all()
        found.append(CandidateSignal(_offset(group, None if around_zero else mean), "length", weight))
    wide = [group for group in groups if len(group) > 1]
    each = min(16, most // max(len(wide), 1))
    for group in wide:
        visited = motion.values[list(group)].reshape(len(group), -1)
        for centre in np.unique(rng.choice(visited.T, each), axis=0) + motion.origin[list(group)]:
            found.append(CandidateSignal(_offset(group, centre), "length", groups[group] / each))
    return found
