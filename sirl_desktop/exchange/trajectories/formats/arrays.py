"""NumPy's npy and npz. Pickled objects are never loaded."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import prod
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from learning.arrays import Floats, Ints
from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.exchange import limits
from sirl_desktop.exchange.tables.names import folded, natural
from sirl_desktop.exchange.trajectories.columns.choosing import numbered
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.reading.episodes import by_episode, labels_of, landmarks
from sirl_desktop.exchange.trajectories.reading.recording import Recording, starts_of

PICKLE_ADVICE = (
    "holds pickled Python objects, which are never loaded because they can run code. "
    "Save plain arrays instead, also of unequal length: numpy.savez(path, *trajectories)."
)


def read(path: Path, name: str, options: ImportOptions, progress: Progress) -> Iterator[Recording]:
    try:
        arrays = dict(_stored(path, progress))
    except SirlError:
        raise
    except (ValueError, EOFError, TokenError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise SirlError(f"{path.name} is not a NumPy file, or is damaged ({error}).") from error
    yield recording_of(path.name, name, arrays, options)


def recording_of(source: str, name: str, arrays: dict[str, Any], options: ImportOptions) -> Recording:
    """The trajectories in one file's arrays: an array each, a stack of them, or rows one after another."""
    members = next((arrays.pop(key).tolist() for key in ("channel_names", "columns") if key in arrays), None)
    ids, starts = arrays.pop("source_ids", None), arrays.pop("starts", None)
    if ends := [key for key in arrays if key.endswith("episode_ends") and arrays[key].dtype.kind in "iu"]:
        starts = np.append(0, arrays.pop(ends[0]).astype(np.int64))
    arrays = {key: array for key, array in arrays.items() if array.dtype.kind in "fiub" and array.ndim}
    if not arrays or not all(array.size for array in arrays.values()):
        raise SirlError(f"{source} holds no numbers, or an empty array.")
    named = [array for key, array in arrays.items() if options.names_array(key)]
    main = max(named or arrays.values(), key=lambda array: (array.ndim >= 3, array.size))
    # Three columns cannot be several markers, so with markers such an array is (steps, markers, 3).
    stacked = main.ndim >= 3 and not (options.markers and main.shape[2:] == (3,))
    alike = len(arrays) > 1 and all(
        each.ndim == 2 and each.shape[1] == main.shape[1] for each in arrays.values()
    )
    if main.ndim > 3 and main.shape[3:] != (3,):
        raise SirlError(f"{source} has an array of shape {main.shape}, not (trajectories, steps, columns).")
    if alike and not named and (numbered(arrays) or len({len(array) for array in arrays.values()}) > 1):
        ids = sorted(arrays, key=natural)  # an array for each trajectory
        starts = starts_of(len(arrays[key]) for key in ids)
        arrays = {"": np.concatenate([arrays[key] for key in ids])}
    elif stacked:
        count, steps = main.shape[:2]
        limits.require_within(source, count, limits.MAX_TRAJECTORIES, "trajectories")
        starts, arrays = np.arange(count + 1) * steps, dict(_unstacked(arrays, count, steps))
    else:
        arrays = {
            key: array
            for key, array in arrays.items()
            if len(array) == len(main) and array.shape[2:] in ((), (3,))
        }
    columns = named_columns(source, arrays, dict.fromkeys(arrays, members), sole=True)
    marks = landmarks(columns, options)
    if starts is None:
        labels = labels_of(source, columns, marks.episode)
        return by_episode(source, name, columns, marks, labels).checked()
    whole = by_episode(source, name, {"": next(iter(columns.values()))}, marks, None)
    _require_starts(source, starts, whole.starts[-1])
    names = range(len(starts) - 1) if ids is None or np.shape(ids) != (len(starts) - 1,) else ids
    recording = replace(whole, columns=columns, starts=starts.astype(np.int64), ids=list(map(str, names)))
    return recording.checked()


