"""Tables and charts as plain data, so that the terminal, the workbench and the report show the same."""

from dataclasses import dataclass, field

from pydantic import BaseModel

from learning.worlds.pool import Pool

NOTHING = "–"
# Okabe and Ito's palette, in the order of the table of encoders.
SERIES_COLOURS = ("#0072b2", "#56b4e9", "#cc79a7", "#e69f00", "#009e73", "#d55e00", "#8c8c8c")


class Estimate(BaseModel):
    value: float
    low: float | None = None
    high: float | None = None

    @property
    def bounds(self) -> tuple[float, float]:
        return (self.value, self.value) if self.low is None or self.high is None else (self.low, self.high)

    def text(self, form: str) -> str:
        interval = "" if self.low is None else f" [{self.low:{form}}, {self.high:{form}}]"
        return f"{self.value:{form}}{interval}"


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


@dataclass(frozen=True)
class Series:
    label: str
    colour: str
    points: dict[float, Estimate]  # by x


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
    shares: bool = False  # y is an accuracy, from 0 to 1

    def y_range(self, low: float, high: float) -> tuple[float, float]:
        """`low` to `high`, less what no value can reach, but for room to draw a mark at the very end."""
        room = 0.03 * (min(high, 1) - max(low, 0))
        return (max(low, -room), min(high, 1 + room)) if self.shares else (low, high)

    @property
    def needs_legend(self) -> bool:
        return not self.categories or any(
            len(each.points) > 1 or list(each.points) != [x] for x, each in enumerate(self.series)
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

    def table(self) -> Table:
        xs = sorted({x for each in self.series for x in each.points})
        header = [
            self.x_label or "Method",
            *(self.categories[int(x)] if self.categories else f"{x:g}" for x in xs),
        ]
        rows = [
            [
                each.label,
                *(
                    each.points[x].text(".3g" if self.log_y else ".3f") if x in each.points else NOTHING
                    for x in xs
                ),
            ]
            for each in self.series
        ]
        return Table(self.title, header, rows, self.note)


def number(value: float | None, form: str) -> str:
    return NOTHING if value is None else format(value, form)


def plural(pool: Pool) -> str:
    return "states" if pool.noun == "state" else "trajectories"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
