"""How long the event loop is held, whether by its own thread, by another or by the garbage collector."""

from time import thread_time

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from sirl_desktop.workbench.widgets.background import Reader
from tests.benchmarks.application import now, show, wait_until

SETTLING_SECONDS = 0.15  # for the redrawing that follows an action


class Heartbeat:
    def __init__(self, window):
        self._window = window
        self._reset()
        self._timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()

    def _reset(self):
        self._last, self._longest = np.array([now(), thread_time()]), np.zeros(2)

    def _beat(self):
        before, self._last = self._last, np.array([now(), thread_time()])
        self._longest = np.maximum(self._longest, self._last - before)

    def time(self, name, *actions, until=lambda: True):
        """Shows the longest gap between two beats, from the first action until all has settled."""
        self._reset()
        for action in actions:
            self._settle(action, until)
        show(name, 1000 * self._longest[0], "ms", 1000 * self._longest[1])
        for box in QApplication.topLevelWidgets():
            if isinstance(box, QMessageBox) and box.isVisible():
                assert box.icon() == QMessageBox.Icon.Information, box.text()
                box.close()

    def _settle(self, action, until):
        done = []
        QTimer.singleShot(0, lambda: done.append(action()))
        wait_until(lambda: done and until())
        readers = self._window.findChildren(Reader)
        wait_until(lambda: not any(reader.busy for reader in readers))
        settled = now() + SETTLING_SECONDS
        wait_until(lambda: self._last[0] > settled)
