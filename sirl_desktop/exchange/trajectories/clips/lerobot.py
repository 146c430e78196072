"""A LeRobot data set's own videos. In v2 each episode has a file; in v3 it has a stretch of a shared one."""

import math
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from learning.errors import SirlError
from sirl_desktop.exchange.tables.names import folded, listed
from sirl_desktop.exchange.trajectories.clips.source import ClipSource
from sirl_desktop.exchange.trajectories.options import Doubt

_PLACE = ("chunk_index", "file_index", "from_timestamp", "to_timestamp")  # of an episode's video in v3


class OwnVideos:
    """Those of the camera that `typed` names. If it names none, there are no sources."""

    def __init__(self, folder: Path, info: dict[str, Any], typed: str) -> None:
        """`info` is the content of meta/info.json."""
        self._folder, self._info = folder, info
        cameras = [key for key, each in info.get("features", {}).items() if each.get("dtype") == "video"]
        self._camera = _chosen(folder, cameras, typed) if typed else None
        shares_files = self._camera and str(info["codebase_version"]).startswith("v3.")
        self._places = self._read_places() if shares_files else None
        self.notes = []
        if cameras and not typed and (folder / "videos").is_dir():
            names = " or ".join(each.rpartition(".")[2] for each in cameras)
            self.notes = [
                f"{folder.name} has videos. To show them in place of the 3D view, give clips: {names}."
            ]

    def sources(self, episodes: Sequence[str]) -> list[ClipSource]:
        if self._camera is None:
            return []
        try:
            return [self._source(int(each)) for each in episodes]
        except (ValueError, LookupError, TypeError, ZeroDivisionError) as error:
            raise self._not_stated(error) from error

    def _source(self, episode: int) -> ClipSource:
        if self._places is None:
            chunk = episode // int(self._info.get("chunks_size", 1000))
            return ClipSource(self._file(episode_chunk=chunk, episode_index=episode))
        chunk, file, start, end = self._places[episode]
        if not 0 <= start < end < math.inf:
            raise ValueError(f"episode {episode} runs from {start} to {end} s")
        return ClipSource(self._file(chunk_index=chunk, file_index=file), start, end)

    def _file(self, **numbers: int) -> Path:
        """Fills in the data set's pattern. `str.format` would let a pattern do more than name a file."""
        values = {"video_key": self._camera, **numbers}
        name = re.sub(
            r"\{(\w+)(?::0(\d)d)?\}",
            lambda found: str(values[found[1]]).zfill(int(found[2] or 0)),
            self._info["video_path"],
        )
        if (path := PureWindowsPath(name)).anchor or ".." in path.parts:  # it knows both kinds of separator
            raise SirlError(f"{self._folder.name} names a video outside its own folder: {name}.")
        return self._folder / name

    def _read_places(self) -> dict[int, list[Any]]:
        columns, places = ["episode_index", *(f"videos/{self._camera}/{each}" for each in _PLACE)], {}
        try:
            for file in (self._folder / "meta" / "episodes").rglob("*.parquet"):
                with pq.ParquetFile(file) as parquet:
                    table = parquet.read(columns)
                for episode, *place in zip(*(table[each].to_pylist() for each in columns), strict=True):
                    places[episode] = place
        except (pa.ArrowException, OSError, KeyError) as error:
            raise self._not_stated(error) from error
        return places

    def _not_stated(self, error: Exception) -> SirlError:
        return SirlError(
            f"The folder meta of {self._folder.name} does not say where each episode's video is ({error}). "
            "It may be damaged or not fully downloaded."
        )


def _chosen(folder: Path, cameras: list[str], typed: str) -> str | None:
    """A camera is named in full, by its last word or by its folder. `videos` stands for the only one."""
    short = [each.rpartition(".")[2] for each in cameras]
    named = [
        each for each, word in zip(cameras, short, strict=True) if folded(typed) in map(folded, (each, word))
    ]
    path = Path(typed).expanduser().resolve()
    if not named and (typed == "videos" or path == folder or path.is_relative_to(folder / "videos")):
        named = [each for each in cameras if each in path.parts] or cameras
    if not named and cameras and not path.is_dir():
        raise Doubt(
            f"{typed} is no folder, and the cameras of {folder.name} are {listed(short)}.", "clips", short[0]
        )
    if len(named) > 1:
        raise Doubt(f"Which camera should participants see: {listed(named)}?", "clips", named[0])
    return named[0] if named else None
