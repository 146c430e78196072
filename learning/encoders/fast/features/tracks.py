"""A track is something that a viewer can follow over time, such as a hand's speed or its gap to a laptop.

Tracks are worked out on trajectories that are resampled to equally many steps. Every array here has the
shape (points, components, steps, n). Positions are in the world frame, with z up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.motion import Motion, interpolated

TINY = np.float32(1e-9)
# A direction fades out below this share of a vector's mean length, where it would be mostly noise.
FADING = np.float32(0.1)

Points = tuple[tuple[int, ...], ...]  # for each of some points, the channels of its components


@dataclass(frozen=True)
class Subject:
    """What is watched: one point or several, alone or as seen from the centre of other points."""

    points: Points
    reference: Points
    steps: int


class Path:
    """The positions of a subject, and the quantities that several tracks share."""

    def __init__(self, subject: Subject, motion: Motion) -> None:
        self.position = motion.resampled(subject.points, subject.steps)
        if subject.reference:
            self.position = self.position - motion.resampled(subject.reference, subject.steps).mean(axis=0)
        duration = motion.timeline.clock[-1] - motion.timeline.clock[0]
        self._interval = (np.where(duration > 0, duration, 1) / (subject.steps - 1)).astype(np.float32)

    def rate(self, values: Floats) -> Floats:
        """Change per unit of time. It has one step fewer, unless there is only one."""
        return np.diff(values, axis=2) / self._interval if values.shape[2] > 1 else np.zeros_like(values)

    @cached_property
    def velocity(self) -> Floats:
        return self.rate(self.position)

    @cached_property
    def speed(self) -> Floats:
        return length(self.velocity)

    @cached_property
    def heading(self) -> Floats:
        return direction(self.velocity)

    @cached_property
    def travelled(self) -> Floats:
        """The distance covered so far."""
        return np.pad(np.cumsum(self.speed * self._interval, axis=2), ((0, 0), (0, 0), (1, 0), (0, 0)))

    @cached_property
    def progress(self) -> Floats:
        """The share of the whole distance that has been covered so far."""
        return self.travelled / (self.travelled[:, :, -1:] + TINY)

    @cached_property
    def route(self) -> Floats:
        """Positions at equal distances along the path, which leaves out how it was paced."""
        steps = self.position.shape[2]
        pairs = zip(self.position, self.progress[:, 0], strict=True)
        return np.array([interpolated(position, progress, steps) for position, progress in pairs])

    @cached_property
    def displacement(self) -> Floats:
        return self.position - self.position[:, :, :1]

    @cached_property
    def chord(self) -> Floats:
        """The unit vector from start to end, as one step."""
        return direction(self.displacement[:, :, -1:])

    @cached_property
    def bow(self) -> Floats:
        """The offset from the straight line through start and end."""
        return self.displacement - dot(self.displacement, self.chord) * self.chord

    @cached_property
    def extents(self) -> Floats:
        """The standard deviations along the path's own three axes, the largest first, as one step."""
        variances = np.linalg.eigvalsh(self._scatter).clip(min=0)
        return np.asarray(np.sqrt(variances).swapaxes(1, 2)[:, ::-1, None])

    @cached_property
    def alignment(self) -> Floats:
        """The path's covariance with a trace of 1, as one step. It says how the path lies."""
        entries = self._scatter[..., [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]].swapaxes(1, 2)[:, :, None]
        return np.asarray(entries / (entries[:, :3].sum(axis=1, keepdims=True) + TINY))

    @cached_property
    def _scatter(self) -> Floats:
        """(points, n, 3, 3)."""
        offsets = np.ascontiguousarray(centred(self.position).transpose(0, 3, 1, 2))
        return np.asarray(offsets @ offsets.swapaxes(2, 3) / offsets.shape[3])

    def in_passing(self, values: Floats) -> Floats:
        """The values around the moment at which the subject, seen from above, is nearest its reference."""
        weights = around_least(length(self.position[:, :2, -values.shape[2] :]))
        return np.asarray((weights * values).sum(axis=2, keepdims=True))


def around_least(values: Floats) -> Floats:
    """Weights over the steps of (..., steps, n) that add up to 1 and gather where the values are least."""
    excess = values - values.min(axis=-2, keepdims=True)
    weights = np.exp(-np.minimum(excess / (FADING * excess.mean(axis=-2, keepdims=True) + TINY), 30))
    return np.asarray(weights / weights.sum(axis=-2, keepdims=True))


def dot(one: Floats, other: Floats) -> Floats:
    return np.asarray((one * other).sum(axis=1, keepdims=True))


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def direction(vectors: Floats) -> Floats:
    lengths = length(vectors)
    return np.asarray(vectors / (np.maximum(lengths, FADING * lengths.mean(axis=2, keepdims=True)) + TINY))


def leftward(one: Floats, other: Floats) -> Floats:
    """The vertical part of the cross product: positive where `other` points to the left of `one`."""
    return one[:, :1] * other[:, 1:2] - one[:, 1:2] * other[:, :1]


