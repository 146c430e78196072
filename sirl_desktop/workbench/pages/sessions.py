"""Who has taken part, how well, and what can be done about it."""

import json
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog, QMessageBox

from sirl_desktop.exchange.sheets import replies
from sirl_desktop.results.overview import in_words, local_time
from sirl_desktop.results.request import Selection
from sirl_desktop.scene.application import require_opengl
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.administration import set_excluded, set_kind, set_notes
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.visits import next_visit
from sirl_desktop.study.simulation import MAX_SIMULATED
from sirl_desktop.study.store.records import SessionKind, SessionRecord
from sirl_desktop.study.withdrawal import OUT_OF_REACH, describe, withdraw
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.pages.page import Page, empty_state
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.dialogs import confirm, explaining, tell
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row, scrolling
from sirl_desktop.workbench.widgets.table_view import TableView


class SessionsPage(Page):
    start_requested = Signal(str, str)  # the kind; an ID to resume, or nothing
    answers_added = Signal(Selection)
    edited = Signal()
    withdrawing = Signal()

    def __init__(self, model: OpenStudy) -> None:
        super().__init__(model)
        self.start_button = button(
            "Start a session…", partial(self.start_requested.emit, "real", ""), "primary"
        )
        self.pilot_button = button("Start a pilot…", partial(self.start_requested.emit, "pilot", ""))
        self.simulate_button = button("Simulate…", self._simulate)
        self.job = JobBar()
        self.job.finished.connect(lambda: self.answers_added.emit(Selection(kind="simulated")))
        self.summary, self._note, self._details = (
            label(name="quiet", wrap=False),
            label(name="quiet"),
            label(),
        )
        self.table, self._empty = TableView(), empty_state("")
        self.table.itemSelectionChanged.connect(self._show_selected)
        self.table.doubleClicked.connect(self._view_answers)
        self.resume_button = button("Resume…", self._resume)
        self.view_button = button("View answers…", self._view_answers)
        self.notes_button = button("Notes…", self._edit_notes)
        self.kind_button = button("Mark as pilot…", self._switch_kind)
        self.exclude_button = button("Exclude…", self._switch_exclusion)
        self.withdraw_button = button("Withdraw…", self._withdraw)
        details = scrolling(column(self._details, STRETCH))
        details.setFixedHeight(110)
        actions = row(
            self.resume_button,
            self.view_button,
            self.notes_button,
            self.kind_button,
            self.exclude_button,
            STRETCH,
            self.withdraw_button,
        )
        self._list = panel(column(self.table, self._note, actions, details, grows=self.table))
        body = column(self._empty, self._list)
        top = row(self.start_button, self.pilot_button, self.simulate_button, STRETCH, self.summary)
        self.setLayout(column(top, self.job, body, grows=body))

    @property
    def selected(self) -> SessionRecord:
        return self.model.reading.overview.people[max(0, self.table.currentRow())].session

    def redraw(self) -> None:
        overview = self.model.reading.overview
        table = overview.table()
        self._list.setVisible(bool(table.rows))
        self._empty.setHidden(bool(table.rows))
        self._empty.setText(
            f"There are no {overview.kind} sessions yet.\n\nRead the Script, try it "
            "yourself with “Start a pilot”, "
            "then “Start a session” for each participant.\nPilots and simulations "
            "are kept apart from real results."
        )
        self.summary.setText(f"Results use {in_words(overview.used)}" if overview.used.entries else "")
        self._note.setText(table.note)
        self.table.show_table(table)
        if table.rows:
            self.table.selectRow(
                self.table.currentRow() if self.table.currentRow() >= 0 else len(table.rows) - 1
            )
            self._show_selected()

    def _show_selected(self) -> None:
        overview = self.model.reading.overview
        if not 0 <= self.table.currentRow() < len(overview.people):
            return
        session, human = self.selected, overview.kind != "simulated"
        snapshot, own = self.model.reading.snapshot, overview.scripts[session.script]
        returns = bool(session.finished_at and snapshot and next_visit(own, snapshot.script))
        self.resume_button.setEnabled(
            human and not session.from_table and (returns or not session.finished_at)
        )
        self.resume_button.setText("Next visit…" if returns else "Resume…")
        self.view_button.setEnabled(overview.people[self.table.currentRow()].answered > 0)
        self.kind_button.setEnabled(human)
        self.kind_button.setText("Mark as real…" if session.kind == "pilot" else "Mark as pilot…")
        self.exclude_button.setText("Exclude…" if session.excluded is None else "Include again")
        said = replies(self.model.study.store, [session])
        facts = {
            f"{session.participant} started": local_time(session.started_at),
            "Scenario": session.scenario,
            "Conditions": ", then ".join(json.loads(session.conditions)),
            "Answered by": session.simulator,
            "Excluded because": session.excluded,
            "Notes": session.notes,
            "Questionnaires": ";  ".join(f"{each.question.name} = {each.response.value}" for each in said),
        }
        self._details.setText("\n".join(f"{name}: {value}" for name, value in facts.items() if value))

    def _simulate(self) -> None:
        count, accepted = QInputDialog.getInt(
            self, "Simulate", "How many simulated participants?", 10, 1, MAX_SIMULATED
        )
        if accepted:
            self.job.start("sirl_desktop.study.simulation:simulate", self.model.study.folder, count)

    def _resume(self) -> None:
        self.start_requested.emit(self.selected.kind, self.selected.participant)

    def _view_answers(self) -> None:
        from sirl_desktop.workbench.pages.answer_viewer import AnswerViewer

        session = self.selected.uuid
        if entries := [entry for entry in self.model.reading.overview.log if entry.session.uuid == session]:
            with explaining(self):
                require_opengl()
                AnswerViewer(self.model.study, entries, self).open()

    def _edit_notes(self) -> None:
        session = self.selected
        notes, accepted = QInputDialog.getMultiLineText(
            self, f"Notes on {session.participant}", "Notes", session.notes
        )
        if accepted:
            with explaining(self):
                set_notes(self.model.study, session.participant, notes)
            self.edited.emit()

    def _switch_kind(self) -> None:
        participant = self.selected.participant
        kind: SessionKind = "real" if self.selected.kind == "pilot" else "pilot"
        # The row leaves the list, so without a question a double click would move the next person too.
        if confirm(self, f"Move {participant} to the {kind} sessions? You can move them back.", "Move"):
            with explaining(self):
                set_kind(self.model.study, participant, kind)
            self.edited.emit()

    def _switch_exclusion(self) -> None:
        session, reason, accepted = self.selected, None, True
        if session.excluded is None:
            question = "Why? The answers are kept, and the report gives the reason."
            reason, accepted = QInputDialog.getText(self, f"Exclude {session.participant}", question)
        if accepted:
            with explaining(self):
                set_excluded(self.model.study, session.participant, reason)
            self.edited.emit()

    def _withdraw(self) -> None:
        participant, folder = self.selected.participant, self.model.study.folder
        person = describe(self.model.study, self.selected)
        warning = f"Erase everything about {person} from this study, its backups and its trained models?"
        if not confirm(self, f"{warning} This cannot be undone.\n\n{OUT_OF_REACH}", "Erase for good"):
            return
        self.withdrawing.emit()

        def erase() -> list[str]:
            with Study(folder) as study:
                return withdraw(study, participant)

        self.model.reader.run(
            erase,
            lambda left: tell(self, "\n\n".join([f"Erased {person}.", *left]), QMessageBox.Icon.Information),
        )
        self.model.refresh()
