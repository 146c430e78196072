"""Opens the workbench."""

from contextlib import suppress
from pathlib import Path

from sirl_desktop.scene.application import show_unhandled_errors, start_application
from sirl_desktop.study.connection import DamagedStore
from sirl_desktop.study.folder import Study
from sirl_desktop.workbench.window import Workbench


def run_workbench(folder: Path | None = None) -> None:
    if folder:
        with suppress(DamagedStore):  # the window offers to restore it
            Study(folder).close()  # so that a wrong path is reported in the terminal where it was typed
    application = start_application()
    window = Workbench()
    show_unhandled_errors(window, window.show_problem)
    window.show()
    if folder:
        window.open_study(folder)
    application.exec()
