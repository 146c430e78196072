"""The researcher's window: menus, and either the first screen or an open study."""

import re
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMainWindow, QMenu, QMessageBox, QStackedWidget

from sirl_desktop import __version__
from sirl_desktop.jobs.home import home
from sirl_desktop.participant.launch import participant_screen
from sirl_desktop.results.request import Selection
from sirl_desktop.scene.application import require_opengl
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.widgets import literal
from sirl_desktop.study.answers import KINDS
from sirl_desktop.study.folder import Study
from sirl_desktop.study.restoring import restore
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.store.connection import RESTORE_ADVICE, DamagedStore
from sirl_desktop.study.workstation import change_settings, demo_folder, load_settings
from sirl_desktop.workbench.importing.answers_dialog import AnswersDialog
from sirl_desktop.workbench.manual.pages import FIRST_PAGE
from sirl_desktop.workbench.manual.window import ManualWindow
from sirl_desktop.workbench.navigation import PAGES
from sirl_desktop.workbench.new_study import NewStudyDialog
from sirl_desktop.workbench.open_study import Reading, prepare_pages, read
from sirl_desktop.workbench.outputs import open_outside
from sirl_desktop.workbench.start_dialog import next_id
from sirl_desktop.workbench.study_view import StudyView
from sirl_desktop.workbench.theme import THEMES, apply_theme
from sirl_desktop.workbench.welcome import Welcome
from sirl_desktop.workbench.widgets.background import Reader
from sirl_desktop.workbench.widgets.dialogs import confirm, explaining, tell
from sirl_desktop.workbench.widgets.layouts import size_window

_MOST_RECENT = 8
_Key = QKeySequence.StandardKey


