"""Finds the header among a file's first rows, and hands on the rows below it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from learning.errors import SirlError
from sirl_desktop.exchange.limits import MAX_COLUMNS, require_within
from sirl_desktop.exchange.tables.motion_capture import read_export
from sirl_desktop.exchange.tables.names import UNITS, folded
from sirl_desktop.exchange.tables.numbers import NUMBER, decimal_mark

Row = list[str]
HeaderTest = Callable[[list[str]], object]  # says whether these folded names are a table's header
SAMPLE_ROWS = 200
_CELLS_AT_ONCE = 20_000
_TOTALS = {"total", "totals", "subtotal", "grand total", "sum", "mean", "average"}


class Batch(NamedTuple):
    row_numbers: Sequence[int]  # from 1, as a spreadsheet shows them
    cells: dict[str, Sequence[str]]  # by column


class InputTable:
    """A table that is read once, in batches. Without a header its columns are numbered from 0."""

    def __init__(
        self,
        source: str,
        rows: Iterator[Row],
        usual_mark: str = ".",
        sheet: str = "",
        is_header: HeaderTest | None = None,
        section: str = "",
    ) -> None:
        """`sheet` is its name in a workbook, and `section` the part of a Vicon export to read."""
        self.source, self.sheet = source, sheet
        self.known: dict[str, str] = {}  # import options that the header settles
        numbered: Iterator[tuple[int, Row]] = (
            each for each in enumerate(rows, 1) if "".join(each[1]).strip()
        )
        sample = list(islice(numbered, SAMPLE_ROWS))
        if export := read_export(source, sample, numbered, section):
            (names, numbered, self.known), self._header, first = export, list[str](), 0
            sample = list(islice(numbered, SAMPLE_ROWS))
        else:
            first_rows = [row for _, row in sample]
            self._header, names, first = _known_heading(first_rows, is_header) or _heading(first_rows)
        self._rows = chain(sample[first:], numbered)
        self.empty = first == len(sample)
        self._width = len(names)
        require_within(source, len(list(filter(None, names))), MAX_COLUMNS, "columns")
        self._places = {name: place for place, name in enumerate(names) if name}
        self.columns = list(self._places)
        if twice := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
            raise SirlError(f"{source} has two columns named {twice[0]!r}. Rename or delete one.")
        mark = decimal_mark(chain.from_iterable(row for _, row in sample[first:]), usual_mark)
        if mark is None:
            raise SirlError(
                f"In {source}, numbers such as 1,234 could be fractions or thousands. "
                "Save it with decimal points and without thousands separators."
            )
        self.mark = mark

    @property
    def headings(self) -> dict[str, str]:
        """Each column's name as it was written, by its folded name."""
        return {folded(heading): " ".join(heading.split()) for heading in self._header}

    def keep_unnamed_first_column(self, name: str) -> None:
        """Reads a first column without a heading as `name`. pandas and R write their row labels there."""
        if 0 not in self._places.values():
            self._places = {name: 0} | self._places
            self.columns = list(self._places)

    def batches(self) -> Iterator[Batch]:
        while chunk := list(islice(self._rows, max(1, _CELLS_AT_ONCE // max(1, self._width)))):
            kept = [
                each if len(each[1]) == self._width else self._squared(*each)
                for each in chunk
                # Files that were joined repeat their header.
                if each[1] != self._header and not (each[1][0][:1] == "#" and _filled(each[1]) == 1)
            ]
            if kept:
                row_numbers, rows = zip(*kept, strict=True)
                columns = list(zip(*rows, strict=True))
                if totals := [cell for cell in set(columns[0]) if cell.lower().strip(" :") in _TOTALS]:
                    row = row_numbers[columns[0].index(totals[0])]
                    raise SirlError(
                        f"Row {row} of {self.source} is labelled {totals[0]}, not data. Delete it."
                    )
                yield Batch(row_numbers, {name: columns[place] for name, place in self._places.items()})

    def _squared(self, number: int, row: Row) -> tuple[int, Row]:
        if _filled(row[self._width :]) and not self.sheet:  # in a sheet it is a note in the margin
            raise SirlError(
                f"Row {number} of {self.source} has {len(row)} cells under {self._width} column names. "
                "If commas are both decimal marks and separators, save the file with semicolons."
            )
        return number, (row + [""] * self._width)[: self._width]


def _known_heading(rows: list[Row], is_header: HeaderTest | None) -> tuple[Row, list[str], int] | None:
    """The first row that passes the test. Rows of words without any number would pass for headers too."""
    for at, row in enumerate(rows):
        if is_header and is_header(names := list(map(folded, row))):
            return row, names, at + 1
    return None


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _numeric(row: Row) -> list[str]:
    return [cell.strip() for cell in row if NUMBER.fullmatch(cell)]


def _is_data_like(row: Row, data: Row) -> bool:
    """Whether a row has several numbers, and words only where a row of data has them too."""
    if len(row) != len(data) or len(_numeric(row)) < 2:
        return False
    return all(
        NUMBER.fullmatch(cell) or not cell.strip()
        for cell, below in zip(row, data, strict=True)
        if NUMBER.fullmatch(below)
    )


def _unit(cell: str) -> str:
    return folded(cell).strip("()[]")


def _is_unit(cell: str) -> bool:
    """A unit of length, angle or time, or one of those per second."""
    return _unit(cell).partition("/s")[0] in UNITS


def _heading(rows: list[Row]) -> tuple[Row, list[str], int]:
    """The header as written, the columns' names, and the index of the first row of data."""
    usual = max(Counter(map(_filled, rows)).items(), key=lambda each: each[::-1], default=(0, 0))[0]
    first = next((at for at, row in enumerate(rows) if _numeric(row) and _filled(row) > usual / 2), len(rows))
    # A title can hold a number too, but then a fuller row without any follows it.
    for at in range(first + 1, min(len(rows) - 1, first + 20)):
        if not _numeric(rows[at]) and _filled(rows[at]) > max(map(_filled, rows[:at])):
            first = at + 1
    # The first rows of data may be mostly empty, as where a sensor starts late.
    while 1 < first < len(rows) and _is_data_like(rows[first - 1], rows[first]):
        first -= 1
    above, units = rows[:first], list[str]()
    # In a row of units, a dash stands for none.
    if len(above) > 1 and 2 * sum(_is_unit(cell) or _unit(cell) == "_" for cell in above[-1]) > _filled(
        above[-1]
    ):
        units = [f"_[{_unit(cell)}]" if _is_unit(cell) else "" for cell in above.pop()]
    if first == len(rows):  # no numbers at all
        above = rows[: 1 + max(range(len(rows)), key=lambda at: _filled(rows[at]), default=0)]
        first = len(above)
    header = max(reversed(above), key=_filled, default=[])
    row_labels = header[:1] == [""] and _filled(header) == usual - 1  # pandas and R leave that cell empty
    if 2 * _filled(header) <= usual and not row_labels and first < len(rows):
        counted = _numeric(rows[first])
        if len(counted) < 2 or counted != list(map(str, range(len(counted)))):
            return [], list(map(str, range(max(map(len, rows[first:]))))), first
        header, first = rows[first], first + 1  # as pandas heads unnamed columns
    units += [""] * len(header)
    names = [name and name + unit for name, unit in zip(map(folded, header), units, strict=False)]
    return header, names, first
