"""Reads the rows that survive in a damaged store, straight from its bytes.

SQLite gives up on a whole table when one page of it is damaged, and on the whole file when its start is.
So each page of rows is read here on its own, following https://www.sqlite.org/fileformat2.html.
"""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from sirl_desktop.study.store.schema import SCHEMA
from sirl_desktop.study.store.tables import Rows

_PAGE_BYTES, _SECTOR_BYTES = 4096, 512  # SQLite's default page, and the least that a disk loses
_TABLE_LEAF = 0x0D  # the first byte of a page that holds rows
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}  # by serial type
_CONSTANTS = {0: None, 8: 0, 9: 1}  # by serial type
# SQLite stores a whole number in a REAL column as an integer.
_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "TEXT": (str,),
    "INTEGER": (int,),
    "REAL": (int, float),
    "BLOB": (bytes,),
}


def salvage(content: bytes) -> Rows:
    """The undamaged rows of each table, in the order of their writing. A row's types tell its table."""
    columns = column_types()
    rows: Rows = {table: [] for table in columns}
    for _, values in sorted(_records(content), key=lambda record: record[0]):
        for table, types in columns.items():
            if len(values) == len(types) and all(map(isinstance, values, types.values())):
                rows[table].append(dict(zip(types, values, strict=True)))
    return rows


def column_types() -> dict[str, dict[str, tuple[type, ...]]]:
    """By table and column, the types that a value may have."""
    tables: dict[str, dict[str, tuple[type, ...]]] = {}
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHEMA)
        for table, column, declared, required in db.execute(
            'SELECT tables.name, columns.name, columns.type, "notnull" OR pk '
            "FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns"
        ):
            optional = () if required else (type(None),)
            tables.setdefault(table, {})[column] = _PYTHON_TYPES[declared] + optional
    return tables


def _records(content: bytes) -> Iterator[tuple[int, list[Any]]]:
    """The rowid and the values of each row that can be read, of whatever table."""
    for page in range(_PAGE_BYTES, len(content) - 8, _PAGE_BYTES):  # the first page holds only the schema
        if content[page] == _TABLE_LEAF:
            for cell in range(min(_integer(content, page + 3, 2), _PAGE_BYTES // 2)):
                with suppress(ValueError, LookupError, struct.error):
                    rowid, payload = _cell(content, page + _integer(content, page + 8 + 2 * cell, 2))
                    yield rowid, _values(payload)


def _cell(content: bytes, start: int) -> tuple[int, bytes]:
    """The rowid and payload of the cell at `start`. A long payload goes on in a chain of overflow pages."""
    size, position = _varint(content, start)
    rowid, position = _varint(content, position)
    if start % _PAGE_BYTES == 0 or size > len(content):
        raise ValueError("This is no cell.")
    most, least = _PAGE_BYTES - 35, (_PAGE_BYTES - 12) * 32 // 255 - 23
    local = size if size <= most else least + (size - least) % (_PAGE_BYTES - 4)
    if local > most:
        local = least
    payload, link = bytearray(_intact(content, position, local)), position + local
    while len(payload) < size:
        link = (_integer(content, link, 4) - 1) * _PAGE_BYTES
        payload += _intact(content, link + 4, min(size - len(payload), _PAGE_BYTES - 4))
    return rowid, bytes(payload)


def _intact(content: bytes, start: int, length: int) -> bytes:
    """These bytes, unless they lie beyond the end of the file or in a sector that is all zeros."""
    sectors = range(start - start % _SECTOR_BYTES, start + length, _SECTOR_BYTES)
    zeroed = any(content.startswith(bytes(_SECTOR_BYTES), sector) for sector in sectors)
    if zeroed or start < 0 or start + length > len(content):
        raise ValueError("Part of the row is lost.")
    return content[start : start + length]


def _values(payload: bytes) -> list[Any]:
    """Decodes a record: a header with a serial type for each column, and then the columns' bytes."""
    header_size, position = _varint(payload, 0)
    start, values = header_size, list[Any]()
    while position < header_size:
        serial, position = _varint(payload, position)
        if serial in _CONSTANTS:
            values.append(_CONSTANTS[serial])
            continue
        length = 8 if serial == 7 else (serial - 12) // 2 if serial >= 12 else _INTEGER_BYTES[serial]
        data, start = payload[start : start + length], start + length
        if serial == 7:
            values += struct.unpack(">d", data)
        elif serial in _INTEGER_BYTES:
            values.append(int.from_bytes(data, signed=True))
        else:
            values.append(data.decode() if serial % 2 else data)
    if start != len(payload):
        raise ValueError("The columns do not add up to the row.")
    return values


def _varint(data: bytes, position: int) -> tuple[int, int]:
    """A number written seven bits to a byte, and the position after it."""
    value = 0
    for index in range(position, position + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    raise ValueError("No size or rowid is that large.")


def _integer(content: bytes, start: int, length: int) -> int:
    return int.from_bytes(content[start : start + length])
