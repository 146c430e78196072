"""Editing the script in forms, and previewing it."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QListWidget, QMenu

from learning.errors import SirlError
from sirl_desktop.participant.launch import participant_screen
from sirl_desktop.participant.preview import PreviewWindow
from sirl_desktop.results.overview import projected_seconds
from sirl_desktop.results.views.tables import duration
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.script.changes import effects_of_edit
from sirl_desktop.study.script.reader import Place
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.pages.page import Page, set_notice
from sirl_desktop.workbench.script_editor.fields import build_form
from sirl_desktop.workbench.script_editor.outline import NEW_PARTS, OutlineEntry, outline, tables
from sirl_desktop.workbench.widgets.dialogs import confirm, explaining
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row, scrolling


class ScriptPage(Page):
    def __init__(self, model: OpenStudy) -> None:
        super().__init__(model)
        self.draft, self._parts = ScriptDraft(model.study), list[OutlineEntry]()
        self.preview: PreviewWindow | None = None
        self.list, self.form = QListWidget(), scrolling()
        self.list.currentRowChanged.connect(self._show_form)
        self.problem, self.length = label(name="problem"), label(name="quiet", wrap=False)
        self.save_button, self.revert_button = (
            button("Save", self.save, "primary"),
            button("Revert", self._revert),
        )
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

        in_editor = button(
            "Open in a text editor",
            lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(model.study.script_path)),
        )
        side = panel(column(self.list, row(add, self.remove_button, self.up_button, self.down_button)))
        side.setFixedWidth(340)
        body = row(side, self.form, grows=self.form)
        top = row(self.save_button, self.revert_button, self.preview_button, in_editor, STRETCH, self.length)
        self.setLayout(column(top, self.problem, body, grows=body))

    @property
    def _place(self) -> Place:
        return self._parts[self.list.currentRow()].place if self._parts else ()

    def redraw(self) -> None:
        if self._parts:
            self._check()
        else:
            self.go_to(())

    def go_to(self, place: Place) -> None:
        self._check()
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(
                next((index for index, part in enumerate(self._parts) if part.place == place), 0)
            )
        self._show_form()

    def _check(self) -> None:
        """Brings everything but the form up to date with the draft."""
        problem, seconds = "", None
        try:
            self._parts = []
            self._parts = outline(self.draft.data())
            seconds = projected_seconds(self.model.study, self.draft.script())
        except SirlError as error:
            problem = "\n".join(str(error).splitlines()[:4])
        with QSignalBlocker(self.list):
            current, scrolled = self.list.currentRow(), self.list.verticalScrollBar().value()
            self.list.clear()
            self.list.addItems([part.text for part in self._parts])
            self.list.setCurrentRow(min(max(current, 0), len(self._parts) - 1))
            self.list.verticalScrollBar().setValue(scrolled)
        set_notice(self.problem, problem)
        self.length.setText(
            f"At the pilots’ pace a session takes about {duration(seconds)}"
            if seconds
            else "Run a pilot to see how long a session takes"
        )
        self.save_button.setEnabled(self.draft.modified and not problem)
        self.revert_button.setEnabled(self.draft.modified)
        self.preview_button.setEnabled(not problem)

    def _show_form(self) -> None:
        place, places = self._place, [part.place for part in self._parts]
        movable = bool(place) and isinstance(place[-1], int)
        self.remove_button.setEnabled(movable)
        for each, by in ((self.up_button, -1), (self.down_button, 1)):
            each.setEnabled(movable and (*place[:-1], int(place[-1]) + by) in places)
        form = column(label("Mend the file in a text editor; this page follows it.", "quiet"))
        if self._parts:
            part = self._parts[self.list.currentRow()]
            features = self.model.study.pool.feature_names
            form = column(
                build_form(part.model, part.values, part.leave_out, features, partial(self._change, place)),
                margin=6,
            )
        self.form.setWidget(panel(column(form, STRETCH)))

    def _change(self, table: Place, within: Place, value: Any) -> None:
        self.draft.set((*table, *within), value)
        if within == ("kind",):  # another kind of question has other fields
            self.draft.set((*table, "options"), ["Yes", "No"] if value == "choice" else None)
            QTimer.singleShot(0, self, self._show_form)
        self._check()

    def _add(self, name: str) -> None:
        (key, values), here = NEW_PARTS[name], self._place
        with explaining(self):
            data = self.draft.data()
            if key == "question":
                if here[:1] != ("phase",) or data["phase"][here[1]].get("kind") != "questionnaire":
                    raise SirlError("Select a questionnaire first, then add a question to it.")
                parent, siblings = here[:2], tables(data["phase"][here[1]], key)
            else:
                parent, siblings = (), tables(data, key)
            inside = here[len(parent) :]
            place = (*parent, key, int(inside[1]) + 1 if inside[:1] == (key,) else len(siblings))
            taken = [each.get("name") for each in siblings]
            free = next(
                each for number in range(len(taken) + 1) if (each := f"{key}_{number + 1}") not in taken
            )
            self.draft.insert(place, values if key == "phase" else {"name": free, **values})
            self.go_to(place)
            if name == "Questionnaire":
                self._add("Question")

    def _remove(self) -> None:
        with explaining(self):
            self.draft.remove(self._place)
            self.go_to(self._parts[self.list.currentRow() - 1].place)

    def _move(self, by: int) -> None:
        *parent, index = self._place
        with explaining(self):
            self.draft.swap_with_next((*parent, int(index) + min(by, 0)))
            self.go_to((*parent, int(index) + by))

    def save(self) -> bool:
        """Whether the file now has the draft's text."""
        with explaining(self):
            effects = (
                effects_of_edit(self.model.study.store, self.draft.script()) if self.draft.modified else []
            )
            if self.draft.modified and (not effects or confirm(self, "\n\n".join(effects), "Save anyway")):
                self.draft.save()
                self.model.refresh()
        self._check()
        return not self.draft.modified

    def _revert(self) -> None:
        with explaining(self):
            self.draft = ScriptDraft(self.model.study)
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
            self.preview = PreviewWindow(
                script, self.model.study.pool_for(script), int(place[1]) if place[:1] == ("phase",) else 0
            )
            self.preview.present(participant_screen())
