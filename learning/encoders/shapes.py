"""Checking the arrays of an encoder file, which may be damaged or come from a stranger."""

from learning.arrays import Floats, Ints


def require_shape(array: Floats | Ints, *shape: int) -> None:
    """Arrays that are empty, or that broadcast, would let a small file ask for any amount of memory."""
    if array.shape != shape or not array.size:
        raise ValueError(f"an array has shape {array.shape}, not {shape}")
