"""The tables in a CSV file or an Excel workbook."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from learning.errors import SirlError
from learning.progress import Progress, unreported
from sirl_desktop.exchange.limits import MAX_BYTES, MAX_WORKBOOK_BYTES, require_small_unpacked, require_within
from sirl_desktop.exchange.tables.names import folded, listed
from sirl_desktop.exchange.tables.numbers import NUMBER
from sirl_desktop.exchange.tables.table import SAMPLE_ROWS, HeaderTest, InputTable, Row

T = TypeVar("T")
TEXT_SUFFIXES = (".txt", ".tum")
TABLE_SUFFIXES = (".csv", ".tsv", *TEXT_SUFFIXES, ".xlsx", ".xlsm")
_PROSE = re.compile(r"(^|\s)(the|an|in|of|by|with|from|for|on|at|and|is|are|was|to)\s|[.!:]$", re.IGNORECASE)
_SAMPLE_CHARACTERS, _ROWS_A_REPORT = 1_000_000, 20_000


def read_tables(
    path: Path,
    sheet: str = "",
    progress: Progress = unreported,
    is_header: HeaderTest | None = None,
    comment_header: bool = True,
) -> Generator[InputTable, None, None]:
    """The file's tables: one for each visible sheet with data. Finish with one before asking for the next.

    With `comment_header`, the last comment above rows of numbers that are set apart by blanks may name them.
    """
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise SirlError(f"{path.name} is not a table that can be read. Save it as CSV or xlsx.")
    if not path.is_file():
        raise SirlError(f"There is no file {path}.")
    found = False
    workbook = path.suffix.lower().startswith(".xls")
    for table in (
        _sheets(path, sheet, progress, is_header)
        if workbook
        else _delimited(path, sheet, progress, is_header, comment_header)
    ):
        if not table.empty:
            found = True
            yield table
    if not found:
        raise SirlError(f"{path.name} has no rows of data.")


def holds_numbers(path: Path) -> bool:
    """Whether most of a text file's first lines, comments aside, hold several numbers."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = _uncommented(file.read(_SAMPLE_CHARACTERS // 10))
    counts = [sum(bool(NUMBER.fullmatch(word)) for word in re.split(r"[\s,;]+", line)) for line in lines]
    return 2 * sum(count > 1 for count in counts) > len(lines)


def _delimited(
    path: Path, section: str, progress: Progress, is_header: HeaderTest | None, comment_header: bool
) -> Iterator[InputTable]:
    size = path.stat().st_size
    require_within(path.name, size, MAX_BYTES, "bytes")
    with path.open("rb") as raw, io.TextIOWrapper(raw, "utf-8-sig", newline="") as file:

        def rows() -> Iterator[Row]:
            lines = _without_comments(file, separator, comment_header) if separator.isspace() else file
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            while chunk := _decoded(path, lambda: list(islice(reader, 500))):
                yield from chunk
                if reader.line_num % _ROWS_A_REPORT < len(chunk):
                    progress(raw.tell() / size)

        separator = _decoded(path, lambda: _separator(file.read(_SAMPLE_CHARACTERS)))
        file.seek(0)
        yield InputTable(
            path.name, rows(), "," if separator == ";" else ".", is_header=is_header, section=section
        )


def _decoded(path: Path, read: Callable[[], T]) -> T:
    try:
        return read()
    except UnicodeDecodeError as error:
        raise SirlError(f"{path.name} is not UTF-8 text. Save it again as “CSV UTF-8” or as xlsx.") from error
    except csv.Error as error:
        raise SirlError(f"{path.name} is not a table, or a quotation mark is left open: {error}.") from error


def _without_comments(lines: Iterator[str], separator: str, comment_header: bool) -> Iterator[str]:
    """Blanks the comments, but for one that names the columns, as TUM's files and `numpy.savetxt` have it."""
    comments, begun = list[str](), False
    for line in lines:
        if separator == " ":
            line = " ".join(line.split())
        is_comment = line.startswith(("#", "%")) and not (begun and separator == "\t")
        if not begun and (is_comment or not line.strip()):
            comments.append(line.lstrip("#%").rstrip("\r\n"))
            continue
        if not begun and comments:
            last = next(filter(str.strip, reversed(comments)), "")
            names = _column_names(last, line.rstrip("\r\n").split(separator)) if comment_header else []
            yield from [""] * (len(comments) - 1)
            yield separator.join(names)
        begun = True
        yield "" if is_comment else line


def _column_names(comment: str, cells: list[str]) -> list[str]:
    """The names in a comment, if it has one for each of the cells below it and is no sentence."""
    if "\t" in comment:
        names = comment.split("\t")
    elif _PROSE.search(comment):
        return []
    else:  # a unit stays with its name, and an opening such as "format:" is dropped
        names = re.split(r"[\s,]+(?![\s,(\[])", re.sub(r"^\w+:\s", "", comment.strip()))
    fits = len(names) == len(cells) and any(map(NUMBER.fullmatch, cells))
    return [name.strip().replace(" ", "_") for name in names] if fits else []


def _uncommented(text: str) -> list[str]:
    """The first lines of a text that are neither blank nor comments. With nothing but comments, those."""
    lines = [line for line in islice(io.StringIO(text, newline=None), SAMPLE_ROWS) if line.strip()]
    return [line for line in lines if not line.startswith(("#", "%"))] or lines


def _separator(text: str) -> str:
    """The first separator that splits most rows. Commas come late, since they may be decimal marks."""
    lines = _uncommented(text)
    for separator in "\t;|,":
        if 2 * sum(len(row) > 1 for row in csv.reader(lines, delimiter=separator)) > len(lines):
            return separator
    words = lines[-1].split() if lines else []
    return " " if len(words) > 1 and all(map(NUMBER.fullmatch, words)) else ","


def _sheets(
    path: Path, wanted: str, progress: Progress, is_header: HeaderTest | None
) -> Iterator[InputTable]:
    import openpyxl  # here, because only workbooks need it and it is slow to import

    def rows(sheet: Any) -> Iterator[Row]:
        total = sheet.max_row or 1_048_576
        sheet.reset_dimensions()  # some programs write wrong ones, which would cut the table short
        cells, done = sheet.iter_rows(values_only=True), 0
        while chunk := _unpacked(path, lambda: list(islice(cells, 500))):
            yield from (["" if cell is None else str(cell) for cell in row] for row in chunk)
            progress(min(1, (done := done + len(chunk)) / total))

    _unpacked(path, lambda: require_small_unpacked(path, MAX_WORKBOOK_BYTES))
    book = _unpacked(path, lambda: openpyxl.load_workbook(path, read_only=True, data_only=True))
    with closing(book):
        sheets = [
            sheet
            for sheet in book.worksheets
            if (folded(sheet.title) == folded(wanted) if wanted else sheet.sheet_state == "visible")
        ]
        if not sheets:
            raise SirlError(f"{path.name} has no sheet {wanted!r}. It has {listed(book.sheetnames)}.")
        for sheet in sheets:
            yield InputTable(
                f"{path.name}, sheet {sheet.title}", rows(sheet), sheet=sheet.title, is_header=is_header
            )


def _unpacked(path: Path, read: Callable[[], T]) -> T:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            return read()
    except SirlError:
        raise
    except Exception as error:  # zip, XML and the library each fail in their own way
        raise SirlError(
            f"{path.name} is not an xlsx workbook, or is damaged or protected by a password ({error})."
        ) from error
