"""The study as one self-contained HTML file."""

import re
from base64 import b64encode
from collections import defaultdict
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2

from learning.errors import SirlError
from learning.resources import resource
from learning.rewards import DEFAULT_REWARD, REWARDS
from learning.worlds.pool import Pool
from sirl_desktop import __version__
from sirl_desktop.disk.atomic import filling, write_text
from sirl_desktop.exchange.figures import render
from sirl_desktop.exchange.questionnaires import questionnaire_tables
from sirl_desktop.exchange.reporting.departures import departures
from sirl_desktop.exchange.reporting.design import design_tables, script_changes, script_versions
from sirl_desktop.exchange.reporting.methods import methods_paragraphs
from sirl_desktop.exchange.reporting.pictures import draw_trajectories
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.analysis import Analysis, analyse_with, latest_analysis
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.curve import read_curve
from sirl_desktop.results.findings.questions import Findings
from sirl_desktop.results.fitting.executor import Executor
from sirl_desktop.results.methods import find_method
from sirl_desktop.results.records import Result
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.snapshot import Snapshot, take_snapshot
from sirl_desktop.results.training import Trainer
from sirl_desktop.results.views.comparisons import comparison_charts, comparison_tables, conditions_table
from sirl_desktop.results.views.findings import (
    analysis_remarks,
    example_caption,
    findings_sections,
    formulas_table,
)
from sirl_desktop.results.views.tables import Chart, Table
from sirl_desktop.results.views.training import (
    ACCURACY,
    FPE,
    TPA,
    curve_charts,
    recruiting_advice,
    results_table,
)
from sirl_desktop.results.views.wording import counted, plural
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.records import SessionKind

_CURVE_FILES = {
    FPE: "fpe-by-participants",
    TPA: "tpa-by-participants",
    ACCURACY: "triplet-accuracy-by-participants",
}
# Every file that a report may put in its folder of figures.
_FIGURE_FILE = re.compile(
    rf"(pattern|attended|people|rewards|fpe|tpa|{'|'.join(_CURVE_FILES.values())})\.(svg|pdf)|(stimulus|examples-\d+)\.png"
)


def write_report(
    folder: str | PathLike[str], out: str | PathLike[str], kind: SessionKind = "real", report: Report = ignore
) -> Path:
    """Uses the latest analysis, or runs the default one if that is stale. Returns the figures' folder."""
    target = Path(out).expanduser()
    if target.suffix.lower() not in (".html", ".htm"):
        raise SirlError(
            f"The report is an HTML file; give it a name such as report.html, not {target.name!r}."
        )
    figures, drawings = target.with_name(f"{target.stem}-figures"), Drawings(kind)
    with Study(folder) as study:
        snapshot = take_snapshot(study, Selection(kind=kind))
        snapshot.require_answers()
        with Executor(snapshot.pool, report) as executor:
            content = _content(study, snapshot, executor, drawings)
        Cache(study, snapshot).require_none_withdrawn(each.uuid for each in snapshot.overview.sessions)
    with filling(figures) as scratch:
        for name, picture in drawings.files.items():
            (scratch / name).write_bytes(picture)
        # An earlier report's figure may show someone who has since withdrawn.
        for path in figures.iterdir():
            if _FIGURE_FILE.fullmatch(path.name) and path.name not in drawings.files:
                path.unlink()
    template = resource("report.html.jinja").read_text(encoding="utf-8")
    write_text(
        target, jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(content)
    )
    return figures


class Drawings:
    """Draws the report's figures, keeps their files, and gives the template what it needs to embed them."""

    def __init__(self, kind: SessionKind) -> None:
        self._stamp = f"{kind} participants"
        self.files: dict[str, bytes] = {}

    def _kept(self, name: str, content: bytes) -> str:
        self.files[name] = content
        return b64encode(content).decode()

    def chart(self, name: str, chart: Chart) -> dict[str, str]:
        forms = {
            form: self._kept(f"{name}.{form}", render(chart, self._stamp, form)) for form in ("svg", "pdf")
        }
        return {"name": name, "title": chart.title, "note": chart.note} | forms

    def picture(self, name: str, pool: Pool, captions: list[tuple[int, str]], note: str) -> dict[str, str]:
        drawn = draw_trajectories(pool, [index for index, _ in captions], [text for _, text in captions])
        return {"png": self._kept(f"{name}.png", drawn), "note": note}


def _runnable(request: Request, snapshot: Snapshot) -> Request:
    """The same request on this snapshot, less any plug-in that this computer lacks."""
    methods = tuple(name for name in request.methods if find_method(snapshot, name)) or Request().methods
    reward = request.reward if request.reward in REWARDS else DEFAULT_REWARD
    settings = {name: each for name, each in request.settings.items() if name in (*methods, reward)}
    changes = {"selection": snapshot.selection, "methods": methods, "reward": reward, "settings": settings}
    return request.model_copy(update=changes)


def _current_analysis(study: Study, snapshot: Snapshot, executor: Executor, like: Request | None) -> Analysis:
    cache = Cache(study, snapshot)
    request = _runnable(like, snapshot) if like else Request(selection=snapshot.selection)
    stored = latest_analysis(cache)
    if stored and cache.is_current(stored.origin) and (like is None or stored.origin.request == request):
        return stored
    return analyse_with(Trainer(study, snapshot, request, executor))


