"""Clips from a folder of files that are named by episode. A file is never given out by its order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path

from learning.errors import SirlError
from sirl_desktop.exchange.tables.names import listed, natural
from sirl_desktop.exchange.trajectories.clips.source import ClipSource

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mts", ".mpg", ".wmv", ".ogv", ".gif")
_DEPTHS = ("*", "*/*", "*/*/*")

Words = tuple[str | int, ...]
Keys = Callable[[str], Iterable[Hashable]]


def clips_in(folder: Path, ids: Sequence[str]) -> list[ClipSource]:
    """One file for each trajectory. The strictest rule that finds any for it decides."""
    names = _videos(folder)
    rules = [(keys, _index(names, file_keys)) for keys, file_keys in _RULES]
    owners: dict[Path, str] = {}
    missing = []
    for name in ids:
        by_rule = ([file for key in keys(name) for file in index.get(key, ())] for keys, index in rules)
        files = next(filter(None, by_rule), [])
        if len(files) > 1:
            raise SirlError(
                f"The clip of trajectory {name} could be any of {_listed(files, folder)}. "
                "Name a folder with one file for each trajectory, such as that of one camera."
            )
        if not files:
            missing.append(name)
        elif owners.setdefault(files[0], name) != name:
            raise SirlError(
                f"{files[0].name} could be the clip of trajectory {owners[files[0]]} or of {name}. "
                "Name each file exactly as its trajectory."
            )
    if missing:
        spare = [file for file in names if file not in owners]
        unused = f" These files match no trajectory: {_listed(spare, folder)}." if spare else ""
        raise SirlError(
            f"{folder} has no clip for trajectory {listed(missing, 5)}. Every trajectory needs one, "
            f"named like {missing[0].replace('/', '_')}.mp4.{unused}"
        )
    return [ClipSource(file) for file in owners]


def _videos(folder: Path) -> dict[Path, str]:
    """Each video, with its path within the folder and without its ending."""
    found = {}
    for path in sorted(
        (each for depth in _DEPTHS for each in folder.glob(depth)), key=lambda p: natural(str(p))
    ):
        within = path.relative_to(folder)
        hidden = any(part.startswith((".", "__MACOSX")) for part in within.parts)
        if path.suffix.lower() in VIDEO_SUFFIXES and not hidden and not path.is_dir():
            found[path] = within.with_suffix("").as_posix()
    if not found:
        raise SirlError(f"{folder} holds no video files ({', '.join(VIDEO_SUFFIXES)}).")
    return found


def _listed(files: Sequence[Path], folder: Path) -> str:
    return listed((file.relative_to(folder).as_posix() for file in files), 4)


def _index(names: dict[Path, str], keys: Keys) -> dict[Hashable, list[Path]]:
    index = defaultdict(list)
    for file, name in names.items():
        for key in {*keys(name), *keys(name.rpartition("/")[2])}:
            index[key].append(file)
    return index


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().strip()  # macOS keeps accents apart in file names


def _words(name: str) -> Words:
    """A name without its separators and leading zeros: ("run", 3) for `Run-003`."""
    parts = re.findall(r"[0-9]{1,30}|[^\W\d_]+", _plain(name))
    return tuple(int(part) if part.isdecimal() else part for part in parts)


def _beginnings(name: str) -> list[Words]:
    """The beginnings that end in a number, so that `run_3_front` stands for `run_3`."""
    words = _words(name)
    return [words[:end] for end, word in enumerate(words, 1) if isinstance(word, int)]


def _only_number(name: str) -> list[int]:
    numbers = [word for word in _words(name) if isinstance(word, int)]
    return numbers if len(numbers) == 1 else []


def _bare_number(name: str) -> list[int]:
    return _only_number(name) if len(_words(name)) == 1 else []


# From the strictest: the keys of a trajectory's name, and the keys of a file's name that one must be among.
_RULES: list[tuple[Keys, Keys]] = [
    (lambda name: [_plain(name)], lambda name: [_plain(name)]),
    (lambda name: [_words(name)], lambda name: [_words(name)]),
    (lambda name: [] if _bare_number(name) else [_words(name)], _beginnings),
    (_bare_number, _only_number),  # 3 and episode_000003.mp4
    (_only_number, _bare_number),  # demo_3 and 3.mp4
]
