"""Tables and charts as plain data, so that the terminal, the workbench and the report show the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from learning.arrays import Floats
from sirl_desktop.results.statistics import Estimate
from sirl_desktop.results.views.wording import NOTHING

# Okabe and Ito's palette, in the order of the table of encoders.
SERIES_COLOURS = ("#0072b2", "#56b4e9", "#cc79a7", "#e69f00", "#009e73", "#d55e00", "#8c8c8c")


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""

    def without_empty_columns(self) -> "Table":
        kept = [x for x in range(len(self.header)) if any(row[x] not in ("", NOTHING) for row in self.rows)]
        header, *rows = ([row[x] for x in kept] for row in (self.header, *self.rows))
        return Table(self.title, header, rows, self.note)


@dataclass(frozen=True)
class Series:
    label: str
    colour: str
    points: dict[float, Estimate]  # by x
    individuals: dict[float, Sequence[float]] = field(default_factory=dict)  # by x: each person's own value


@dataclass(frozen=True)
class Chart:
    """Lines over a numeric x or, where there are `categories`, a mark for each series at x = 0, 1, ..."""

    title: str
    x_label: str
    y_label: str
    series: list[Series]
    categories: list[str] = field(default_factory=list)
    marks: dict[str, float] = field(default_factory=dict)  # labelled levels, such as chance
    log_y: bool = False
    note: str = ""
    log_x: bool = False  # in print
    shares: bool = False  # y is an accuracy or another share, from 0 to 1

    def y_range(self) -> tuple[float, float]:
        """Wide enough that noise cannot look like a difference: up to 1 for shares, a decade for errors."""
        values = [
            *self.marks.values(),
            *(bound for each in self.series for point in each.points.values() for bound in point.bounds),
            *(value for each in self.series for values in each.individuals.values() for value in values),
        ]
        if self.shares:
            low = min(values) if self.marks else 0
            return low - 0.04, 1.02
        if not self.log_y:
            room = 0.05 * (np.ptp(values) or 1)
            return min(values) - room, max(values) + room
        high = max(*values, 1e-12)
        return max(min(*values, high / 10), high * 1e-9) / 1.3, high * 1.3

    @property
    def needs_legend(self) -> bool:
        return not self.categories or any(
            list(each.points) != [x] for x, each in enumerate(self.series) if len(self.series) > 1
        )

    def positions(self, series: Series) -> list[float]:
        """Where its points go along x. Series that share a category stand side by side."""
        if not self.categories:
            return list(series.points)
        return [
            x + 0.7 * ((peers.index(series) + 0.5) / len(peers) - 0.5)
            for x in series.points
            if (peers := [each for each in self.series if x in each.points])
        ]

    def scatter(self, series: Series) -> tuple[Floats, Floats]:
        """The x and y of a series' individuals, spread out just to the left of their mean."""
        xs, ys = [np.zeros(0)], [np.zeros(0)]
        for x, position in zip(series.points, self.positions(series), strict=True):
            values = np.asarray(series.individuals.get(x, ()), float)
            width = 0.25 / sum(x in each.points for each in self.series)
            xs.append(position - width * np.linspace(0.35, 1.2, len(values)))
            ys.append(values)
        return np.concatenate(xs), np.concatenate(ys)

    def table(self) -> Table:
        xs, form = sorted({x for each in self.series for x in each.points}), ".3g" if self.log_y else ".3f"
        header = [
            self.x_label or "Method",
            *(self.categories[int(x)] if self.categories else f"{x:g}" for x in xs),
        ]
        rows = [
            [each.label, *(each.points[x].text(form) if x in each.points else NOTHING for x in xs)]
            for each in self.series
        ]
        return Table(self.title, header, rows, self.note)


@dataclass(frozen=True)
class Section:
    """One of the findings' questions."""

    name: str  # of its figure's file
    question: str
    answer: str
    chart: Chart | None = None
    tables: list[Table] = field(default_factory=list)
