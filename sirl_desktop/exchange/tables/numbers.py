"""Cells as numbers, with the decimal mark that their table uses."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import numpy as np

from learning.arrays import Floats

NUMBER = re.compile(r"\s*[-+−]?(\d[\d.,' \u00a0\u202f’]*|[.,]\d+)([eE][-+]?\d+)?\s*")
# 1,234 could be either a fraction or a thousand; these cannot.
_FRACTIONS = {
    mark: re.compile(rf"(?![1-9]\d{{0,2}}[{mark}]\d{{3}}$)[\d{other}]*[{mark}]\d+([eE].*)?")
    for mark, other in (",.", ".,")
}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other}' \u00a0\u202f’]\d{{3}})+([{mark}]\d*)?")
    for mark, other in (",.", ".,")
}
_CLOCK = re.compile(r"(?:(\d+):)?(\d\d?):(\d\d(?:\.\d+)?)")


def decimal_mark(cells: Iterable[str], usual: str) -> str | None:
    """The decimal mark that a sample of cells uses, or None where its commas could as well be thousands."""
    marked = [cell.strip().lstrip("+-−") for cell in cells if NUMBER.fullmatch(cell)]
    votes = {mark: sum(bool(form.fullmatch(cell)) for cell in marked) for mark, form in _FRACTIONS.items()}
    if votes["."] != votes[","]:
        return max(votes, key=lambda mark: votes[mark])
    seen = [mark for mark in ".," if any(mark in cell for cell in marked)]
    if seen == ["."] or not seen:
        return "." if seen else usual
    return "," if usual == "," else None


def number(cell: str, mark: str) -> float:
    """The number in a cell, or NaN."""
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if _GROUPED[mark].fullmatch(text) and (mark in text or not {".", ","} & set(text)):
        text = re.sub(rf"[^\d{mark}+-]", "", text)
    elif mark == "," and "." in text:
        return np.nan
    try:
        return float(text.replace(mark, "."))
    except ValueError:
        return np.nan


def numbers(cells: Sequence[str], mark: str) -> Floats:
    """Reads each cell as `number` does, but fast where all are plain."""
    try:
        if mark == ".":
            return np.array(cells, np.float64)
        if "." not in (text := "\n".join(cells)) and text.count("\n") < len(cells):
            return np.array(text.replace(",", ".").split("\n"), np.float64)
    except ValueError:
        pass
    return np.array([number(cell, mark) for cell in cells])


def not_a_number(cell: str) -> str:
    """Says what an unreadable cell is, to follow its place in a message."""
    if not cell.strip():
        return "is empty"
    marked = NUMBER.fullmatch(cell) and {".", ","} & set(cell)
    fix = "; use one decimal mark throughout, and no thousands separators" if marked else ""
    return f"holds {cell[:40]!r}{fix}"


def moment(cell: str) -> float:
    """Seconds for an ISO 8601 date and time, or for hours:minutes:seconds; NaN for anything else."""
    text = cell.strip().replace(",", ".")
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3])
    try:
        stamp = datetime.fromisoformat(text)
    except ValueError:
        return np.nan
    return stamp.replace(tzinfo=stamp.tzinfo or UTC).timestamp()
