"""A map of the whole pool, a dot a trajectory."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from learning.arrays import Floats, Ints

_KEY_HEIGHT, _MARGIN = 26, 22  # the margin has room for the names of the axes


class PoolMap(QWidget):
    """Click to select, drag to pan, scroll to zoom, double-click to see it all.

    NumPy sets the dots' pixels directly, which keeps 100,000 of them smooth where a scatter plot is not.
    """

    selected = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(220, 220)
        self.setCursor(Qt.CursorShape.CrossCursor)
        red, green, blue = (
            pg.colormap.get("viridis").getLookupTable(nPts=256, alpha=False).astype(np.uint32).T
        )
        self._scale = 0xFF000000 | red << 16 | green << 8 | blue
        self._points, self._colours = np.zeros((2, 0), np.float32), np.zeros(0, np.uint32)
        self._kept: Ints = np.zeros(0, int)
        self.axis_names = ("", "")  # what increases to the right, and upwards
        self._marks: Sequence[tuple[int, str]] = ()
        self._zoom, self._shift, self._keyed = 1.0, QPointF(), False
        self._pressed_at = self._last_at = QPointF()

    def show_points(self, points: Floats, kept: Ints) -> None:
        """Draws the `kept` rows of (n, 2), to one scale on both axes so that distances can be compared."""
        self._kept, low, high = kept, points[kept].min(axis=0), points[kept].max(axis=0)
        self._points = np.ascontiguousarray(
            ((points - (low + high) / 2) / max((high - low).max(), 1e-12)).T, np.float32
        )
        self._marks, self._zoom, self._shift = (), 1.0, QPointF()
        self.colour_by(None)

    def colour_by(self, values: Floats | None) -> None:
        self._keyed = values is not None
        levels = (
            np.full(self._points.shape[1], 0.35)
            if values is None
            else (values - values[self._kept].min()) / max(np.ptp(values[self._kept]), 1e-12)
        )
        self._colours = self._scale[(255 * levels.clip(0, 1)).astype(int)]
        self.update()

    def mark(self, marks: Sequence[tuple[int, str]]) -> None:
        """Rings, each a trajectory and a colour."""
        self._marks = marks
        self.update()

    def places(self) -> tuple[Floats, Floats]:
        """x and y of each dot, in the widget's pixels."""
        height = self.height() - _KEY_HEIGHT
        span = self._zoom * (min(self.width(), height) - 2 * _MARGIN)
        return self._points[0] * span + (self.width() / 2 + self._shift.x()), (
            height / 2 + self._shift.y()
        ) - self._points[1] * span

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio, (x, y) = self.devicePixelRatio(), self.places()
        width, height = round(self.width() * ratio), round((self.height() - _KEY_HEIGHT) * ratio)
        in_view = (x >= 0) & (x < self.width() - 5) & (y >= 0) & (y < self.height() - _KEY_HEIGHT - 5)
        inside = self._kept[in_view[self._kept]]
        dot = round(ratio * (1 if len(inside) > 30_000 else 2 if len(inside) > 1500 else 4))
        pixels = np.full(height * width, self.palette().base().color().rgb(), np.uint32)
        corners = (y[inside] * ratio).astype(int) * width + (x[inside] * ratio).astype(int)
        pixels[corners[:, None] + (np.arange(dot)[:, None] * width + np.arange(dot)).ravel()] = self._colours[
            inside, None
        ]
        with QPainter(self) as painter:
            painter.drawImage(
                QRect(0, 0, self.width(), self.height() - _KEY_HEIGHT),
                QImage(pixels.data, width, height, QImage.Format.Format_RGB32),
            )
            if self._keyed:
                key = QRect(0, self.height() - _KEY_HEIGHT + 4, self.width(), _KEY_HEIGHT - 4)
                painter.drawImage(
                    key.adjusted(40, 6, -40, -6), QImage(self._scale.data, 256, 1, QImage.Format.Format_RGB32)
                )
                painter.drawText(key, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, "low")
                painter.drawText(key, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, "high")
            self._draw_axis_names(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for trajectory, colour in self._marks:
                painter.setPen(QPen(QColor("white"), 2))
                painter.setBrush(QColor(colour))
                painter.drawEllipse(QPointF(x[trajectory], y[trajectory]), 6, 6)

    def name_axes(self, rightwards: str, upwards: str) -> None:
        self.axis_names = rightwards, upwards
        self.update()

    def _draw_axis_names(self, painter: QPainter) -> None:
        (rightwards, upwards), align = self.axis_names, Qt.AlignmentFlag
        inside = QRect(6, 4, self.width() - 12, self.height() - _KEY_HEIGHT - 8)
        painter.setBackground(self.palette().base())
        painter.setBackgroundMode(Qt.BGMode.OpaqueMode)
        if upwards:
            painter.drawText(inside, align.AlignTop | align.AlignLeft, f"↑ {upwards}")
        if rightwards:
            painter.drawText(inside, align.AlignBottom | align.AlignRight, f"{rightwards} →")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._last_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._shift, self._last_at = self._shift + event.position() - self._last_at, event.position()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        x, y = self.places()
        if len(x) and (event.position() - self._pressed_at).manhattanLength() < 4:
            distances = (x - event.position().x()) ** 2 + (y - event.position().y()) ** 2
            self.selected.emit(int(self._kept[distances[self._kept].argmin()]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._zoom, self._shift, self._pressed_at = 1.0, QPointF(), QPointF(-99, -99)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        zoom = min(max(self._zoom * 1.002 ** event.angleDelta().y(), 1), 500)
        pointer = event.position() - QPointF(self.width(), self.height() - _KEY_HEIGHT) / 2
        self._zoom, self._shift = zoom, pointer + (self._shift - pointer) * (zoom / self._zoom)
        self.update()
