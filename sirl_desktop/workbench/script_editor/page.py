"""Editing the script in forms, and previewing it."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu

from learning.errors import SirlError
from sirl_desktop.participant.launch import participant_screen
from sirl_desktop.participant.preview import PreviewWindow
from sirl_desktop.results.views.wording import duration
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.answers import pilot_response_times
from sirl_desktop.study.script.pasted_items import free_name
from sirl_desktop.study.script.phases import QueryPhase
from sirl_desktop.study.script.questionnaire import KIND_SETTINGS, SETTINGS_OF_KIND, QuestionnairePhase
from sirl_desktop.study.script.reader import Place
from sirl_desktop.study.script.timing import measured_pace, phase_seconds
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.outputs import open_outside
from sirl_desktop.workbench.pages.page import Page, empty_state, set_notice
from sirl_desktop.workbench.saving import save_draft
from sirl_desktop.workbench.script_editor.flow import PartList
from sirl_desktop.workbench.script_editor.outline import NEW_PARTS, OutlineEntry, outline, tables
from sirl_desktop.workbench.script_editor.part_editor import PartEditor
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row, scrolling


class ScriptPage(Page):
    def __init__(self, model: OpenStudy) -> None:
        super().__init__(model)
        self.draft, self._parts = model.draft, list[OutlineEntry]()
        self._checked_text = ""
        self.preview: PreviewWindow | None = None
        self._place: Place = ("phase", 0)  # of the selected part
        self._set_aside: dict[str, Any] = {}  # settings that the selected question had under another kind
        self.list, self.form = PartList(), scrolling()
        # Queued, because choosing a part rebuilds the list, which must first finish with the click.
        self.list.chosen.connect(self.go_to, Qt.ConnectionType.QueuedConnection)
        self.problem, self.length = label(name="problem"), label(name="quiet", wrap=False)
        self.save_button = button("Save", self.save, "primary")
        self.revert_button = button("Revert", self._revert)
        self.preview_button = button("Preview from here", self._preview)
        self.add_menu, add = QMenu(self), button("Add", lambda: None, "control")
        for name in NEW_PARTS:
            self.add_menu.addAction(name, partial(self._add, name))
        add.setMenu(self.add_menu)
        self.remove_button = button("Remove", self._remove, "control")
        self.up_button, self.down_button = (
            button(text, partial(self._move, by), "control") for text, by in (("Up", -1), ("Down", 1))
        )
        self._watch = QTimer(self, interval=1000)
        self._watch.timeout.connect(self._follow_file)
        self._watch.start()

        self.editor_button = button("Open in a text editor", lambda: open_outside(model.study.script_path))
        side = panel(column(self.list, row(add, self.remove_button, self.up_button, self.down_button)))
        side.setFixedWidth(320)
        body = row(side, self.form, grows=self.form)
        top = row(
            self.save_button,
            self.preview_button,
            self.revert_button,
            self.editor_button,
            STRETCH,
            self.length,
        )
        self.setLayout(column(top, self.problem, body, grows=body))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.draft.text != self._checked_text:  # the Stimuli page has edited it
            self.go_to(self._place)

    def redraw(self) -> None:
        if self._parts and self.draft.text == self._checked_text:
            self._check()
        else:
            self.go_to(self._place)

    def go_to(self, place: Place) -> None:
        self._place, self._set_aside = place, {}
        self._check()
        self._show_form()

    def _check(self) -> None:
        """Brings everything but the form up to date with the draft."""
        problem, seconds, length = "", [], ""
        self._checked_text = self.draft.text
        try:
            self._parts = []
            self._parts = outline(self.draft.data())
            phases, pace = (
                self.draft.script().phase,
                measured_pace(pilot_response_times(self.model.study.store)),
            )
            seconds = [phase_seconds(phase, pace) for phase in phases]
            guessed = any(isinstance(phase, QueryPhase) and phase.kind not in pace for phase in phases)
            basis = "a guess until you run a pilot" if guessed or not pace else "at the pilots’ pace"
            length = f"A session takes about {duration(sum(seconds))}, {basis}"
        except SirlError as error:
            problem = "\n".join(str(error).splitlines()[:4])
        self.list.show_parts(self._parts, self._place, seconds)
        set_notice(self.problem, problem)
        self.length.setText(length)
        self.save_button.setEnabled(self.draft.modified and not problem)
        self.revert_button.setVisible(self.draft.modified)
        self.editor_button.setVisible(bool(problem))
        self.preview_button.setEnabled(not problem)

    def _show_form(self) -> None:
        place, parts = self._place, {part.place: part for part in self._parts}
        movable = place in parts and bool(place) and isinstance(place[-1], int)
        self.remove_button.setEnabled(movable)
        for each, by in ((self.up_button, -1), (self.down_button, 1)):
            each.setEnabled(movable and (*place[:-1], int(place[-1]) + by) in parts)
        if place in parts:
            features = self.model.reading.pool.feature_names
            self.form.setWidget(PartEditor(parts[place], self.draft, features, partial(self._change, place)))
        elif parts:
            self.form.setWidget(empty_state("Choose a part on the left, or add one."))
        else:
            self.form.setWidget(empty_state("Mend the file in a text editor; this page follows it."))

    def _change(self, table: Place, within: Place, value: Any) -> None:
        self.draft.set((*table, *within), value)
        if within == ("kind",) and "question" in table:  # another kind of question has other settings
            self._fit_question_to_kind(table, value)
            QTimer.singleShot(0, self, self._show_form)
        self._check()

    def _fit_question_to_kind(self, place: Place, kind: str) -> None:
        """Takes out the settings that `kind` lacks, and keeps them in case the researcher switches back."""
        values = next(part.values for part in self._parts if part.place == place)
        self._set_aside.setdefault("options", ["Yes", "No"])
        for name in KIND_SETTINGS:
            if name in values and name not in SETTINGS_OF_KIND[kind]:
                self._set_aside[name] = values[name]
                self.draft.set((*place, name), None)
            elif name in self._set_aside and name in SETTINGS_OF_KIND[kind]:
                self.draft.set((*place, name), self._set_aside.pop(name))

    def _add(self, name: str) -> None:
        (key, values), here = NEW_PARTS[name], self._place
        with explaining(self):
            data = self.draft.data()
            if key == "question":
                if not any(
                    each.place == here[:2] and each.model is QuestionnairePhase for each in self._parts
                ):
                    raise SirlError("Select a questionnaire first, then add a question to it.")
                parent, siblings = here[:2], tables(data["phase"][here[1]], key)
            else:
                parent, siblings = (), tables(data, key)
            inside = here[len(parent) :]
            after_selected = inside[:1] == (key,) and len(inside) > 1
            place = (
                *parent,
                key,
                min(int(inside[1]) + 1, len(siblings)) if after_selected else len(siblings),
            )
            free = free_name(key, [each.get("name") for each in siblings])
            self.draft.insert(place, values if key == "phase" else {"name": free, **values})
            self.go_to(place)
            if name == "Questionnaire":
                self._add("Question")

    def _remove(self) -> None:
        with explaining(self):
            *parent, index = self._place
            self.draft.remove(self._place)
            self.go_to((*parent, max(int(index) - 1, 0)))

    def _move(self, by: int) -> None:
        *parent, index = self._place
        with explaining(self):
            self.draft.swap_with_next((*parent, int(index) + min(by, 0)))
            self.go_to((*parent, int(index) + by))

    def save(self) -> bool:
        """Returns whether the file now has the draft's text."""
        saved = save_draft(self.model, self)
        self._check()
        return saved

    def _revert(self) -> None:
        with explaining(self):
            self.draft.revert()
        self.go_to(self._place)

    def _follow_file(self) -> None:
        try:
            changed_elsewhere = self.isVisible() and not self.draft.modified and self.draft.outdated
        except (SirlError, OSError):
            return  # an editor may be halfway through saving
        if changed_elsewhere:
            self._revert()

    def _preview(self) -> None:
        with explaining(self):
            script, place = self.draft.script(), self._place
            first = int(place[1]) if place[:1] == ("phase",) and len(place) > 1 else 0
            self.preview = PreviewWindow(script, self.model.study.pool_for(script), first)
            self.preview.present(participant_screen())
