"""A limit on what a bag's compressed parts unpack to. The library has none, and no option for one."""

import bz2
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import lz4.frame  # type: ignore[import-untyped]

from sirl_desktop.exchange import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_CHUNK_BYTES = 1_000_000_000  # held in memory; recorders write about a megabyte
_BYTES_AT_ONCE = 2**16


@contextmanager
def limited_unpacking(bag: Path) -> Iterator[None]:
    """Replaces the library's decompressors, in the whole process, by ones that stop at the limit."""
    # The library unpacks a compressed ROS 2 file to disk, whole, before it looks inside.
    for packed in bag.glob("*.zstd") if bag.is_dir() else ():
        for _ in _pieces(packed.name, zstd.open(packed), limits.MAX_BYTES):
            pass

    def unpack(opener: Callable[[io.BytesIO], Any], chunk: bytes, declared_size: int = 0) -> bytes:
        return b"".join(_pieces(f"A chunk of {bag.name}", opener(io.BytesIO(chunk)), MAX_CHUNK_BYTES))

    from_bz2, from_lz4, from_zstd = (partial(unpack, each.open) for each in (bz2, lz4.frame, zstd))
    with (
        patch.dict("rosbags.rosbag1.reader.decompressors", bz2=from_bz2, lz4=from_lz4),
        patch.dict("rosbags.rosbag2.storage_mcap.DECOMPRESSORS", lz4=from_lz4, zstd=from_zstd),
        patch("rosbags.rosbag2.reader.zstd", SimpleNamespace(open=zstd.open, decompress=from_zstd)),
    ):
        yield


def _pieces(source: str, file: Any, limit: int) -> Iterator[bytes]:
    with file:
        while piece := file.read(_BYTES_AT_ONCE):
            limits.require_within(source, file.tell(), limit, "bytes or more once unpacked")
            yield piece