def centred(values: Floats) -> Floats:
    return np.asarray(values - values.mean(axis=2, keepdims=True))


def relative(values: Floats) -> Floats:
    """In units of the values' own mean length."""
    return np.asarray(values / (length(values).mean(axis=2, keepdims=True) + TINY))


def _turning(directions: Floats, path: Path) -> Floats:
    """How fast unit vectors turn to the left, as seen from above."""
    change = path.rate(directions)
    return leftward(directions[:, :, : change.shape[2]], change)


class Track(NamedTuple):
    words: str  # in which {} stands for the subject
    formula: Callable[[Path], Floats]
    components: int = 1


TRACKS = {
    "position": Track("position of {}", lambda path: path.position, 3),
    "ground": Track("position of {} seen from above", lambda path: path.position[:, :2], 2),
    "x": Track("x of {}", lambda path: path.position[:, :1]),
    "y": Track("y of {}", lambda path: path.position[:, 1:2]),
    "height": Track("height of {}", lambda path: path.position[:, 2:]),
    "distance": Track("distance of {}", lambda path: length(path.position)),
    "ground distance": Track("horizontal distance of {}", lambda path: length(path.position[:, :2])),
    "bearing": Track("bearing of {}", lambda path: direction(path.position[:, :2]), 2),
    "retreat": Track("speed of retreat of {}", lambda path: path.rate(length(path.position))),
    "circling": Track("circling of {}", lambda path: _turning(direction(path.position[:, :2]), path)),
    "passing offset": Track("offset, in passing, of {}", lambda path: path.in_passing(path.position), 3),
    "passing height": Track("height, in passing, of {}", lambda path: path.in_passing(path.position[:, 2:])),
    "passing speed": Track("speed, in passing, of {}", lambda path: path.in_passing(path.speed)),
    "passing side": Track(
        "leftward offset, in passing, of {}",
        lambda path: leftward(path.chord, path.in_passing(path.position)),
    ),
    "route": Track("route of {}", lambda path: path.route, 3),
    "shape": Track("shape of the path of {}", lambda path: centred(path.position), 3),
    "form": Track("shape, at any size, of the route of {}", lambda path: relative(centred(path.route)), 3),
    "displacement": Track("displacement of {}", lambda path: path.displacement, 3),
    "excursion": Track("distance from the start of {}", lambda path: length(path.displacement)),
    "remaining": Track(
        "distance from the end of {}", lambda path: length(path.position - path.position[:, :, -1:])
    ),
    "radius": Track(
        "distance from the middle of its path of {}", lambda path: length(centred(path.position))
    ),
    "extents": Track("length, width and depth of the path of {}", lambda path: path.extents, 3),
    "roundness": Track(
        "roundness of the path of {}", lambda path: path.extents[:, 1:2] / (path.extents[:, :1] + TINY)
    ),
    "alignment": Track("alignment of the path of {}", lambda path: path.alignment, 6),
    "travelled": Track("distance travelled by {}", lambda path: path.travelled),
    "progress": Track("share of the way covered by {}", lambda path: path.progress),
    "directness": Track(
        "directness of {}",
        lambda path: length(path.displacement[:, :, 1:]) / (path.travelled[:, :, 1:] + TINY),
    ),
    "velocity": Track("velocity of {}", lambda path: path.velocity, 3),
    "x velocity": Track("velocity along x of {}", lambda path: path.velocity[:, :1]),
    "y velocity": Track("velocity along y of {}", lambda path: path.velocity[:, 1:2]),
    "climb": Track("rate of climb of {}", lambda path: path.velocity[:, 2:]),
    "speed": Track("speed of {}", lambda path: path.speed),
    "pace": Track("speed, against its own mean, of {}", lambda path: relative(path.speed)),
    "acceleration": Track("acceleration of {}", lambda path: length(path.rate(path.velocity))),
    "jerk": Track("jerk of {}", lambda path: length(path.rate(path.rate(path.velocity)))),
    "heading": Track("heading of {}", lambda path: path.heading, 3),
    "steepness": Track("steepness of {}", lambda path: np.abs(path.heading[:, 2:])),
    "turn": Track(
        "turn from the first heading of {}", lambda path: 1 - dot(path.heading, path.heading[:, :, :1])
    ),
    "aim": Track("aim at the end of {}", lambda path: dot(path.heading, path.chord)),
    "turning": Track("rate of turning of {}", lambda path: length(path.rate(path.heading))),
    "left turning": Track("leftward turning of {}", lambda path: _turning(path.heading, path)),
    "sweep": Track("area swept by {}", lambda path: leftward(path.displacement[:, :, 1:], path.velocity)),
    "bow": Track("offset from a straight line of {}", lambda path: path.bow, 3),
    "detour": Track("distance from a straight line of {}", lambda path: length(path.bow)),
    "left bow": Track("leftward bow of {}", lambda path: leftward(path.chord, path.bow)),
    "arch": Track("upward bow of {}", lambda path: path.bow[:, 2:]),
}
