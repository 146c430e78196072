"""robomimic's HDF5: data/demo_N/obs/KEY. Its observations are robosuite's, in SI units and xyzw."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py

from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.exchange.limits import MAX_COLUMNS, MAX_TRAJECTORIES, MAX_VALUES, require_within
from sirl_desktop.exchange.tables.names import natural
from sirl_desktop.exchange.trajectories.formats.arrays import named_columns
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.reading.episodes import by_episode, landmarks
from sirl_desktop.exchange.trajectories.reading.recording import Recording

_ROBOSUITE = {"angle_unit": "rad", "length_unit": "m", "quaternion_order": "xyzw"}


def read(path: Path, name: str, options: ImportOptions, progress: Progress) -> Iterator[Recording]:
    try:
        with h5py.File(path, "r") as file:
            data = file.get("data")
            keys = [key for key in data if key.startswith("demo")] if isinstance(data, h5py.Group) else []
            if not keys:
                raise SirlError(f"{path.name} is not a robomimic data set: it has no group data/demo_0.")
            require_within(path.name, len(keys), MAX_TRAJECTORIES, "trajectories")
            demos = {key: _datasets(path, key, data[key]) for key in sorted(keys, key=natural)}
            values = sum(dataset.size for demo in demos.values() for dataset in demo.values())
            require_within(path.name, values, MAX_VALUES, "values")
            rate = _rate(data.attrs.get("env_args", "{}"))
            for done, (key, demo) in enumerate(demos.items()):
                progress(done / len(demos))
                columns = named_columns(path.name, {each: dataset[()] for each, dataset in demo.items()}, {})
                marks = landmarks(columns, options)._replace(episode=())
                recording = by_episode(path.name, key, columns, marks, None)
                yield replace(recording, known=_known(demo) | rate).checked()
    except (OSError, KeyError) as error:
        raise SirlError(f"{path.name} is not an HDF5 file, or is damaged ({error}).") from error


def _datasets(path: Path, key: str, demo: Any) -> dict[str, Any]:
    """Unread, and without images."""
    observed = demo.get("obs") if isinstance(demo, h5py.Group) else None
    found = {
        name: dataset
        for name, dataset in (observed.items() if isinstance(observed, h5py.Group) else ())
        if isinstance(dataset, h5py.Dataset) and dataset.ndim in (1, 2) and dataset.dtype.kind in "fiub"
        if dataset.ndim == 1 or 0 < dataset.shape[1] < MAX_COLUMNS // 4
    }
    if not found:
        raise SirlError(
            f"{key} in {path.name} has no low-dimensional observations. "
            "Extract them first with robomimic's dataset_states_to_obs.py."
        )
    if len({len(dataset) for dataset in found.values()}) > 1:
        raise SirlError(f"The observations of {key} in {path.name} differ in length.")
    return found


def _known(demo: dict[str, Any]) -> dict[str, str]:
    hand = [key for key in ("robot0_eef_pos", "robot0_eef_quat") if key in demo]
    joints = {"joints": "robot0_joint_pos"} if "robot0_joint_pos" in demo else {}
    return _ROBOSUITE | joints | {"hand": ",".join(hand)} if "robot0_eef_pos" in demo else joints


def _rate(env_args: Any) -> dict[str, str]:
    try:
        rate = float(json.loads(env_args)["env_kwargs"]["control_freq"])
    except (ValueError, KeyError, TypeError):  # not every environment states one
        return {}
    return {"rate": str(rate)} if 0 < rate < 1e6 else {}
