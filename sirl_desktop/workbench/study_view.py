"""An open study: its pages, the choice of answers, and the course of a session."""

import pkgutil
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import (
    QComboBox,
    QLabel,
    QSizePolicy,
    QStackedLayout,
    QStackedWidget,
    QWidget,
)

from learning.errors import SirlError
from sirl_desktop.participant.launch import open_session
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.scene.application import require_opengl
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.widgets import label
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.answers import KINDS, has_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.pool.origin import is_outdated
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.session.active_embedding import awaits_publishing
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.screens import End
from sirl_desktop.study.session.start import resume_session
from sirl_desktop.study.store.records import SessionKind
from sirl_desktop.study.workstation import demo_folder
from sirl_desktop.workbench.navigation import PAGES, Navigation
from sirl_desktop.workbench.open_study import OpenStudy, Reading
from sirl_desktop.workbench.outputs import Outputs
from sirl_desktop.workbench.pages.page import empty_state
from sirl_desktop.workbench.running_session import RunningSession
from sirl_desktop.workbench.saving import may_ignore_draft
from sirl_desktop.workbench.start_dialog import StartDialog
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.dialogs import confirm, explaining, tell
from sirl_desktop.workbench.widgets.layouts import column, panel, row


class StudyView(QWidget):
    def __init__(self, study: Study, reading: Reading, stage: Stage) -> None:
        super().__init__()
        self.model, self.pages = OpenStudy(study, reading, self, stage), dict[str, Any]()
        self.running: RunningSession | None = None
        self._after_session: list[str] = []
        self.training, self.publishing, self.writing = JobBar(), JobBar(), Outputs(self.model)
        self.importing = JobBar()
        self._publishing_for: SessionKind = "real"
        self.navigation, self._stack = Navigation(), QStackedWidget()
        self.title = label(name="title", wrap=False)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.simulated = label("Simulated participants, not people", "notice", wrap=False)
        self.kinds, self.conditions = (
            QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents) for _ in range(2)
        )
        self.kinds.addItems(KINDS)
        self._which_answers = panel(row(self.simulated, self.conditions, self.kinds))
        self.title.setMinimumHeight(self._which_answers.sizeHint().height() + 4)
        header = row(self.title, self._which_answers, grows=self.title)
        jobs = self.training, self.publishing, self.importing, self.writing
        main = column(header, self._stack, *jobs, grows=self._stack, margin=14)
        everything = row(self.navigation, main, grows=main)
        everything.setSpacing(0)
        self._layers = QStackedLayout(self)
        self._layers.addWidget(panel(everything))

        self.navigation.currentTextChanged.connect(self.page)
        self.kinds.currentIndexChanged.connect(lambda index: self.model.refresh(Selection(kind=KINDS[index])))
        self.conditions.currentIndexChanged.connect(
            lambda: self.model.refresh(
                Selection(kind=self.model.selection.kind, condition=self.conditions.currentData())
            )
        )
        self.model.changed.connect(self._show_header)
        self.model.report_requested.connect(self.writing.write_report)
        self.model.pool_replaced.connect(self._pool_replaced)
        self.model.reader.failed.connect(self._report)
        self.training.arrived.connect(self.model.results_changed)
        self.publishing.finished.connect(lambda: self.start_session(self._publishing_for, published=True))
        self.importing.finished.connect(lambda: self._train(self.model.selection))
        sessions = self.page("Sessions")
        sessions.start_requested.connect(self.start_session)
        sessions.answers_added.connect(self._train)
        sessions.edited.connect(self.model.refresh)
        sessions.edited.connect(self._back_up)
        sessions.withdrawing.connect(self._cancel_jobs)

    def page(self, name: str) -> Any:
        """Turns to a page and returns it."""
        shown = getattr(self.pages.get(name), "player", None)
        scene_changed = shown and shown.view.stage.pool is not self.model.reading.pool
        could_not_open = isinstance(self.pages.get(name), QLabel)
        if scene_changed or could_not_open:
            self.pages.pop(name).deleteLater()
        if name not in self.pages:
            make = pkgutil.resolve_name(PAGES[name].page)
            try:
                self.pages[name] = make(self.model, self.training) if name == "Trainer" else make(self.model)
            except (SirlError, OSError) as error:
                self.pages[name] = empty_state(str(error))
            self._stack.addWidget(self.pages[name])
        self._stack.setCurrentWidget(self.pages[name])
        self.navigation.point_at(name)
        self._show_header()
        return self.pages[name]

    def _show_header(self) -> None:
        reading = self.model.reading
        title = reading.snapshot.script.title if reading.snapshot else ""
        self.title.setText(title[:60] or self.model.study.folder.name)
        has_sessions = any(reading.overview.sessions_by_kind.values())
        self._which_answers.setVisible(has_sessions and self.navigation.step.uses_answers)
        self.simulated.setHidden(reading.selection.kind != "simulated")
        with QSignalBlocker(self.kinds), QSignalBlocker(self.conditions):
            for index, (kind, count) in enumerate(reading.overview.sessions_by_kind.items()):
                self.kinds.setItemText(index, f"{kind.capitalize()} sessions ({count})")
            self.kinds.setCurrentIndex(KINDS.index(reading.selection.kind))
            self.conditions.clear()
            for name in (None, *reading.overview.conditions):
                self.conditions.addItem(f"Condition {name}" if name else "All conditions", name)
            self.conditions.setCurrentIndex(max(0, self.conditions.findData(reading.selection.condition)))
        self.conditions.setHidden(not reading.overview.conditions)

    def _editor(self) -> Any:
        """The page in view if it edits the script; otherwise it turns to the Script page."""
        current = self._stack.currentWidget()
        return current if hasattr(current, "draft") else self.page("Script")

    def save_script(self) -> None:
        self._editor().save()

    def _pool_replaced(self) -> None:
        """A job that has replaced it says so itself, once it has finished."""
        if not any(job.running for job in self.findChildren(JobBar)) and not self.model.has_unsaved_edits:
            self.model.reopen_requested.emit(self.model.study.folder, [])

    def settle_script(self, instead: str) -> bool:
        """Shows any unsaved edits while it asks whether to do `instead` of saving them."""
        if self.model.has_unsaved_edits:
            self._editor()
        return may_ignore_draft(self.model, self, instead)

    def start_session(self, kind: SessionKind, participant: str = "", published: bool = False) -> None:
        """Asks for the details first. With a `participant`, resumes their session.

        Where an exclusion or an import has left active queries without their encoder, that is trained first.
        """
        study = self.model.study
        with explaining(self):
            require_opengl()
            if self.pages["Sessions"].job.running:
                raise SirlError("A simulation is writing to this study. Wait for it, or cancel it.")
            if not participant:
                if not self.settle_script("Start with the saved script"):
                    return
                script = study.read_script()
                kind = "pilot" if script.pilot_only else kind
                if not published and not self._accepts_pool(script, kind):
                    return
                if not published and awaits_publishing(study, script, kind):
                    self._publishing_for = kind
                    self.publishing.start(
                        "sirl_desktop.results.fitting.active_queries:publish", study.folder, kind
                    )
                    return
            dialog = StartDialog(study, kind, participant, self)
            if dialog.exec():
                session = (
                    resume_session(study, participant)
                    if participant
                    else open_session(study, dialog.participant.text(), kind, self)
                )
                if session:
                    self.run_session(session, dialog.monitor)

    def _accepts_pool(self, script: Script, kind: SessionKind) -> bool:
        """Asks before the first session of a kind, if the pool was generated for another scene or design."""
        study = self.model.study
        if study.store.sessions(kind) or not is_outdated(study.stored_pool, script):
            return True
        question = (
            "The scene or the design has changed since the pool was generated, so the robot may run into "
            "things. You can generate it again on the Stimuli page."
        )
        return confirm(self, question, "Start with the old pool")

    def run_session(self, session: Session, screen: QScreen) -> None:
        self.running = RunningSession(self.model.study, session)
        self.running.ended.connect(partial(self._session_ended, session))
        self.running.dismissed.connect(self._session_dismissed)
        self.running.dismissed.connect(partial(self._end_demo, session))
        self._layers.setCurrentIndex(self._layers.addWidget(self.running))
        self.running.begin(screen)

    def _session_ended(self, session: Session) -> None:
        if isinstance(session.screen, End) and session.screen.reason == "failed":
            self._report(
                f"The session was stopped, and can be resumed once this is mended.\n\n{session.screen.detail}"
            )
        elif session.stored:
            self._train(Selection(kind=session.record.kind))
        self._back_up()

    def _back_up(self) -> None:
        self.model.reader.run(
            partial(secure_answers, self.model.study.folder),
            lambda warnings: list(map(self._report, warnings)),
        )

    def _train(self, selection: Selection) -> None:
        self.model.refresh(selection)
        if has_answers(self.model.study.store, selection.kind):
            self.training.start(
                "sirl_desktop.results.curve:train_with_curve",
                self.model.study.folder,
                Request(selection=selection),
            )
            trainer = self.page("Trainer")
            trainer.options.show_reward(Request().reward)

    def _session_dismissed(self) -> None:
        if self.running:
            self.running.deleteLater()
        self.running = None
        self._layers.setCurrentIndex(0)
        if self._after_session:
            tell(self, "\n\n".join(self._after_session))
            self._after_session.clear()

    def _end_demo(self, session: Session) -> None:
        finished = isinstance(session.screen, End) and session.screen.reason == "finished"
        if finished and self.model.study.folder == demo_folder().resolve():
            from sirl_desktop.workbench.demo_dialog import DemoDialog

            DemoDialog(self.model, session.record.participant, self).show()

    def _report(self, problem: str) -> None:
        """Held back while a session runs: a message would take the participant's keyboard."""
        if self.running:
            self._after_session.append(problem)
        else:
            tell(self, problem)

    def _cancel_jobs(self) -> None:
        for job in self.findChildren(JobBar):
            job.cancel()

    def shut(self) -> None:
        self._cancel_jobs()
        self.hide()
        self.model.close()
