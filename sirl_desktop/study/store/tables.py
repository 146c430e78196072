"""The store's tables as the store itself describes them, so that a new column needs no change here."""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any

from sirl_desktop.study.store.store import Store

Row = dict[str, Any]
Rows = dict[str, list[Row]]  # by table


@dataclass(frozen=True)
class TableLayout:
    name: str
    columns: tuple[str, ...]
    key: tuple[str, ...]  # empty where rows have no identity
    references: tuple[tuple[str, str], ...]  # a column, and the table whose key it holds

    def read(self, store: Store) -> list[Row]:
        """The rows in the order of their writing, which is the order of a session's answers."""
        names = ", ".join(f'"{column}"' for column in self.columns)
        rows = store.execute(f'SELECT {names} FROM "{self.name}" ORDER BY rowid')
        return [dict(zip(self.columns, row, strict=True)) for row in rows]

    def insert(self, store: Store, row: Row) -> None:
        columns, marks = ", ".join(f'"{column}"' for column in row), ", ".join("?" * len(row))
        store.execute(f'INSERT INTO "{self.name}" ({columns}) VALUES ({marks})', *row.values())

    def update(self, store: Store, row: Row, column: str) -> None:
        """Gives the store's version of `row` the value that `row` has in `column`."""
        where = " AND ".join(f'"{each}" = ?' for each in self.key)
        store.execute(
            f'UPDATE "{self.name}" SET "{column}" = ? WHERE {where}', row[column], *self.identity(row)
        )

    def identity(self, row: Row) -> tuple[Any, ...]:
        return tuple(row.get(column) for column in self.key or self.columns)


def layouts(store: Store) -> list[TableLayout]:
    """The store's tables, each after those that it refers to."""
    found = {}
    for (name,) in store.execute(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    ):
        columns = store.execute("SELECT name, pk FROM pragma_table_info(?)", name)
        found[name] = TableLayout(
            name,
            tuple(column for column, _ in columns),
            tuple(column for column, place in columns if place),
            tuple(store.execute('SELECT "from", "table" FROM pragma_foreign_key_list(?)', name)),
        )
    parents = {name: {table for _, table in each.references} - {name} for name, each in found.items()}
    return [found[name] for name in TopologicalSorter(parents).static_order()]


def read_rows(store: Store) -> Rows:
    with store.transaction(write=False):
        return {table.name: table.read(store) for table in layouts(store)}


def owners(tables: list[TableLayout], rows: Rows) -> dict[str, list[str | None]]:
    """For each row, the session that it belongs to, if it does."""
    by_key: dict[str, dict[Any, str | None]] = {}
    result = {}
    for table in tables:
        own = rows.get(table.name, [])
        link = next(((column, parent) for column, parent in table.references if parent in by_key), None)
        if table.name == "sessions":
            result[table.name] = [row["uuid"] for row in own]
        else:
            result[table.name] = [link and by_key[link[1]].get(row.get(link[0])) for row in own]
        if link or table.name == "sessions":
            by_key[table.name] = {
                table.identity(row)[0]: each for row, each in zip(own, result[table.name], strict=True)
            }
    return result


def without(tables: list[TableLayout], rows: Rows, sessions: set[str]) -> Rows:
    """The rows without these sessions, and without the scripts that only they used."""
    belongs = owners(tables, rows)
    kept = {
        name: [row for row, owner in zip(own, belongs[name], strict=True) if owner not in sessions]
        for name, own in rows.items()
        if name in belongs
    }
    used = {row["script"] for row in kept["sessions"]}
    return kept | {"scripts": [row for row in kept["scripts"] if row["hash"] in used]}
