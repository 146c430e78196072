"""Runs a plan's experiments, and writes their figures, tables and settings to a folder."""

import json
import time
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from learning.batches import best_device
from learning.checks import look_up
from learning.encoders import ENCODERS
from learning.experiments.catalogue import EXPERIMENTS, panels_of
from learning.experiments.measurements import Panel
from learning.experiments.plan import Plan, make_plan, missing_world
from learning.experiments.runner import Status, measure_all
from sirl_desktop import __version__
from sirl_desktop.disk.atomic import replacing, write_text
from sirl_desktop.exchange.reproduction.charts import DRAWINGS, stamp
from sirl_desktop.exchange.reproduction.journal import Journal
from sirl_desktop.exchange.reproduction.records import write_tables
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.views.wording import duration

SECONDS_BETWEEN_REPORTS = 0.2


def reproduce(
    out: str | PathLike[str],
    experiments: Sequence[str] = (),
    plan: Plan | None = None,
    *,
    redo: Sequence[str] = (),
    workers: int | None = None,
    report: Report = ignore,
) -> list[Path]:
    """Measures whatever `out` does not hold yet, then writes figures and tables, and returns their paths.

    `experiments` defaults to all. The methods in `redo` are measured afresh, as a change of code requires.
    """
    folder, plan = Path(out), plan or make_plan()
    panels, journal = panels_of(plan, experiments), Journal(folder, plan)
    for method in redo:
        look_up(ENCODERS, method, "encoder")
    folder.mkdir(parents=True, exist_ok=True)
    for method in redo:
        journal.forget(method)
    measurements, reported = [measurement for panel in panels for measurement in panel.measurements()], 0.0

    def watch(status: Status) -> None:
        nonlocal reported
        if time.monotonic() - reported >= SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            left = "" if status.seconds_left is None else f"; about {duration(status.seconds_left)} left"
            report(Progress(status.fraction, status.doing + left))

    report(Progress(0, "Loading the worlds"))
    measure_all(plan, measurements, journal.keep, journal.read(measurements), watch, workers)
    report(Progress(1, "Drawing the figures"))
    results, written = journal.read(measurements), []
    for panel in panels:
        for form in ("svg", "pdf"):
            written.append(folder / f"{panel.name}.{form}")
            with replacing(written[-1]) as scratch:
                scratch.write_bytes(DRAWINGS[panel.drawing](panel, results, stamp(plan, panel), form))
    write_text(folder / "settings.json", json.dumps(_settings(plan, panels), indent=1, default=repr) + "\n")
    return [*written, *write_tables(folder, plan, panels, results), folder / "settings.json"]


def reproduce_job(
    out: Path,
    experiments: Sequence[str],
    options: Mapping[str, Any],
    redo: Sequence[str],
    workers: int | None,
    report: Report,
) -> tuple[list[Path], list[str]]:
    """Runs `reproduce` for a caller that must not import torch, and so passes `make_plan`'s `options`.

    It returns the written paths, and the reason for each world that was left out.
    """
    plan = make_plan(**options)
    written = reproduce(out, experiments, plan, redo=redo, workers=workers, report=report)
    wanted = {world for name in experiments or EXPERIMENTS for world in EXPERIMENTS[name].worlds}
    return written, [str(missing_world(world)) for world in plan.unavailable if world in wanted]


def _settings(plan: Plan, panels: Sequence[Panel]) -> dict[str, Any]:
    worlds: dict[str, Any] = {}
    for spec in (measurement.spec for panel in panels for measurement in panel.measurements()):
        if spec.world not in worlds:
            scale = plan.scales[spec.world]
            worlds[spec.world] = {
                "scale": scale.model_dump(),
                "reward": scale.reward_settings(),
                "policy": scale.policy_settings(),
                "encoders": {},
            }
        if spec.method not in (encoders := worlds[spec.world]["encoders"]):
            encoders[spec.method] = plan.encoder_settings(spec.world, spec.method)
    return {
        "version": 1,
        "program": __version__,
        "preset": plan.preset,
        "device": best_device(),
        "worlds": worlds,
    }
