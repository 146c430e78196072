"""HDF5 of any layout. Those of robomimic, robosuite and ALOHA are recognised."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import h5py
import numpy as np

from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.exchange.limits import MAX_VALUES, require_within
from sirl_desktop.exchange.trajectories.formats.nested import recordings
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording

_ROBOSUITE = {"angle_unit": "rad", "length_unit": "m", "quaternion_order": "xyzw"}
_ALOHA = "observations/qpos"
_ALOHA_RATE = 50  # Hz; its files do not state it
_MUJOCO_PARTS = {"free": ("x", "y", "z", "qw", "qx", "qy", "qz"), "ball": ("qw", "qx", "qy", "qz")}


def read(path: Path, name: str, options: ImportOptions, progress: Progress) -> Iterator[Recording]:
    try:
        with h5py.File(path, "r") as file:
            arrays, known, notes = _datasets(file), dict[str, str](), []
            demos = dict.fromkeys(key.split("/")[1] for key in arrays if key.startswith("data/demo"))
            if observed := {
                key: each for key, each in arrays.items() if key.startswith("data/demo") and "/obs/" in key
            }:
                arrays = {key.replace("/obs/", "/", 1): each for key, each in observed.items()}
                known = _robomimic({key.rpartition("/")[2] for key in arrays}) | _rate(file["data"].attrs)
            elif demos and all("model_file" in file["data"][demo].attrs for demo in demos):
                arrays, known = _robosuite(path, {demo: file["data"][demo] for demo in demos})
            elif _ALOHA in arrays:
                # Two arms have six joints and a gripper each. A gripper's value is no angle.
                two_arms = arrays[_ALOHA].shape[1:] == (14,)
                known = {
                    "joints": f"{_ALOHA}/0:6,{_ALOHA}/7:13" if two_arms else _ALOHA,
                    "rate": str(_ALOHA_RATE),
                }
                options = options.model_copy(update={"joints": options.joints or _ALOHA})
                if not options.rate:
                    notes = [f"The layout is ALOHA's. Without a time, its usual {_ALOHA_RATE} Hz is assumed."]
            for recording in recordings(path.name, name, arrays, options, progress):
                yield replace(recording, known=known, notes=notes)
    except (OSError, KeyError, RuntimeError, ElementTree.ParseError) as error:
        raise SirlError(f"{path.name} is not an HDF5 file, or is damaged ({error}).") from error


def _datasets(file: Any) -> dict[str, Any]:
    """The data sets of numbers by path, unread. Links, which may lead to other files, are not followed."""
    found = {}

    def visit(path: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.dtype.kind in "fiub" and item.shape:
            found[path] = item

    file.visititems(visit)
    return found


def _robomimic(observed: set[str]) -> dict[str, str]:
    """Its observations are robosuite's, in SI units and with w last."""
    hands = [
        ",".join(key for key in (f"{robot}_eef_pos", f"{robot}_eef_quat") if key in observed)
        for robot in ("robot0", "robot1")
        if f"{robot}_eef_pos" in observed
    ]
    joints = {"joints": "robot0_joint_pos"} if "robot0_joint_pos" in observed else {}
    return _ROBOSUITE | joints | {"hand": ";".join(hands)} if hands else joints


def _rate(attributes: Any) -> dict[str, str]:
    try:
        rate = float(json.loads(attributes["env_args"])["env_kwargs"]["control_freq"])
    except (ValueError, KeyError, TypeError):  # not every environment states one
        return {}
    return {"rate": str(rate)} if 0 < rate < 1e6 else {}


def _robosuite(path: Path, demos: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """robosuite saves MuJoCo's raw states: the time, then the positions of its model's joints, and so on."""
    require_within(path.name, sum(demo["states"].size for demo in demos.values()), MAX_VALUES, "values")
    arrays, known = dict[str, Any](), _ROBOSUITE | {"time_unit": "s"}
    for key, demo in demos.items():
        names, states = ["time"], demo["states"][()]
        for body in ElementTree.fromstring(demo.attrs["model_file"]).iterfind("worldbody//body"):
            for joint in (each for each in body if each.tag in ("joint", "freejoint")):
                parts = _MUJOCO_PARTS.get("free" if joint.tag == "freejoint" else joint.get("type", ""))
                names += (
                    [f"{joint.get('name')}/{part}" for part in parts] if parts else [str(joint.get("name"))]
                )
            if body.get("name") == "robot0_base":
                w, _, _, z = map(float, body.get("quat", "1 0 0 0").split())
                known["base"] = ",".join(
                    [*body.get("pos", "0 0 0").split(), f"0,0,{np.degrees(2 * np.arctan2(z, w))}"]
                )
        if states.ndim != 2 or states.shape[1] < len(names):
            raise SirlError(f"The states of {key} in {path.name} do not fit its model.")
        arrays |= {f"{key}/{name}": column for name, column in zip(names, states.T, strict=False)}
        known["joints"] = ",".join(name for name in names if name.startswith("robot0_"))
    return arrays, known
