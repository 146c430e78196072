"""From files to a study, with a preview that follows every answer."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPlainTextEdit, QPushButton, QWidget

from learning.errors import SirlError
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.trajectories.columns.pose_names import stem_and_axis
from sirl_desktop.exchange.trajectories.importer import Survey
from sirl_desktop.exchange.trajectories.options import READING, Doubt, ImportOptions
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.importing.column_list import ColumnList
from sirl_desktop.workbench.importing.destination import Destination
from sirl_desktop.workbench.importing.form import LABELS, OptionsForm
from sirl_desktop.workbench.importing.preview import Preview, SampleImport, try_import
from sirl_desktop.workbench.pages.page import set_notice
from sirl_desktop.workbench.widgets.advanced import advanced_button
from sirl_desktop.workbench.widgets.background import JobBar, Reader
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, row, scrolling, size_window

_JOBS = "sirl_desktop.exchange.trajectories.importer"


class ImportWizard(QDialog):
    """It is accepted once the study exists. A job reads the files, and a thread tries their sample."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("New study from your own trajectories")
        self._paths: Sequence[Path] = ()
        self._survey: Survey | None = None
        self._options = ImportOptions()
        self._read_with: object = None  # the options that the survey depends on
        self.form, self.destination = OptionsForm(self), Destination(self)
        self.columns, self.preview, self._thread = ColumnList(), Preview(), Reader(self)
        self.reading, self.creating = JobBar(), JobBar()
        self.files, self.question = label("No files yet", "quiet"), label(name="notice")
        self.account = QPlainTextEdit(readOnly=True, placeholderText="How the files are understood")
        self.create_button = button("Create the study", self._create, "primary")
        self._others_button = button("Show others", self.preview.turn)
        self._typing = QTimer(self, singleShot=True, interval=400)
        self._lay_out()
        self._typing.timeout.connect(self._refresh)
        self.form.changed.connect(self._changed)
        self.columns.assigned.connect(self._assign)
        self.reading.finished.connect(self._surveyed)
        self.creating.finished.connect(self.accept)
        self.creating.running_changed.connect(self.create_button.setDisabled)
        self.destination.tidy_after(self.creating)
        self.finished.connect(self._stop)
        self._refresh()

    def _lay_out(self) -> None:
        choose = row(
            button("Choose files…", self._choose_files), button("Choose a folder…", self._choose_folder)
        )
        more = row(
            advanced_button(self.form.show_all, "All options"),
            button("Copy as a command", self._copy_command),
            STRETCH,
        )
        side = scrolling(column(choose, self.files, self.form, more, STRETCH, margin=2))
        side.setFixedWidth(400)
        self.account.setMinimumWidth(280)
        below = row(self.columns, self.account, grows=self.account)
        main = column(self.question, self.reading, self.preview, below)
        main.setStretchFactor(self.preview, 3)
        main.setStretchFactor(below, 2)
        actions = row(
            self.destination,
            self._others_button,
            button("Cancel", self.reject),
            self.create_button,
            grows=self.destination,
        )
        body = row(side, main, grows=main)
        self.setLayout(column(body, self.creating, actions, grows=body, margin=14))
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # Enter in a field must not open a file dialog
        size_window(self, QSize(1440, 880))

    def _choose_files(self) -> None:
        if names := QFileDialog.getOpenFileNames(self, "Files with trajectories")[0]:
            self.use(list(map(Path, names)))

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "A folder of trajectories, a data set or a bag"):
            self.use([Path(name)])

    def use(self, paths: Sequence[Path]) -> None:
        self._paths, self._read_with = paths, None
        self.form.suit(paths)
        self.files.setText(listed((path.name for path in paths), 3))
        self._refresh()

    def _assign(self, option: str, columns: str) -> None:
        if option == "object":
            earlier = [each.strip() for each in self.form.text(option).split(";") if each.strip()]
            # Findings speak of it by this name, so the columns' own is better than a number.
            stem, axis = stem_and_axis(columns.split(",")[0])
            name = stem.strip("_") if axis and stem.isidentifier() else ""
            columns = "; ".join([*earlier, f"{name or f'object{len(earlier) + 1}'}={columns}"])
        self.form.set_text(option, columns)

    def _changed(self) -> None:
        self.creating.cancel()
        self.create_button.setEnabled(False)
        self._typing.start()

    def _refresh(self) -> None:
        self.creating.cancel()
        self.create_button.setEnabled(False)
        try:
            self._options = options = self.form.options(self._paths)
        except SirlError as error:
            self._show(self._options, SampleImport(problem=error))
            return
        if self._paths and self._read_with != (needed := options.model_dump(include=set(READING))):
            self._read_with, self._survey = needed, None
            self.columns.show_survey(None)
            self.reading.start(f"{_JOBS}:survey", options)
        if self._survey:
            self._thread.run(partial(try_import, self._survey.sample, options), partial(self._show, options))
        else:
            self._show(options, SampleImport())

    def _surveyed(self, survey: Survey | Doubt) -> None:
        if isinstance(survey, Doubt):
            self._read_with = None
            self._show(self._options, SampleImport(problem=survey))
        else:
            self._survey = survey
            self.columns.show_survey(survey)
            self._refresh()

    def _show(self, options: ImportOptions, trial: SampleImport) -> None:
        if options is not self._options or self._typing.isActive():  # a newer answer is on its way
            return
        problem = trial.problem
        doubt = problem if isinstance(problem, Doubt) else None
        set_notice(self.question, self._wording(doubt) if doubt else str(problem or ""))
        self.form.point_at(doubt.option if doubt else None)
        self.columns.show_roles(trial.roles)
        waiting = (
            "The preview appears once the columns are known."
            if self._paths
            else "Choose the files with your trajectories: tables, arrays, motion capture or bags."
        )
        self.preview.show_stage(trial.stage, waiting, trial.stills)
        self._others_button.setVisible(bool(trial.stage))
        for each in (self.columns, self.account):
            each.setVisible(bool(self._paths))
        found = [f"Trajectories in the files: {self._survey.total:,}."] if self._survey else []
        self.account.setPlainText("\n\n".join(found + trial.account))
        self.create_button.setEnabled(bool(trial.stage) and not problem)

    def _wording(self, doubt: Doubt) -> str:
        """The question without the command line's options, and how to answer it here."""
        question = re.sub(r" \(--[^)]*\)", "", doubt.question)
        by_list = ", or select columns below and give them a role" * (doubt.option in self.columns.buttons)
        return f"{question} Answer under “{LABELS[doubt.option]}”{by_list}."

    def _copy_command(self) -> None:
        QApplication.clipboard().setText(self._options.command(self.destination.folder))

    def _create(self) -> None:
        self.creating.start(f"{_JOBS}:import_study", self.destination.folder, self._options)

    def _stop(self) -> None:
        for job in (self.reading, self.creating):
            job.cancel()
        self._typing.stop()
        self._thread.stop()
        self.preview.show_stage(None)
