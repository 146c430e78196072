"""Response time: from a query's first drawn frame, less any pauses."""

from collections.abc import Callable


class Stopwatch:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._before_pause: float | None = None
        self._since: float | None = None

    @property
    def seconds(self) -> float | None:
        """The time so far, or None if it has never been started."""
        if self._since is None:
            return self._before_pause
        return (self._before_pause or 0.0) + self._clock() - self._since

    def start(self) -> None:
        """Does nothing while it runs, so it can be called on every frame."""
        if self._since is None:
            self._since = self._clock()

    def pause(self) -> None:
        self._before_pause, self._since = self.seconds, None

    def reset(self) -> None:
        self._before_pause = self._since = None
