"""Commands that learn from the answers."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from learning.errors import SirlError
from sirl_desktop.cli.console import (
    Json,
    Kind,
    Preset,
    Seed,
    StudyArgument,
    await_job,
    print_json,
    print_paragraph,
    print_table,
    run_job,
)

if TYPE_CHECKING:
    from sirl_desktop.results.analysis import Analysis
    from sirl_desktop.results.records import Result
    from sirl_desktop.results.request import Request
    from sirl_desktop.study.store.records import SessionKind

commands = typer.Typer()
Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method", metavar="NAME", help="Repeat for several. Default: sirl-fast, its control, random, pca."
    ),
]
Reward = Annotated[
    str, typer.Option(metavar="NAME", help="The reward model, such as network for the thesis's.")
]
Splits = Annotated[
    int | None,
    typer.Option(min=1, max=1000, help="Of each person's preferences. Default: 50, or 1 for network."),
]
Condition = Annotated[str | None, typer.Option(metavar="NAME", help="Use only answers under this condition.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="METHOD.NAME=VALUE", help="Such as sirl.margin=0.5.")
]


def request_from(
    kind: "SessionKind",
    methods: list[str] | None,
    reward: str,
    seed: int,
    condition: str | None,
    settings: list[str] | None,
    splits: int | None,
) -> "Request":
    from sirl_desktop.results.request import Request, Selection, parse_settings

    request = Request(
        selection=Selection(kind=kind, condition=condition),
        reward=reward,
        splits=splits,
        seed=seed,
        settings=parse_settings(settings or []),
    )
    return request.model_copy(update={"methods": tuple(dict.fromkeys(methods))}) if methods else request


def print_results(results: "list[Result]") -> None:
    from sirl_desktop.results.views.training import no_pattern_warning, results_table

    if warning := no_pattern_warning(results):
        typer.echo(warning)
    print_table(results_table(results))


@commands.command()
def train(
    study: StudyArgument,
    method: Methods = None,
    reward: Reward = "bayes-linear",
    kind: Kind = "real",
    condition: Condition = None,
    seed: Seed = 0,
    settings: Settings = None,
    splits: Splits = None,
    curve: Annotated[bool, typer.Option("--curve", help="Also retrain on fewer participants.")] = False,
    as_json: Json = False,
) -> None:
    """Train on the answers, and print each method's held-out triplet accuracy, FPE and TPA."""
    from sirl_desktop.jobs.job import Job

    request, arrived = request_from(kind, method, reward, seed, condition, settings, splits), list[Any]()
    function = (
        "sirl_desktop.results.curve:train_with_curve" if curve else "sirl_desktop.results.training:train"
    )
    job = Job(function, study, request)

    # Imported while the job starts, since neither waits for the other.
    from sirl_desktop.results.curve import Curve
    from sirl_desktop.results.records import Result
    from sirl_desktop.results.views.training import curve_charts, recruiting_advice

    try:
        results = await_job(job, arrived.append)
    except SirlError:
        # A plug-in that fails leaves the other methods' results.
        if not as_json and (kept := {each.method: each for each in arrived if isinstance(each, Result)}):
            print_results(list(kept.values()))
        raise
    drawn = next((each for each in arrived if isinstance(each, Curve)), None)
    if as_json:
        output = {
            "kind": kind,
            "reward": reward,
            "results": [each.model_dump(mode="json") for each in results],
        }
        if drawn:
            output |= {
                "curve": drawn.model_dump(mode="json")["points"],
                "outlook": recruiting_advice(results),
            }
        print_json(output)
        return
    print_results(results)
    if drawn:
        for chart in curve_charts(drawn, results[0]):
            print_table(chart.table())
        print_paragraph("Would more participants help?", recruiting_advice(results))


