"""A plain table of answers, with the columns that `sirl export` writes."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple, get_args

from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.exchange.limits import MAX_ANSWERS, require_within
from sirl_desktop.exchange.tables.files import read_tables
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.tables.numbers import number
from sirl_desktop.exchange.tables.table import InputTable
from sirl_desktop.study.store.records import DRAWN_AT_RANDOM, QueryKind, Role, SessionKind

_ITEMS: dict[QueryKind, tuple[str, ...]] = {
    "similarity": ("similar_a", "similar_b", "odd"),
    "preference": ("preferred", "other"),
}
_ROLES: dict[str, Role] = {role: role for role in get_args(Role)} | {"": "main", "test": "main"}
_TRUTH = {"1": True, "true": True, "yes": True, "": False, "0": False, "false": False, "no": False}
_GUARDED = re.compile(r"^'(?=\s*[-=+@])")  # the export's apostrophe, which keeps text from being a formula


class Given(NamedTuple):
    participant: str
    kind: QueryKind
    items: tuple[int, ...]  # the odd one last, or the preferred one first
    tie: bool
    role: Role
    seconds: float | None
    scenario: str | None
    condition: str | None
    chosen_by: str = ""  # where the table says that it was not drawn at random


def read_answers(
    path: Path, kind: SessionKind, source_ids: Sequence[str], by_id: bool, progress: Progress
) -> list[Given]:
    names = {name: index for index, name in enumerate(source_ids)} if by_id else None
    answers, lacking = list[Given](), None
    for table in read_tables(path, progress=progress):
        kinds = [each for each, items in _ITEMS.items() if {"participant", *items} <= set(table.columns)]
        if len(kinds) != 1:
            lacking = lacking or table
            continue
        for row_number, row in _rows(table):
            try:
                answers.append(_given(row, kinds[0], kind, table.mark, names or len(source_ids)))
            except ValueError as error:
                raise SirlError(
                    f"Row {row_number} of {table.source}: {error}. Nothing was imported."
                ) from error
            require_within(path.name, len(answers), MAX_ANSWERS, "answers or more")
    if not answers:
        raise SirlError(
            f"{path.name} needs the columns participant, similar_a, similar_b and odd, or else participant, "
            f"preferred and other. It has {listed(lacking.columns) if lacking else 'no rows'}."
        )
    return answers


def _rows(table: InputTable) -> Iterator[tuple[int, dict[str, str]]]:
    for batch in table.batches():
        for row_number, *cells in zip(batch.row_numbers, *batch.cells.values(), strict=True):
            texts = (_GUARDED.sub("", cell.strip()) for cell in cells)
            yield row_number, dict(zip(batch.cells, texts, strict=True))


def _given(
    row: dict[str, str], asked: QueryKind, kind: SessionKind, mark: str, pool: dict[str, int] | int
) -> Given:
    if not row["participant"]:
        raise ValueError("participant is empty")
    # Other programs' tables have a column `kind` for either of two things.
    other = row.get("kind", "").lower()
    stated = row.get("session_kind", other if other in get_args(SessionKind) else "").lower()
    if stated not in ("", kind):
        raise ValueError(f"the session's kind is {stated!r}, and not {kind}; kinds are never mixed")
    role = row.get("role", "" if other in (stated, asked) else other).lower()
    if role not in _ROLES:
        raise ValueError(f"the role or kind {role!r} is none of {listed(filter(None, _ROLES))}")
    items = tuple(_trajectory(column, row[column], pool) for column in _ITEMS[asked])
    if len(set(items)) < (2 if _ROLES[role] in ("catch", "practice") else len(items)):
        raise ValueError(
            "one trajectory stands twice; if that is a catch trial, add a column role that says catch"
        )
    tie = _TRUTH.get(re.sub(r"[.,]0+$", "", _written_out(row.get("tie", "")).lower()))
    if tie is None or (tie and asked != "preference"):
        raise ValueError(f"tie is {row['tie']!r}; write 0, or 1 for a preference that was about equal")
    seconds = number(text, mark) if (text := row.get("response_seconds")) else None
    if seconds is not None and not 0 <= seconds < 1e6:
        raise ValueError(f"response_seconds is {text!r}; write seconds, or leave it empty")
    return Given(
        row["participant"],
        asked,
        items,
        tie,
        _ROLES[role],
        seconds,
        row.get("scenario") or None,
        row.get("condition") or None,
        "" if (chosen_by := row.get("chosen_by", "").lower()) in DRAWN_AT_RANDOM else chosen_by,
    )


def _trajectory(column: str, cell: str, pool: dict[str, int] | int) -> int:
    if isinstance(pool, dict):
        if cell not in pool:
            raise ValueError(f"{column} is {cell!r}, which is none of the pool's {listed(pool, 3)}")
        return pool[cell]
    # Not 2.000, which is two thousand in much of Europe.
    index = re.fullmatch(r"(\d{1,9})([.,]00?|\.0{4,})?", _written_out(cell))
    if not index or int(index[1]) >= pool:
        raise ValueError(
            f"{column} is {cell[:40]!r}, and this pool's trajectories count from 0 to {pool - 1}. "
            "If the table has their names, add --source-ids"
        )
    return int(index[1])


def _written_out(cell: str) -> str:
    """A whole number as `numpy.savetxt` writes it, in plain digits. Not 1.23E+03, which may be 1234."""
    if found := re.fullmatch(r"\d(?:\.(\d+))?[eE]\+0?(\d)", cell):
        value = Decimal(cell)
        if len(found[1] or "") >= int(found[2]) and value == int(value):
            return str(int(value))
    return cell
