"""An editor for a long text, beside that text as a participant will see it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QWidget

from sirl_desktop.participant.markdown import rich_text
from sirl_desktop.participant.style import style_sheet
from sirl_desktop.scene.widgets import label, rich_label
from sirl_desktop.study.script.words import fill
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, row, scrolling


def in_participants_style(area: QScrollArea) -> QScrollArea:
    area.setStyleSheet(style_sheet())
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


class TextEditor(QWidget):
    def __init__(self, text: str, scenario: str, change: Callable[[str | None], None]) -> None:
        """The preview shows `scenario` in place of `{scenario}`."""
        super().__init__()
        self._scenario = scenario
        self.box, self.preview = QPlainTextEdit(text, tabChangesFocus=True), rich_label(name="body")
        self.box.setObjectName("text")
        self.box.textChanged.connect(self._show_preview)
        self.box.textChanged.connect(lambda: change(self.box.toPlainText() or None))
        self._area = in_participants_style(scrolling(column(self.preview, STRETCH, margin=14)))
        self.box.verticalScrollBar().valueChanged.connect(self._scroll_preview)
        halves = row()
        halves.addLayout(column(label("Markdown: **bold**, # heading, - list", "quiet"), self.box), 1)
        halves.addLayout(column(label("As the participant sees it", "quiet"), self._area), 1)
        self.setLayout(halves)
        self._show_preview()

    def _show_preview(self) -> None:
        self.preview.setText(rich_text(fill(self.box.toPlainText(), scenario=self._scenario)))

    def _scroll_preview(self, position: int) -> None:
        bar = self._area.verticalScrollBar()
        bar.setValue(bar.maximum() * position // max(self.box.verticalScrollBar().maximum(), 1))
