"""Where a new study goes."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit, QWidget

from sirl_desktop.scene.widgets import button
from sirl_desktop.study.folder import discard_unfinished
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.layouts import row


class Destination(QFormLayout):
    def __init__(self, dialog: QWidget) -> None:
        super().__init__()
        self._dialog, self._begun = dialog, list[Path]()
        self.name, self.location = QLineEdit("my-study"), QLineEdit(str(Path.home()))
        self.name.selectAll()
        self.addRow("Name", self.name)
        self.addRow("In folder", row(self.location, button("Choose…", self._choose, "control")))

    @property
    def folder(self) -> Path:
        return Path(self.location.text().strip()).expanduser() / self.name.text().strip()

    def tidy_after(self, job: JobBar) -> None:
        """Removes a half-written study when the job ends, since a cancelled job cannot do that itself."""
        job.running_changed.connect(self._follow)

    def _follow(self, running: bool) -> None:
        for field in (self.name, self.location):
            field.setReadOnly(running)
        if running:
            self._begun.append(self.folder)
        elif self._begun:
            discard_unfinished(self._begun.pop())

    def _choose(self) -> None:
        folder = QFileDialog.getExistingDirectory(
            self._dialog, "Where to keep the study", self.location.text()
        )
        if folder and not self._begun:
            self.location.setText(folder)
