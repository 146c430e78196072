"""MATLAB's .mat files: matrices, structs, and cell or struct arrays with an element for each trajectory."""

import warnings
from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import matfile_version

from learning.errors import SirlError
from learning.extras import installed, missing_extra
from learning.progress import Progress
from sirl_desktop.exchange.limits import MAX_BYTES, MAX_VALUES, require_within
from sirl_desktop.exchange.trajectories.formats.nested import recordings
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording

_AXES = ["trajectories", "steps", "columns"]


def read(path: Path, name: str, options: ImportOptions, progress: Progress) -> Iterator[Recording]:
    require_within(path.name, path.stat().st_size, MAX_BYTES, "bytes")
    try:
        with warnings.catch_warnings(action="ignore"):
            if matfile_version(path)[0] == 2:
                arrays = _from_hdf5(path)
            else:
                sizes = [prod(shape) for _, shape, _ in whosmat(path)]
                require_within(path.name, sum(sizes), MAX_VALUES, "values")
                arrays = dict(_flattened("", loadmat(path, simplify_cells=True)))
    except SirlError:
        raise
    except Exception as error:  # each version's reader fails in its own way
        raise SirlError(f"{path.name} is not a MATLAB file, or is damaged ({error}).") from error
    if not arrays:
        raise SirlError(f"{path.name} holds no matrices. Save a table or timetable as CSV, with writetable.")
    arrays = {key: _steps_first(path.name, key, array, options) for key, array in arrays.items()}
    yield from recordings(path.name, name, arrays, options, progress)


def _flattened(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each array of numbers under its path. Elements count from 1, as in MATLAB."""
    if isinstance(value, dict) or hasattr(value, "_fieldnames"):
        for key, member in (value if isinstance(value, dict) else vars(value)).items():
            if not key.startswith("_"):
                yield from _flattened(f"{path}/{key}".lstrip("/"), member)
    elif isinstance(value, list) or (type(value) is np.ndarray and value.dtype == object):
        for number, member in enumerate(value if isinstance(value, list) else value.ravel("F"), 1):
            yield from _flattened(f"{path}/{number}", member)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "fiub" and value.size > 1:
        yield path, value


def _from_hdf5(path: Path) -> dict[str, Any]:
    """Version 7.3 is HDF5, with every array transposed and with references in the place of cells."""
    if not installed("h5py"):
        raise missing_extra("formats", f"Reading {path.name}")
    import h5py

    total = 0

    def loaded(item: Any) -> Any:
        nonlocal total
        if isinstance(item, h5py.Group):
            own = [
                key
                for key in item
                if key[0] != "#" and isinstance(item.get(key, getlink=True), h5py.HardLink)
            ]
            return {key: loaded(item[key]) for key in own}
        require_within(path.name, total := total + item.size, MAX_VALUES, "values or more")
        if item.dtype == h5py.ref_dtype:
            return [loaded(item.file[each]) for each in item[()].ravel()]
        return None if item.attrs.get("MATLAB_class") == b"char" else np.squeeze(item[()].T)

    with h5py.File(path, "r") as file:
        return dict(_flattened("", loaded(file)))


def _steps_first(source: str, key: str, array: Any, options: ImportOptions) -> Any:
    """The array as (steps, columns) or (trajectories, steps, columns). MATLAB has no usual order."""
    axes = [each.strip() for each in options.axes.lower().split(",") if each.strip()]
    if axes and sorted(axes) != sorted(_AXES[-len(axes) :]):
        raise SirlError(
            f"The axes are steps, columns and optionally trajectories, in any order; not {options.axes}."
        )
    if array.ndim == len(axes):
        return array.transpose([axes.index(axis) for axis in _AXES[-len(axes) :]])
    if array.ndim == 2:
        return array.T if array.shape[1] > array.shape[0] else array
    if array.ndim == 3 and array.dtype != np.uint8 and not options.markers:
        count, steps, columns = array.shape
        if not (columns <= count and columns < steps and steps >= min(count, 15)):
            raise Doubt(
                f"In {source}, {key} is {count} × {steps} × {columns}. What are its axes?",
                "axes",
                "and their order, such as steps,columns,trajectories",
            )
    return array