def named_columns(
    source: str, arrays: Mapping[str, Any], members: Mapping[str, Sequence[str] | None], sole: bool = False
) -> dict[str, Floats]:
    """The columns of (rows,), (rows, k) and (rows, markers, 3) arrays, named ARRAY/MEMBER.

    With `sole`, the columns of a file's only matrix go without the array's name, where it says nothing.
    """
    columns, matrices = {}, [key for key, array in arrays.items() if array.ndim == 2 and array.shape[1] > 1]
    for key, array in arrays.items():
        if array.ndim == 3:
            limits.require_within(source, 3 * array.shape[1], limits.MAX_COLUMNS, "columns")
            for marker, axis in np.ndindex(array.shape[1:]):
                columns[f"{folded(key) or 'marker'}/{marker}/{'xyz'[axis]}"] = array[:, marker, axis]
            continue
        if key not in matrices:
            columns[folded(key) or "0"] = array.reshape(-1)
            continue
        limits.require_within(source, array.shape[1], limits.MAX_COLUMNS, "columns")
        given = members.get(key)
        names = [folded(str(each)) for each in given] if isinstance(given, list) else []
        named = len(set(names)) == len(names) == array.shape[1]
        names = names if named else list(map(str, range(array.shape[1])))
        prefix = "" if sole and len(matrices) == 1 and (named or key in ("", "arr_0")) else f"{folded(key)}/"
        columns |= {prefix + member: values for member, values in zip(names, array.T, strict=True)}
    return columns


def _unstacked(arrays: dict[str, Any], count: int, steps: int) -> Iterator[tuple[str, Any]]:
    """Turns stacks into rows. What is given once for a trajectory, or once for a step, is repeated."""
    for key, array in arrays.items():
        if array.shape[:2] == (count, steps) and array.shape[3:] in ((), (3,)):
            yield key, array.reshape(count * steps, *array.shape[2:])
        elif array.shape == (steps,):
            yield key, np.tile(array, count)
        elif len(array) == count and array.ndim <= 2 and array[0].size <= 7:
            yield key, np.repeat(array, steps, axis=0)


def _require_starts(source: str, starts: Ints, rows: int) -> None:
    sound = starts.ndim == 1 and len(starts) > 1 and starts.dtype.kind in "iu"
    if not (sound and starts[0] == 0 and starts[-1] == rows and (starts[1:] > starts[:-1]).all()):
        raise SirlError(f"In {source}, starts must rise from 0 to the number of rows, {rows:,}.")


def _stored(path: Path, progress: Progress) -> Iterator[tuple[str, Any]]:
    if path.suffix.lower() == ".npy":
        with path.open("rb") as file:
            yield from _array(path.name, "", file, 0)
        return
    limits.require_small_unpacked(path, limits.MAX_BYTES)
    with zipfile.ZipFile(path) as archive:
        names, values = [name for name in archive.namelist() if name.endswith(".npy")], 0
        limits.require_within(path.name, len(names), limits.MAX_TRAJECTORIES, "arrays")
        for done, name in enumerate(names):
            progress(done / len(names))
            with archive.open(name) as member:
                for key, array in _array(f"{path.name} ({name})", name.removesuffix(".npy"), member, values):
                    values += array.size
                    yield key, array


def _array(source: str, key: str, file: IO[bytes], so_far: int) -> Iterator[tuple[str, Any]]:
    """Reads one array, once its header has passed the limits. Each field of a record array is an array."""
    header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = header(file)
    if dtype.hasobject:
        raise SirlError(f"{source} {PICKLE_ADVICE}")
    limits.require_within(source, so_far + prod(shape), limits.MAX_VALUES, "values")
    limits.require_within(source, prod(shape) * dtype.itemsize, limits.MAX_BYTES, "bytes")
    file.seek(0)
    array = npy.read_array(file, allow_pickle=False)
    yield from ((name, array[name]) for name in dtype.names) if dtype.names else [(key, array)]
