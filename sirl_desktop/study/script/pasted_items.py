"""Reads the items of a questionnaire from text that was copied out of a paper or a spreadsheet."""

import re
from collections.abc import Collection
from itertools import count
from typing import Any

from learning.errors import SirlError

_LIST_MARK = re.compile(r"^(?:\d+[.)]|[-*•])\s+|^\d+\.?\t")
_REVERSED = re.compile(r"\s*\((?:R|reversed?)\)", re.IGNORECASE)
# Papers print a pair of words with the scale's numbers between them: "Dull 1 2 3 4 5 Lively".
_SEPARATOR = re.compile(r"\s+(?:[-−+]?\d+\s+){3,}|[|\t]")
_CELLS = {
    1: ("text",),
    2: ("low", "high"),
    3: ("text", "low", "high"),
    4: ("text", "low", "high", "subscale"),
}


def read_items(text: str, prefix: str, taken: Collection[str] = ()) -> list[dict[str, Any]]:
    """Returns an item's settings for each line. A line "# Name" starts a subscale, and "(R)" reverses.

    Each item is named after its subscale, or else `prefix`, with a number that makes the name new.
    """
    items: list[dict[str, Any]] = []
    subscale, names = "", set(taken)
    for line in filter(str.strip, text.splitlines()):
        if line.lstrip().startswith("#"):
            subscale = line.strip().lstrip("#").strip()
            continue
        plain, reverse = _REVERSED.subn("", _LIST_MARK.sub("", line.strip(" ")))
        cells = [cell.strip() for cell in _SEPARATOR.split(plain.rstrip())]
        if len(cells) not in _CELLS:
            raise SirlError(
                f"“{line.strip()}” has {len(cells)} parts. A line holds a statement, a pair of words, or a "
                "statement with its two ends and perhaps its subscale, with | or a tab between the parts."
            )
        item: dict[str, Any] = {"subscale": subscale, "reverse": bool(reverse)}
        item |= zip(_CELLS[len(cells)], cells, strict=True)
        name = free_name(item["subscale"] or prefix, names)
        names.add(name)
        order = ("text", "low", "high", "subscale", "reverse")
        items.append({"name": name} | {key: item[key] for key in order if item.get(key)})
    return items


def free_name(words: str, taken: Collection[object]) -> str:
    """Returns `words` as a column name, with the lowest number that no name in `taken` has."""
    stem = re.sub(r"\W+", "_", words.lower()).strip("_") or "item"
    return next(name for number in count(1) if (name := f"{stem}_{number}") not in taken)
