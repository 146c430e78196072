"""Opens the workbench."""

import gc
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from sirl_desktop.scene.application import show_unhandled_errors, start_application
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.connection import DamagedStore
from sirl_desktop.workbench.window import Workbench


def open_window() -> Workbench:
    # It makes Qt objects, so no other thread can load it, and later it would hold the window up.
    import_module("pyqtgraph")
    # The libraries stay for good. Walking their objects would stop every thread at each full collection.
    gc.freeze()
    # After each call into Qt the window's thread waits this long for one that is reading; 5 ms by default.
    sys.setswitchinterval(0.0005)
    window = Workbench()
    window.show()
    return window


def run_workbench(folder: Path | None = None) -> None:
    if folder:
        with suppress(DamagedStore):  # the window offers to restore it
            Study(folder).close()  # so that a wrong path is reported in the terminal where it was typed
    application = start_application()
    window = open_window()
    show_unhandled_errors(window, window.show_problem)
    if folder:
        window.open_study(folder)
    application.exec()