class Workbench(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.view: StudyView | None = None
        self.reader, self._stack = Reader(self), QStackedWidget()
        self.reader.failed.connect(partial(tell, self))
        self.welcome = Welcome(
            self.start_demo, self.new_study, self.import_trajectories, self._browse, self.open_study
        )
        self.welcome.job.finished.connect(self.start_demo)
        self._stack.addWidget(self.welcome)
        self.setCentralWidget(self._stack)
        self._study_actions: list[QAction] = []
        self._build_menus()
        self._show(None)
        size_window(self, QSize(1440, 860))
        apply_theme(self, load_settings().theme)

    def _build_menus(self) -> None:
        def add(menu: QMenu, text: str, action: Callable[[], object], keys: _Key | str = "") -> QAction:
            return menu.addAction(text, QKeySequence(keys), lambda: action())

        def add_for_study(
            menu: QMenu, text: str, action: Callable[[StudyView], object], keys: _Key | str = ""
        ) -> None:
            self._study_actions.append(add(menu, text, lambda: self.view and action(self.view), keys))

        file, session, view, about = map(self.menuBar().addMenu, ("&File", "&Session", "&View", "&Help"))
        add(file, "&New study…", self.new_study, _Key.New)
        add(file, "New study from your own &trajectories…", self.import_trajectories, "Ctrl+Shift+N")
        add(file, "&Open…", self._browse, _Key.Open)
        self._recent = file.addMenu("Open &recent")
        add_for_study(file, "&Save the script", StudyView.save_script, _Key.Save)
        add_for_study(file, "Show the study’s &folder", lambda view: open_outside(view.model.study.folder))
        add_for_study(
            file, "Open the script in a te&xt editor", lambda view: open_outside(view.model.study.script_path)
        )
        file.addSeparator()
        add_for_study(file, "&Import answers…", self._import_answers, "Ctrl+I")
        add_for_study(file, "Import an e&mbedding…", self._import_embedding)
        add_for_study(file, "Write the re&port…", lambda view: view.writing.write_report(), "Ctrl+P")
        add_for_study(file, "&Export…", lambda view: view.writing.export(share=False), "Ctrl+E")
        add_for_study(file, "Export for s&haring…", lambda view: view.writing.export(share=True))
        file.addSeparator()
        add_for_study(file, "&Close the study", lambda _: self.close_study(), "Ctrl+W")
        add(file, "&Quit", self.close, "Ctrl+Q")
        add_for_study(session, "Start a &session…", lambda view: view.start_session("real"), "Ctrl+R")
        add_for_study(session, "Start a &pilot…", lambda view: view.start_session("pilot"), "Ctrl+Shift+R")
        for number, name in enumerate(PAGES, 1):
            add_for_study(view, name, partial(StudyView.page, name=name), f"Ctrl+{number}")
        view.addSeparator()
        themes = QActionGroup(self)
        for theme in THEMES:
            action = themes.addAction(
                add(view, f"{theme.capitalize()} colours", partial(self.set_theme, theme))
            )
            action.setCheckable(True)
            action.setChecked(theme == load_settings().theme)
        add(about, "&Manual", self.show_manual, "F1")
        add(
            about,
            "&About",
            lambda: self._inform(
                f"SIRL Desktop {__version__}\n\nSettings, the error log and the demo are kept in {home()}."
            ),
        )

    @cached_property
    def manual(self) -> ManualWindow:
        return ManualWindow(self)

    def show_manual(self) -> None:
        """It opens at what it says of the page in view."""
        self.manual.open_at(self.view.navigation.step.manual if self.view else FIRST_PAGE)

    def set_theme(self, theme: str) -> None:
        apply_theme(self, theme)
        with explaining(self):
            change_settings(theme=theme)

    def show_problem(self, text: str) -> None:
        """In a session the participant's window shows it, since a dialog would take their keyboard."""
        if self.view and self.view.running:
            self.view.running.participant_window.interrupt(text)
        else:
            tell(self, text)

    def _inform(self, text: str) -> None:
        tell(self, text, QMessageBox.Icon.Information)

    def _show(self, view: StudyView | None) -> None:
        self.view = view
        self._stack.setCurrentIndex(self._stack.addWidget(view) if view else 0)
        self.setWindowTitle(f"{view.model.study.folder.name} – SIRL Desktop" if view else "SIRL Desktop")
        for action in self._study_actions:
            action.setEnabled(view is not None)
        self.welcome.list_recent()
        self._recent.clear()
        for folder in load_settings().recent:
            self._recent.addAction(literal(str(folder)), partial(self.open_study, folder))
        self._recent.setDisabled(self._recent.isEmpty())

    def new_study(self) -> None:
        dialog = NewStudyDialog(self)
        if dialog.exec():
            self._show_stimuli(dialog.folder, dialog.account)

    def _show_stimuli(self, folder: Path, account: list[str]) -> None:
        """Opens a study whose pool is new. The first line of an account only says that it was made."""

        def opened(view: StudyView) -> None:
            view.page("Stimuli")
            if account[1:]:
                self._inform("\n\n".join(account))

        self.open_study(folder, opened)

    def import_trajectories(self) -> None:
        """The mesh libraries would slow the window's start, so they are loaded now, in the background."""
        if not self.reader.busy:
            self.reader.load("sirl_desktop.exchange.trajectories.importer", self._run_wizard)

    def _run_wizard(self) -> None:
        from sirl_desktop.workbench.importing.wizard import ImportWizard

        wizard = ImportWizard(self)
        if wizard.exec():
            self._show_stimuli(wizard.destination.folder, [])
        wizard.deleteLater()

    def _import_answers(self, view: StudyView) -> None:
        if not view.running:
            dialog = AnswersDialog(view.model.study.folder, self)
            if dialog.exec():
                self._inform("\n\n".join(dialog.account))
            view.model.refresh()
            view.model.results_changed.emit()  # a withdrawal in the other copy erases results here

    def _import_embedding(self, view: StudyView) -> None:
        title, kinds = (
            "An embedding with a row for each trajectory",
            "Arrays and tables (*.npy *.npz *.csv *.xlsx)",
        )
        if not (file := QFileDialog.getOpenFileName(self, title, "", kinds)[0]):
            return
        suggested = re.sub(r"[^a-z0-9]+", "-", Path(file).stem.lower()).strip("-")
        name, accepted = QInputDialog.getText(
            self, "Import an embedding", "Its name among the methods", text=suggested
        )
        if accepted:
            function = "sirl_desktop.exchange.measurements:import_embedding"
            view.importing.start(function, view.model.study.folder, file, name.strip())

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a study’s folder"):
            self.open_study(Path(folder))

    def open_study(self, folder: Path, then: Callable[[StudyView], object] | None = None) -> None:
        def load() -> tuple[Study, Reading, Stage] | DamagedStore:
            try:
                with Study(folder) as study:
                    kinds = {session.kind for session in study.store.sessions()}
                    reading = read(
                        study, Selection(kind=next((kind for kind in KINDS if kind in kinds), "real"))
                    )
                    return study, reading, prepare_pages(reading)
            except DamagedStore as damage:
                return damage

        def loaded(found: tuple[Study, Reading, Stage] | DamagedStore) -> None:
            if isinstance(found, DamagedStore):
                self._offer_restoring(folder, found)
                return
            study, reading, stage = found
            if self.close_study():
                view = StudyView(Study(study.folder, reading.pool), reading, stage)
                view.model.reopen_requested.connect(self._show_stimuli)
                view.model.reader.failed.connect(self._look_for_damage)
                with explaining(self):
                    change_settings(
                        recent=list(dict.fromkeys([study.folder, *load_settings().recent]))[:_MOST_RECENT]
                    )
                self._show(view)
                if then:
                    then(view)

        if not self.reader.busy:
            self.reader.run(load, loaded)

    def _look_for_damage(self, problem: str) -> None:
        """The open study could not be read. If its store is to blame, restoring is offered."""
        if self.view is None or self.view.running or self.reader.busy or RESTORE_ADVICE not in problem:
            return
        for box in self.view.findChildren(QMessageBox):
            if box.text() == problem:
                box.close()
        folder = self.view.model.study.folder
        if self.close_study():
            self.open_study(folder)

    def _offer_restoring(self, folder: Path, damage: DamagedStore) -> None:
        def restored(account: str) -> None:
            self.open_study(folder, lambda _: self._inform(account))

        question = "Bring back all that can be found? Nothing is deleted, and later answers are kept."
        if confirm(self, f"{damage.problem}\n\n{question}", "Restore"):
            self.reader.run(partial(restore, folder), restored)

    def close_study(self) -> bool:
        if self.view:
            if self.view.running or not self.view.settle_script("Discard the changes"):
                return False
            self.view.shut()
            self._stack.removeWidget(self.view)
            self.view.deleteLater()
            self._show(None)
        return True

    def start_demo(self) -> None:
        def run(view: StudyView) -> None:
            study = view.model.study
            require_opengl()
            view.run_session(start_session(study, next_id(study, "pilot"), "pilot"), participant_screen())

        if (folder := demo_folder()).exists():
            self.open_study(folder, run)
        elif not self.welcome.job.running:
            self.welcome.job.start("sirl_desktop.study.templates:new_study", folder, "demo")

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_study())
        if event.isAccepted():
            self.welcome.job.cancel()
            self.reader.stop()
