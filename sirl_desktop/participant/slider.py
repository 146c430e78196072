"""A slider on which a participant gives a rating."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QWheelEvent

from sirl_desktop.scene.widgets import SLIDER_HANDLE, JumpingSlider, mark

_MOST_TICKS = 21  # a finer scale is drawn as a plain line


class RatingSlider(JumpingSlider):
    """It has no handle until it is used, so no start value sways the rating or passes for one."""

    def __init__(self, positions: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setObjectName("rating")
        self.setRange(0, positions - 1)
        self.setValue(self.maximum() // 2)  # the arrow keys start from here
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(36)
        self.rated = False
        self.sliderPressed.connect(self._show_handle)
        self.actionTriggered.connect(self._show_handle)

    def _show_handle(self) -> None:
        self.rated = True
        mark(self, "rated", True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
        else:
            event.ignore()  # Down and Page Down scroll the page, and must not change the rating

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling down the page must not change a rating

    def paintEvent(self, event: QPaintEvent) -> None:
        gaps = self.maximum() if self.maximum() < _MOST_TICKS else 1
        with QPainter(self) as painter:
            for tick in range(gaps + 1):
                x = (SLIDER_HANDLE // 2 - 1) + round(tick * (self.width() - SLIDER_HANDLE) / gaps)
                reach = 12 if 2 * tick in (0, gaps, 2 * gaps) else 7  # the ends and the middle are longer
                painter.fillRect(x, self.height() // 2 - reach, 2, 2 * reach, QColor("#7d8797"))
        super().paintEvent(event)
