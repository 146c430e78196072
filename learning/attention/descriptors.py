"""Plain descriptors of a movement, such as its height or its pauses.

A descriptor has several measures, because people who go by height may mean the mean or the peak.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from learning.arrays import Floats
from learning.attention.paths import Paths, along_the_way

_STILL = 0.2  # of a trajectory's own fast pace; below it, the trajectory is taken to pause
_LEAST_DEGREES = 1.0  # of spread; an arm that holds a mug upright still tilts it by less than this
_SHAPE_STEPS = 12
_MOST_NAMED_POINTS = 24  # a figure with more is measured only as a whole


class Precedence(IntEnum):
    """Whose name is used where two measures explain the answers equally well; the lowest wins."""

    OWN = 0  # the researcher's
    PLAIN = 1
    GENERAL = 2  # says little about why, or often repeats a plain one


@dataclass(frozen=True, eq=False)
class Measure:
    descriptor: str  # such as "height"
    name: str  # such as "greatest height"
    unit: str
    values: Floats  # (n,) or, for a direction or a shape, (n, k)
    comparatives: tuple[str, str] = ("less", "more")  # what someone prefers who wants it low, or high
    precedence: Precedence = Precedence.PLAIN

    @property
    def is_own(self) -> bool:
        return self.precedence == Precedence.OWN

    @property
    def is_plain(self) -> bool:
        """Whether it is one number whose direction can be put in words."""
        return self.values.ndim == 1 and self.precedence != Precedence.GENERAL

    def standardised(self) -> Floats:
        """(n, k) with a total variance of 1. Extremes are clipped, so that a few cannot set the scale."""
        values = self.values.reshape(len(self.values), -1).astype(np.float64)
        clipped = np.clip(values, *np.quantile(values, (0.005, 0.995), axis=0))
        values = clipped if np.ptp(clipped, axis=0).any() else values
        return np.asarray((values - values.mean(axis=0)) / np.sqrt(values.var(axis=0).sum()))


def own_measure(name: str, values: Floats) -> Measure:
    """A descriptor that the researcher has measured for each trajectory."""
    return Measure(name, name, "", values, (f"less {name}", f"more {name}"), Precedence.OWN)


def built_in_measures(paths: Paths) -> list[Measure]:
    """Those that vary over the pool. A descriptor's first measure is its usual one."""
    measures = [*_place(paths)]
    if paths.traced.shape[1] > 1:
        measures += [*_timing(paths), *_route(paths), *_shape(paths)]
    else:
        measures.append(
            Measure("position", "position", "m", paths.traced[:, 0], precedence=Precedence.GENERAL)
        )
    measures += _body(paths)
    return [each for each in measures if _varies(each.values, each.unit)]


def usual_measures(measures: Iterable[Measure]) -> dict[str, Measure]:
    """The first plain measure of each descriptor, by the descriptor's name."""
    usual = dict[str, Measure]()
    for each in measures:
        if each.is_plain:
            usual.setdefault(each.descriptor, each)
    return usual


def _varies(values: Floats, unit: str) -> bool:
    """Below this, a spread is rounding or too slight to see, and standardising would blow it up."""
    spread = np.sqrt(values.var(axis=0, dtype=np.float64).sum())
    return bool(spread > max(1e-3 * np.abs(values).mean(), _LEAST_DEGREES if unit == "°" else 1e-4))


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=-1))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(_length(vectors), 1e-9)[..., None])


def _leftward(direction: Floats, offset: Floats) -> Floats:
    """How far `offset` lies to the left of a level unit `direction`, seen from above."""
    return np.asarray(direction[..., 0] * offset[..., 1] - direction[..., 1] * offset[..., 0])


