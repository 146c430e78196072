"""From typing the command to its first output or its first window."""

import numpy as np

from tests.benchmarks.application import show, timed

# The real command, with one line printed when its first window has been painted.
FIRST_PAINT = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from sirl_desktop.cli.main import main
from sirl_desktop.scene import application

class Watcher(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False

def start(start=application.start_application, watcher=Watcher()):
    start().installEventFilter(watcher)
    return start()

application.start_application = start
main()
"""


def start(scratch):
    show("sirl --help", np.median([timed("--help") for _ in range(5)]), "s")
    show("sirl new", np.median([timed("new", scratch / f"new-{run}") for run in range(5)]), "s")
    show("sirl, until the workbench is painted", np.median([timed(code=FIRST_PAINT) for _ in range(5)]), "s")
    runs = [timed("run", scratch / "new-0", "--participant", run, code=FIRST_PAINT) for run in range(5)]
    show("sirl run, until the participant's window is painted", np.median(runs), "s")
