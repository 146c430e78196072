"""A bag's streams as values over time: their clocks mended, their publishers merged, their frames chained."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from learning.arrays import Bools, Floats, Ints
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.trajectories.formats.bags.messages import Stream
from sirl_desktop.exchange.trajectories.options import Doubt

_LONGEST_GAP = 1.0  # s; across a longer silence a value holds, and is not interpolated
_JUMP = 0.05  # rad or m; a joint that goes this far and comes straight back was not moved
_FEWEST_JUMPS = 3
_MOVING, _ALL = "moving", "all"


class Series(NamedTuple):
    times: Floats  # (n,) s, rising
    values: Floats  # (n,) or (n, 7)


def repaired_times(streams: list[Stream]) -> dict[Stream, Floats]:
    """Each message's time in s, by its stamp where that is sound and otherwise by when it was received."""
    if not streams:
        return {}
    main = max(streams, key=lambda each: len(each.stamps))
    arrivals, clock = _seconds(main, main)
    times = {}
    for stream in streams:
        received, stamps = _seconds(stream, main)
        # A publisher on a clock of its own, such as its time since starting, never meets the main one's.
        if stamps.min() > clock.max() + _LONGEST_GAP or stamps.max() < clock.min() - _LONGEST_GAP:
            stamps = received + np.interp(received, arrivals, clock - arrivals)
        times[stream] = stamps
    return times


def _seconds(stream: Stream, main: Stream) -> tuple[Floats, Floats]:
    """When a stream's messages were received and stamped, in s from an origin that all streams share."""
    received, stamps = (
        (np.array(each) - main.received[0]) / 1e9 for each in (stream.received, stream.stamps)
    )
    low, high = np.quantile(stamps, (0.25, 0.75))
    if low == high and len(stamps) > 1:  # its publisher does not stamp its messages
        return received, received
    # A first or latched message often has a stamp of zero, or one from long before.
    reach = 3 * (high - low) + np.ptp(received) + _LONGEST_GAP
    sound = (stamps > low - reach) & (stamps < high + reach)
    sound[1:] &= np.array(stream.stamps[1:]) != 0
    if sound.all() or not sound.any():
        return received, stamps if sound.any() else received
    return received, np.where(
        sound, stamps, received + np.interp(received, received[sound], (stamps - received)[sound])
    )


def _merged(parts: list[Series]) -> Series:
    """In the order of time, with one value for each moment."""
    times, first = np.unique(np.concatenate([part.times for part in parts]), return_index=True)
    return Series(times, np.concatenate([part.values for part in parts])[first])


def joint_series(
    source: str, streams: list[Stream], times: dict[Stream, Floats], publisher: str
) -> dict[str, Series]:
    """Each joint's positions, velocities and efforts, from all who publish it.

    Where two publishers disagree, `publisher` says which counts. Without it that raises a question.
    """
    streams = [each for each in streams if each.kind == "joints"]
    kept = {each: np.ones(len(each.stamps), bool) for each in streams}
    holders: dict[str, list[tuple[Stream, int]]] = defaultdict(list)
    for stream in streams:
        for place, column in enumerate(stream.columns):
            holders[column].append((stream, place))
    for column, held in holders.items():
        if "/" in column or publisher == _ALL:
            continue
        parts = [Series(times[each][kept[each]], each.values[kept[each], place]) for each, place in held]
        order = np.argsort(np.concatenate([part.times for part in parts]), kind="stable")
        values = np.concatenate([part.values for part in parts])[order]
        if len(jumps := _jumps(values)) < _FEWEST_JUMPS:
            continue
        names = sorted({each.publisher for each, _ in held if each.publisher})
        seen, counts = np.unique(values[np.concatenate([jumps - 1, jumps])], return_counts=True)
        rests = counts.max() >= len(jumps)  # one of the two always sends the same value
        if publisher in names and len(names) > 1:
            for each, _ in held:
                kept[each] &= each.publisher == publisher
        elif publisher == _MOVING and rests:
            for each, place in held:
                kept[each] &= ~_resting(each.values, each.values[:, place] == seen[counts.argmax()])
        else:
            answers = [*(names if len(names) > 1 else []), *([_MOVING] if rests else [])]
            resting = f" One of them keeps it at {seen[counts.argmax()]:g}." if rests else ""
            raise Doubt(
                f"In {source}, joint {column} jumps away and straight back {len(jumps):,} times, as it does "
                f"when two publishers send the same joints.{resting} Which one counts?",
                "publisher",
                f"{listed(answers)}, or {_ALL} to keep every message"
                if answers
                else f"{_ALL} to keep every message",
            )
    series = {
        column: _merged(
            [Series(times[each][kept[each]], each.values[kept[each], place]) for each, place in held]
        )
        for column, held in holders.items()
    }
    return {column: each for column, each in series.items() if len(each.times)}


