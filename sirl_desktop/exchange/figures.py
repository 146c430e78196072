"""Charts drawn for print."""

import io
import textwrap
from contextlib import AbstractContextManager, chdir
from pathlib import Path
from typing import Literal

from sirl_desktop.results.views.tables import Chart

# On import it obeys a matplotlibrc in the working directory, which may be a stranger's study.
with chdir(Path(__file__).parent):
    import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

__all__ = ["Axes", "Figure", "PolyCollection", "print_style", "render"]
_MARKERS = "osD^vPX"  # so that series stay apart in black and white


def print_style() -> AbstractContextManager[None]:
    """Fonts that journals accept. A dollar sign in a name stays text."""
    return mpl.rc_context({"font.size": 9, "pdf.fonttype": 42, "text.parse_math": False})


def render(chart: Chart, stamp: str, form: Literal["svg", "pdf"], titled: bool = False) -> bytes:
    """`stamp` says whose answers these are, so that the figure still says so once it is on its own.

    A paper gives a figure its own caption, so the title is left out unless the figure is `titled`.
    """
    with print_style():
        figure = Figure((max(4.6, 1.25 * len(chart.categories)), 3.3), layout="constrained")
        axes = figure.subplots()
        _draw_series(axes, chart)
        for name, level in chart.marks.items():
            axes.axhline(level, color="0.45", linestyle="--", linewidth=0.8)
            # Beside the axes, where no data can be.
            beside = {"xycoords": ("axes fraction", "data"), "va": "center"}
            axes.annotate(name.replace(" ", "\n"), (1.01, level), color="0.35", size=8, **beside)  # type: ignore[arg-type]
        if chart.log_x:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
        if chart.categories:
            axes.set_xticks(
                range(len(chart.categories)), [textwrap.fill(each, 16) for each in chart.categories]
            )
            axes.set_xlim(-0.6, len(chart.categories) - 0.4)
        else:
            axes.set_xticks(sorted({x for series in chart.series for x in series.points}))
        if chart.log_y:
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter(NullFormatter())
        if titled:
            axes.set(title=f"{chart.title}\n({stamp})", ylabel=chart.y_label)
        else:
            axes.set(ylabel=f"{chart.y_label}\n({stamp})")
        axes.set(xlabel=chart.x_label, ylim=chart.y_range() if chart.series else None)
        axes.spines[["top", "right"]].set_visible(False)
        if chart.needs_legend:
            columns = min(4, len(chart.series))
            figure.legend(
                loc="outside lower center", ncols=columns, frameon=False, fontsize=8, columnspacing=1
            )
        content = io.BytesIO()
        figure.savefig(content, format=form)
    return content.getvalue()


def _draw_series(axes: Axes, chart: Chart) -> None:
    for number, series in enumerate(chart.series):
        points = list(series.points.values())
        marker = _MARKERS[number % len(_MARKERS)] if chart.needs_legend else "o"
        axes.scatter(*chart.scatter(series), s=9, color=series.colour, alpha=0.45, linewidths=0)
        axes.errorbar(
            chart.positions(series),
            [point.value for point in points],
            [[abs(point.value - point.bounds[side]) for point in points] for side in (0, 1)],
            fmt=marker if chart.categories else f"{marker}-",
            color=series.colour,
            label=series.label,
            capsize=2,
            markersize=5,
        )
