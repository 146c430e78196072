"""Vicon's and Motive's exports, whose header spans several rows, as tables with a header of one row."""

from collections.abc import Iterator
from itertools import chain, dropwhile, islice, takewhile
from typing import NamedTuple

from learning.errors import SirlError
from sirl_desktop.exchange.tables.names import folded, listed
from sirl_desktop.exchange.tables.numbers import number

Row = list[str]
Numbered = tuple[int, Row]  # with its number in the file
_VICON_POSES = ("trajectories", "objects", "segments")
_VICON_SECTIONS = (*_VICON_POSES, "devices", "joints", "model_outputs", "events", "gait_cycle_parameters")
_MOTIVE_UNITS = {"meters": "m", "centimeters": "cm", "millimeters": "mm"}
_HEADER_ROWS = 12


class Export(NamedTuple):
    names: list[str]  # folded, such as anna:wrist/x; empty for a column that is not read
    rows: Iterator[Numbered]  # of data
    known: dict[str, str]  # import options that the header settles


def read_export(source: str, first: list[Numbered], rest: Iterator[Numbered], section: str) -> Export | None:
    """Recognises an export by its `first` rows. For any other table, `rest` is left unread."""
    opening = [folded(row[0]) for _, row in first[:_HEADER_ROWS]]
    if "format_version" in opening and "frame" in opening:
        return _motive(source, first[opening.index("format_version") :], rest)
    if any(folded(row[0]) in _VICON_SECTIONS and _is_title(row) for _, row in first[:_HEADER_ROWS]) and any(
        list(map(folded, row[:2])) == ["frame", "sub_frame"] for _, row in first
    ):
        return _vicon(source, chain(first, rest), folded(section))
    return None


def _filled_rightwards(row: Row, width: int) -> list[str]:
    """A name stands over the first of its columns only."""
    names = [""]
    for cell in (row + [""] * width)[:width]:
        names.append(folded(cell) or names[-1])
    return names[1:]


def _vicon(source: str, rows: Iterator[Numbered], section: str) -> Export:
    """Each section has a title, a rate, and rows of names, axes and units."""
    wanted = (section,) if section else _VICON_POSES
    rows = dropwhile(lambda each: folded(each[1][0]) not in wanted, rows)
    header = [row for _, row in islice(rows, 5)]
    if len(header) < 5 or folded(header[3][0]) != "frame":
        raise SirlError(f"{source} is a Vicon export without a whole section of {listed(wanted)}.")
    _, rate, owners, axes, units = header
    names, units = ["frame", "sub_frame"], [*map(folded, units), *[""] * len(axes)]
    known = {"frame_rate": str(number(rate[0].replace(",", "."), ".")), "up": "z"}
    for place, owner in list(enumerate(_filled_rightwards(owners, len(axes))))[2:]:
        name, unit = f"{owner.removeprefix('global_angle_')}/{folded(axes[place])}", units[place]
        if not axes[place].strip() or owner.startswith("*"):  # Nexus calls unlabelled markers *1, *2, ...
            names.append("")
        elif not unit or (unit in ("m", "cm", "mm") and known.setdefault("length_unit", unit) == unit):
            names.append(name)
        else:
            names.append(f"{name}_[{unit}]")
    return Export(names, takewhile(lambda each: not _is_title(each[1]), rows), known)


def _is_title(row: Row) -> bool:
    return row[0][:1].isalpha() and not "".join(row[1:]).strip()


def _motive(source: str, first: list[Numbered], rest: Iterator[Numbered]) -> Export:
    """A row of settings is followed by rows of types, names, IDs, quantities and axes."""
    settings = dict(zip(map(folded, first[0][1][::2]), map(folded, first[0][1][1::2]), strict=False))
    last = next(at for at, (_, row) in enumerate(first) if folded(row[0]) == "frame")
    if last < 4:
        raise SirlError(f"{source} is a Motive export without names. Export it again with its header.")
    if settings.get("coordinate_space") == "local":
        raise SirlError(
            f"{source} has positions relative to their parents. Export it with world coordinates."
        )
    axes = first[last][1]
    named = next((at for at in range(1, last) if "name" in map(folded, first[at][1][:2])), 2)
    owners, quantities = (_filled_rightwards(first[at][1], len(axes)) for at in (named, last - 1))
    names, seen = list(map(folded, axes[:2])), set[str]()
    for owner, quantity, axis in list(zip(owners, quantities, axes, strict=True))[2:]:
        name = f"{owner}/{quantity}/{folded(axis)}"
        # A marker is listed once as solved and once as seen. Errors and qualities have no axis.
        usable = axis.strip() and not owner.startswith("unlabeled") and name not in seen
        names.append(name if usable else "")
        seen.add(name)
    known = {"up": "y", "angle_unit": "deg"}
    if unit := _MOTIVE_UNITS.get(settings.get("length_units", "")):
        known["length_unit"] = unit
    return Export(names, chain(first[last + 1 :], rest), known)
