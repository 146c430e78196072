"""One progress figure from many pieces of work, which may run side by side."""

import time

from learning.progress import Progress as Fraction
from sirl_desktop.jobs.job import Progress, Report

_REPORTS_A_SECOND = 10


class ProgressTotal:
    def __init__(self, total: float, report: Report) -> None:
        self._total, self._report = max(total, 1), report
        self._done: list[float] = []
        self._doing, self._last = "", 0.0

    def part(self, doing: str, weight: float = 1) -> Fraction:
        """A callback for one piece of work, which is `weight` of the total."""
        done = self._done
        done.append(0.0)
        slot = len(done) - 1

        def advance(fraction: float) -> None:
            done[slot], self._doing = fraction * weight, doing
            if (now := time.monotonic()) - self._last >= 1 / _REPORTS_A_SECOND:
                self._last = now
                self.deliver(None)

        return advance

    def deliver(self, item: object) -> None:
        self._report(Progress(min(sum(self._done) / self._total, 1), self._doing, item))
