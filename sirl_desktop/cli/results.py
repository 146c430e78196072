"""Commands that learn from the answers."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from learning.errors import SirlError
from sirl_desktop.cli.console import Json, Kind, Seed, StudyArgument, print_json, print_table, run_job

if TYPE_CHECKING:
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
    from sirl_desktop.results.request import DEFAULT_METHODS, Request, Selection, parse_settings

    return Request(
        selection=Selection(kind=kind, condition=condition),
        methods=tuple(dict.fromkeys(methods or DEFAULT_METHODS)),
        reward=reward,
        splits=splits,
        seed=seed,
        settings=parse_settings(settings or []),
    )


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
    """Train on the answers, and print FPE and TPA."""
    from sirl_desktop.results.cache import read_derived
    from sirl_desktop.results.curve import Curve, curve_name, outlook
    from sirl_desktop.results.views.training import curve_charts, results_table
    from sirl_desktop.study.folder import Study

    request = request_from(kind, method, reward, seed, condition, settings, splits)
    if curve:
        results = run_job("sirl_desktop.results.curve:train_with_curve", study, request)
    else:
        results = run_job("sirl_desktop.results.training:train", study, request)
    with Study(study) as opened:
        drawn = read_derived(opened, request.selection, curve_name(reward), Curve) if curve else None
    if drawn and drawn.origin.answers != results[0].origin.answers:
        drawn = None
    if as_json:
        output: dict[str, Any] = {
            "kind": kind,
            "reward": reward,
            "results": [each.model_dump(mode="json") for each in results],
        }
        print_json(
            output
            | (
                {
                    "curve": drawn.model_dump(mode="json")["points"],
                    "outlook": outlook(drawn, results[0].fpe_of_mean),
                }
                if drawn
                else {}
            )
        )
        return
    print_table(results_table(results))
    if results[0].dimensions:
        typer.secho(f"\nWhat the dimensions of {results[0].method} respond to", bold=True)
    for number, line in enumerate(results[0].dimensions, 1):
        typer.echo(f"  {number}. {line}")
    if drawn:
        for chart in curve_charts(drawn, results[0], None):
            print_table(chart.table())
        typer.echo(f"\nWould another participant still help? {outlook(drawn, results[0].fpe_of_mean)}")


@commands.command()
def analyse(
    study: StudyArgument,
    method: Methods = None,
    reward: Reward = "bayes-linear",
    thesis: Annotated[
        bool,
        typer.Option("--thesis", help="The thesis's own comparison: frozen sirl against unfrozen Random."),
    ] = False,
    kind: Kind = "real",
    condition: Condition = None,
    seed: Seed = 0,
    settings: Settings = None,
    splits: Splits = None,
    as_json: Json = False,
) -> None:
    """Run the thesis's chapter 6 analysis. The first method is compared with each of the others."""
    from sirl_desktop.results.request import THESIS_COMPARISON
    from sirl_desktop.results.views.analysis import analysis_remarks, analysis_tables

    if thesis and (method or reward != "bayes-linear"):
        raise SirlError("--thesis sets the methods and the reward model; leave out --method and --reward.")
    request = request_from(kind, method, reward, seed, condition, settings, splits)
    analysis = run_job(
        "sirl_desktop.results.analysis:analyse",
        study,
        request.model_copy(update=THESIS_COMPARISON if thesis else {}),
    )
    if as_json:
        print_json(analysis.model_dump(mode="json"))
        return
    typer.echo("\n".join(analysis_remarks(analysis)))
    for table in analysis_tables(analysis):
        print_table(table)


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
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Simulate the script at several sizes, and print the FPE and TPA to expect. Nothing is recorded."""
    from sirl_desktop.results.dry_run import dry_run_charts

    outcome = run_job(
        "sirl_desktop.results.dry_run:dry_run", study, participants or (), queries or (), distracted, seed
    )
    if as_json:
        print_json(outcome.model_dump(mode="json"))
    else:
        for chart in dry_run_charts(outcome):
            print_table(chart.table())
