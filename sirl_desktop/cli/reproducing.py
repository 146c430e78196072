"""The command that reproduces the thesis's experiments."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from learning.errors import SirlError
from sirl_desktop.cli.console import await_job, warn

if TYPE_CHECKING:
    from sirl_desktop.jobs.job import Job, Progress

commands = typer.Typer()
SECONDS_BETWEEN_LINES = 30


def _repeated(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=f"{text} May be repeated.", show_default=False)


@commands.command()
def reproduce(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where results go. Use it again to continue.")],
    experiments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[EXPERIMENT]...", help="fig-5.1 to fig-5.7, fig-a.1, fig-6.1, dagger. [default: all]"
        ),
    ] = None,
    preset: Annotated[
        str, typer.Option(metavar="NAME", help="quick (minutes), standard (under an hour) or thesis (days).")
    ] = "standard",
    quick: Annotated[bool, typer.Option("--quick", help="Short for --preset quick.")] = False,
    world: Annotated[
        list[str] | None, _repeated("NAME", "Only this world, such as gridrobot or jaco.")
    ] = None,
    only: Annotated[list[str] | None, _repeated("METHOD", "Only this method.")] = None,
    add: Annotated[list[str] | None, _repeated("METHOD", "This method too, such as sirl-lstm.")] = None,
    redo: Annotated[
        list[str] | None, _repeated("METHOD", "Discard this method's measurements first.")
    ] = None,
    scale: Annotated[
        list[str] | None, _repeated("NAME=VALUE", "Such as seeds=5 or budgets=100,1000.")
    ] = None,
    assignments: Annotated[
        list[str] | None, _repeated("METHOD.NAME=VALUE", "An encoder's setting.", "--set")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Cores to use. [default: all]")] = None,
) -> None:
    """Run the thesis's experiments with simulated people, and write figures and CSV."""
    from sirl_desktop.jobs.job import Job
    from sirl_desktop.results.request import parse_settings

    if quick and preset not in ("quick", "standard"):
        raise SirlError(f"--quick and --preset {preset} ask for different presets. Give one of them.")
    options = {
        "preset": "quick" if quick else preset,
        "worlds": world or (),
        "add": add or (),
        "only": only or (),
        "scale": _parse_scale(scale or ()),
        "settings": parse_settings(assignments or ()),
    }
    function = "sirl_desktop.exchange.reproduction.folder:reproduce_job"
    job = Job(function, out, experiments or (), options, redo or (), workers)
    try:
        written, left_out = await_job(job) if sys.stderr.isatty() else _await_logging(job)
    except KeyboardInterrupt:
        warn(f"Interrupted. What was measured is kept in {out}; the same command continues from there.")
        raise
    for reason in left_out:
        warn(f"Left out. {reason}")
    figures = sum(path.suffix == ".svg" for path in written)
    tables = ", ".join(path.name for path in written if path.suffix not in (".svg", ".pdf"))
    typer.echo(f"Wrote to {out} ({options['preset']} preset): {figures} figures as SVG and PDF, {tables}")


def _parse_scale(assignments: Sequence[str]) -> dict[str, object]:
    """The scale converts and checks its own values."""
    fields: dict[str, object] = {}
    for assignment in assignments:
        name, _, value = assignment.partition("=")
        if not name or not value:
            raise SirlError(f"Write --scale as NAME=VALUE, such as seeds=5, not {assignment!r}.")
        fields[name] = (
            value.split(",") if name.endswith(("budgets", "preferences", "demonstrations")) else value
        )
    return fields


def _await_logging(job: "Job") -> Any:
    """A run this long is often sent to a log file, where a progress bar would show nothing."""
    printed = time.monotonic()

    def log(progress: "Progress") -> None:
        nonlocal printed
        if time.monotonic() - printed >= SECONDS_BETWEEN_LINES:
            printed = time.monotonic()
            warn(f"{progress.fraction:4.0%} {progress.doing}")

    return job.result(log)
