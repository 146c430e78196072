"""What passes between a caller and the simulator's process: tables of numbers, over a pipe."""

import struct
from typing import IO

import numpy as np

from learning.arrays import Floats

_SHAPE = struct.Struct("qq")


def send(pipe: IO[bytes], table: Floats) -> None:
    pipe.write(_SHAPE.pack(*table.shape) + table.astype(np.float64).tobytes())
    pipe.flush()


def receive(pipe: IO[bytes]) -> Floats:
    """Reads the next message, and raises EOFError when the other side has gone."""
    rows, columns = _SHAPE.unpack(_read(pipe, _SHAPE.size))
    return np.frombuffer(_read(pipe, 8 * rows * columns)).reshape(rows, columns)


def _read(pipe: IO[bytes], size: int) -> bytes:
    if len(data := pipe.read(size)) < size:
        raise EOFError
    return data
