"""Charts drawn for print."""

import io
from contextlib import chdir
from pathlib import Path
from typing import Literal

from sirl_desktop.results.views.tables import Chart

# On import it obeys a matplotlibrc in the working directory, which may be a stranger's study.
with chdir(Path(__file__).parent):
    import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

_MARKERS = "osD^vPX"  # so that series stay apart in black and white


def render(chart: Chart, stamp: str, form: Literal["svg", "pdf"]) -> bytes:
    """`stamp` says whose answers these are, so that the figure still says so once it is on its own."""
    with mpl.rc_context({"font.size": 9, "pdf.fonttype": 42, "text.parse_math": False}):
        figure = Figure((max(4.6, 1.25 * len(chart.categories)), 3.5), layout="constrained")
        axes = figure.subplots()
        for number, series in enumerate(chart.series):
            points = list(series.points.values())
            errors = [[abs(point.value - point.bounds[side]) for point in points] for side in (0, 1)]
            style = _MARKERS[number % len(_MARKERS)] + ("" if chart.categories else "-")
            values = [point.value for point in points]
            axes.errorbar(
                chart.positions(series),
                values,
                errors,
                fmt=style,
                color=series.colour,
                label=series.label,
                capsize=2,
                markersize=5,
            )
        for name, level in chart.marks.items():
            axes.axhline(level, color="0.45", linestyle="--", linewidth=0.8)
            axes.annotate(
                name,
                (0.01, level),
                (0, 2),
                xycoords=("axes fraction", "data"),
                textcoords="offset points",
                color="0.35",
                size=8,
            )
        if chart.log_x:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
        if chart.categories:
            axes.set_xticks(
                range(len(chart.categories)), [each.replace(", ", ",\n") for each in chart.categories]
            )
            axes.set_xlim(-0.6, len(chart.categories) - 0.4)
        else:
            axes.set_xticks(sorted({x for series in chart.series for x in series.points}))
        if chart.log_y:
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter(LogFormatter())
        axes.set_ylim(chart.y_range(*axes.get_ylim()))
        axes.set(title=f"{chart.title}\n({stamp})", xlabel=chart.x_label, ylabel=chart.y_label)
        axes.spines[["top", "right"]].set_visible(False)
        if chart.needs_legend:
            figure.legend(
                loc="outside lower center",
                ncols=min(4, len(chart.series)),
                frameon=False,
                fontsize=8,
                columnspacing=1,
            )
        content = io.BytesIO()
        figure.savefig(content, format=form)
    return content.getvalue()
