"""Reads a plain table of answers: one row an answer, or one row the votes on a query."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, get_args

from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.exchange.answers import columns
from sirl_desktop.exchange.answers.columns import Layout
from sirl_desktop.exchange.answers.labels import MISSING, Names, Trajectories, whole_number
from sirl_desktop.exchange.limits import MAX_ANSWERS, require_within
from sirl_desktop.exchange.tables.files import read_tables
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.tables.numbers import number
from sirl_desktop.exchange.tables.table import InputTable
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.records import (
    DRAWN_AT_RANDOM,
    POOLED,
    ComparisonKind,
    Role,
    SessionKind,
    participant_key,
)

Row = dict[str, str]
_POOLS = 10
_ROLES: dict[str, Role] = {role: role for role in get_args(Role)} | {"": "main", "test": "main"}
_GUARDED = re.compile(r"^'(?=\s*[-=+@])")  # the export's apostrophe, which keeps text from being a formula


class Given(NamedTuple):
    participant: str
    kind: ComparisonKind
    items: tuple[int, ...]  # the odd one last, or the preferred one first
    tie: bool
    role: Role
    seconds: float | None
    scenario: str | None
    condition: str | None
    chosen_by: str = ""  # where the table says that it was not drawn at random


@dataclass
class PlainAnswers:
    given: list[Given] = field(default_factory=list)
    exported: bool = False  # whether `sirl export` wrote the table
    uuids: dict[str, str] = field(default_factory=dict)  # by participant key, where an export states them
    notes: list[str] = field(default_factory=list)  # for the researcher


def read_answers(
    path: Path, kind: SessionKind, study: Study, by_id: bool | None, progress: Progress
) -> PlainAnswers:
    reader, answers, lacking = _RowReader(kind, study, by_id), PlainAnswers(), None
    for table in read_tables(path, progress=progress, is_header=_is_header):
        layout = columns.layout_of(table.columns)
        if layout:
            _read_table(table, layout, reader, answers)
        elif columns.is_anchored(table.columns):
            raise SirlError(f"{table.source} {columns.ANCHORED}")
        else:
            lacking = lacking or table
            answers.uuids |= _session_uuids(table)
    if not answers.given:
        raise SirlError(
            f"{path.name} needs the columns participant, similar_a, similar_b and odd, or else participant, "
            f"preferred and other. It has {listed(lacking.columns) if lacking else 'no answers'}."
        )
    if answers.exported and not answers.uuids:
        with suppress(SirlError):
            for table in read_tables(path.with_name("sessions.csv"), is_header=_is_header):
                answers.uuids |= _session_uuids(table)
    return answers


def _is_header(names: list[str]) -> bool:
    return bool(columns.layout_of(names)) or columns.is_anchored(names) or "session_kind" in names


def _read_table(table: InputTable, layout: Layout, reader: "_RowReader", answers: PlainAnswers) -> None:
    for row_number, row in _rows(table):
        try:
            counted = reader.answers(row, layout, table.mark)
        except ValueError as error:
            raise SirlError(f"Row {row_number} of {table.source}: {error}. Nothing was imported.") from error
        for given, count in counted:
            require_within(table.source, len(answers.given) + count, MAX_ANSWERS, "answers or more")
            answers.given += [given] * count
    reader.trajectories.require_unambiguous(table.source)
    answers.exported |= layout.exported
    if layout.unread:
        answers.notes.append(f"These columns of {table.source} were not read: {listed(layout.unread)}.")
    if "participant" not in table.columns:
        answers.notes.append(
            f"The votes name no participant, so they are dealt by query into sessions {POOLED}01 to "
            f"{POOLED}{_POOLS}. These are not people, and results treat them as one crowd."
        )


def _session_uuids(table: InputTable) -> dict[str, str]:
    """The UUIDs in an export's table of sessions, by participant key."""
    if not {"participant", "session_kind", "uuid"} <= set(table.columns):
        return {}
    return {participant_key(row["participant"]): row["uuid"] for _, row in _rows(table)}


def _rows(table: InputTable) -> Iterator[tuple[int, Row]]:
    for batch in table.batches():
        for row_number, *cells in zip(batch.row_numbers, *batch.cells.values(), strict=True):
            texts = (_GUARDED.sub("", cell.strip()) for cell in cells)
            yield row_number, dict(zip(batch.cells, texts, strict=True))