def _place(paths: Paths) -> Iterator[Measure]:
    """Height, closeness and tilt, which a single state has too."""
    path, moves = paths.traced, paths.traced.shape[1] > 1

    def summaries(
        descriptor: str, what: str, unit: str, series: Floats, words: tuple[str, str]
    ) -> Iterator[Measure]:
        yield Measure(descriptor, f"mean {what}" if moves else what, unit, series.mean(axis=1), words)
        if moves:
            yield Measure(descriptor, f"greatest {what}", unit, series.max(axis=1), words)
            yield Measure(descriptor, f"least {what}", unit, series.min(axis=1), words)

    yield from summaries("height", "height", "m", path[..., 2], ("lower", "higher"))
    reach = float(np.sqrt(path.reshape(-1, 3).var(axis=0, dtype=np.float64).sum())) or 1.0
    for name, place in paths.objects.items():
        descriptor, words = f"closeness to {name}", (f"closer to {name}", f"farther from {name}")
        level = _length((path - place)[..., :2])
        for view, distances in (("", _length(path - place)), (", seen from above", level)):
            yield Measure(descriptor, f"mean distance to {name}{view}", "m", distances.mean(axis=1), words)
            if moves:
                yield Measure(
                    descriptor, f"least distance to {name}{view}", "m", distances.min(axis=1), words
                )
        nearness = np.exp(-((level / reach) ** 2)).mean(axis=1)
        yield Measure(descriptor, f"nearness to {name}", "", nearness, words[::-1])
    yield from summaries("tilt", "tilt", "°", paths.tilts, ("more upright", "more tilted"))


