"""Keeping the window alive: short reads in a thread, long work in a job with progress and cancel."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from learning.errors import SirlError
from sirl_desktop.jobs.errors import explain
from sirl_desktop.jobs.job import Failed, Finished, Job, Progress
from sirl_desktop.results.views.wording import duration
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.widgets.layouts import row

T = TypeVar("T")


class Reader(QObject):
    """Runs functions one at a time in a thread, and hands their values back on the window's."""

    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._waiting: list[tuple[Future[Any], Callable[[Any], object]]] = []
        self._last_write: Future[Any] | None = None
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._deliver)

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def run(self, function: Callable[[], T], then: Callable[[T], object], only_reads: bool = False) -> None:
        future = self._thread.submit(function)
        self._waiting.append((future, then))
        self._last_write = self._last_write if only_reads else future
        self._timer.start()

    def load(self, module: str, then: Callable[[], object] = lambda: None) -> None:
        """Imports a module that is slow to import, and that makes no Qt objects."""
        self.run(partial(import_module, module), lambda _: then(), only_reads=True)

    def stop(self) -> None:
        """Waits for all that may write, such as a backup, and delivers nothing."""
        self._timer.stop()
        self._waiting.clear()
        wait([self._last_write] if self._last_write else [])
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _deliver(self) -> None:
        while self._waiting and self._waiting[0][0].done():
            future, then = self._waiting.pop(0)
            try:
                then(future.result())
            except (SirlError, OSError) as error:
                self.failed.emit(explain(error))
        if not self._waiting:
            self._timer.stop()


class JobBar(QWidget):
    """Runs one job at a time. It is hidden when idle, and stays up to say why a job failed."""

    arrived = Signal(object)  # a partial result
    finished = Signal(object)
    running_changed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self._job: Job | None = None
        self._began = (0.0, 0.0)  # the time and fraction from which the rest is estimated
        self.doing, self.problem = label(name="quiet", wrap=False), label(name="problem")
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.bar.setFixedHeight(10)
        self.cancel_button = button("Cancel", self.cancel, "control")
        self.setLayout(row(self.problem, self.bar, self.doing, self.cancel_button, grows=self.bar))
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._poll)
        self._show(False)

    @property
    def running(self) -> bool:
        return self._job is not None

    def start(self, function: str, *arguments: Any) -> None:
        self.cancel()
        self._job = Job(function, *arguments)
        self._began = (time.monotonic(), 0.0)
        self.bar.setValue(0)
        self.doing.setText("Starting…")
        self._timer.start()
        self._show(True)

    def cancel(self) -> None:
        self._end("")

    def _end(self, problem: str) -> None:
        if self._job:
            self._job.cancel()
        self._job = None
        self._timer.stop()
        self._show(False, problem)

    def _show(self, running: bool, problem: str = "") -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        for widget in (self.bar, self.doing, self.cancel_button):
            widget.setVisible(running)
        self.setHidden(not (running or problem))
        self.running_changed.emit(running)

    def _poll(self) -> None:
        for message in self._job.messages() if self._job else ():
            if isinstance(message, Progress):
                self._advance(message)
            else:
                self._end(message.message if isinstance(message, Failed) else "")
            if isinstance(message, Finished):
                self.finished.emit(message.value)

    def _advance(self, progress: Progress) -> None:
        now = time.monotonic()
        if (
            progress.fraction < self.bar.value() / 1000 or not self._began[1]
        ):  # a new stage, or the first step
            self._began = (now, progress.fraction)
        elapsed, done = now - self._began[0], progress.fraction - self._began[1]
        left = (
            f", about {duration(elapsed / done * (1 - progress.fraction))} left"
            if elapsed > 3 and done > 0
            else ""
        )
        self.bar.setValue(int(1000 * progress.fraction))
        self.doing.setText(f"{progress.doing}{left}")
        if progress.item is not None:
            self.arrived.emit(progress.item)
