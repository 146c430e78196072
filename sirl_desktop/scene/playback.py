"""The one clock that plays every pane."""

import time
from collections.abc import Callable

_LONGEST_FRAME = 0.25  # s; after a stall the movement carries on where it was, so none of it goes unseen


class Playback:
    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock
        self.load(0.0)

    def load(self, seconds: float) -> None:
        """Starts other trajectories, always at their true speed."""
        self.duration, self.speed = seconds, 1.0
        self._seen_until = 0.0
        self.replay()

    @property
    def watched(self) -> bool:
        """Whether every moment has been played. Scrubbing past a part does not count."""
        return self._seen_until >= self.duration

    def replay(self) -> None:
        self.position = 0.0
        self.play()

    def play(self) -> None:
        if self.position >= self.duration:
            self.position = 0.0
        self.playing = self.duration > 0
        self._last_frame: float | None = None

    def pause(self) -> None:
        self.playing = False

    def hold(self) -> None:
        """Leaves the time since the last frame uncounted."""
        self._last_frame = None

    def seconds_until(self, position: float) -> float:
        """How long it is from now until the playback gets there."""
        since_frame = 0.0 if self._last_frame is None else self._clock() - self._last_frame
        return (position - self.position) / self.speed - since_frame

    def seek(self, seconds: float) -> None:
        self.pause()
        self.position = min(max(seconds, 0.0), self.duration)

    def advance(self) -> None:
        """Called once a frame. Time runs from the first frame drawn, however long that took."""
        if not self.playing:
            return
        now, before = self._clock(), self.position
        elapsed = 0.0 if self._last_frame is None else min(now - self._last_frame, _LONGEST_FRAME)
        self._last_frame, self.position = now, min(before + elapsed * self.speed, self.duration)
        if before <= self._seen_until:
            self._seen_until = max(self._seen_until, self.position)
        self.playing = self.position < self.duration
