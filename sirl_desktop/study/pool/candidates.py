"""Descriptors that the researcher has measured for each trajectory, kept beside the pool."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from learning.arrays import Floats
from learning.errors import SirlError
from sirl_desktop.disk.atomic import replacing

_VERSION = 1


def _path(folder: Path) -> Path:
    return folder / "pool" / "candidates.safetensors"


def write_candidates(folder: Path, candidates: Mapping[str, Floats]) -> None:
    """Replaces the study's candidates. Each has (n,) values, in the researcher's own unit."""
    if not candidates:
        _path(folder).unlink(missing_ok=True)
        return
    values = np.array(list(candidates.values()), np.float64)
    header = json.dumps({"version": _VERSION, "names": list(candidates)})
    with replacing(_path(folder)) as scratch:
        scratch.write_bytes(save({"candidates": values}, {"sirl-candidates": header}))


def read_candidates(folder: Path, pool_size: int) -> dict[str, Floats]:
    path = _path(folder)
    if not path.exists():
        return {}
    try:
        with safe_open(path, "numpy") as file:
            header, values = json.loads(file.metadata()["sirl-candidates"]), file.get_tensor("candidates")
        if header["version"] <= _VERSION:
            if values.shape != (len(header["names"]), pool_size) or not np.ptp(values, axis=1).min() > 0:
                raise ValueError("the values do not fit the pool")
            return dict(zip(map(str, header["names"]), values, strict=True))
    except (SafetensorError, ValueError, LookupError, TypeError) as error:
        raise SirlError(f"{path} is damaged. Delete it, and add your own descriptors again.") from error
    raise SirlError(f"{path} is from a newer release. Upgrade SIRL Desktop to open it.")
