"""Draws a panel of an experiment as SVG or PDF."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Literal

from learning.experiments.measurements import Measurement, Panel, Results, by_seed
from learning.experiments.plan import Plan
from learning.experiments.verdicts import at_full_scale
from learning.experiments.worlds import WORLDS
from sirl_desktop.exchange.figures import render
from sirl_desktop.exchange.reproduction.neighbours import draw_neighbours
from sirl_desktop.results.statistics import Estimate
from sirl_desktop.results.views.tables import SERIES_COLOURS, Chart, Series

Form = Literal["svg", "pdf"]
_METHODS = (
    "sirl",
    "sirl-vae",
    "vae",
    "single-pref",
    "multi-pref-10",
    "multi-pref-50",
    "random",
    "sirl-fast",
    "pca",
)
COLOURS = dict(zip(_METHODS, (*SERIES_COLOURS[:7], "#000000", "#8c6d31"), strict=True))
COLOURS["bc"] = COLOURS["single-pref"]  # no figure shows both
SPARE_COLOURS = ("#5e3c99", "#e7298a", "#66a61e", "#a6cee3")


def stamp(plan: Plan, panel: Panel) -> str:
    """Returns the caption that says how a figure was made, which it needs once it is copied elsewhere."""
    size = "thesis scale" if at_full_scale(plan, panel.world) else "reduced scale"
    return f"simulated; {plan.preset} preset; {size}"


def estimate(measurements: Sequence[Measurement], results: Results) -> Estimate | None:
    """Returns the mean and range over seeds. There are too few seeds for a confidence interval."""
    values = by_seed(measurements, results)
    return Estimate(value=values.mean(), low=values.min(), high=values.max()) if len(values) else None


def draw_chart(panel: Panel, results: Results, stamp: str, form: Form) -> bytes:
    spare, series = cycle(SPARE_COLOURS), []
    for curve in panel.curves:
        points = {float(x): found for x, each in curve.points.items() if (found := estimate(each, results))}
        # The legend has no room for the word, so a star stands for it.
        label = curve.label.replace(", unfrozen", "*")
        series.append(Series(label, COLOURS.get(curve.method or "") or next(spare), points))
    seeds = len({measurement.spec.seed for measurement in panel.measurements()})
    notes = f"mean and range of {seeds} seeds" if seeds > 1 else "one seed"
    if any(each.label.endswith("*") for each in series):
        notes += "; * unfrozen"
    title, categories = f"{panel.title}: {WORLDS[panel.world].label}", list(panel.categories)
    chart = Chart(title, panel.x_label, panel.y_label, series, categories, log_x=panel.log_x)
    return render(chart, f"{stamp};\n{notes}", form, titled=True)


DRAWINGS: dict[str, Callable[[Panel, Results, str, Form], bytes]] = {
    "chart": draw_chart,
    "grid-neighbours": draw_neighbours,
}
