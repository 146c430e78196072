"""The stored pool: a JSON description beside safetensors files of trajectories, meshes and true features."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from learning.errors import SirlError
from learning.worlds.clip import Clip
from learning.worlds.pool import Pool
from learning.worlds.scene import Scene
from learning.worlds.solids.meshes import Mesh
from sirl_desktop.disk.atomic import replacing, write_text
from sirl_desktop.study.pool.clips import CLIPS_NAME, copy_clips

POOL_VERSION = 4  # each version only adds fields that have defaults; docs/formats.md lists them
_BLOCK_BYTES = 2**20
MEND_POOL = (
    "Copy that folder from the second backup, from another copy of the study, "
    "or from a new study of the same template or files."
)


class _Description(BaseModel):
    version: int = POOL_VERSION
    channel_names: tuple[str, ...]
    channel_units: tuple[str, ...]
    feature_names: tuple[str, ...]
    scene: Scene
    source_ids: tuple[str, ...]
    task: str | None = None
    clips: tuple[Clip, ...] = ()


def _stimuli(pool: Pool) -> dict[str, dict[str, Any]]:
    """The arrays that decide what a participant sees, by file, in the types that they are stored in."""
    trajectories = {"states": np.asarray(pool.states, "<f4"), "starts": np.asarray(pool.starts, "<i8")}
    if pool.row_times is not None:
        trajectories["times"] = np.asarray(pool.row_times, "<f8")
    meshes: dict[str, Any] = {}
    for name, mesh in pool.meshes.items():
        meshes[f"{name}:vertices"] = np.asarray(mesh.vertices, "<f4")
        meshes[f"{name}:faces"] = np.asarray(mesh.faces, "<i4")
    return {"trajectories": trajectories, "meshes": meshes}


def pool_hash(pool: Pool) -> str:
    """A SHA-256 of the stored trajectories, meshes and clips.

    Derived arrays are left out because they differ between processors. Features may be added later.
    """
    digest = hashlib.sha256()
    for arrays in _stimuli(pool).values():
        for name, array in sorted(arrays.items()):
            digest.update(f"{name}{array.shape}".encode())
            digest.update(np.ascontiguousarray(array).data)
    for clip in pool.clips:
        digest.update(f"{clip.sha256} {clip.frames} {clip.seconds} {clip.width} {clip.height}".encode())
    return digest.hexdigest()


def write_pool(folder: Path, pool: Pool) -> None:
    files = _stimuli(pool) | ({} if pool.features is None else {"features": {"features": pool.features}})
    for file, arrays in files.items():
        with replacing(folder / f"{file}.safetensors") as scratch:
            scratch.write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))
    copy_clips(pool, folder / CLIPS_NAME)
    description = _Description(
        channel_names=pool.recorded_names,
        channel_units=pool.recorded_units,
        feature_names=pool.feature_names,
        scene=pool.scene,
        source_ids=pool.source_ids,
        task=pool.task,
        clips=pool.clips,
    )
    write_text(folder / "pool.json", description.model_dump_json())


def read_pool(folder: Path) -> Pool:
    try:
        stored = json.loads((folder / "pool.json").read_bytes())
        if stored["version"] <= POOL_VERSION:
            return _assemble(folder, _Description.model_validate(stored))
    except PermissionError:
        raise
    except (OSError, ValueError, LookupError, TypeError, SafetensorError) as error:
        raise SirlError(
            f"The pool in {folder} is missing or damaged. The answers are not affected. {MEND_POOL}"
        ) from error
    raise SirlError(f"The pool in {folder} is from a newer release. Upgrade SIRL Desktop to open it.")


def _load_rows(path: Path) -> dict[str, Any]:
    """Reads arrays in blocks, because the library holds Python's global lock and would stop the windows."""
    arrays = {}
    with safe_open(path, "numpy") as file:
        for name in file.keys():  # noqa: SIM118 (not a dict)
            stored = file.get_slice(name)
            arrays[name] = array = np.empty(stored.get_shape(), stored[:1].dtype)
            rows = max(1, _BLOCK_BYTES // max(1, array[0].nbytes))
            for start in range(0, len(array), rows):
                array[start : start + rows] = stored[start : min(start + rows, len(array))]
    return arrays


def _assemble(folder: Path, description: _Description) -> Pool:
    arrays, meshes = _load_rows(folder / "trajectories.safetensors"), load_file(folder / "meshes.safetensors")
    names = [key.removesuffix(":faces") for key in meshes if key.endswith(":faces")]
    pool = Pool(
        states=arrays["states"],
        starts=arrays["starts"],
        row_times=arrays.get("times"),
        recorded_names=description.channel_names,
        recorded_units=description.channel_units,
        source_ids=description.source_ids,
        scene=description.scene,
        meshes={name: Mesh(meshes[f"{name}:vertices"], meshes[f"{name}:faces"]) for name in names},
        features=load_file(folder / "features.safetensors")["features"]
        if description.feature_names
        else None,
        feature_names=description.feature_names,
        task=description.task,
        clips=description.clips,
        clip_folder=folder.absolute() / CLIPS_NAME if description.clips else None,
    )
    # The hash covers the arrays that are drawn, but not that the other parts belong to them.
    if pool.states.shape != (pool.starts[-1], len(pool.recorded_names)) or (
        pool.features is not None and pool.features.shape != (len(pool), len(pool.feature_names))
    ):
        raise ValueError("the pool's parts do not fit together")
    if len(pool.clips) not in (0, len(pool)):
        raise ValueError("only some trajectories have a clip")
    return pool
