"""Opens the workbench."""

import sys
import traceback
from pathlib import Path
from types import TracebackType

from sirl_desktop.scene.application import start_application
from sirl_desktop.study.folder import Study
from sirl_desktop.workbench.dialogs import tell
from sirl_desktop.workbench.window import Workbench


def run_workbench(folder: Path | None = None) -> None:
    if folder:
        Study(folder).close()  # so that a wrong path is reported in the terminal where it was typed
    application = start_application()
    window = Workbench()

    def explain(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        traceback.print_exception(kind, error, trace)
        if not (window.view and window.view.running):  # it would take the participant's keyboard
            tell(window, f"Something went wrong, but saved answers are safe: {error!r}")

    sys.excepthook = explain
    window.show()
    if folder:
        window.open_study(folder)
    application.exec()