class _RowReader:
    """Turns rows into answers. It raises `ValueError` for a row that cannot be read."""

    def __init__(self, kind: SessionKind, study: Study, by_id: bool | None) -> None:
        script, sessions = study.read_script(), study.store.sessions()
        self._kind = kind
        self.trajectories = Trajectories(study.stored_pool.source_ids, by_id)
        self._exported_trajectories = Trajectories(study.stored_pool.source_ids, by_id=False)
        self._conditions = Names([*(each.name for each in script.condition), *study.store.conditions()])
        used = dict.fromkeys(session.scenario for session in sessions if session.scenario)
        self._scenarios = Names([*(each.name for each in script.scenario), *used])

    def answers(self, row: Row, layout: Layout, mark: str) -> list[tuple[Given, int]]:
        """The answers in a row, each with the number of times that it was given."""
        role, tie = self._role(row, layout.kind), _flagged(row, columns.TIE)
        if tie and layout.kind != "preference":
            raise ValueError(f"{tie} is {row[tie]!r}, and only a preference can be about equal")
        for column in layout.unread:
            if role == "main" and not tie and columns.sets_apart(column, row[column]):
                raise ValueError(
                    f"{column} is {row[column]!r}, and that column is not read, so the row would count as an "
                    "ordinary answer. Say what it is in a column role or tie, or delete the row or the column"
                )
        trajectories = self._exported_trajectories if layout.exported else self.trajectories
        items = tuple(trajectories.index(column, row[column]) for column in layout.items)
        if len(set(items)) < (2 if role in ("catch", "practice") else len(items)):
            raise ValueError(
                "one trajectory stands twice; if that is a catch trial, add a column role that says catch"
            )
        chosen_by = _optional(row, "chosen_by").lower()
        given = Given(
            _participant(row, items, layout),
            layout.kind,
            items,
            bool(tie),
            role,
            _seconds(_optional(row, "response_seconds"), mark),
            self._scenarios.of(row.get("scenario", "")),
            self._conditions.of(row.get("condition", "")),
            "" if chosen_by in DRAWN_AT_RANDOM else chosen_by,
        )
        if not layout.votes:
            return [(given, next((_count(row, column) for column in columns.COUNT if column in row), 1))]
        votes = sorted(zip(items, (_count(row, column) for column in layout.votes), strict=True))
        shown = sorted(items)  # so that the order of the columns does not matter
        return [
            (given._replace(items=(*shown[:place], *shown[place + 1 :], odd)), count)
            for place, (odd, count) in enumerate(votes)
        ]

    def _role(self, row: Row, asked: ComparisonKind) -> Role:
        # In other programs' tables, a column `kind` may hold the kind of session, of query or of role.
        other = _optional(row, "kind").lower()
        stated = _optional(row, "session_kind").lower() or (other if other in get_args(SessionKind) else "")
        if stated not in ("", self._kind):
            raise ValueError(f"the session's kind is {stated!r}, and not {self._kind}; kinds are never mixed")
        role = _optional(row, "role").lower()
        if "role" not in row and other not in (stated, asked):
            role = other
        if role not in _ROLES:
            raise ValueError(f"the role or kind {role!r} is none of {listed(filter(None, _ROLES))}")
        flag = _flagged(row, tuple(columns.ROLE_FLAGS))
        return _ROLES[columns.ROLE_FLAGS[flag] if flag else role]


def _optional(row: Row, column: str) -> str:
    cell = row.get(column, "")
    return "" if cell.lower() in MISSING else cell


def _flagged(row: Row, names: tuple[str, ...]) -> str | None:
    """The first of these columns of 0 and 1 that is set in this row."""
    for column in (name for name in names if name in row):
        value = columns.truth(row[column])
        if value is None:
            raise ValueError(f"{column} is {row[column]!r}; write 1 for yes, or 0 for no")
        if value:
            return column
    return None


def _participant(row: Row, items: tuple[int, ...], layout: Layout) -> str:
    if "participant" not in row:
        # All votes on a query share a session, so that holding a session out holds its queries out.
        return f"{POOLED}{zlib.crc32(str(sorted(items)).encode()) % _POOLS + 1:02}"
    participant = row["participant"]
    if not participant:
        raise ValueError("participant is empty")
    if participant.lower() in MISSING and not layout.exported:
        raise ValueError(f"participant is {participant!r}, which stands for a missing value")
    return participant


def _seconds(cell: str, mark: str) -> float | None:
    seconds = number(cell, mark) if cell else None
    if seconds is not None and not 0 <= seconds < 1e6:
        raise ValueError(f"response_seconds is {cell!r}; write seconds, or leave it empty")
    return seconds


def _count(row: Row, column: str) -> int:
    count = whole_number(_optional(row, column) or "0")
    if count is None:
        raise ValueError(f"{column} is {row[column]!r}; write a number of votes")
    return count
