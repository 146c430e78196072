"""Tables of methods, which a lab's own package can add to through an entry point."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from learning.errors import SirlError

Row = TypeVar("Row")


def is_method_name(name: str) -> bool:
    """Names become parts of file names, so they are kept plain."""
    return re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name) is not None


def require_method_name(name: str) -> None:
    if not is_method_name(name):
        raise SirlError(
            f"A method's name is made of up to 40 small letters, digits, - and _, unlike {name!r}."
        )


class MethodTable(MutableMapping[str, Row]):
    """The built-in methods by name, then those that installed packages offer in an entry-point group.

    Listing a plug-in does not import it, so a broken one fails only when it is used. An entry point can
    never replace a built-in method.
    """

    def __init__(
        self, group: str, built_in: Mapping[str, Row], plugin_row: Callable[[str, str], Row]
    ) -> None:
        """`plugin_row` makes a row from an entry point's name and its "module:function"."""
        self.built_in = dict(built_in)
        self._group, self._plugin_row = group, plugin_row
        self._rows = dict(built_in)
        self._searched = False

    def _all_rows(self) -> dict[str, Row]:
        if not self._searched:
            from importlib.metadata import entry_points  # slow, and most commands never need it

            for point in sorted(entry_points(group=self._group), key=lambda point: point.name):
                if is_method_name(point.name):
                    self._rows.setdefault(point.name, self._plugin_row(point.name, point.value))
            self._searched = True
        return self._rows

    def __getitem__(self, name: str) -> Row:
        return self._rows[name] if name in self._rows else self._all_rows()[name]

    def __setitem__(self, name: str, row: Row) -> None:
        self._rows[name] = row

    def __delitem__(self, name: str) -> None:
        del self._rows[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all_rows())

    def __len__(self) -> int:
        return len(self._all_rows())


@contextmanager
def naming_plugin(name: str, function: str, is_plugin: bool) -> Iterator[None]:
    """Turns whatever a plug-in's code raises into an error that says which plug-in it was."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if not is_plugin:
            raise
        cause = str(error) if isinstance(error, SirlError) else f"{type(error).__name__}: {error}"
        raise SirlError(f"The plug-in {name} ({function}) failed. {cause}") from error


def source_digest(function: str) -> str:
    """A hash of the Python files in the package of a "module:function". The package is not imported."""
    try:
        spec = find_spec(re.split(r"[.:]", function)[0].strip())
    except (ImportError, ValueError):
        spec = None
    if spec is None:
        return "missing"
    folders = spec.submodule_search_locations
    files = [path for folder in folders for path in Path(folder).rglob("*.py")] if folders else [spec.origin]
    paths = sorted(Path(file) for file in files if file and Path(file).is_file())
    digests = [_file_digest(path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths]
    return hashlib.sha256("".join([function, *digests]).encode()).hexdigest()[:16]


@cache
def _file_digest(path: Path, modified_ns: int, size: int) -> str:
    """The time and size are arguments so that an edited file is read again."""
    return hashlib.sha256(path.read_bytes()).hexdigest()
