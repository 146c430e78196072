"""Shows a `Chart`."""

from collections.abc import Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QGridLayout, QSizePolicy, QWidget

from learning.arrays import Floats
from sirl_desktop.results.views.tables import Chart
from sirl_desktop.scene.widgets import label
from sirl_desktop.workbench.widgets.layouts import column, panel

_SYMBOLS = ("o", "s", "d", "t1", "t", "+", "x")


def _plot(chart: Chart) -> QWidget:
    palette = QApplication.palette()
    ink, faint = palette.text().color(), palette.placeholderText().color()
    plot = pg.PlotWidget(background=palette.base().color(), enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.setAntialiasing(True)
    plot.getPlotItem().layout.setContentsMargins(6, 8, 10, 8)
    plot.setMinimumSize(200, 220)
    plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def scaled(values: object) -> Floats:
        return np.log10(np.maximum(values, 1e-30)) if chart.log_y else np.asarray(values, float)  # type: ignore[call-overload]

    levels = list(scaled(list(chart.marks.values())))
    for (name, _), level in zip(chart.marks.items(), levels, strict=True):
        options = {"position": 0.01, "color": faint, "anchors": [(0, 0.85), (0, 0.85)]}
        plot.addItem(
            pg.InfiniteLine(
                level, 0, pg.mkPen(faint, style=Qt.PenStyle.DashLine), label=name, labelOpts=options
            )
        )
    for number, series in enumerate(chart.series):
        x, y = np.array(chart.positions(series)), scaled([point.value for point in series.points.values()])
        low, high = scaled([point.bounds for point in series.points.values()]).T
        pen, line = (
            pg.mkPen(series.colour, width=1.5),
            None if chart.categories else pg.mkPen(series.colour, width=2),
        )
        plot.addItem(pg.ErrorBarItem(x=x, y=y, top=high - y, bottom=y - low, pen=pen))
        symbol = _SYMBOLS[number % len(_SYMBOLS)]
        plot.plot(
            x,
            y,
            pen=line,
            symbol=symbol,
            symbolBrush=QColor(series.colour),
            symbolPen=None,
            symbolSize=11,
            antialias=True,
        )
        levels += [*low, *high]
    padding = 0.12 * (np.ptp(levels) or 1)
    plot.setYRange(*chart.y_range(min(levels) - padding, max(levels) + padding), padding=0)
    for side, text in (("left", chart.y_label), ("bottom", chart.x_label)):
        axis = plot.getAxis(side)
        axis.enableAutoSIPrefix(False)
        axis.setLabel(escape(text))
        axis.setPen(faint)
        axis.setTextPen(ink)
        axis.setStyle(maxTickLevel=1)
    if chart.log_y:
        steps = (
            (1,)
            if np.ptp(levels) > 2
            else (1, 2, 5)
            if np.ptp(levels) > 0.6
            else (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
        )
        powers = range(int(min(levels)) - 2, int(max(levels)) + 2)
        plot.getAxis("left").setTicks(
            [[(np.log10(step) + power, f"{step * 10.0**power:.3g}") for power in powers for step in steps]]
        )
    xs = sorted({x for series in chart.series for x in series.points})
    ticks = [(float(x), name.replace(", ", ",\n")) for x, name in enumerate(chart.categories)] or [
        (x, f"{x:g}") for x in xs
    ]
    plot.getAxis("bottom").setTicks([ticks])
    plot.getAxis("bottom").setHeight(40)
    plot.setXRange(ticks[0][0] - 0.5, ticks[-1][0] + 0.5, padding=0)
    return plot  # type: ignore[no-any-return]


def chart_row(charts: Sequence[Chart]) -> QWidget:
    """Side by side over one legend. A chart with nothing to show says why instead."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(12)
    for x, chart in enumerate(charts):
        note = label(chart.note, "quiet")
        note.setAlignment(Qt.AlignmentFlag.AlignTop)
        grid.addWidget(label(chart.title, "heading"), 0, x)
        grid.addWidget(_plot(chart) if chart.series else note, 1, x)
        if chart.series:
            grid.addWidget(note, 2, x)
        grid.setColumnStretch(x, max(3, len(chart.categories) + 1) if chart.series else 2)
    grid.setRowStretch(1, 1)
    fullest = max(charts, key=lambda chart: chart.needs_legend * len(chart.series))
    entries = [
        f'<span style="color:{each.colour}">{"●■◆▲▼✚✖"[number % len(_SYMBOLS)]}</span> {escape(each.label)}'
        for number, each in enumerate(fullest.series)
    ]
    legend = label(" &nbsp; &nbsp; ".join(entries))
    legend.setTextFormat(Qt.TextFormat.RichText)
    return panel(column(*[legend] * fullest.needs_legend, grid, grows=grid))
