"""The first frame of each previewed trajectory's clip, so that a wrong pairing or camera shows at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sirl_desktop.scene.view import PANE_GAP


class StillRow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.images: list[QImage] = []
        self.setToolTip("Participants see these clips. The 3D view shows what the learner is given.")
        self.hide()

    def show_stills(self, stills: Sequence[NDArray[np.uint8]]) -> None:
        """Each is (height, width, 4) BGRA, and stands over its own pane. With none, the row takes no room."""
        self.images = [
            QImage(each.data, each.shape[1], each.shape[0], QImage.Format.Format_RGB32).copy()
            for each in stills
        ]
        self.setVisible(bool(stills))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        across = (self.width() + PANE_GAP) // max(1, len(self.images))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for number, image in enumerate(self.images):
                pane = QRect(number * across, 0, across - PANE_GAP, self.height())
                place = QRect(
                    pane.topLeft(), image.size().scaled(pane.size(), Qt.AspectRatioMode.KeepAspectRatio)
                )
                place.moveCenter(pane.center())
                painter.drawImage(place, image)
