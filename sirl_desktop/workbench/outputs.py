"""Writing an open study's report and exports, each as a job."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.dialogs import offer


class Outputs(JobBar):
    """It asks where to write, shows the progress, and then offers to open what it wrote."""

    def __init__(self, model: OpenStudy) -> None:
        super().__init__()
        self._model, self._target = model, Path()
        self.finished.connect(self._offer_opening)

    def write_report(self) -> None:
        folder, kind = self._model.study.folder, self._model.selection.kind
        suggested = folder.with_name(f"{folder.name}-{kind}-report.html")
        title = f"Report on the {kind} sessions"
        if name := QFileDialog.getSaveFileName(self, title, str(suggested), "HTML (*.html)")[0]:
            self._target = Path(name if Path(name).suffix else f"{name}.html")
            self.start("sirl_desktop.exchange.report:write_report", folder, self._target, kind)

    def export(self, share: bool) -> None:
        folder, kind = self._model.study.folder, self._model.selection.kind
        title = f"Where to put the export of the {kind} sessions"
        if name := QFileDialog.getExistingDirectory(self, title, str(folder.parent)):
            self._target = Path(name) / f"{folder.name}-{kind}-{'shared' if share else 'export'}"
            self.start("sirl_desktop.exchange.export:export", folder, self._target, kind, share)

    def _offer_opening(self) -> None:
        target = self._target
        self._model.results_changed.emit()  # a report may have run the analysis
        offer(self.window(), f"Written to {target}", "Open", lambda: open_outside(target))


def open_outside(path: Path) -> None:
    """In the program that the desktop has for it, such as a browser or a file manager."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
