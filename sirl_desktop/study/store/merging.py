"""Adds another copy's rows to the store. Rows are known by their UUIDs, so nothing is added twice."""

import sqlite3
from collections import Counter

from learning.errors import SirlError
from sirl_desktop.study.store.connection import StoreError
from sirl_desktop.study.store.store import Store
from sirl_desktop.study.store.tables import Row, Rows, TableLayout, layouts, owners, without

# What a researcher decides about a session afterwards. Neither copy can know which decision is the later.
_DECISIONS = {"kind": "kind", "excluded": "exclusion", "notes": "notes"}
_NAMING = ("participant", "participant_key")


def merge(store: Store, rows: Rows) -> list[str]:
    """Within the caller's transaction. Returns what the researcher should know."""
    tables, notes = layouts(store), []
    gone = store.withdrawn() & {row["uuid"] for row in rows["sessions"]}
    if gone:
        notes.append(f"Left out {len(gone)} who withdrew from this study.")
    rows = without(tables, rows, gone)
    names, belongs = {row["uuid"]: row["participant"] for row in rows["sessions"]}, owners(tables, rows)
    # Copies of a study share their early count of people who declined, so the two cannot be added.
    store.execute("UPDATE study SET declined = max(declined, ?)", rows.pop("study")[0]["declined"])
    for table in (each for each in tables if each.name in rows):
        own = table.read(store)
        local, unmatched = {table.identity(row): row for row in own}, Counter(map(table.identity, own))
        for row, owner in zip(rows[table.name], belongs[table.name], strict=True):
            identity, name = table.identity(row), names.get(owner, "a participant")
            try:
                if unmatched[identity] > 0:
                    unmatched[identity] -= 1
                    notes += _bring_up_to_date(store, table, local[identity], row, name)
                else:
                    columns, marks = ", ".join(f'"{each}"' for each in row), ", ".join("?" * len(row))
                    store.execute(f'INSERT INTO "{table.name}" ({columns}) VALUES ({marks})', *row.values())
            except StoreError as error:
                if not isinstance(error.__cause__, sqlite3.IntegrityError):
                    raise
                raise _diverged(name) from error
    return notes


def _bring_up_to_date(store: Store, table: TableLayout, local: Row, row: Row, name: str) -> list[str]:
    """A session only ever fills in what was empty, such as when it finished or an answer was undone."""
    notes = []
    for column in (each for each in row if row[each] != local[each]):
        if table.name == "sessions" and column in _DECISIONS:
            notes.append(
                f"The other copy differs in the {_DECISIONS[column]} of {name}; this study's stands."
            )
        elif local[column] is None:
            where = " AND ".join(f'"{each}" = ?' for each in table.key)
            store.execute(
                f'UPDATE "{table.name}" SET "{column}" = ? WHERE {where}', row[column], *table.identity(row)
            )
        elif row[column] is not None and not (table.name == "sessions" and column in _NAMING):
            raise _diverged(name)
    return notes


def _diverged(name: str) -> SirlError:
    return SirlError(
        f"The session of {name} was carried on both here and in the other copy, and the two disagree. "
        "Nothing was imported. Keep the export: it holds the other version."
    )
