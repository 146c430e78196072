"""One SQLite file of sessions and answers. A write has reached the disk when its call returns."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from learning.errors import SirlError
from sirl_desktop.study.files import replacing
from sirl_desktop.study.records import (
    Answer,
    Event,
    Query,
    Response,
    SessionRecord,
    new_uuid,
    participant_key,
)
from sirl_desktop.study.schema import SCHEMA, STORE_VERSION
from sirl_desktop.study.script import Script

Record = TypeVar("Record", SessionRecord, Query, Answer, Response, Event)
_TABLES = {
    SessionRecord: "sessions",
    Query: "queries",
    Answer: "answers",
    Response: "responses",
    Event: "events",
}
_BUSY_SECONDS = 10
# Beside the store, so that even an old copy put in its place forgets these sessions on being opened.
WITHDRAWN_NAME = "withdrawn.txt"

_DAMAGED = "It is damaged: copy the newest file in the study's backups folder over it."
_FIXES = {
    "SQLITE_FULL": "Free some space on that disk.",
    "SQLITE_READONLY": "Check that the folder is still in its place and can be written to.",
    "SQLITE_CANTOPEN": "If the file is lost, copy the newest one from the study's backups folder.",
    "SQLITE_IOERR": "Check that the disk is connected and has space.",
    "SQLITE_BUSY": "Another program is holding it; close that program.",
    "SQLITE_CONSTRAINT": "The same session may be open in another window; close one of them.",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
}


def _uri_path(path: Path) -> str:
    """With no authority, which SQLite refuses: a network share is ////server/share."""
    after_scheme = path.absolute().as_uri().removeprefix("file:")
    return after_scheme if after_scheme.startswith("///") else f"//{after_scheme}"


class StoreError(SirlError):
    """The store could not be read or written."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._scripts: dict[str, Script] = {}
        with self._explained():
            # mode=rw, because a lost store must not be replaced by an empty one without a word.
            self._db = sqlite3.connect(
                f"file:{_uri_path(path)}?mode=rw", _BUSY_SECONDS, isolation_level=None, uri=True
            )
        try:
            # A rollback journal, not WAL: the one file is then always whole, and deleted text is gone.
            for pragma in ("synchronous=EXTRA", "fullfsync=ON", "secure_delete=ON", "foreign_keys=ON"):
                self.execute(f"PRAGMA {pragma}")
            self.execute("PRAGMA trusted_schema=OFF")
            [(version,)] = self.execute("PRAGMA user_version")
            if version > STORE_VERSION:
                raise StoreError(f"{path} is from a newer release. Upgrade SIRL Desktop to open it.")
            if version < 1:
                raise StoreError(f"{path} holds no study. {_DAMAGED}")
            [(self.study_uuid, self.pool_hash)] = self.execute("SELECT uuid, pool_hash FROM study")
            if (listed := path.with_name(WITHDRAWN_NAME)).exists():
                self.erase(set(listed.read_text(encoding="utf-8").split()))
        except StoreError:
            self.close()
            raise

    @staticmethod
    def create(path: Path, pool_hash: str) -> None:
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript(f"BEGIN; {SCHEMA}")
            db.execute("INSERT INTO study (uuid, pool_hash) VALUES (?, ?)", (new_uuid(), pool_hash))

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            family = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            raise StoreError(f"Cannot use {self.path}: {error}. {_FIXES.get(family, '')}".strip()) from error

    def execute(self, sql: str, *values: Any) -> list[Any]:
        with self._explained():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All or nothing, and one view of the file. A transaction inside another is part of the outer one."""
        if self._db.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._explained(), self._db:
            yield

    def add(self, *records: SessionRecord | Query | Answer | Response | Event) -> None:
        for record in records:
            row = vars(record)
            marks = ", ".join("?" * len(row))
            self.execute(
                f"INSERT INTO {_TABLES[type(record)]} ({', '.join(row)}) VALUES ({marks})", *row.values()
            )

    def select(self, record: type[Record], where: str = "1", *values: Any) -> list[Record]:
        """Rows in the order of their writing. `where` is SQL from this program; values go in `values`."""
        names = list(record.__dataclass_fields__)
        rows = self.execute(
            f"SELECT {', '.join(names)} FROM {_TABLES[record]} WHERE {where} ORDER BY rowid", *values
        )
        return [record(**dict(zip(names, row, strict=True))) for row in rows]

    def update(self, record: type[SessionRecord | Answer], uuid: str, **changes: Any) -> None:
        columns = ", ".join(f"{name} = ?" for name in changes)
        self.execute(f"UPDATE {_TABLES[record]} SET {columns} WHERE uuid = ?", *changes.values(), uuid)

    def session_of(self, participant: str) -> SessionRecord | None:
        found: Sequence[SessionRecord] = self.select(
            SessionRecord, "participant_key = ?", participant_key(participant)
        )
        return found[0] if found else None

    def add_script(self, script: Script) -> None:
        self.execute(
            "INSERT OR IGNORE INTO scripts VALUES (?, ?)", script_key(script), script.model_dump_json()
        )

    def script(self, key: str) -> Script:
        """A session's own script, with the defaults of its day filled in."""
        if key not in self._scripts:
            [(text,)] = self.execute("SELECT json FROM scripts WHERE hash = ?", key)
            self._scripts[key] = Script.model_validate_json(text)
        return self._scripts[key]

    def withdrawn(self) -> set[str]:
        return {session for (session,) in self.execute("SELECT session FROM withdrawn")}

    def erase(self, sessions: set[str]) -> None:
        """Leaves nothing of these sessions in the file but their UUIDs."""
        if fresh := sessions - self.withdrawn():
            with self.transaction():
                for session in fresh:
                    self.execute("INSERT OR IGNORE INTO withdrawn VALUES (?)", session)
                    self.execute("DELETE FROM sessions WHERE uuid = ?", session)
            self.execute("VACUUM")

    def verify(self) -> None:
        problems = [row for row in self.execute("PRAGMA integrity_check") if row != ("ok",)]
        if problems or self.execute("PRAGMA foreign_key_check"):
            raise StoreError(f"{self.path} fails its integrity check. {_DAMAGED}")

    def copy_to(self, path: Path) -> None:
        with replacing(path) as scratch, self._explained(), closing(sqlite3.connect(scratch)) as copy:
            self._db.backup(copy)


@contextmanager
def throwaway_store() -> Iterator[Store]:
    """For sessions that must leave no trace: previews and dry runs."""
    with TemporaryDirectory() as folder:
        Store.create(Path(folder) / "throwaway.sqlite", pool_hash="")
        with closing(Store(Path(folder) / "throwaway.sqlite")) as store:
            yield store


def script_key(script: Script) -> str:
    return hashlib.sha256(script.model_dump_json().encode()).hexdigest()[:16]