@commands.command()
def analyse(
    study: StudyArgument,
    method: Methods = None,
    reward: Reward = "bayes-linear",
    thesis: Annotated[
        bool,
        typer.Option("--thesis", help="The thesis's own comparison: frozen sirl against unfrozen Random."),
    ] = False,
    candidates: Annotated[
        Path | None,
        typer.Option(
            metavar="TABLE", help="Your own descriptors, a row for each trajectory. The study keeps them."
        ),
    ] = None,
    no_candidates: Annotated[
        bool, typer.Option("--no-candidates", help="Remove your own descriptors.")
    ] = False,
    shuffles: Annotated[
        int, typer.Option(min=19, max=9999, help="Of the answers, to test whether they help.")
    ] = 19,
    details: Annotated[bool, typer.Option("--details", help="Also print the learner's formulas.")] = False,
    kind: Kind = "real",
    condition: Condition = None,
    seed: Seed = 0,
    settings: Settings = None,
    splits: Splits = None,
    as_json: Json = False,
) -> None:
    """Say what was found: whether there is a pattern, what people attended to, and what it is good for."""
    from sirl_desktop.results.request import THESIS_COMPARISON

    if thesis and (method or reward != "bayes-linear"):
        raise SirlError("--thesis sets the methods and the reward model; leave out --method and --reward.")
    if candidates and no_candidates:
        raise SirlError("Give --candidates or --no-candidates, not both.")
    request = request_from(kind, method, reward, seed, condition, settings, splits)
    request = request.model_copy(update={"shuffles": shuffles} | (THESIS_COMPARISON if thesis else {}))
    if candidates or no_candidates:
        run_job("sirl_desktop.exchange.measurements:import_candidates", study, candidates)
    analysis = run_job("sirl_desktop.results.analysis:analyse", study, request)
    if as_json:
        print_json(analysis.model_dump(mode="json"))
    else:
        _print_analysis(analysis, details)


def _print_analysis(analysis: "Analysis", details: bool) -> None:
    from sirl_desktop.results.views.comparisons import comparison_tables, conditions_table
    from sirl_desktop.results.views.findings import analysis_remarks, findings_sections, formulas_table
    from sirl_desktop.results.views.training import recruiting_advice, results_table

    assert analysis.findings
    sections = findings_sections(analysis.findings)
    typer.echo("\n".join(analysis_remarks(analysis)))
    for number, section in enumerate(sections, 1):
        print_paragraph(f"{number}. {section.question}", section.answer)
    print_paragraph("Would more participants help?", recruiting_advice(analysis.results))
    tables = [table for section in sections for table in section.tables]
    tables += [conditions_table(analysis.findings.conditions), results_table(analysis.results)]
    tables += comparison_tables(analysis)
    if details:
        tables.append(formulas_table(analysis))
    for table in (each for each in tables if each.rows):
        print_table(table)


@commands.command()
def import_embedding(
    study: StudyArgument,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What to call it among the methods.")],
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE", help="A .npy or .npz array in the pool's order, or a table.", show_default=False
        ),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the embedding of this name.")] = False,
) -> None:
    """Bring in an embedding computed elsewhere, for train and analyse to score beside the others."""
    from sirl_desktop.exchange import measurements

    if remove == (file is not None):
        raise SirlError("Give a FILE to import, or --remove.")
    if file is None:
        measurements.remove_embedding(study, name)
        typer.echo(f"Removed {name} and its scores.")
        return
    rows, dimensions = measurements.import_embedding(study, file, name)
    typer.echo(
        f"Imported {name}: {rows:,} rows of {dimensions} dimensions. `sirl train` scores it beside the "
        "others."
    )


@commands.command()
def dry_run(
    study: StudyArgument,
    participants: Annotated[list[int] | None, typer.Option(metavar="N", help="Repeat for several.")] = None,
    queries: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Similarity queries each; repeat for several.")
    ] = None,
    distracted: Annotated[
        float, typer.Option(help="The share who also judge end points and path shape.")
    ] = 0.3,
    preset: Preset = "mixed",
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Simulate the script at several sizes, and print the scores to expect. Nothing is recorded."""
    from sirl_desktop.results.dry_run import dry_run_charts

    outcome = run_job(
        "sirl_desktop.results.dry_run:dry_run",
        study,
        participants or (),
        queries or (),
        distracted,
        seed,
        preset,
    )
    if as_json:
        print_json(outcome.model_dump(mode="json"))
    else:
        for chart in dry_run_charts(outcome):
            print_table(chart.table())
        if outcome.people_needed:
            print_paragraph("Participants needed (simulated)", outcome.people_needed.sentence)
