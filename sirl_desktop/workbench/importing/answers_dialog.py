"""Importing answers from another copy of the study, or from a table."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QFormLayout, QLineEdit, QWidget

from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.answers import KINDS
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, row


class AnswersDialog(QDialog):
    """Accepted once the import is done, which `account` then describes."""

    def __init__(self, study: Path, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import answers")
        self.setMinimumWidth(640)
        self._study, self.account, self.job = study, list[str](), JobBar()
        self.path, self.kind = QLineEdit(), QComboBox()
        self.prefix = QLineEdit(placeholderText="Only if IDs clash, such as lab2-")
        self.by_id = QComboBox()
        self.by_id.addItem("Positions from 0, but ask if in doubt", None)
        self.by_id.addItem("Names, as in your files (--source-ids)", True)
        self.by_id.addItem("Positions from 0 (--indices)", False)
        self.kind.addItem("As an export states it", None)
        for kind in KINDS:
            self.kind.addItem(kind.capitalize(), kind)
        self.import_button = button("Import", self._import, "primary")
        self.import_button.setDefault(True)
        form = QFormLayout()
        form.addRow("File", row(self.path, button("Choose…", self._choose, "control")))
        form.addRow("Kind of session", self.kind)
        form.addRow("Before each ID", self.prefix)
        form.addRow("A table’s trajectories", self.by_id)
        about = label(
            "Choose answers.json from an export of another copy of this study, or a table with the columns "
            "of similarity.csv or preference.csv. Answers that are already here are not added again.",
            "quiet",
        )
        actions = row(STRETCH, button("Cancel", self.reject), self.import_button)
        self.setLayout(column(about, form, self.job, actions, margin=16))
        self.path.textChanged.connect(self._enable)
        self.job.running_changed.connect(self._enable)
        self.job.finished.connect(self._done)
        self.rejected.connect(self.job.cancel)
        self._enable()

    def _enable(self) -> None:
        self.import_button.setEnabled(bool(self.path.text().strip()) and not self.job.running)

    def _choose(self) -> None:
        kinds = "Answers (*.json *.csv *.tsv *.xlsx);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Answers to import", str(self._study.parent), kinds)[0]:
            self.path.setText(name)

    def _import(self) -> None:
        self.job.start(
            "sirl_desktop.exchange.answers.importer:import_answers",
            self._study,
            Path(self.path.text().strip()),
            self.kind.currentData(),
            self.prefix.text(),
            self.by_id.currentData(),
        )

    def _done(self, account: list[str]) -> None:
        self.account = account
        self.accept()
