"""The results as tidy CSV: one row for each value, each plotted point and each claim."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

from learning.experiments.measurements import Panel, Results, by_seed
from learning.experiments.plan import Plan
from learning.experiments.verdicts import verdicts
from sirl_desktop.disk.atomic import replacing

Row = Sequence[object]


def _values(results: Results) -> Iterator[Row]:
    yield "world method budget seed left_out measure amount frozen subject item value".split()  # noqa: SIM905
    for measurement, values in results.items():
        spec, *rest = astuple(measurement)
        yield from ([*spec, *rest, item, f"{value:.6g}"] for item, value in enumerate(values))


def _points(panels: Sequence[Panel], results: Results) -> Iterator[Row]:
    yield ["figure", "world", "measure", "series", "x", "seeds", "mean", "sd", "lowest", "highest"]
    for panel in (each for each in panels if each.drawing == "chart"):
        for curve in panel.curves:
            for x, measurements in curve.points.items():
                if len(values := by_seed(measurements, results)):
                    spread = f"{values.std(ddof=1):.4g}" if len(values) > 1 else None
                    where = [panel.name, panel.world, measurements[0].measure, curve.label]
                    mean, low, high = (f"{each:.4g}" for each in (values.mean(), values.min(), values.max()))
                    place = panel.categories[x] if panel.categories else x
                    yield [*where, place, len(values), mean, spread, low, high]


def _claims(plan: Plan, results: Results) -> Iterator[Row]:
    yield ["section", "world", "claim", "verdict", "seeds_for", "seeds", "evidence"]
    for each in verdicts(plan, results):
        claim = each.claim
        yield [claim.section, each.world, claim.text, each.text, each.seeds_for, each.seeds, each.evidence]


def _write(path: Path, preset: str, rows: Iterable[Row]) -> Path:
    header, *body = rows
    # The byte order mark is what makes Excel read UTF-8.
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([[*header, "preset"], *([*row, preset] for row in body)])
    return path


def write_tables(folder: Path, plan: Plan, panels: Sequence[Panel], results: Results) -> list[Path]:
    tables = {
        "values": _values(results),
        "points": _points(panels, results),
        "claims": _claims(plan, results),
    }
    return [_write(folder / f"{name}.csv", plan.preset, rows) for name, rows in tables.items()]
