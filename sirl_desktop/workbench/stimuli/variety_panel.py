"""How each descriptor is spread over the pool, and which ones no study could tell apart."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from learning.arrays import Floats
from sirl_desktop.results.stimuli import PoolReview
from sirl_desktop.results.views.wording import sentence_case, with_unit
from sirl_desktop.scene.widgets import label
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel

_BARS = 20


class _Histogram(QWidget):
    def __init__(self, values: Floats) -> None:
        super().__init__()
        self._counts = np.histogram(values.astype(float), _BARS)[0]
        self.setMinimumSize(80, 26)

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width() / _BARS
        with QPainter(self) as painter:
            for place, count in enumerate(self._counts):
                height = max(self.height() * count / self._counts.max(), 1.0) if count else 0.0
                bar = QRectF(place * width, self.height() - height, width - 1, height)
                painter.fillRect(bar, self.palette().highlight())


class VarietyPanel(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)

    def show_review(self, review: PoolReview) -> None:
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        for place, measure in enumerate(review.measures.values()):
            values = measure.values[review.kept]
            low, high = (with_unit(each, measure.unit) for each in (values.min(), values.max()))
            name = label(sentence_case(measure.descriptor))
            name.setAccessibleDescription(measure.name)
            grid.addWidget(name, place, 0)
            grid.addWidget(_Histogram(values), place, 1)
            grid.addWidget(label(f"{low} to {high}", "quiet", wrap=False), place, 2)
        warnings = [label(text, "notice") for text in review.confound_warnings()]
        verdict = "A study can find only what varies here."
        if len(review.measures) > 1 and not warnings:
            verdict += " No two of these move so closely together that it could not tell them apart."
        advice = label(f"{verdict} The Dry run page says how many people it takes.", "quiet")
        self.setWidget(panel(column(*warnings, grid, advice, STRETCH, margin=6)))