def _resting(values: Floats, suspects: Bools) -> Bools:
    """Which of (messages, columns) values are the one that the suspects keep repeating."""
    rows, counts = np.unique(values[suspects], axis=0, return_counts=True)
    if counts.max(initial=0) < _FEWEST_JUMPS:
        return np.zeros(len(values), bool)
    return np.asarray(np.isclose(values, rows[counts.argmax()], 0, 0, equal_nan=True).all(axis=1))


def _jumps(values: Floats) -> Ints:
    """The indices of values that lie far from both neighbours, although those lie close to each other."""
    if len(values) < 3:
        return np.empty(0, int)
    away = np.abs((np.diff(values) + np.pi) % (2 * np.pi) - np.pi)  # a wrap at half a turn is no jump
    least = np.minimum(away[:-1], away[1:])
    return 1 + np.flatnonzero((least > _JUMP) & (least > 10 * np.abs(values[2:] - values[:-2])))


def pose_series(streams: list[Stream], times: dict[Stream, Floats]) -> dict[str, Series]:
    parts = defaultdict(list)
    for stream in streams:
        if stream.kind != "joints":
            parts[stream.name].append(Series(times[stream], stream.values))
    return {name: _merged(each) for name, each in parts.items()}


def resampled(series: Series, steps: Floats, holds: bool = False, angles: bool = False) -> Floats:
    """The (steps,) values of a series. `angles` are interpolated the short way round."""
    latest = np.maximum(np.searchsorted(series.times, steps, "right") - 1, 0)
    following = np.minimum(latest + 1, len(series.times) - 1)
    gaps, change = (
        series.times[following] - series.times[latest],
        series.values[following] - series.values[latest],
    )
    if angles:
        change = (change + np.pi) % (2 * np.pi) - np.pi
    between = (steps > series.times[latest]) & (gaps > 0) & (gaps <= _LONGEST_GAP) & (not holds)
    shares = np.divide(steps - series.times[latest], gaps, out=np.zeros(len(steps)), where=between)
    return np.asarray(series.values[latest] + np.where(between, shares * change, 0))


def world_poses(streams: list[Stream], poses: dict[str, Series], steps: Floats) -> dict[str, Floats]:
    """Each pose as (steps, 7). Transforms are chained to their root, and fixed frames are left out."""
    parents = {each.name: each.parent for each in streams if each.kind == "transforms"}
    local = {}
    for name, (times, values) in poses.items():
        # q and -q are one orientation, but a line between them passes through zero.
        signs = np.cumprod(np.append(1, np.where((values[1:, 3:] * values[:-1, 3:]).sum(axis=1) < 0, -1, 1)))
        columns = np.column_stack([values[:, :3], values[:, 3:] * signs[:, None]]).T
        local[name] = np.column_stack([resampled(Series(times, column), steps) for column in columns])
    world = {}
    for name, pose in local.items():
        frame, visited = name, {name}
        while (frame := parents.get(frame, "")) in parents and frame not in visited:
            visited.add(frame)
            if np.isfinite(local[frame]).all() and np.isfinite(pose).all():
                turn = Rotation.from_quat(local[frame][:, 3:])
                place = local[frame][:, :3] + turn.apply(pose[:, :3])
                pose = np.column_stack([place, (turn * Rotation.from_quat(pose[:, 3:])).as_quat()])
            else:
                pose = np.full(pose.shape, np.nan)
        if name not in parents or any(len(poses[each].times) > 1 for each in visited):
            world[name] = pose
    return world
