"""The study as one self-contained HTML file."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import date
from functools import partial
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2

from learning.errors import SirlError
from learning.resources import resource
from learning.rewards import REWARDS
from sirl_desktop import __version__
from sirl_desktop.disk.atomic import filling, write_text
from sirl_desktop.exchange.figures import render
from sirl_desktop.exchange.methods_text import departures, design_tables, methods_paragraph
from sirl_desktop.exchange.sheets import replies
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.analysis import Analysis, analyse_on, analysis_name, is_interim
from sirl_desktop.results.cache import Origin, current_basis, read_derived
from sirl_desktop.results.curve import Curve, curve_name, outlook
from sirl_desktop.results.overview import Overview, read_overview
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.training import open_bench, train_on
from sirl_desktop.results.views.analysis import analysis_charts, analysis_remarks, analysis_tables
from sirl_desktop.results.views.tables import Chart, Table
from sirl_desktop.results.views.training import curve_charts, results_table
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.changes import describe_changes
from sirl_desktop.study.store.records import SessionKind


def write_report(
    folder: str | PathLike[str], out: str | PathLike[str], kind: SessionKind = "real", report: Report = ignore
) -> Path:
    """Uses the latest analysis, or runs one if that is stale. Returns the figures' folder."""
    target = Path(out).expanduser()
    if target.suffix.lower() not in (".html", ".htm"):
        raise SirlError(
            f"The report is an HTML file; give it a name such as report.html, not {target.name!r}."
        )
    figures = target.with_name(f"{target.stem}-figures")
    drawn: dict[str, bytes] = {}
    with Study(folder) as study:
        content = _content(study, Selection(kind=kind), partial(_figure, drawn, kind), report)
    with filling(figures) as scratch:
        for name, picture in drawn.items():
            (scratch / name).write_bytes(picture)
    template = resource("report.html.jinja").read_text(encoding="utf-8")
    write_text(
        target, jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(content)
    )
    return figures


def _current_analysis(study: Study, selection: Selection, like: Request | None, report: Report) -> Analysis:
    answers = selection.required_answers(study.store)
    current = current_basis(answers, study.pool), __version__
    stored = filter(
        None, (read_derived(study, selection, analysis_name(reward), Analysis) for reward in REWARDS)
    )
    for each in sorted(stored, key=lambda each: each.origin.made_at, reverse=True):
        if (each.origin.basis, each.origin.app_version) == current and like in (
            None,
            each.origin.request,
        ):
            # People may have finished since, without adding an answer.
            origin = Origin.of(each.origin.request, answers, study.pool)
            results = [result.model_copy(update={"origin": origin}) for result in each.results]
            return each.model_copy(
                update={"origin": origin, "results": results, "interim": is_interim(study, selection.kind)}
            )
    return analyse_on(study, open_bench(study, like or Request(selection=selection)), report)


def _content(
    study: Study, selection: Selection, figure: Callable[[str, Chart], dict[str, str]], report: Report
) -> dict[str, Any]:
    analysis, overview = (
        _current_analysis(study, selection, None, report),
        read_overview(study, selection.kind),
    )
    request = analysis.origin.request

    def varied(**changes: Any) -> Request:
        return request.model_copy(update={"selection": selection.model_copy(update=changes)})

    excluded = [each.session for each in overview.people if each.session.excluded is not None]
    everyone = varied(with_excluded=True)
    unfiltered = _current_analysis(study, everyone.selection, everyone, report) if excluded else None
    conditions = sorted({entry.query.condition for entry in overview.used.entries if entry.query.condition})
    by_condition = [
        results_table(train_on(study, open_bench(study, varied(condition=name)), report)[0])
        for name in conditions
    ]

    report(Progress(1, "Drawing the figures"))
    charts = dict(zip(("fpe", "tpa"), analysis_charts(analysis), strict=True))
    curve = read_derived(study, selection, curve_name(request.reward), Curve)
    if curve and curve.origin.same_run_as(analysis.origin):
        names = ("fpe-by-participants", "tpa-by-participants", "triplet-accuracy-by-participants")
        charts |= zip(names, curve_charts(curve, analysis.results[0], overview.repeat_agreement), strict=True)
    else:
        curve = None
    keys = Counter(
        each.session.script for each in sorted(overview.people, key=lambda each: each.session.started_at)
    )
    scripts = [study.store.script(key) for key in keys]
    return {
        "title": scripts[-1].title or study.folder.name,
        "kind": selection.kind,
        "made": f"{date.today()} with SIRL Desktop {__version__}",
        "remarks": analysis_remarks(analysis),
        "design": design_tables(scripts[-1], overview),
        "script_changes": [
            (count, describe_changes(old, new))
            for count, (old, new) in zip(list(keys.values())[1:], pairwise(scripts), strict=True)
        ],
        "overview": overview,
        "questionnaire": _questionnaire(study, overview),
        "exclusions": Table(
            "Excluded sessions",
            ["Participant", "Reason"],
            [[each.participant, str(each.excluded)] for each in excluded],
        ),
        "figures": [figure(name, chart) for name, chart in charts.items() if chart.series],
        "outlook": curve and outlook(curve, analysis.results[0].fpe_of_mean),
        "results": [results_table(analysis.results), *by_condition],
        "dimensions": analysis.results[0].dimensions,
        "statistics": analysis_tables(analysis),
        "unfiltered": unfiltered and (analysis_remarks(unfiltered), analysis_tables(unfiltered)),
        "methods": methods_paragraph(scripts[-1], study.pool, overview, analysis, len(scripts)),
        "departures": departures(scripts[-1], study.pool, analysis),
    }


def _figure(drawn: dict[str, bytes], kind: SessionKind, name: str, chart: Chart) -> dict[str, str]:
    """Adds its files to `drawn`, by name."""
    embedded = {"name": name, "title": chart.title, "note": chart.note}
    for form in ("svg", "pdf"):
        drawn[f"{name}.{form}"] = content = render(chart, f"{kind} participants", form)
        embedded[form] = b64encode(content).decode()
    return embedded


def _questionnaire(study: Study, overview: Overview) -> Table:
    by_question = defaultdict(list)
    for session, response, question in replies(study.store, (each.session for each in overview.people)):
        if session.excluded is None and session.kind != "simulated":
            by_question[question].append(response.value)
    rows = []
    for question, values in by_question.items():
        if question.kind == "text":
            summary = "\n".join(f"“{value}”" for value in values)
        else:
            summary = ", ".join(
                f"{value} ({count})"
                for value, count in sorted(Counter(values).items(), key=lambda pair: pair[0].zfill(2))
            )
        scale = f" (1 {question.low} to {question.points} {question.high})" * (question.kind == "likert")
        rows.append([question.text + scale, str(len(values)), summary])
    return Table("Questionnaires", ["Question", "Replies", "Answers (how many)"], rows)
