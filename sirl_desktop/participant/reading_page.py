"""A page to read: consent, instructions, a break, a questionnaire or a notice."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from sirl_desktop.participant.markdown import rich_text
from sirl_desktop.participant.question_field import QuestionField, question_blocks
from sirl_desktop.participant.tick_box import TickBox
from sirl_desktop.scene.direction import layout_direction
from sirl_desktop.scene.player import Player
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.widgets import label, rich_label
from sirl_desktop.study.script.words import Words
from sirl_desktop.study.session.screens import Page

LINE_WIDTH = 860  # logical pixels; longer lines are hard to read
_WIDTH_ABOVE_EXAMPLES = 1260  # there, height is what is scarce


class ReadingPage(QWidget):
    def __init__(
        self, page: Page, buttons: Sequence[QPushButton], words: Words, stage: Stage, note: str = ""
    ) -> None:
        """A `note` is plain text for the researcher."""
        super().__init__()
        self.note = note
        self.buttons = buttons
        self.player = Player(stage, words, with_clips=True) if page.examples else None
        blocks = question_blocks(page.form, words.optional)
        self.fields = [field for block in blocks for field in block.fields]
        self.tick_boxes = [TickBox(statement) for statement in page.tick_boxes]
        self._problem = label(words.unanswered, "problem", wrap=False)
        self._problem.hide()
        self._lowest_seen = 0

        self.body = rich_label(rich_text(page.text), "body")
        self._text = QWidget()
        lines = QVBoxLayout(self._text)
        lines.setContentsMargins(0, 4, 16, 4)
        lines.setSpacing(12)
        if page.title:
            lines.addWidget(label(page.title, "title"))
        if page.text:
            lines.addWidget(self.body)
        if note:
            lines.addWidget(label(note, "scenario"))
        for part in (*blocks, *self.tick_boxes):
            lines.addWidget(part)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(self._text)
        self._footer = QWidget()
        wording = [page.title, page.text, *(question.text for question in page.questions)]
        self._footer.setLayoutDirection(layout_direction(" ".join(wording)))
        self._row = row = QHBoxLayout(self._footer)
        row.setContentsMargins(0, 6, 0, 0)
        row.addStretch()
        for widget in (self._problem, *buttons):
            row.addWidget(widget)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 14, 16, 14)
        layout.addStretch(0 if self.player else 2)
        layout.addWidget(self._scroll, alignment=Qt.AlignmentFlag.AlignHCenter)
        if self.player:
            self.player.start_afresh(page.controls)
            self.player.view.show_trajectories(
                [each.trajectory for each in page.examples], page.aids, page.playback_seconds
            )
            self.player.set_captions([each.caption for each in page.examples])
            layout.addWidget(self.player, 1)
        layout.addWidget(self._footer, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch(0 if self.player else 3)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)

    def add_way_out(self, button: QPushButton) -> None:
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._row.insertWidget(0, button)

    def minimumSizeHint(self) -> QSize:
        return QSize(480, 320)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_text()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit_text()  # only now has the style sheet given every widget its size

    def _fit_text(self) -> None:
        """The text gets the height that it needs, up to what the buttons and any examples leave."""
        width = min(self.width() - 32, _WIDTH_ABOVE_EXAMPLES if self.player else LINE_WIDTH)
        room = (
            round(0.45 * self.height())
            if self.player
            else self.height() - self._footer.sizeHint().height() - 50
        )
        self._scroll.setFixedSize(width, max(0, min(self._text.heightForWidth(width) + 4, room)))
        self._footer.setFixedWidth(self.width() - 32 if self.player else width)

    def scroll_on(self) -> bool:
        """Shows more of a long page, if there is more, so that nobody moves on past what they never saw."""
        bar = self._scroll.verticalScrollBar()
        self._lowest_seen = max(self._lowest_seen, bar.value())
        if self._lowest_seen >= bar.maximum() - 20:
            return False
        bar.setValue(bar.value() + round(0.85 * bar.pageStep()))
        return True

    def responses(self) -> dict[str, str] | None:
        """Returns the replies by question. If a required one is missing, marks it and returns None."""
        fields: list[QuestionField | TickBox] = [*self.fields, *self.tick_boxes]
        if missing := [field for field in fields if field.mark_if_missing()]:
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
            step = bar.pageStep() // 2
            bar.setValue(bar.value() + (step if key in (Qt.Key.Key_Down, Qt.Key.Key_PageDown) else -step))
        elif self.player:
            self.player.handle_key(key)
