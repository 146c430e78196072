"""A page to read: consent, instructions, a break, a questionnaire or a notice."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from sirl_desktop.participant.markdown import rich_text
from sirl_desktop.participant.question_field import QuestionField
from sirl_desktop.scene.player import Player
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.widgets import label
from sirl_desktop.study.screens import Page
from sirl_desktop.study.words import Words

_LINE_WIDTH = 860  # logical pixels; longer lines are hard to read


class ReadingPage(QWidget):
    def __init__(self, page: Page, buttons: Sequence[QPushButton], words: Words, stage: Stage) -> None:
        super().__init__()
        self.buttons, self.player = buttons, Player(stage, words) if page.examples else None
        mixed = len({question.required for question in page.questions}) > 1
        self.fields = [
            QuestionField(each, words.optional if mixed and not each.required else "")
            for each in page.questions
        ]
        self._problem = label(words.unanswered, "problem", wrap=False)
        self._problem.hide()

        self.body = label(rich_text(page.text), "body")
        self.body.setTextFormat(Qt.TextFormat.RichText)
        column = QWidget()
        column.setMaximumWidth(_LINE_WIDTH + 300 * bool(self.player))
        lines = QVBoxLayout(column)
        lines.setSpacing(12)
        lines.addStretch(2)
        for widget in (label(page.title, "title"), *[self.body] * bool(page.text), *self.fields):
            lines.addWidget(widget)
        row = QHBoxLayout()
        for widget in (self._problem, *buttons):
            row.addWidget(widget)
        row.insertStretch(0)

        centred = QWidget()
        centring = QHBoxLayout(centred)
        centring.setContentsMargins(0, 0, 0, 0)
        centring.addStretch()
        centring.addWidget(column, 100)
        centring.addStretch()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 8, 16, 14)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(centred)
        layout.addWidget(self._scroll, 1)
        if self.player:
            self.player.view.show_trajectories(
                [each.trajectory for each in page.examples], page.aids, page.playback_seconds
            )
            self.player.set_captions([each.caption for each in page.examples])
            layout.addWidget(self.player, 2)
            layout.addLayout(row)
        else:
            # Under the text, so that a long form is scrolled through before it is handed in.
            lines.addSpacing(10)
            lines.addLayout(row)
        lines.addStretch(3)

    def responses(self) -> dict[str, str] | None:
        """What has been filled in; or None, with the gaps marked, if something required has not."""
        if missing := [field for field in self.fields if field.mark_if_missing()]:
            self._problem.show()
            self._scroll.ensureWidgetVisible(missing[0])
            return None
        return {field.question.name: field.value for field in self.fields}

    def handle_key(self, key: int) -> None:
        # Enter turns a plain page. A form or a decision needs its own button.
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and len(self.buttons) == 1 and not self.fields:
            self.buttons[0].click()
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            bar = self._scroll.verticalScrollBar()
            bar.setValue(
                bar.value() + bar.pageStep() // (2 if key in (Qt.Key.Key_Down, Qt.Key.Key_PageDown) else -2)
            )
        elif self.player:
            self.player.handle_key(key)
