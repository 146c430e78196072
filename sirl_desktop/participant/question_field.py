"""The widgets of a questionnaire. A field takes one reply; a block holds a question's one or many fields."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import (
    QButtonGroup,
    QHBoxLayout,
    QLabel,
    QPlainTextEdit,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from sirl_desktop.participant.slider import RatingSlider
from sirl_desktop.scene.direction import layout_direction
from sirl_desktop.scene.widgets import button, label, literal, mark
from sirl_desktop.study.script.questionnaire import Question

_MOST_COLUMNS = 7  # with more points than this, a statement has no room beside them
_MOST_BETWEEN_WORDS = 9  # likewise for the words at the two ends
_COLUMNS_WIDTH, _WIDEST_COLUMN, _GAP = 580, 104, 4  # logical pixels
_ANCHOR_FONT = 14  # pixels, as in participant.qss
_ROWS_UNDER_HEADER = 8  # the header is repeated, so that a long grid never scrolls it out of view


def _words(text: str, name: str, side: Qt.AlignmentFlag) -> QLabel:
    widget = label(text, name)
    widget.setAlignment(side)
    widget.setMinimumWidth(1)  # so that a long word never makes its column wider than the others
    return widget


def _row(widgets: Sequence[QWidget], width: int = 0) -> QHBoxLayout:
    """Lays widgets out with equal widths: `width` each or, by default, all that there is."""
    row = QHBoxLayout()
    row.setSpacing(_GAP)
    for widget in widgets:
        if width:
            widget.setFixedWidth(width)
        row.addWidget(widget, 0 if width else 1)
    return row


def _column_width(question: Question) -> int:
    return min(_WIDEST_COLUMN, _COLUMNS_WIDTH // question.points - _GAP)


def _fits_columns(grid: Question) -> bool:
    """Returns whether the items can share one header, with each of its words whole above its point."""
    if (
        grid.kind != "likert"
        or grid.points > _MOST_COLUMNS
        or any(item.low or item.high for item in grid.items)
    ):
        return False
    font = QFont()
    font.setPixelSize(_ANCHOR_FONT)
    words = " ".join(grid.labels or grid.ends).split()
    return all(QFontMetrics(font).horizontalAdvance(word) <= _column_width(grid) for word in words)


def _point_labels(question: Question, side: Qt.AlignmentFlag) -> list[QLabel]:
    texts = question.labels or (question.low, *[""] * (question.points - 2), question.high)
    return [_words(text, "anchor", Qt.AlignmentFlag.AlignHCenter | side) for text in texts]


class QuestionField(QWidget):
    """Takes the reply to one question, or to one item of a grid."""

    def __init__(self, question: Question, heading: QLabel, in_columns: bool, right_to_left: bool) -> None:
        """With `in_columns`, the points stand beside the heading, under the header of a grid."""
        super().__init__()
        self.question = question
        self._options = question.options or tuple(map(str, question.scale))
        self.choices = QButtonGroup(self)
        self.text_box: QPlainTextEdit | None = None
        self.slider: RatingSlider | None = None
        # These are sides of the screen, since a label would otherwise align by its own language.
        left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute
        self._first_side, self._last_side = (right, left) if right_to_left else (left, right)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 2)
        if in_columns:
            row = _row(self._points(), _column_width(question))
            row.insertWidget(0, heading, 1)
            layout.addLayout(row)
            return
        layout.addWidget(heading)
        heading.setVisible(bool(heading.text()))
        if question.kind == "text":
            self.text_box = QPlainTextEdit(tabChangesFocus=True)
            self.text_box.setFixedHeight(90)
            layout.addWidget(self.text_box)
        elif question.kind == "choice":
            for number, option in enumerate(self._options):
                self.choices.addButton(radio := QRadioButton(literal(option)), number)
                layout.addWidget(radio)
        else:
            self._add_scale(layout, is_word_pair=not heading.text())

    def _add_scale(self, layout: QVBoxLayout, is_word_pair: bool) -> None:
        question, name = self.question, "item" if is_word_pair else "anchor"
        if question.kind == "likert" and question.points <= _MOST_BETWEEN_WORDS and not question.labels:
            row, middle = _row(self._points(), 52), Qt.AlignmentFlag.AlignVCenter
            row.insertSpacing(0, 10)
            row.insertWidget(0, _words(question.low, name, self._last_side | middle), 1)
            row.addSpacing(10)
            row.addWidget(_words(question.high, name, self._first_side | middle), 1)
            layout.addLayout(row)
            return
        if question.kind == "slider":
            self.slider = RatingSlider(len(self._options))
            layout.addWidget(self.slider)
        else:
            layout.addLayout(_row(self._points()))
        if question.labels:
            layout.addLayout(_row(_point_labels(question, Qt.AlignmentFlag.AlignTop)))
        else:
            ends = [
                _words(question.low, name, self._first_side),
                _words(question.high, name, self._last_side),
            ]
            layout.addLayout(_row(ends))
        layout.addSpacing(10)

    def _points(self) -> list[QWidget]:
        for number, option in enumerate(self._options):
            self.choices.addButton(point := button(option, lambda: None, "point"), number)
            point.setCheckable(True)
            point.setLayoutDirection(Qt.LayoutDirection.LeftToRight)  # a minus sign stays before its number
        return list(self.choices.buttons())

    @property
    def value(self) -> str:
        """The reply as it is stored, or "" if there is none."""
        if self.text_box:
            return self.text_box.toPlainText().strip()
        if self.slider:
            return self._options[self.slider.value()] if self.slider.rated else ""
        return self._options[self.choices.checkedId()] if self.choices.checkedButton() else ""

    def mark_if_missing(self) -> bool:
        missing = self.question.required and not self.value
        for each in self.findChildren(QLabel):
            mark(each, "missing", missing)
        return missing


class QuestionBlock(QWidget):
    """One question of the script. With items it is a grid: a stem, and under that a field for each item."""

    def __init__(self, question: Question, note: str = "") -> None:
        """A `note`, such as "optional", follows the question's text."""
        super().__init__()
        direction = layout_direction(
            " ".join(f"{each.text} {' '.join(each.ends)}" for each in question.asked)
        )
        self.setLayoutDirection(direction)
        right_to_left = direction == Qt.LayoutDirection.RightToLeft
        heading = label(f"{question.text} ({note})".strip() if note else question.text, "question")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 0, 6)
        layout.setSpacing(4)
        if not question.items:
            self.fields = [QuestionField(question, heading, False, right_to_left)]
            layout.addWidget(self.fields[0])
            return
        if heading.text():
            layout.addWidget(heading)
            layout.addSpacing(6)
        in_columns = _fits_columns(question)
        self.fields = []
        for number, (item, asked) in enumerate(zip(question.items, question.asked, strict=True)):
            if in_columns and any(question.ends) and number % _ROWS_UNDER_HEADER == 0:
                header = _row(_point_labels(question, Qt.AlignmentFlag.AlignBottom), _column_width(question))
                header.insertStretch(0, 1)
                layout.addLayout(header)
            self.fields.append(QuestionField(asked, label(item.text, "item"), in_columns, right_to_left))
            layout.addWidget(self.fields[-1])


def question_blocks(questions: Sequence[Question], optional: str) -> list[QuestionBlock]:
    """Where only some questions are required, the others are marked with the word `optional`."""
    mixed = len({question.required for question in questions}) > 1
    return [QuestionBlock(each, optional if mixed and not each.required else "") for each in questions]
