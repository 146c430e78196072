"""One question of a questionnaire."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QPlainTextEdit, QRadioButton, QVBoxLayout, QWidget

from sirl_desktop.scene.direction import layout_direction
from sirl_desktop.scene.widgets import button, label, literal, mark
from sirl_desktop.study.script.phases import Question


class QuestionField(QWidget):
    def __init__(self, question: Question, note: str = "") -> None:
        super().__init__()
        self.question = question
        self.setLayoutDirection(layout_direction(question.text))
        self._heading = label(f"{question.text} ({note})" if note else question.text, "question")
        self._options = question.options or tuple(str(point + 1) for point in range(question.points))
        self.choices = QButtonGroup(self)
        self.text_box: QPlainTextEdit | None = None
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 8, 0, 8)
        layout.addWidget(self._heading)
        if question.kind == "text":
            self.text_box = QPlainTextEdit(tabChangesFocus=True)
            self.text_box.setFixedHeight(90)
            layout.addWidget(self.text_box)
        elif question.kind == "choice":
            for number, option in enumerate(self._options):
                self.choices.addButton(radio := QRadioButton(literal(option)), number)
                layout.addWidget(radio)
        else:
            layout.addLayout(self._scale())

    def _scale(self) -> QHBoxLayout:
        row = QHBoxLayout()
        low, high = label(self.question.low, "quiet"), label(self.question.high, "quiet")
        low.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        row.addWidget(low, 1)
        for number, option in enumerate(self._options):
            self.choices.addButton(point := button(option, lambda: None), number)
            point.setCheckable(True)
            row.addWidget(point)
        row.addWidget(high, 1)
        return row

    @property
    def value(self) -> str:
        if self.text_box:
            return self.text_box.toPlainText().strip()
        return self._options[self.choices.checkedId()] if self.choices.checkedButton() else ""

    def mark_if_missing(self) -> bool:
        missing = self.question.required and not self.value
        mark(self._heading, "missing", missing)
        return missing
