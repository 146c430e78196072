"""Trajectories among arrays that are named by paths, as HDF5 groups and MATLAB's cells and structs are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.exchange.limits import MAX_COLUMNS, MAX_TRAJECTORIES, MAX_VALUES, require_within
from sirl_desktop.exchange.tables.names import natural
from sirl_desktop.exchange.trajectories.formats.arrays import named_columns, recording_of
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.reading.episodes import by_episode, landmarks
from sirl_desktop.exchange.trajectories.reading.recording import Recording

_EPISODE = re.compile(
    r"(demo|demonstration|traj|trajectory|episode|ep|trial|run|take|rollout|seq|sequence|path)?[-_ ]?\d+",
    re.I,
)
_WIDEST = MAX_COLUMNS // 4  # anything wider is a compressed picture or a point cloud


def recordings(
    source: str, name: str, arrays: Mapping[str, Any], options: ImportOptions, progress: Progress
) -> Iterator[Recording]:
    """`arrays` holds NumPy arrays, or HDF5 data sets that are still unread."""
    episodes = _episodes(_tabular(arrays), options)
    require_within(source, len(episodes), MAX_TRAJECTORIES, "trajectories")
    groups = episodes or {name: _tabular(arrays)}
    require_within(
        source, sum(each.size for group in groups.values() for each in group.values()), MAX_VALUES, "values"
    )
    for done, (key, group) in enumerate(groups.items()):
        progress(done / len(groups))
        if not group:
            raise SirlError(f"{source} holds no arrays of numbers, other than pictures.")
        loaded = {path: np.asarray(array[()]) for path, array in group.items()}
        if not episodes:
            yield recording_of(source, name, loaded, options)
            continue
        columns = named_columns(source, _by_step(loaded, options), {})
        marks = landmarks(columns, options)._replace(episode=())
        recording = by_episode(source, key, columns, marks, None).checked()
        yield replace(recording, ids=[name]) if len(groups) == 1 else recording


def _episodes(arrays: Mapping[str, Any], options: ImportOptions) -> dict[str, dict[str, Any]]:
    """The arrays of each numbered group, such as demo_3, by their names within it."""
    found: dict[str, dict[tuple[str, str], Any]] = defaultdict(dict)
    for path, array in arrays.items():
        parts = path.split("/")
        if (at := next((at for at, part in enumerate(parts) if _EPISODE.fullmatch(part)), None)) is not None:
            found[parts[at]]["/".join(parts[:at]), "/".join(parts[at + 1 :])] = array
    # Numbers may also stand for cameras or sensors. Episodes hold most of a file, and what is asked for.
    within = sum(array.size for group in found.values() for array in group.values())
    if 2 * within <= sum(array.size for array in arrays.values()) or any(
        options.names_array(path) and not any(map(_EPISODE.fullmatch, path.split("/"))) for path in arrays
    ):
        return {}
    shared = len({above for group in found.values() for above, _ in group}) == 1
    episodes = {}
    for key in sorted(found, key=natural):
        # What all paths begin with is left out, unless the group is itself the array.
        episodes[key] = {
            below if shared and below else f"{above}/{below}".strip("/") or "data": array
            for (above, below), array in found[key].items()
        }
    return episodes


def _tabular(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """Leaves out pictures, point clouds and empty arrays."""
    return {
        path: array
        for path, array in arrays.items()
        if array.size
        and array.ndim
        and (array.ndim == 1 or (array.shape[-1] < _WIDEST and array.dtype != np.uint8))
        if array.ndim <= 3 or array.shape[3:] == (3,)
        if not re.search(r"image|rgb|depth|point_?cloud|segmentation", path, re.I)
    }


def _by_step(arrays: dict[str, Any], options: ImportOptions) -> dict[str, Any]:
    """The arrays of one trajectory that have a row for each step. There is often one action fewer."""
    named = [array for path, array in arrays.items() if options.names_array(path)]
    lengths = Counter(len(array) for array in named or arrays.values() if len(array) > 1) or Counter([1])
    steps = max(lengths, key=lambda length: (lengths[length + 1] == 0, lengths[length], length))
    return {
        path: array
        for path, array in arrays.items()
        if len(array) == steps
        and (array.ndim < 3 or (array.shape[2:] == (3,) and array.shape[1] < _WIDEST // 3))
    }
