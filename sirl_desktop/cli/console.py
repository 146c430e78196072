"""What commands share: their common options, and printing."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from sirl_desktop.jobs.job import Job, Progress
    from sirl_desktop.results.views.tables import Table

StudyArgument = Annotated[
    Path, typer.Argument(metavar="STUDY", help="The study's folder.", show_default=False)
]
Participant = Annotated[str, typer.Option(metavar="ID", help="The participant's ID.")]
Kind = Annotated[Literal["real", "pilot", "simulated"], typer.Option(help="Which sessions to use.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Preset = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="How simulated people judge: typical, exact, random, shapes, categories, one-feature, ratios, "
        "timing, posture, or mixed for several of these in turn.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2, allow_nan=False))


def warn(message: str) -> None:
    typer.echo(message, err=True)


def print_paragraph(heading: str, text: str) -> None:
    typer.secho(f"\n{heading}", bold=True)
    typer.echo(text)


def print_table(table: "Table") -> None:
    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    typer.secho(f"\n{table.title}", bold=True)
    for row in (table.header, *table.rows) if table.rows else ():
        typer.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    if table.note:
        typer.echo(table.note)


def run_job(function: str, *arguments: Any) -> Any:
    from sirl_desktop.jobs.job import Job

    return await_job(Job(function, *arguments))


def await_job(job: "Job", take: Callable[[Any], object] = lambda item: None) -> Any:
    """Shows progress on a terminal's standard error, and hands partial results to `take`. Ctrl+C cancels."""
    from rich.console import Console
    from rich.progress import Progress as ProgressBar

    with ProgressBar(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Starting", total=1)

        def advance(progress: "Progress") -> None:
            bar.update(task, completed=progress.fraction, description=progress.doing)
            if progress.item is not None:
                take(progress.item)

        return job.result(advance)
