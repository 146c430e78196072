"""Imports robosuite for physics alone. It alters the process, so only the simulator's own may import this."""

import ctypes
import logging
import os
import sys
from contextlib import nullcontext
from typing import Any
from unittest.mock import MagicMock, patch

os.environ["MUJOCO_GL"] = "disable"
# robosuite imports these for its viewers and for humanoids. They take seconds, and need GL libraries.
for _unused in ("cv2", "mujoco.viewer", "robosuite.examples.third_party_controller.mink_controller"):
    sys.modules[_unused] = MagicMock()
logging.getLogger("robosuite_logs").disabled = True

import mujoco  # noqa: E402
import numba  # noqa: E402, F401  (it loads libraries of its own, so it comes before the patch)

# On Windows robosuite loads a copy of mujoco.dll that it does not ship. MuJoCo has loaded its own by now.
_load = getattr(ctypes, "WinDLL", ctypes.CDLL)


def _load_unless_mujoco(name: str, *rest: Any, **options: Any) -> object:
    return None if str(name).endswith("mujoco.dll") else _load(name, *rest, **options)


with patch("ctypes.WinDLL", _load_unless_mujoco) if sys.platform == "win32" else nullcontext():
    import robosuite

__all__ = ["mujoco", "remove_looks", "robosuite"]

# Each robot compiles a second model of itself, with every mesh, which nothing reads.
robosuite.models.robots.RobotModel.set_mujoco_model = lambda robot: None


def remove_looks(task: Any) -> None:
    """Drops a model's textures and visual meshes, which are most of its memory and its time to load."""
    for parent in list(task.worldbody.iter()):
        for geom in parent.findall("geom"):
            geom.attrib.pop("material", None)
            if geom.get("contype") == geom.get("conaffinity") == "0":
                parent.remove(geom)
    colliding = {geom.get("mesh") for geom in task.worldbody.iter("geom")}
    task.asset[:] = [mesh for mesh in task.asset.findall("mesh") if mesh.get("name") in colliding]
    task.generate_id_mappings = lambda sim: None  # for segmenting images; it would look for what has gone
