"""Shows a `Chart`."""

import textwrap
from collections import deque
from collections.abc import Sequence
from html import escape
from typing import ClassVar

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QGridLayout, QSizePolicy, QWidget
from shiboken6 import isValid

from learning.arrays import Floats
from sirl_desktop.results.views.tables import Chart
from sirl_desktop.scene.widgets import label
from sirl_desktop.workbench.widgets.layouts import column, panel

_SYMBOLS = {"o": "●", "s": "■", "d": "◆", "t1": "▲", "t": "▼", "+": "✚", "x": "✖"}  # pyqtgraph's, and as text


def _scaled(chart: Chart, values: ArrayLike) -> Floats:
    return np.log10(np.maximum(values, 1e-30)) if chart.log_y else np.asarray(values, float)


def _colour(name: str) -> QColor:
    """The series' colours were chosen for paper, and the darker ones would vanish on the dark theme."""
    colour = QColor(name)
    if QApplication.palette().base().color().lightnessF() < 0.5:
        colour.setHslF(colour.hslHueF(), colour.hslSaturationF(), max(colour.lightnessF(), 0.55))
    return colour


def _symbol(chart: Chart, number: int) -> str:
    return list(_SYMBOLS)[number % len(_SYMBOLS)] if chart.needs_legend else "o"


class ChartFrame(QWidget):
    """The plot alone, without its title, note or legend.

    Frames are filled one in each turn of the event loop, since a page of plots would hold the window.
    """

    _waiting: ClassVar[deque["ChartFrame"]] = deque()

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart, self._place = chart, column()
        self.setLayout(self._place)
        self.setMinimumSize(200, 200)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._waiting.append(self)
        if len(self._waiting) == 1:
            QTimer.singleShot(1, self._fill_next)

    @classmethod
    def _fill_next(cls) -> None:
        frame = cls._waiting.popleft()
        if cls._waiting:
            QTimer.singleShot(1, cls._fill_next)
        if isValid(frame):  # its page may have been drawn anew since
            frame._place.addWidget(_plot(frame._chart))


def _plot(chart: Chart) -> QWidget:
    plot = pg.PlotWidget(background=QApplication.palette().base().color(), enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.setAntialiasing(True)
    plot.getPlotItem().layout.setContentsMargins(6, 8, 10, 4)
    plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    _set_axes(plot, chart)
    for number, series in enumerate(chart.series):
        x, y = (
            np.array(chart.positions(series)),
            _scaled(chart, [point.value for point in series.points.values()]),
        )
        low, high = _scaled(chart, [point.bounds for point in series.points.values()]).T
        colour, pale = _colour(series.colour), _colour(series.colour)
        pale.setAlpha(120)
        dots_x, dots_y = chart.scatter(series)
        plot.addItem(pg.ScatterPlotItem(dots_x, _scaled(chart, dots_y), size=5, pen=None, brush=pale))
        plot.addItem(pg.ErrorBarItem(x=x, y=y, top=high - y, bottom=y - low, pen=pg.mkPen(colour, width=1.5)))
        line = None if chart.categories else pg.mkPen(colour, width=2)
        plot.plot(
            x,
            y,
            pen=line,
            symbol=_symbol(chart, number),
            symbolBrush=colour,
            symbolPen=None,
            symbolSize=10,
            antialias=True,
        )
    return plot  # type: ignore[no-any-return]


def _set_axes(plot: pg.PlotWidget, chart: Chart) -> None:
    palette = QApplication.palette()
    ink, faint = palette.text().color(), palette.placeholderText().color()
    for side, text in (("left", chart.y_label), ("bottom", chart.x_label)):
        axis = plot.getAxis(side)
        axis.enableAutoSIPrefix(False)
        axis.setLabel(escape(text))
        axis.setPen(faint)
        axis.setTextPen(ink)
        axis.setStyle(maxTickLevel=1)
    low, high = _scaled(chart, chart.y_range())
    plot.setYRange(low, high, padding=0)
    if chart.log_y:
        steps, powers = (1,) if high - low > 2 else (1, 2, 5), range(int(low) - 2, int(high) + 2)
        ticks = [(np.log10(step) + power, f"{step * 10.0**power:.3g}") for power in powers for step in steps]
        plot.getAxis("left").setTicks([ticks])
    elif chart.shares:
        plot.getAxis("left").setTicks([[(tenths / 10, f"{10 * tenths}%") for tenths in range(0, 11, 2)]])
    if chart.marks:
        # Their names stand on an axis of their own, where no data can be.
        levels = _scaled(chart, list(chart.marks.values()))
        for level in levels:
            plot.addItem(pg.InfiniteLine(level, 0, pg.mkPen(faint, style=Qt.PenStyle.DashLine)))
        plot.showAxis("right")
        beside = plot.getAxis("right")
        beside.setTicks(
            [[(level, name.replace(" ", "\n")) for level, name in zip(levels, chart.marks, strict=True)]]
        )
        beside.setStyle(tickLength=0, hideOverlappingLabels=False)
        beside.setPen(pg.mkPen(None))
        beside.setTextPen(faint)
    numbers = [(x, f"{x:g}") for x in sorted({x for series in chart.series for x in series.points})]
    places = [
        (float(x), textwrap.fill(name, 12, break_long_words=False)) for x, name in enumerate(chart.categories)
    ] or numbers
    lines = max(text.count("\n") for _, text in places) + 1 + bool(chart.x_label)
    plot.getAxis("bottom").setTicks([places])
    plot.getAxis("bottom").setHeight(8 + lines * plot.fontMetrics().height())
    plot.setXRange(places[0][0] - 0.5, places[-1][0] + 0.5, padding=0)


def chart_row(charts: Sequence[Chart]) -> QWidget:
    """Side by side, under one legend. A chart with nothing to show says why instead."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(12)
    for x, chart in enumerate(charts):
        note = label(chart.note, "quiet")
        note.setAlignment(Qt.AlignmentFlag.AlignTop)
        grid.addWidget(label(chart.title, "heading"), 0, x)
        grid.addWidget(ChartFrame(chart) if chart.series else note, 1, x)
        if chart.series:
            grid.addWidget(note, 2, x)
        grid.setColumnStretch(x, max(3, len(chart.categories) + 1) if chart.series else 2)
    grid.setRowStretch(1, 1)
    fullest = max(
        (each for each in charts if each.needs_legend), key=lambda each: len(each.series), default=None
    )
    if fullest is None:
        return panel(column(grid))
    entries = [
        f'<span style="color:{_colour(each.colour).name()}">{_SYMBOLS[_symbol(fullest, number)]}</span> '
        f"{escape(each.label)}"
        for number, each in enumerate(fullest.series)
    ]
    legend = label(" &nbsp; &nbsp; ".join(entries))
    legend.setTextFormat(Qt.TextFormat.RichText)
    return panel(column(legend, grid, grows=grid))
