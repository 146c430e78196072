"""Changes a script's text without disturbing its comments or layout."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import tomlkit

from learning.errors import SirlError
from sirl_desktop.disk.atomic import write_text
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.reader import Place, parse_script, parse_toml, read_script_text

# A table's heading, with the comment lines directly above it, which are about it and move with it.
_HEADING = re.compile(r"^(?:[ \t]*#.*\n)*[ \t]*(\[\[?) *([\w.]+) *\]\]?[ \t]*(?:#.*)?$", re.MULTILINE)


class _Block(NamedTuple):
    place: Place  # such as ("phase", 2, "question", 0); empty for what precedes the first heading
    text: str


class ScriptDraft:
    """Unsaved edits to a study's script. A place is a path such as ("phase", 2, "text")."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.revert()

    def revert(self) -> None:
        """Drops the edits, and takes the text that the file has now."""
        self.text = self._saved = read_script_text(self._study.script_path)

    @property
    def modified(self) -> bool:
        return self.text != self._saved

    @property
    def outdated(self) -> bool:
        """Whether another program has changed the file since it was read."""
        return read_script_text(self._study.script_path) != self._saved

    def data(self) -> dict[str, Any]:
        return parse_toml(self.text)

    def script(self) -> Script:
        return parse_script(self.text, self._study.stored_pool)

    def save(self) -> None:
        self._study.store.require_in_place()
        self.script()
        if self.outdated:
            raise SirlError("study.toml has been changed by another program. Revert to load that version.")
        write_text(self._study.script_path, self.text)
        self._saved = self.text

    def set(self, place: Place, value: Any) -> None:
        """Changes one setting. A `value` of None removes it, so that its default applies."""
        # A value that was written as tables of its own, such as [[phase.examples]], is replaced whole.
        blocks = [block for block in self._blocks() if block.place[: len(place)] != place]
        owners = [number for number, block in enumerate(blocks) if place[: len(block.place)] == block.place]
        number = max(owners, key=lambda each: len(blocks[each].place))
        home, text = blocks[number]
        document: Any = tomlkit.parse(text.rstrip() + "\n")
        table = document
        for depth, key in enumerate(place[:-1]):
            if isinstance(key, str):
                table = table.setdefault(key, tomlkit.inline_table())
            elif isinstance(table, list):  # parsed alone, a block is the only item of its list
                table = table[0 if depth < len(home) else key]
        if value is None:
            table.pop(place[-1], None)
        else:
            table[place[-1]] = toml_item(value)
        blocks[number] = _Block(home, tomlkit.dumps(document))
        self._join(blocks)

    def leave_out(self, trajectories: Iterable[int], put_back: Iterable[int] = ()) -> None:
        left_out = {*parse_script(self.text).leave_out, *trajectories} - set(put_back)
        self.set(("leave_out",), sorted(left_out) or None)

    def insert(self, place: Place, values: dict[str, Any]) -> None:
        """Adds a phase, scenario, condition or question so that it has this place."""
        blocks, (*parent, index) = self._blocks(), place
        heading = ".".join(key for key in parent if isinstance(key, str))
        text = f"[[{heading}]]\n" + "".join(
            f"{key} = {toml_item(value).as_string()}\n" for key, value in values.items()
        )
        if index:
            at = self._span(blocks, (*parent, int(index) - 1)).stop
        elif len(parent) > 1:  # the first question of a phase
            at = self._span(blocks, tuple(parent[:-1])).start + 1
        else:  # it goes before the others of its kind, or else before the phases, which come last
            firsts = [block.place[:1] in (tuple(parent), ("phase",)) for block in blocks]
            at = [*firsts, True].index(True)
        blocks.insert(at, _Block(place, text))
        self._join(blocks)

    def remove(self, place: Place) -> None:
        blocks = self._blocks()
        del blocks[self._span(blocks, place)]
        self._join(blocks)

    def swap_with_next(self, place: Place) -> None:
        blocks = self._blocks()
        first, second = self._span(blocks, place), self._span(blocks, (*place[:-1], int(place[-1]) + 1))
        blocks[first.start : second.stop] = blocks[second] + blocks[first.stop : second.start] + blocks[first]
        self._join(blocks)

    @staticmethod
    def _span(blocks: list[_Block], place: Place) -> slice:
        inside = [number for number, block in enumerate(blocks) if block.place[: len(place)] == place]
        if not inside:
            raise SirlError("This list is written on one line in study.toml; rearrange it in a text editor.")
        return slice(inside[0], inside[-1] + 1)

    def _blocks(self) -> list[_Block]:
        """Splits the text at each table's heading."""
        blocks, start, place, counts = list[_Block](), 0, Place(), Counter[Place]()
        for heading in _HEADING.finditer(self.text):
            try:
                tomllib.loads(self.text[start : heading.start()])
            except tomllib.TOMLDecodeError:
                continue  # not a heading after all, but a line inside a long text
            blocks.append(_Block(place, self.text[start : heading.start()]))
            start, place, keys = heading.start(), (), heading[2].split(".")
            for depth, key in enumerate(keys, 1):
                place = (*place, key)
                if depth == len(keys) and heading[1] == "[[":
                    counts[place] += 1
                if counts[place]:  # this key names a list, and the heading belongs to its latest item
                    place = (*place, counts[place] - 1)
        return [*blocks, _Block(place, self.text[start:])]

    def _join(self, blocks: list[_Block]) -> None:
        self.text = "\n\n".join(block.text.strip("\n") for block in blocks if block.text.strip()) + "\n"


def toml_item(value: Any) -> Any:
    """A value as a script writes it: tables on one line, and long texts on several."""
    if isinstance(value, str) and "\n" in value:
        return tomlkit.string(value.lstrip("\n"), multiline=True)
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(toml_item, value))
        return array.multiline(any(isinstance(each, dict) for each in value))
    return tomlkit.item(value)
