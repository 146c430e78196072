"""Finds the files among the given paths, and reads each with its format's module."""

from collections.abc import Iterator
from importlib import import_module
from itertools import takewhile
from pathlib import Path

from learning.errors import SirlError
from learning.extras import missing_extra
from sirl_desktop.exchange.limits import MAX_TRAJECTORIES, require_within
from sirl_desktop.exchange.tables.files import TABLE_SUFFIXES, holds_numbers
from sirl_desktop.exchange.tables.names import natural
from sirl_desktop.exchange.trajectories import formats
from sirl_desktop.exchange.trajectories.clips.attaching import require_video_extra, with_sources
from sirl_desktop.exchange.trajectories.formats.arrays import PICKLE_ADVICE
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording, joined
from sirl_desktop.jobs.job import Progress, Report, ignore

FORMATS = {
    **dict.fromkeys((".npy", ".npz"), "arrays"),
    **dict.fromkeys(TABLE_SUFFIXES, "tabular"),
    **dict.fromkeys((".hdf5", ".h5"), "hdf5"),
    ".mat": "matlab",
    **dict.fromkeys((".bag", ".mcap", ".db3"), "bags.reader"),
}
_FOLDERS = {"meta/info.json": "lerobot", "metadata.yaml": "bags.reader"}  # by the file that marks them
_PICKLES = (".pkl", ".pickle", ".p", ".pt", ".pth", ".joblib")
_READABLE = "npy, npz, CSV, xlsx, pose text, HDF5, MATLAB files, LeRobot folders and ROS bags can be read"
READING_SHARE = 0.8  # of an import's time


def read_recording(options: ImportOptions, report: Report = ignore) -> Recording:
    if options.clips:
        require_video_extra()
    aside = options.features and options.features.expanduser().resolve()
    found = {path: kind for given in options.trajectories for path, kind in _given(given) if path != aside}
    if not found:
        raise SirlError("Choose the files or the folder with the trajectories.")
    require_within("This import", len(found), MAX_TRAJECTORIES, "files")
    # Only the part of a path that tells the files apart goes into the study.
    levels = zip(*(path.parent.parts for path in found), strict=False)
    common = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))

    def pieces() -> Iterator[Recording]:
        shown = -1.0
        for done, (path, kind) in enumerate(found.items()):

            def progress(fraction: float, done: int = done, path: Path = path) -> None:
                nonlocal shown
                if (whole := (done + fraction) / len(found)) > shown + 0.005:
                    shown = whole
                    report(Progress(READING_SHARE * whole, f"Reading {path.name}"))

            progress(0)
            name = "/".join([*path.parent.parts[common:], path.name if path.is_dir() else path.stem])
            try:
                module = import_module(f"{formats.__name__}.{kind}")
            except ModuleNotFoundError as error:
                if str(error.name).startswith(formats.__name__):  # a mistake in FORMATS
                    raise
                raise missing_extra("formats", f"Reading {path.name}") from error
            yield from module.read(path, name, options, progress)

    recording = joined(pieces())
    return with_sources(recording, options.clips) if options.clips else recording


def _given(path: Path) -> list[tuple[Path, str]]:
    path = path.expanduser().resolve()
    if not path.exists():
        raise SirlError(f"There is no file or folder {path}.")
    if path.is_file() and path.suffix.lower() in FORMATS:
        return [(path, FORMATS[path.suffix.lower()])]
    # Any file of a LeRobot data set or a bag stands for its folder, which a file dialog cannot pick.
    if path.suffix.lower() in (".parquet", ".json", ".yaml"):
        for folder in path.parents[:3]:
            if kind := _folder_kind(folder):
                return [(folder, kind)]
    found = list(_within(path)) if path.is_dir() else []
    # A .txt file is mostly a README or a log, so it counts only where it holds numbers and nothing else does.
    others = [(each, kind) for each, kind in found if each.suffix.lower() != ".txt"]
    if found := others or [(each, kind) for each, kind in found if holds_numbers(each)]:
        return found
    if pickles := [each for each in (path, *path.glob("*")) if each.suffix.lower() in _PICKLES]:
        raise SirlError(f"{pickles[0].name} {PICKLE_ADVICE}")
    raise SirlError(f"{path} holds no trajectories in a known format: {_READABLE}.")


def _folder_kind(folder: Path) -> str | None:
    return next((kind for mark, kind in _FOLDERS.items() if (folder / mark).is_file()), None)


def _within(folder: Path, depth: int = 3) -> Iterator[tuple[Path, str]]:
    if kind := _folder_kind(folder):
        yield folder, kind
        return
    for path in sorted(folder.iterdir(), key=lambda each: natural(each.name)):
        if path.name.startswith((".", "~$", "__MACOSX")):  # hidden, or Excel's lock on an open workbook
            continue
        if path.is_dir() and depth:
            yield from _within(path, depth - 1)
        elif path.is_file() and path.suffix.lower() in FORMATS:
            yield path, FORMATS[path.suffix.lower()]
