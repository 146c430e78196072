"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the fraction done, from 0 to 1. An exception raised in it stops the work."""


def unreported(fraction: float) -> None:
    """The `Progress` of a caller who does not want any."""


def part_of(progress: Progress, index: int, count: int) -> Progress:
    """Returns the `Progress` of part `index`, where the work has `count` equal parts."""
    return lambda fraction: progress((index + fraction) / count)
