"""Commands that write files for use elsewhere."""

from pathlib import Path
from typing import Annotated

import typer

from sirl_desktop.cli.console import Kind, StudyArgument, run_job

commands = typer.Typer()


@commands.command()
def export(
    study: StudyArgument,
    out: Annotated[Path, typer.Argument(metavar="OUT_DIR", show_default=False)],
    kind: Kind = "real",
    share: Annotated[bool, typer.Option("--share", help="Leave out IDs, clock times and free text.")] = False,
) -> None:
    """Write the answers as CSV and xlsx, and arrays and embeddings as npz."""
    written = run_job("sirl_desktop.exchange.export:export", study, out, kind, share)
    typer.echo(f"Wrote to {out}: {', '.join(path.name for path in written)}")


@commands.command()
def report(
    study: StudyArgument,
    out: Annotated[Path, typer.Argument(metavar="OUT.html", show_default=False)],
    kind: Kind = "real",
) -> None:
    """Write the study's report as one HTML file, with its figures as PDF and SVG beside it."""
    figures = run_job("sirl_desktop.exchange.report:write_report", study, out, kind)
    typer.echo(f"Wrote {out}, and its figures to {figures}")
