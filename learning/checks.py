"""Checks on the arrays that callers hand in. Each returns a clean array or raises `SirlError`."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.errors import SirlError

Row = TypeVar("Row")


def look_up(table: Mapping[str, Row], name: str, what: str) -> Row:
    if name not in table:
        raise SirlError(f"There is no {what} {name!r}. Choose from: {', '.join(table)}.")
    return table[name]


def as_numbers(values: ArrayLike, name: str) -> Floats:
    """Returns a floating-point array of any shape. Single precision is kept, since pools are large."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise SirlError(f"The rows of {name} differ in length.") from error
    if array.dtype.kind not in "biuf":
        raise SirlError(f"{name} must hold real numbers, not {array.dtype}.")
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)


def as_matrix(values: ArrayLike, name: str, columns: int | None = None) -> Floats:
    """Returns a finite (rows, columns) array in double precision."""
    matrix = as_numbers(values, name).astype(np.float64, copy=False)
    if matrix.ndim != 2 or matrix.size == 0 or columns not in (None, matrix.shape[1]):
        raise SirlError(f"{name} must have shape (rows, {columns or 'columns'}), not {matrix.shape}.")
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise SirlError(f"{name} is not finite in row {row}, column {column}.")
    return matrix


def as_queries(values: ArrayLike, name: str, width: int, pool_size: int, distinct: bool = True) -> Ints:
    """Returns (m, width) indices into a pool; m may be 0. With `distinct`, no row repeats an index."""
    numbers = as_numbers(values, name)
    if numbers.size == 0:
        return np.empty((0, width), dtype=np.intp)
    if numbers.ndim != 2 or numbers.shape[1] != width:
        raise SirlError(f"{name} must have shape (answers, {width}), not {numbers.shape}.")
    valid = (numbers >= 0) & (numbers < pool_size) & (numbers == np.floor(numbers))
    if not valid.all():
        row, column = np.argwhere(~valid)[0]
        raise SirlError(
            f"Row {row} of {name} holds {numbers[row, column]:g}, "
            f"but an index is a whole number from 0 to {pool_size - 1}."
        )
    indices = numbers.astype(np.intp)
    twice = (np.diff(np.sort(indices, axis=1), axis=1) == 0).any(axis=1)
    if distinct and twice.any():
        row = twice.argmax()
        raise SirlError(f"Row {row} of {name} names a trajectory twice: {indices[row].tolist()}.")
    return indices


def as_count(value: object, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise SirlError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def seeded(seed: int) -> np.random.Generator:
    return np.random.default_rng(as_count(seed, "seed", least=0))
