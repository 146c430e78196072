"""Commands that fill and check a study."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from sirl_desktop.cli.console import StudyArgument, run_job

commands = typer.Typer()


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@commands.command()
def import_answers(
    study: StudyArgument,
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="An export's folder, or a table.", show_default=False)
    ],
    kind: Annotated[
        Literal["real", "pilot", "simulated"] | None, typer.Option(help="Who answered; a table needs it.")
    ] = None,
    prefix: Annotated[str, _option("TEXT", "Put before each new participant's ID.")] = "",
    source_ids: Annotated[
        bool, typer.Option("--source-ids", help="The table has names, not indices.")
    ] = False,
) -> None:
    """Add answers from another copy of the study, or from a plain table."""
    job = "sirl_desktop.exchange.answers.importer:import_answers"
    typer.echo("\n".join(run_job(job, study, path, kind, prefix, source_ids)))


@commands.command()
def check(study: StudyArgument) -> None:
    """Check that the script, the pool and the store are sound."""
    from sirl_desktop.results.overview import projected_seconds
    from sirl_desktop.results.views.tables import duration, plural
    from sirl_desktop.study.folder import Study
    from sirl_desktop.study.script.changes import effects_of_edit

    with Study(study) as opened:
        opened.check()
        script = opened.read_script()
        typer.echo(
            f"The script, the pool of {len(opened.pool):,} {plural(opened.pool)} and the store are sound."
        )
        if seconds := projected_seconds(opened, script):
            typer.echo(f"At the pilots' pace a session takes about {duration(seconds)}.")
        for line in effects_of_edit(opened.store, script):
            typer.echo(line)


@commands.command()
def words() -> None:
    """Print the participant window's fixed words, to paste into a script and translate."""
    import tomlkit

    from sirl_desktop.study.script.words import Words

    typer.echo(tomlkit.dumps({"words": Words().model_dump()}), nl=False)
