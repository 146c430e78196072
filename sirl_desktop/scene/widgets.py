"""The small widgets of all windows. They show users' text as it is, never as markup or as a shortcut."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLabel, QPushButton, QSlider, QStyle, QWidget

from sirl_desktop.scene.direction import with_direction

SLIDER_HANDLE = 16  # its width in logical pixels, as in participant.qss


class _Label(QLabel):
    def setText(self, text: str) -> None:
        super().setText(with_direction(text) if self.textFormat() == Qt.TextFormat.PlainText else text)


def label(text: str = "", name: str = "", wrap: bool = True) -> QLabel:
    """Returns a label of plain text. Style sheets select it by `name`."""
    widget = _Label(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setText(text)
    widget.setObjectName(name)
    return widget


def rich_label(html: str = "", name: str = "") -> QLabel:
    """Returns a label for markup that the program has made itself."""
    widget = label(name=name)
    widget.setTextFormat(Qt.TextFormat.RichText)
    widget.setText(html)
    return widget


def mark(widget: QWidget, state: str, on: bool) -> None:
    """Sets a property that a style sheet selects, as in `[missing="true"]`, and restyles the widget."""
    widget.setProperty(state, on)
    widget.style().polish(widget)
    widget.update()


def literal(text: str) -> str:
    """Escapes text for a button or menu, which would take `&` for the mark of a shortcut."""
    return with_direction(text).replace("&", "&&")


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


class JumpingSlider(QSlider):
    """Jumps to where it is clicked, where a plain slider would step."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            x, span = round(event.position().x()) - SLIDER_HANDLE // 2, self.width() - SLIDER_HANDLE
            self.setSliderPosition(
                QStyle.sliderValueFromPosition(0, self.maximum(), x, span, self.isRightToLeft())
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)
