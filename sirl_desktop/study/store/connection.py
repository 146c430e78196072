"""Opening a store's file, which may be damaged, newer or a stranger's, and SQLite's errors in plain words."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from learning.errors import SirlError
from sirl_desktop.jobs.errors import DISK_FULL, READ_ONLY, UNPLUGGED
from sirl_desktop.study.store.schema import ADDED_IN_VERSION_2, SCHEMA, STORE_VERSION

RESTORE_ADVICE = "`sirl restore` on its study brings back all that can be found."
_BUSY_SECONDS = 10
_PRAGMAS = (
    "trusted_schema=OFF",
    "cell_size_check=ON",
    "synchronous=EXTRA",
    "fullfsync=ON",
    "secure_delete=ON",
    "foreign_keys=ON",
    "temp_store=MEMORY",  # or erasing someone would copy everyone else to the system's temporary folder
)
_FIXES = {
    "SQLITE_FULL": DISK_FULL,
    "SQLITE_READONLY": READ_ONLY,
    "SQLITE_CANTOPEN": READ_ONLY,
    "SQLITE_IOERR": UNPLUGGED,
    "SQLITE_BUSY": "Another program is holding it; wait for that program, or close it.",
    "SQLITE_CONSTRAINT": (
        "The session has been changed in another window or on another computer. Start the same ID again."
    ),
}
# These bytes end a journal that names another file, which SQLite would open and may delete.
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")


class StoreError(SirlError):
    """The store could not be read or written."""


class DamagedStore(StoreError):
    """The store must be restored before it is used."""

    def __init__(self, path: Path, problem: str) -> None:
        self.problem = f"{path} is {problem}."
        super().__init__(f"{self.problem} {RESTORE_ADVICE}")


class OutdatedStore(DamagedStore):
    """The store has been put back to an older copy, as a sync client may do."""

    def __init__(self, path: Path, backup: Path, sessions: int) -> None:
        people = "1 participant" if sessions == 1 else f"{sessions:,} participants"
        problem = f"older than its backups, which hold answers of {people} that it lacks (see {backup})"
        super().__init__(path, problem)


class Conflict(StoreError):
    """A row could not be written, because it contradicts the rows that are there."""


def moved(folder: Path) -> StoreError:
    return StoreError(f"{folder} is not there. If it has been moved or its drive unplugged, put it back.")


def store_error(path: Path, error: sqlite3.DatabaseError) -> StoreError:
    family = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    if family in ("SQLITE_CORRUPT", "SQLITE_NOTADB") or str(error).startswith("Could not decode"):
        return DamagedStore(path, "damaged")
    kind = Conflict if family == "SQLITE_CONSTRAINT" else StoreError
    return kind(f"Cannot use {path}: {error}. {_FIXES.get(family, '')}".strip())


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise store_error(path, error) from error


def connect(path: Path) -> sqlite3.Connection:
    _refuse_foreign_journal(path.with_name(f"{path.name}-journal"))
    with explained(path):
        # mode=rw, because a lost store must not be replaced by an empty one without a word.
        db = sqlite3.connect(
            f"file:{_uri_path(path)}?mode=rw", timeout=_BUSY_SECONDS, isolation_level=None, uri=True
        )
        try:
            for pragma in _PRAGMAS:
                db.execute(f"PRAGMA {pragma}")
            with db:
                db.execute("BEGIN")
                _inspect(db, path)
            # Other tools may switch to WAL, under which the one file is not whole and deleted text stays.
            with suppress(sqlite3.OperationalError):
                db.execute("PRAGMA journal_mode=DELETE")
        except BaseException:
            db.close()
            raise
    return db


def _inspect(db: sqlite3.Connection, path: Path) -> None:
    version, pages, page_size = (
        db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "page_count", "page_size")
    )
    if version > STORE_VERSION:
        raise StoreError(f"{path} is from a newer release. Upgrade SIRL Desktop to open it.")
    # SQLite reads a last page that is cut short as zeros.
    cut_short = path.stat().st_size < pages * page_size
    if version < 1 or (cut_short and db.execute("PRAGMA journal_mode").fetchone() != ("wal",)):
        raise DamagedStore(path, "damaged")
    ours = _our_schema()
    tables = {name for kind, name, _ in ours if kind == "table"}
    for kind, name, sql in _schema(db) - ours:
        # Someone's own views and tables may stay, since nothing here sets them off.
        if kind == "trigger" or (name in tables and not sql.startswith("CREATE TABLE ")):
            raise StoreError(
                f"{path} has a {kind} {name!r} that SIRL Desktop did not make and that could alter answers. "
                "Remove it with an SQLite tool, or move the file away and run `sirl restore`."
            )
    if tables - {name for _, name, _ in _schema(db)} - set(ADDED_IN_VERSION_2 if version == 1 else ()):
        raise DamagedStore(path, "damaged")
    rows = db.execute("SELECT uuid FROM study LIMIT 2").fetchall()
    if len(rows) != 1 or not re.fullmatch("[0-9a-f-]{36}", str(rows[0][0])):  # it names a backup's folder
        raise DamagedStore(path, "damaged")


def _schema(db: sqlite3.Connection) -> set[tuple[str, str, str]]:
    return set(
        db.execute("SELECT lower(type), lower(name), CAST(sql AS TEXT) FROM sqlite_master WHERE sql > ''")
    )


@cache
def _our_schema() -> set[tuple[str, str, str]]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHEMA)
        return _schema(db)


def _refuse_foreign_journal(journal: Path) -> None:
    with suppress(OSError), journal.open("rb") as file:
        file.seek(-len(_JOURNAL_MAGIC), 2)
        if file.read() == _JOURNAL_MAGIC:
            raise StoreError(f"{journal} was not written by SIRL Desktop, and names another file. Delete it.")


def _uri_path(path: Path) -> str:
    """The path for a `file:` URI. SQLite refuses a host name, so a network share is ////server/share."""
    after_scheme = path.absolute().as_uri().removeprefix("file:")
    return after_scheme if after_scheme.startswith("///") else f"//{after_scheme}"
