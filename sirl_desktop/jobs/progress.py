"""One progress figure from many pieces of work, which may run side by side."""

import time

from learning.progress import Progress as Fraction
from sirl_desktop.jobs.job import Progress, Report

_REPORTS_A_SECOND = 10


class ProgressTotal:
    """Reports how much is done of `count` equal pieces, which together fill `span` of the progress bar."""

    def __init__(self, count: int, report: Report, span: tuple[float, float] = (0, 1)) -> None:
        self._count, self._report, self._span = max(count, 1), report, span
        self._done: list[float] = []
        self._doing, self._last = "", 0.0

    def part(self, doing: str) -> Fraction:
        """The callback through which one piece reports its own fraction."""
        self._done.append(0.0)
        slot = len(self._done) - 1

        def advance(fraction: float) -> None:
            self._done[slot], self._doing = max(fraction, self._done[slot]), doing
            if (now := time.monotonic()) - self._last >= 1 / _REPORTS_A_SECOND:
                self._last = now
                self.deliver(None)

        return advance

    def deliver(self, item: object) -> None:
        """Reports at once, with a partial result."""
        start, end = self._span
        self._report(
            Progress(start + (end - start) * min(sum(self._done) / self._count, 1), self._doing, item)
        )
