"""LeRobot v2 and v3: Parquet files under data/, whose arrays meta/info.json names."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.exchange.limits import MAX_BYTES, MAX_VALUES, require_within
from sirl_desktop.exchange.tables.names import natural
from sirl_desktop.exchange.trajectories.clips.lerobot import OwnVideos
from sirl_desktop.exchange.trajectories.formats.arrays import named_columns
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.reading.episodes import by_episode, labels_of, landmarks
from sirl_desktop.exchange.trajectories.reading.recording import Recording

_STATE = "observation.state"


def read(path: Path, name: str, options: ImportOptions, progress: Progress) -> Iterator[Recording]:
    members, info = _info(path)
    total, videos = info.get("total_episodes"), OwnVideos(path, info, options.clips)
    files, episodes = sorted((path / "data").rglob("*.parquet"), key=lambda each: natural(str(each))), 0
    if not files:
        raise SirlError(f"The LeRobot data set {path.name} has no Parquet files in its data folder.")
    for done, file in enumerate(files, 1):
        source, arrays = f"{path.name}/{file.relative_to(path / 'data').as_posix()}", _arrays(file)
        columns = named_columns(source, arrays, members)
        marks = landmarks(columns, options)
        recording = by_episode(source, file.stem, columns, marks, labels_of(source, columns, marks.episode))
        episodes += len(recording.ids)
        notes = list(videos.notes)
        if done == len(files) and isinstance(total, int) and episodes < total:
            notes.append(f"{path.name} lists {total} episodes, and only {episodes} are there.")
        yield replace(
            recording,
            known={"time_unit": "s"} | ({"state": _STATE} if _STATE in arrays else {}),
            notes=notes,
            clips=videos.sources(recording.ids),
        ).checked()
        progress(done / len(files))


def _info(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The names of each array's members, and all that meta/info.json says."""
    try:
        info = json.loads((path / "meta" / "info.json").read_bytes())
        version = str(info["codebase_version"])
        names = {key: each.get("names") for key, each in info.get("features", {}).items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SirlError(
            f"meta/info.json in {path.name} is not LeRobot's, or is damaged ({error})."
        ) from error
    if not version.startswith(("v2.", "v3.")):
        raise SirlError(f"{path.name} is a LeRobot {version} data set. Convert it to v2 or v3.")
    return {key: _members(each) for key, each in names.items()}, info


def _members(names: Any) -> list[str]:
    """Data sets name an array's members as a list, a list of lists, {"motors": [...]} or {name: index}."""
    if isinstance(names, dict):
        indexed = all(isinstance(each, int) for each in names.values())
        names = sorted(names, key=names.__getitem__) if indexed else list(names.values())
    if isinstance(names, list):
        return [name for each in names for name in _members(each)]
    return [] if names is None else [str(names)]


def _arrays(file: Path) -> dict[str, Any]:
    """The file's numbers as (rows,) and (rows, k) arrays, with NaN for what is missing."""
    try:
        with pq.ParquetFile(file) as parquet:
            wanted = [each.name for each in parquet.schema_arrow if _numeric(each.type)]
            groups = map(parquet.metadata.row_group, range(parquet.metadata.num_row_groups))
            chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
            chunks = [each for each in chunks if each.physical_type != "BYTE_ARRAY"]
            require_within(file.name, sum(each.num_values for each in chunks), MAX_VALUES, "values")
            unpacked = sum(each.total_uncompressed_size for each in chunks)
            require_within(file.name, unpacked, MAX_BYTES, "bytes once unpacked")
            table = parquet.read(wanted)
    except (pa.ArrowException, OSError) as error:
        raise SirlError(f"{file} is damaged or was not fully downloaded ({error}).") from error
    return {name: _array(file, name, table[name].combine_chunks()) for name in wanted}


def _numeric(kind: Any) -> bool:
    inner = getattr(kind, "value_type", kind)
    return bool(pa.types.is_floating(inner) or pa.types.is_integer(inner))


def _array(file: Path, name: str, column: Any) -> Any:
    if not hasattr(column.type, "value_type"):
        return column.to_numpy(zero_copy_only=False)
    lengths = pc.list_value_length(column).fill_null(0).to_numpy()
    width = max(1, lengths.max(initial=0))
    require_within(f"{name} in {file.name}", len(lengths) * int(width), MAX_VALUES, "values")
    values = np.full((len(lengths), width), np.nan)
    values[np.arange(width) < lengths[:, None]] = column.flatten().to_numpy(zero_copy_only=False)
    return values
