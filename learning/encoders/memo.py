"""Work that several fits on the same trajectories can share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

Value = TypeVar("Value")


class Memo:
    """Keeps only the latest value under each name, because one can be as large as the pool."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[object, Any]] = {}

    def recall(self, name: str, made_from: object, compute: Callable[[], Value]) -> Value:
        """The value that was kept, if it was made from something equal, and otherwise a new one."""
        latest = self._latest.get(name)
        if latest is None or latest[0] != made_from:
            latest = None
            self._latest.pop(name, None)  # frees its memory before the next takes as much
            latest = self._latest[name] = made_from, compute()
        return cast(Value, latest[1])
