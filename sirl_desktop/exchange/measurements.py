"""Bringing in numbers that were worked out elsewhere for each trajectory: descriptors, or an embedding."""

from os import PathLike
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from learning.arrays import Floats
from learning.checks import as_matrix
from learning.encoders import ENCODERS
from learning.errors import SirlError
from learning.plugins import require_method_name
from learning.worlds.pool import Pool
from sirl_desktop.exchange.limits import MAX_BYTES, MAX_COLUMNS, require_small_unpacked, require_within
from sirl_desktop.exchange.trajectories.feature_table import read_features
from sirl_desktop.jobs.job import Report, ignore
from sirl_desktop.results.methods import RESERVED_NAMES, imported_file, imported_names
from sirl_desktop.study.embedding_files import save_embeddings
from sirl_desktop.study.folder import RESULTS_NAME, Study
from sirl_desktop.study.pool.candidates import write_candidates


def import_candidates(
    folder: str | PathLike[str], table: str | PathLike[str] | None, report: Report = ignore
) -> list[str]:
    """Makes a table's columns the study's own descriptors, or with None removes them. Returns their names."""
    with Study(folder) as study:
        columns = read_features(Path(table)).columns(study.stored_pool.source_ids) if table else {}
        for name, values in columns.items():
            if not np.ptp(values):
                raise SirlError(
                    f"The descriptor {name} is the same for every trajectory. Delete that column."
                )
        write_candidates(study.folder, columns)
    return list(columns)


def import_embedding(
    folder: str | PathLike[str], path: str | PathLike[str], name: str, report: Report = ignore
) -> tuple[int, int]:
    """Adds an embedding that training then scores beside the study's own. Returns its shape.

    An array has a row for each trajectory, in the pool's order. A table says whose each row is.
    """
    require_method_name(name)
    if name in ENCODERS or name in RESERVED_NAMES:
        raise SirlError(
            f"{name} is taken by one of the program's own methods or results. Choose another name."
        )
    with Study(folder) as study:
        values = _read_embedding(Path(path).expanduser(), study.stored_pool)
        save_embeddings(imported_file(study.folder, name), values, "{}")
    return len(values), values.shape[1]


def remove_embedding(folder: str | PathLike[str], name: str) -> None:
    """Removes an imported embedding, with its scores."""
    with Study(folder) as study:
        if name not in (known := imported_names(study.folder)):
            raise SirlError(
                f"There is no imported embedding {name!r}. There are: {', '.join(known) or 'none'}."
            )
        for pattern in (f"*/{name}+*.json", f"*/{name}.embeddings"):
            for path in (study.folder / RESULTS_NAME).glob(pattern):
                path.unlink()


def _read_embedding(path: Path, pool: Pool) -> Floats:
    if path.suffix.lower() not in (".npy", ".npz"):
        return np.column_stack(list(read_features(path, MAX_COLUMNS).columns(pool.source_ids).values()))
    try:
        if path.suffix.lower() == ".npy":
            array = np.load(path, mmap_mode="r")
        else:
            require_small_unpacked(path, MAX_BYTES)
            with np.load(path) as archive:
                if len(archive.files) != 1:
                    raise SirlError(
                        f"{path.name} holds {', '.join(archive.files)}. Save the embedding alone."
                    )
                array = archive[archive.files[0]]
    except SirlError:
        raise
    except (ValueError, EOFError, BadZipFile) as error:
        raise SirlError(f"{path.name} is not a NumPy array of numbers.") from error
    if array.shape[:1] != (len(pool),) or array.ndim > 2:
        raise SirlError(
            f"{path.name} has shape {array.shape}, but an embedding has one row for each of the pool's "
            f"{len(pool):,}."
        )
    require_within(path.name, array[0].size, MAX_COLUMNS, "dimensions")
    return as_matrix(array.reshape(len(pool), -1), path.name)
