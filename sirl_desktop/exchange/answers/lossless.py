"""`answers.json`: every table and column of the store, for the sessions of one kind."""

import base64
import hashlib
import json
import re
from pathlib import Path
from typing import Any

from learning.errors import SirlError
from sirl_desktop import __version__
from sirl_desktop.exchange.answers.columns import ANCHORED
from sirl_desktop.exchange.limits import MAX_ANSWER_BYTES, require_within
from sirl_desktop.study.store.records import SessionKind
from sirl_desktop.study.store.salvage import column_types
from sirl_desktop.study.store.schema import STORE_VERSION
from sirl_desktop.study.store.store import Store
from sirl_desktop.study.store.tables import Rows, layouts, read_rows, without

LOSSLESS_NAME, FORMAT, VERSION = "answers.json", "sirl-answers", 2


def lossless_text(store: Store, kind: SessionKind) -> str:
    tables, rows = layouts(store), read_rows(store)
    rows = without(tables, rows, {row["uuid"] for row in rows["sessions"] if row["kind"] != kind})
    content = {
        table.name: {"columns": table.columns, "rows": [list(row.values()) for row in rows[table.name]]}
        for table in tables
    }
    head = {"format": FORMAT, "version": VERSION, "store_version": STORE_VERSION, "app_version": __version__}
    return json.dumps(head | {"sha256": _checksum(content), "tables": content}, default=_from_bytes)


def read_lossless(path: Path, store: Store) -> Rows:
    """The file's rows. They must be about the store's pool, and fit its tables and columns."""
    require_within(path.name, path.stat().st_size, MAX_ANSWER_BYTES, "bytes")
    newer = SirlError(f"{path.name} is from a newer release. Upgrade SIRL Desktop to import it.")
    known = {table: set(columns) for table, columns in column_types().items()}  # once the store is upgraded
    known |= {table.name: set(table.columns) for table in layouts(store)}
    try:
        content = path.read_bytes()
        stored = json.loads(content, object_hook=_to_bytes)
        if stored["format"] != FORMAT:
            raise KeyError("format")
        if stored["version"] > VERSION or stored["store_version"] > STORE_VERSION:
            raise newer
        if stored["sha256"] != _checksum(stored["tables"]):
            raise SirlError(f"{path.name} has been edited or damaged since it was exported. Export it again.")
        if any(not set(each["columns"]) <= known.get(name, set()) for name, each in stored["tables"].items()):
            raise newer
        rows: Rows = {name: [] for name in known} | {
            name: [dict(zip(each["columns"], row, strict=True)) for row in each["rows"]]
            for name, each in stored["tables"].items()
        }
        pool_hash = rows["study"][0]["pool_hash"]
    except SirlError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        if re.search(rb'"(target_)?winner"\s*:', content):  # as in the JSON of Salmon and of NEXT
            raise SirlError(f"{path.name} {ANCHORED}") from error
        raise SirlError(
            f"{path.name} is not the {LOSSLESS_NAME} that `sirl export` writes, or is cut short."
        ) from error
    if pool_hash != store.pool_hash:
        raise SirlError(
            f"The answers in {path.name} are about a different pool, so here they would point at the wrong "
            "trajectories. Import them into a copy of the study that they were collected in."
        )
    return rows


def _checksum(tables: Any) -> str:
    text = json.dumps(tables, sort_keys=True, separators=(",", ":"), default=_from_bytes)
    return hashlib.sha256(text.encode()).hexdigest()


def _from_bytes(value: bytes) -> dict[str, str]:
    return {"base64": base64.b64encode(value).decode()}


def _to_bytes(value: dict[str, Any]) -> Any:
    return base64.b64decode(value["base64"]) if value.keys() == {"base64"} else value
