"""Finding columns by name, from what the researcher types."""

import re
from collections import Counter
from collections.abc import Collection
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import NamedTuple

from learning.errors import SirlError
from sirl_desktop.exchange.limits import MAX_COLUMNS
from sirl_desktop.exchange.tables.names import bare, folded, listed, natural
from sirl_desktop.exchange.trajectories.columns.pose_names import PoseColumns, poses_among

_SLICE = re.compile(r"(.*/)?(\d{1,9}):(\d{1,9})")  # 7:14, which ends before 14 as in NumPy
_RANGE = re.compile(r"(.*?)(\d{1,9})(\D*)\.\.\1(\d{1,9})\3")  # q1..q7


class Chosen(NamedTuple):
    columns: list[str]
    ordered: bool  # by the researcher or by numbers in the names; a file's own order never counts
    spelled_out: list[str]  # those of the columns that were named one by one


def leaf(column: str) -> str:
    """The name without its array or its unit."""
    return bare(column).rpartition("/")[2]


def numbered(columns: Collection[str]) -> bool:
    """Whether the names differ by a number alone."""
    return len({re.sub(r"\d+", "#", bare(column)) for column in columns}) == 1


def choose(typed: str, names: Collection[str]) -> Chosen:
    """The columns for a list of names, arrays, patterns with *, ranges and slices, with commas between."""
    columns, ordered, spelled_out = [], True, []
    for item in filter(None, map(str.strip, typed.split(","))):
        name = f"{folded(item)}*" if item.endswith("*") else folded(item)
        if name in names:
            found = [name]
            spelled_out += found
        elif span := _SLICE.fullmatch(name):
            stop = min(int(span[3]), int(span[2]) + MAX_COLUMNS)
            found = [one(f"{span[1] or ''}{number}", names) for number in range(int(span[2]), stop)]
        elif span := _RANGE.fullmatch(name):
            numbers = range(int(span[2]), min(int(span[4]) + 1, int(span[2]) + MAX_COLUMNS))
            found = [one(f"{span[1]}{number:0{len(span[2])}}{span[3]}", names) for number in numbers]
        elif found := _matching(name, names):
            ordered &= numbered(found)
        else:
            found = [one(name, names)]
            spelled_out += found
        if not found:
            raise SirlError(f"{item} names no columns; put the lower number first.")
        columns += found
    if twice := [column for column, count in Counter(columns).items() if count > 1]:
        raise SirlError(f"{typed} names the column {twice[0]} twice.")
    return Chosen(columns, ordered, spelled_out)


def _matching(name: str, names: Collection[str]) -> list[str]:
    """The columns of a pattern, of an array or of a pose: `cup` stands for `cup/0` or for `cup_x`."""
    pattern = (name if {"*", "?"} & set(name) else f"{name}/*").replace("[", "[[]")
    found = [each for each in names if fnmatchcase(each, pattern) or fnmatchcase(bare(each), pattern)]
    if not found and not any(name in (bare(each), leaf(each)) for each in names):
        # The group above an array may be left out, and so may the subject before a marker, as in anna:wrist.
        found = [each for each in names if fnmatchcase(each, f"*[:/]{pattern}")]
        found = found or poses_among(names).get(name, PoseColumns([], [])).columns
    return sorted(found, key=natural)


def one(name: str, names: Collection[str]) -> str:
    """The column of that name. Its unit and its array may be left out, if that leaves only one."""
    for form in (str, bare, leaf):
        found = [each for each in names if form(each) == name]
        if len(found) > 1:
            raise SirlError(f"{name} could be any of the columns {listed(found)}. Write it in full.")
        if found:
            return found[0]
    close = "".join(f" Is it {each}?" for each in get_close_matches(name, names, 1) if not name.isdecimal())
    raise SirlError(f"There is no column {name}.{close} The columns are {described(names)}.")


def described(names: Collection[str], most: int = 30) -> str:
    """Lists columns in a short form that can be typed: numbered columns in a row become a slice."""
    items: list[str] = []
    for name in names:
        array, slash, member = name.rpartition("/")
        if not (member.isascii() and member.isdecimal() and member == str(int(member))):
            items.append(name)
        elif items and re.fullmatch(rf"{re.escape(array + slash)}\d+:{member}", items[-1]):
            items[-1] = f"{items[-1].rpartition(':')[0]}:{int(member) + 1}"
        else:
            items.append(f"{name}:{int(member) + 1}")
    return listed(items, most)


def any_columns(names: Collection[str]) -> str:
    """How to answer a question about columns, without suggesting an answer."""
    return "FIRST:END, counting from 0 and ending before END" if "0" in names else "COLUMNS"
