"""A study may come from a stranger, so nothing in its folder may lead out of it."""

import os
import stat
from pathlib import Path

from learning.errors import SirlError

_MOST_LINKS = 8  # in a chain


def file_within(folder: Path, name: str | Path) -> Path | None:
    """The ordinary file that `name` leads to, unless the way there leaves `folder`.

    Nothing outside is looked at, as it would be by `resolve`: on Windows that alone can call a server.
    """
    path = folder / name
    for _ in range(_MOST_LINKS):
        path = Path(os.path.normpath(path))
        if not path.is_relative_to(folder):
            return None
        parts = path.relative_to(folder).parts
        way = (folder.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1))
        if (link := next(filter(_is_link, way), None)) is None:
            return path if path.is_file() else None
        target = link.readlink()
        # The system takes a/../b through `a`, which may be a link; `normpath` does not.
        if link != path or target != Path(os.path.normpath(target)):
            return None
        path = path.parent / target
    return None


def require_confined(folder: Path, *patterns: str) -> None:
    """Raises if what `patterns` match in `folder`, or anything below, is a device or a link that leaves."""
    waiting = [path for path in folder.iterdir() if any(Path(path.name.lower()).match(p) for p in patterns)]
    while waiting:
        path = waiting.pop()
        try:
            if _is_link(path):
                ordinary = file_within(folder, path) is not None
            elif stat.S_ISDIR(mode := path.lstat().st_mode):
                ordinary = True
                waiting += path.iterdir()
            else:
                ordinary = stat.S_ISREG(mode)
        except OSError:
            if os.path.isdir(path):  # noqa: PTH112 (this one never raises)
                raise
            continue  # another program's scratch file or journal, on its way out
        if not ordinary:
            raise SirlError(
                f"{path} is a link or a device, and a study uses nothing outside its own folder. "
                "Delete it, or put a copy of what it stands for in its place."
            )


def _is_link(path: Path) -> bool:
    try:
        found = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    # Windows sets this bit for junctions as well as for symbolic links, but not for files in the cloud.
    return stat.S_ISLNK(found.st_mode) or bool(getattr(found, "st_reparse_tag", 0) & 0x20000000)
