"""Adds another copy's rows to the store. Rows are known by their UUIDs, so nothing is added twice."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from learning.errors import SirlError
from sirl_desktop.study.store.connection import Conflict
from sirl_desktop.study.store.records import Query, participant_key
from sirl_desktop.study.store.store import Store
from sirl_desktop.study.store.tables import Row, Rows, TableLayout, layouts, owners, without

# The columns that a researcher decides after a session, each with its name in a message.
_DECISIONS = {"kind": "kind", "excluded": "exclusion", "notes": "notes"}
_NAMING = ("participant", "participant_key")
_OF_THE_VISIT = ("script", "finished_at")


def merge(store: Store, rows: Rows) -> list[str]:
    """Adds all of an export's rows, or raises. Needs a transaction on an upgraded store. Returns notes."""
    notes = []
    if gone := store.withdrawn() & {row["uuid"] for row in rows["sessions"]}:
        notes.append(f"Left out {len(gone)} who withdrew from this study.")
    for table, row, local, name in _paired(store, rows):
        try:
            if local is None:
                table.insert(store, row)
                continue
            differing = _fill_in(store, table, local, row)
        except Conflict as error:
            raise _diverged(name) from error
        for column in differing:
            if table.name != "sessions" or column not in (*_DECISIONS, *_NAMING):
                raise _diverged(name)
            if column in _DECISIONS:  # neither copy can know which decision is the later
                notes.append(
                    f"The other copy differs in the {_DECISIONS[column]} of {name}; this study's stands."
                )
    return notes


def recover(store: Store, rows: Rows, newest: bool = False) -> list[str]:
    """Adds whichever rows of a backup or a damaged store fit. Returns notes for the researcher.

    With `newest`, the rows are known to be later than the store's, so their decisions replace its own.
    """
    notes = []
    store.upgrade()
    with store.transaction():
        for table, row, local, _ in _paired(store, _with_local_queries(store, rows)):
            with suppress(Conflict):  # the row's session or query is lost, or it has another answer by now
                if local is not None:
                    differing = _fill_in(store, table, local, row)
                    if table.name == "sessions" and differing:
                        notes += _settle_decisions(store, table, local, row, newest)
                elif table.name == "sessions":
                    notes += _add_session(store, table, row)
                else:
                    table.insert(store, row)
    return notes


def _paired(store: Store, rows: Rows) -> Iterator[tuple[TableLayout, Row, Row | None, str]]:
    """Each row with its table, the store's own version of it if there is one, and whose it is."""
    tables = layouts(store)
    rows = without(tables, rows, store.withdrawn())
    names, belongs = {row["uuid"]: row["participant"] for row in rows["sessions"]}, owners(tables, rows)
    for row in rows.pop("study"):
        # Copies of a study share their early count of people who declined, so the two cannot be added.
        store.execute("UPDATE study SET declined = max(declined, ?)", row["declined"])
    for table in (each for each in tables if each.name in rows):
        own = table.read(store)
        local, unmatched = {table.identity(row): row for row in own}, Counter(map(table.identity, own))
        for row, owner in zip(rows[table.name], belongs[table.name], strict=True):
            identity = table.identity(row)
            unmatched[identity] -= 1
            match = local[identity] if unmatched[identity] >= 0 else None
            if table.name == "sessions" and match:
                row, match = _at_later_visit(store, table, row, match)
            yield table, row, match, names.get(owner, "a participant")


def _at_later_visit(store: Store, table: TableLayout, row: Row, local: Row) -> tuple[Row, Row]:
    """Where a person has come back in one of the two copies, both versions take that visit's state."""
    if row["script"] == local["script"] or not store.has_script(row["script"]):
        return row, local
    theirs, ours = store.script(row["script"]), store.script(local["script"])
    if ours.continues(theirs):
        return row | {column: local[column] for column in _OF_THE_VISIT}, local
    if theirs.continues(ours):
        for column in _OF_THE_VISIT:
            table.update(store, row, column)
        return row, local | {column: row[column] for column in _OF_THE_VISIT}
    return row, local


def _fill_in(store: Store, table: TableLayout, local: Row, row: Row) -> list[str]:
    """Fills in what was empty, such as when a session finished. Returns the other columns that differ."""
    differing = []
    for column in (each for each in row if row[each] != local.get(each)):
        if table.name == "sessions" and column in _DECISIONS:
            differing.append(column)
        elif local.get(column) is None:
            table.update(store, row, column)
        elif row[column] is not None:
            differing.append(column)
    return differing


def _add_session(store: Store, table: TableLayout, row: Row) -> list[str]:
    """Its ID may have been given to someone else while the session was missing. Both are kept."""
    wanted = name = row["participant"]
    for number in count(2):
        if not store.session_of(name):
            break
        name = f"{wanted} ({number})"
    table.insert(store, row | {"participant": name, "participant_key": participant_key(name)})
    return [] if name == wanted else [f"The ID {wanted} was given out again, so the first is now {name}."]


def _settle_decisions(store: Store, table: TableLayout, local: Row, row: Row, newest: bool) -> list[str]:
    """Unless `row` is known to be the newest, an exclusion or a note that the store has is kept."""
    notes = []
    for column in (each for each in _DECISIONS if row[each] != local[each]):
        taken = newest or column == "kind" or not local[column]
        if taken:
            table.update(store, row, column)
        if not newest:
            whose = "backup's" if taken else "store's"
            name = local["participant"]
            notes.append(f"A backup differs in the {_DECISIONS[column]} of {name}; the {whose} stands.")
    return notes


def _with_local_queries(store: Store, rows: Rows) -> Rows:
    """Where a query was put again while it was missing, its first answer joins the store's row for it."""
    local = {(q.session, q.phase, q.position, q.a, q.b, q.c): q.uuid for q in store.select(Query)}
    uuids = {}
    for row in rows["queries"]:
        asked = (row["session"], row["phase"], row["position"], row["a"], row["b"], row["c"])
        uuids[row["uuid"]] = local.get(asked, row["uuid"])
    queries = [
        row | {"uuid": uuids[row["uuid"]], "repeat_of": uuids.get(row["repeat_of"], row["repeat_of"])}
        for row in rows["queries"]
    ]
    about_queries = {
        name: [row | {"query": uuids.get(row["query"], row["query"])} for row in rows.get(name, [])]
        for name in ("answers", "proposals")
    }
    return rows | {"queries": queries} | about_queries


def _diverged(name: str) -> SirlError:
    return SirlError(
        f"The session of {name} was carried on both here and in the other copy, and the two disagree. "
        "Nothing was imported. Keep the export: it holds the other version."
    )