def _result_tables(study: Study, cache: Cache, executor: Executor, analysis: Analysis) -> list[Table]:
    """Every current result, whether or not the analysis compared it; then each condition's."""
    snapshot, request = cache.snapshot, analysis.origin.request
    by_reward = defaultdict[str, dict[str, Result]](
        dict, {request.reward: {each.method: each for each in analysis.results}}
    )
    for result in cache.read_all("*", Result):
        if cache.is_current(result.origin):
            by_reward[result.reward].setdefault(result.method, result)
    tables = [results_table(list(results.values())) for results in by_reward.values()]
    for name in snapshot.overview.conditions:
        if (part := snapshot.narrowed(condition=name)).answers.entries:
            wanted = (
                _runnable(request, part) if len(part.answers.triplets) else Request(selection=part.selection)
            )
            tables.append(results_table(Trainer(study, part, wanted, executor).results()))
    return tables


def _content(study: Study, snapshot: Snapshot, executor: Executor, drawings: Drawings) -> dict[str, Any]:
    overview, cache = snapshot.overview, Cache(study, snapshot)
    analysis, unfiltered = _current_analysis(study, snapshot, executor, None), None
    results = _result_tables(study, cache, executor, analysis)
    excluded = [each for each in overview.sessions if each.excluded is not None]
    if excluded:
        unfiltered = _current_analysis(
            study, snapshot.narrowed(with_excluded=True), executor, analysis.origin.request
        )
    findings, versions = analysis.findings, script_versions(overview)
    assert findings  # a current analysis is from this release

    executor.report(Progress(1, "Drawing the figures"))
    charts = comparison_charts(analysis) if findings.allow_comparisons else {}
    curve = read_curve(cache, analysis.origin.request.reward)
    if curve and cache.is_current(curve.origin) and curve.origin.request.trains_like(analysis.origin.request):
        charts |= {_CURVE_FILES[each.title]: each for each in curve_charts(curve, analysis.results[0])}
    sections = findings_sections(findings)
    return {
        "title": snapshot.script.title or study.folder.name,
        "kind": overview.kind,
        "made": f"{date.today()} with SIRL Desktop {__version__}",
        "remarks": analysis_remarks(analysis),
        "sections": sections,
        "section_figures": {
            each.name: drawings.chart(each.name, each.chart) for each in sections if each.chart
        },
        "examples": _examples(snapshot.pool, findings, drawings),
        "advice": recruiting_advice(analysis.results),
        "results": results,
        "figures": [drawings.chart(name, chart) for name, chart in charts.items()],
        "comparisons": [conditions_table(findings.conditions), *comparison_tables(analysis)],
        "formulas": formulas_table(analysis),
        "unfiltered": unfiltered
        and unfiltered.findings
        and {
            "remarks": analysis_remarks(unfiltered),
            "sections": findings_sections(unfiltered.findings),
            "tables": [results_table(unfiltered.results), *comparison_tables(unfiltered)],
        },
        "overview": overview,
        "sessions": counted(len(overview.sessions), "session"),
        "questionnaires": questionnaire_tables(study.store, overview.sessions),
        "exclusions": Table(
            "Excluded sessions",
            ["Participant", "Reason"],
            [[each.participant, str(each.excluded)] for each in excluded],
        ),
        "stimulus": _stimulus(snapshot, drawings),
        "design": design_tables(overview, versions),
        "script_changes": script_changes(versions),
        "methods": methods_paragraphs(versions, snapshot.pool, overview, analysis),
        "departures": departures(versions, overview.stored_pool, analysis),
    }


def _path_note(pool: Pool) -> str:
    if pool.noun == "state":
        return ""
    return " A ring marks the start. The dots are evenly spaced in time, so they crowd where it is slow."


def _stimulus(snapshot: Snapshot, drawings: Drawings) -> dict[str, str]:
    pool, query = snapshot.pool, snapshot.answers.entries[0].query
    captions = [(index, f"{pool.noun.capitalize()} {index}") for index in query.shown]
    drawn = "drawn from the recordings; participants saw video" if pool.clips else "in today’s scene"
    note = f"The {plural(pool)} of one {query.kind} query, {drawn}.{_path_note(pool)}"
    return drawings.picture("stimulus", pool, captions, note)


def _examples(pool: Pool, findings: Findings, drawings: Drawings) -> list[dict[str, str]]:
    pictures = []
    for number, descriptor in enumerate(findings.attention.descriptors if findings.attention else (), 1):
        captions = [
            (each.trajectory, f"{example_caption(descriptor, place)} ({pool.noun} {each.trajectory})")
            for place, each in enumerate(descriptor.examples)
        ]
        measured = "" if descriptor.measure == descriptor.name else f", measured as {descriptor.measure}"
        note = f"Examples of {descriptor.name}{measured}.{_path_note(pool) if number == 1 else ''}"
        pictures.append(drawings.picture(f"examples-{number}", pool, captions, note))
    return pictures
