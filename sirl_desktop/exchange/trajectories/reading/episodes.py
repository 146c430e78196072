"""Which columns hold time and episode, and where one trajectory ends in a long table."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats, Ints
from learning.errors import SirlError
from sirl_desktop.exchange.limits import MAX_TRAJECTORIES, require_within
from sirl_desktop.exchange.tables.names import bare, listed
from sirl_desktop.exchange.trajectories.columns.choosing import choose, leaf
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording, starts_of

EPISODE_NAMES = {
    f"{word}{ending}"
    for word in ("episode", "ep", "trajectory", "traj", "demo", "demonstration", "rollout", "trial", "run")
    for ending in ("", "id", "_id", "_idx", "_index", "_no", "_number", "_name")
}
TIME_NAMES = {"t", "time", "times", "timestamp", "timestamps", "time_stamp", "stamp", "seconds", "elapsed"}
STEP_NAMES = {"step", "steps", "step_index", "timestep", "time_step", "frame", "frame_index", "waypoint"}


class Landmarks(NamedTuple):
    """The columns that tell trajectories apart, and the one that holds the time."""

    episode: tuple[str, ...]
    time: str | None


class Labels(NamedTuple):
    """Which trajectory each row belongs to."""

    codes: Ints  # (rows,), numbered in order of first appearance
    names: Sequence[str]


def landmarks(names: Collection[str], options: ImportOptions) -> Landmarks:
    def find(option: str, usual: set[str]) -> list[str]:
        if typed := getattr(options, option):
            return [] if typed.lower() == "none" else choose(typed, names).columns
        found = [name for name in names if bare(name) in usual]
        if not found and len(nested := [name for name in names if leaf(name) in usual]) == 1:
            return nested
        if len(found) > 1:
            raise Doubt(f"Which column holds the {option}: {listed(found)}?", option, found[0])
        return found

    episode, time = find("episode", EPISODE_NAMES), find("time", TIME_NAMES)
    if len(time) > 1:
        raise SirlError(f"Time is one column, not {listed(time)}.")
    return Landmarks(tuple(episode), time[0] if time else None)


def labels_of(source: str, columns: dict[str, Floats], episode: tuple[str, ...]) -> Labels | None:
    """The trajectory of each row, from episode columns that hold numbers."""
    if not episode:
        return None
    keys = np.column_stack([columns[name] for name in episode])
    if not np.isfinite(keys).all():
        raise SirlError(f"Row {np.argwhere(~np.isfinite(keys))[0, 0]} of {source} has no {listed(episode)}.")
    changes = np.flatnonzero(np.append(True, (keys[1:] != keys[:-1]).any(axis=1)))
    require_within(source, len(np.unique(keys[changes], axis=0)), MAX_TRAJECTORIES, "trajectories")
    seen: dict[str, int] = {}
    codes = [seen.setdefault("/".join(f"{each:.15g}" for each in key), len(seen)) for key in keys[changes]]
    return Labels(np.repeat(codes, np.diff(changes, append=len(keys))), list(seen))


def by_episode(
    source: str, name: str, columns: dict[str, Floats], marks: Landmarks, labels: Labels | None
) -> Recording:
    """Sorts rows into trajectories. Without labels they are one trajectory, called `name`."""
    rows = len(next(iter(columns.values()), ()))
    if not rows:
        raise SirlError(f"{source} has no rows of numbers.")
    codes, ids = labels or Labels(np.zeros(rows, np.int64), [name])
    counter = next((each for each in columns if each in STEP_NAMES and each != marks.time), None)
    steps = columns[counter] if counter and np.isfinite(columns[counter]).all() else None
    if (scattered := np.diff(codes) < 0).any() and steps is None and marks.time is None:
        raise Doubt(
            f"The rows of {ids[codes[scattered.argmax() + 1]]} in {source} are not all together, and no time "
            "or step gives their order. Does another column tell these trajectories apart as well?",
            "episode",
            f"{','.join(marks.episode)},COLUMN",
        )
    order = np.argsort(codes, kind="stable") if steps is None else np.lexsort((steps, codes))
    if steps is not None and (again := (np.diff(steps[order]) == 0) & (np.diff(codes[order]) == 0)).any():
        row = order[again.argmax()]
        raise Doubt(
            f"In {source}, trajectory {ids[codes[row]]} has {counter} {steps[row]:g} twice. "
            "Delete a row that is repeated. Or does a column tell two trajectories apart there?",
            "episode",
            "COLUMN",
        )
    if (np.diff(order) < 0).any():
        columns = {name: values[order] for name, values in columns.items()}
    return Recording(source, columns, starts_of(np.bincount(codes)), list(ids), marks.time, marks.episode)
