"""Opens the workbench."""

import gc
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from sirl_desktop.scene.application import show_unhandled_errors, start_application
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.connection import DamagedStore
from sirl_desktop.workbench.window import Workbench


def open_window() -> Workbench:
    # pyqtgraph makes Qt objects, so only this thread can load it. Loaded later, it would freeze the window.
    import_module("pyqtgraph")
    # The libraries' objects are never freed. A collector that walked them would pause every thread.
    gc.freeze()
    # After each call into Qt, this thread may wait so long for a background thread. The default is 5 ms.
    sys.setswitchinterval(0.0005)
    # BLAS waits for its other threads by spinning, which would hold the window while a job has the cores.
    threadpool_limits(1, "blas")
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
