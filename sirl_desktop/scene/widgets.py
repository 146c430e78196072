"""Labels and buttons that show users' text as it is, never as markup or as a shortcut."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLabel, QPushButton


def label(text: str = "", name: str = "", wrap: bool = True) -> QLabel:
    """`name` is what style sheets know it by."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setObjectName(name)
    return widget


def literal(text: str) -> str:
    """For buttons and menus, which take `&` for the mark of a shortcut."""
    return text.replace("&", "&&")


class _Button(QPushButton):
    def setText(self, text: str) -> None:
        super().setText(literal(text))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The second click of a double click must not press the button that has taken the first one's place.
        if self.objectName() != "primary":
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.click()


def button(text: str, action: Callable[[], object], name: str = "") -> QPushButton:
    widget = _Button()
    widget.setText(text)
    widget.setObjectName(name)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.clicked.connect(lambda: action())
    return widget
