"""A statement on a consent form, which the participant must tick."""

from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QWidget

from sirl_desktop.scene.direction import layout_direction
from sirl_desktop.scene.widgets import label, mark


class TickBox(QWidget):
    """The statement is a label beside the box, because a QCheckBox cannot wrap its own text."""

    def __init__(self, statement: str) -> None:
        super().__init__()
        self.statement, self.box, self._label = statement, QCheckBox(), label(statement, "item")
        self.box.setAccessibleName(statement)
        self.box.toggled.connect(lambda: mark(self._label, "missing", False))
        self.setLayoutDirection(layout_direction(statement))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.box)
        row.addWidget(self._label, 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.box.toggle()

    def mark_if_missing(self) -> bool:
        mark(self._label, "missing", not self.box.isChecked())
        return not self.box.isChecked()