def _timing(paths: Paths) -> Iterator[Measure]:
    path, seconds = paths.traced, paths.seconds
    step = (seconds / (path.shape[1] - 1))[:, None]
    speeds, pace = _length(np.diff(path, axis=1)) / step, ("slower", "faster")
    moving = speeds > _STILL * np.quantile(speeds, 0.9, axis=1, keepdims=True)
    # A slow start or finish is no pause.
    paused = ~moving & (moving.cumsum(axis=1) > 0) & (moving[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
    while_moving = (speeds * moving).sum(axis=1) / np.maximum(moving.sum(axis=1), 1)
    yield Measure("duration", "duration", "s", seconds, ("a shorter time", "a longer time"))
    yield Measure("speed", "mean speed", "m/s", speeds.mean(axis=1), pace)
    yield Measure("speed", "greatest speed", "m/s", speeds.max(axis=1), pace)
    yield Measure("speed", "speed while moving", "m/s", while_moving, pace)
    pausing = ("fewer pauses", "more pauses")
    yield Measure("pauses", "time paused", "s", paused.sum(axis=1) * step[:, 0], pausing)
    yield Measure("pauses", "share of the time paused", "%", 100 * paused.mean(axis=1), pausing)
    stops = (paused[:, 1:] & ~paused[:, :-1]).sum(axis=1)
    yield Measure("pauses", "number of pauses", "", stops.astype(float), pausing)
    if path.shape[1] >= 8:
        rough, length = ("smoother", "rougher"), (speeds * step).sum(axis=1)
        # The jerk without units, as in Hogan and Sternad (2009), on a logarithmic scale.
        jerk = (np.diff(path, 3, axis=1) ** 2).sum(axis=(1, 2), dtype=np.float64) * (path.shape[1] - 1) ** 5
        yield Measure(
            "smoothness", "logarithm of the jerk", "", np.log1p(jerk / np.maximum(length, 1e-6) ** 2), rough
        )
        route = along_the_way(path, np.linspace(0, 1, min(path.shape[1], 40)))
        # What a polynomial of the fifth degree leaves over is wobble, not the sweep of the path.
        sweeps = np.linalg.qr(np.vander(np.linspace(-1, 1, route.shape[1]), 6)).Q
        wobble = _length(route - sweeps @ (sweeps.T @ route)).mean(axis=1)
        yield Measure("smoothness", "wobble of the path", "mm", 1000 * wobble, rough)
        headings = _unit(np.diff(route, axis=1))
        turning = np.degrees(np.arccos(np.clip((headings[:, 1:] * headings[:, :-1]).sum(axis=-1), -1, 1)))
        yield Measure("smoothness", "total turning", "°", turning.sum(axis=1), rough)


def _route(paths: Paths) -> Iterator[Measure]:
    """Where the path goes, whatever its timing."""
    route = along_the_way(paths.traced, np.linspace(0, 1, 21))
    length, chord = _length(np.diff(paths.traced, axis=1)).sum(axis=1), route[:, -1] - route[:, 0]
    offsets, ahead = route - route[:, :1], _unit(chord)[:, None]
    aside = offsets - (offsets * ahead).sum(axis=-1, keepdims=True) * ahead
    direct = ("more direct", "more roundabout")
    straightness = 100 * _length(chord) / np.maximum(length, 1e-9)
    yield Measure("directness", "straight line over path length", "%", straightness, direct[::-1])
    yield Measure("directness", "widest detour", "m", _length(aside).max(axis=1), direct)
    yield Measure(
        "height", "arc above the straight line", "m", aside[..., 2].mean(axis=1), ("lower", "higher")
    )

    sides = ("passing to the right", "passing to the left")
    left = _leftward(_unit(chord[:, None, :2]), offsets).mean(axis=1)
    yield Measure("side of passing", "mean offset to the left of the straight line", "m", left, sides)
    yield Measure(
        "side of passing", "side of the straight line (1 is left)", "", np.sign(left.round(4)), sides
    )
    for name, place in paths.objects.items():
        away = (route - place.mean(axis=1, keepdims=True))[..., :2]
        closest = away[np.arange(len(away)), _length(away).argmin(axis=1)]
        side = np.sign(_leftward(_unit(chord[:, :2]), closest).round(4))
        yield Measure("side of passing", f"side of {name} (1 is left)", "", side, sides)

    approach, general = "direction of approach", Precedence.GENERAL
    for share, last in ((15, route[:, -1] - route[:, -4]), (5, route[:, -1] - route[:, -2])):
        over, direction = f"over the last {share}% of the way", _unit(last)
        descent = np.degrees(np.arcsin(np.clip(-direction[:, 2], -1, 1)))
        level, straight = _unit(last[:, :2]), _unit(chord[:, :2])
        heading = np.degrees(np.arctan2(_leftward(straight, level), (straight * level).sum(axis=-1)))
        yield Measure(
            approach, f"descent {over}", "°", descent, ("a flatter approach", "an approach from above")
        )
        yield Measure(approach, f"turn to the left {over}", "°", heading, ("turning right", "turning left"))
        yield Measure(approach, f"direction {over}", "", direction, precedence=general)
        yield Measure(approach, f"level direction {over}", "", level, precedence=general)

    yield Measure(
        "distance travelled", "path length", "m", length, ("a shorter way", "a longer way"), general
    )
    yield Measure("where it starts", "starting point", "m", route[:, 0], precedence=general)
    yield Measure("where it ends", "end point", "m", route[:, -1], precedence=general)


def path_coordinates(paths: Paths) -> Floats:
    """(n, k) in metres, such that distances between rows are plain distances between the moving paths."""
    steps = np.unique(np.linspace(0, paths.traced.shape[1] - 1, _SHAPE_STEPS).round().astype(int))
    points = np.stack([paths.traced, *paths.others.values()], axis=2)[:, steps]
    return np.asarray(points.reshape(len(points), -1), np.float64)


def _shape(paths: Paths) -> Iterator[Measure]:
    route = along_the_way(paths.traced, np.linspace(0, 1, _SHAPE_STEPS))
    for name, points in (
        ("the whole path, moment by moment", path_coordinates(paths)),
        ("the whole path, whatever its timing", route),
        ("the path’s shape, wherever it lies", route - route.mean(axis=1, keepdims=True)),
    ):
        yield Measure(
            "overall shape", name, "m", points.reshape(len(route), -1), precedence=Precedence.GENERAL
        )


def _body(paths: Paths) -> Iterator[Measure]:
    """How the further points of a figure or a robot stand and move, relative to the traced one."""
    parts = {name: points - paths.traced for name, points in paths.others.items()}
    if len(parts) > 1:
        together = {"all points": np.concatenate(list(parts.values()), axis=-1)}
        parts = together | parts if len(parts) <= _MOST_NAMED_POINTS else together
    for name, offsets in parts.items():
        yield Measure("posture", f"mean place of {name}", "m", offsets.mean(axis=1))
        if offsets.shape[1] > 1:
            swing = np.sqrt(offsets.var(axis=1).sum(axis=-1))
            speed = _length(np.diff(offsets, axis=1)).sum(axis=1) / paths.seconds
            sizes = ("smaller movements", "larger movements")
            yield Measure("range of movement", f"swing of {name}", "m", swing, sizes)
            yield Measure("speed", f"speed of {name}", "m/s", speed, ("slower", "faster"))
