"""The file that holds a pool's embeddings under one encoder."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from learning.arrays import Floats
from sirl_desktop.disk.atomic import replacing
from sirl_desktop.study.folder import RESULTS_NAME, Study
from sirl_desktop.study.store.records import SessionKind


def published_path(study: Study, kind: SessionKind, method: str) -> Path:
    """Where new sessions of this kind look for the embedding that chooses their active queries."""
    return study.folder / RESULTS_NAME / kind / "published" / f"{method}.embeddings"


def save_embeddings(path: Path, values: Floats, origin: str) -> None:
    """`origin` is JSON, and says what they were trained on."""
    with replacing(path) as scratch:
        scratch.write_bytes(save({"embeddings": np.ascontiguousarray(values)}, {"origin": origin}))


def load_embeddings(path: Path, count: int) -> tuple[Floats, str] | None:
    """(count, dimensions) and their origin; None where the file is missing, damaged or of another pool."""
    try:
        with safe_open(path, "numpy") as file:
            values, origin = file.get_tensor("embeddings"), file.metadata()["origin"]
        sound = values.ndim == 2 and len(values) == count and values.size > 0 and np.isfinite(values).all()
    except (OSError, SafetensorError, ValueError, LookupError, TypeError):
        return None
    return (values, origin) if sound else None
