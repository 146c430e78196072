"""Edits one part of the script, on tabs: its long text, its settings, and a preview of any questions."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QPlainTextEdit, QScrollArea, QTabWidget

from learning.errors import SirlError
from sirl_desktop.participant.question_field import question_blocks
from sirl_desktop.participant.reading_page import LINE_WIDTH
from sirl_desktop.scene.widgets import label
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.script.questionnaire import QuestionnairePhase
from sirl_desktop.workbench.script_editor.fields import Change, build_form
from sirl_desktop.workbench.script_editor.item_table import Items, ItemTable
from sirl_desktop.workbench.script_editor.outline import NEW_QUESTION_TEXT, OutlineEntry, tables
from sirl_desktop.workbench.script_editor.text_editor import TextEditor, in_participants_style
from sirl_desktop.workbench.widgets.advanced import advanced_button
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row, scrolling

_ABOVE_TEXT, _BELOW_TEXT = ("name", "title"), ("tick_boxes",)
_SCALE = ("points", "minimum", "maximum", "step", "labels", "reverse")  # a question's second column
_OF_RATINGS = ("points", "low", "high")
_OF_ACTIVE_QUERIES = ("random_share", "encoder", "belief", "fallback", "stop_below_bits")
_RARE = ("aids", "controls", "demonstrations", "preselected", *_OF_ACTIVE_QUERIES)


class PartEditor(QTabWidget):
    def __init__(
        self, part: OutlineEntry, draft: ScriptDraft, features: Sequence[str], change: Change
    ) -> None:
        """`features` are the true features that a scenario can give weights to."""
        super().__init__(documentMode=True, tabBarAutoHide=True)
        self._part, self._draft, self._change = part, draft, change
        self._form: Callable[[Sequence[str]], QLayout] = partial(
            build_form, part.model, part.values, features, change
        )
        names = [name for name in part.model.model_fields if name not in part.leave_out]
        if part.is_question:
            self.addTab(scrolling(self._question_layout(names)), "Question")
        else:
            self._add_text_and_settings(names)
        if part.is_question or part.model is QuestionnairePhase:
            self.addTab(in_participants_style(_QuestionPreview(part, draft)), "Preview")

    def _add_text_and_settings(self, names: list[str]) -> None:
        if "text" in names:
            above, below = ([name for name in side if name in names] for side in (_ABOVE_TEXT, _BELOW_TEXT))
            scenario = next(
                (str(each.get("text", "")) for each in tables(self._draft.data(), "scenario")), ""
            )
            editor = TextEditor(
                str(self._part.values.get("text", "")), scenario, partial(self._change, ("text",))
            )
            layout = column(self._form(above), editor, self._form(below), grows=editor, margin=6)
            self.addTab(panel(layout), "Text")
            names = [name for name in names if name not in ("text", *above, *below)]
        rare = [name for name in names if self._is_rare(name)]
        settings = column(usual := self._form([name for name in names if name not in rare]), margin=6)
        if rare:
            more = panel(column(self._form(rare)))
            settings.addLayout(column(row(advanced_button(more.setVisible), STRETCH), more))
        if usual.count() or rare:
            title = "Weights" if names == ["weights"] else "Settings"
            # What matters most in a query phase is its settings, so they come first there.
            index = 0 if "queries" in names else self.count()
            self.insertTab(index, scrolling(column(settings, STRETCH)), title)
            self.setCurrentIndex(0)

    def _is_rare(self, name: str) -> bool:
        """Whether a phase's setting goes under Advanced. One that the phase has set stays in view."""
        values = self._part.values
        chooses = "ask" in self._part.model.model_fields and values.get("ask") != "rating"
        rare = name in _RARE or (chooses and name in _OF_RATINGS)
        return rare and self._part.place[:1] == ("phase",) and name not in values

    def _question_layout(self, names: list[str]) -> QLayout:
        if "items" not in names:
            return column(self._form(names), STRETCH, margin=6)
        forms = row()
        forms.addLayout(self._form([name for name in names if name not in (*_SCALE, "items")]), 3)
        forms.addSpacing(16)
        forms.addLayout(self._form([name for name in _SCALE if name in names]), 2)
        _, phase, _, own = self._part.place
        others = tables(self._draft.data()["phase"][phase], "question")
        del others[int(own)]
        taken = [str(each.get("name")) for other in others for each in (other, *tables(other, "items"))]
        table = ItemTable(tables(self._part.values, "items"), taken, self._change_items)
        return column(forms, table, grows=table, margin=6)

    def _change_items(self, items: Items | None) -> None:
        self._change(("items",), items)
        stem = self.findChild(QPlainTextEdit, "text")
        if items and stem and stem.toPlainText() == NEW_QUESTION_TEXT:
            stem.clear()  # items need no stem, and nobody means to show that one


class _QuestionPreview(QScrollArea):
    """Shows a question, or a whole questionnaire, with the participant's own widgets. It records nothing."""

    def __init__(self, part: OutlineEntry, draft: ScriptDraft) -> None:
        super().__init__(widgetResizable=True)
        self._part, self._draft = part, draft

    def showEvent(self, event: QShowEvent) -> None:
        try:
            script = self._draft.script()
        except SirlError:
            self.setWidget(panel(column(label("Mend the mistake above to see this."), STRETCH, margin=14)))
            return
        phase = script.phase[int(self._part.place[1])]
        assert isinstance(phase, QuestionnairePhase)
        shown = [phase.question[int(self._part.place[3])]] if self._part.is_question else phase.question
        page = panel(column(*question_blocks(shown, script.words.optional), STRETCH))
        page.setMaximumWidth(LINE_WIDTH)
        self.setWidget(panel(row(STRETCH, page, STRETCH, margin=10)))
        page.setMinimumWidth(min(LINE_WIDTH, self.width() - 40))
