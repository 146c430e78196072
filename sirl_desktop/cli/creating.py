"""Commands that make and check a study."""

from typing import Annotated

import typer

from sirl_desktop.cli.console import StudyArgument

commands = typer.Typer()


@commands.command()
def new(
    study: StudyArgument,
    template: Annotated[
        str, typer.Option(metavar="NAME", help="jaco-study, jaco-full or demo.")
    ] = "jaco-study",
) -> None:
    """Make a study folder."""
    from sirl_desktop.study.templates import new_study

    folder = new_study(study, template)
    typer.echo(f"Made {folder}. Edit its study.toml, or open it with: sirl {study}")


@commands.command()
def check(study: StudyArgument) -> None:
    """Check that the script, the pool and the store are sound."""
    from sirl_desktop.results.overview import projected_seconds
    from sirl_desktop.results.tables import duration
    from sirl_desktop.study.changes import effects_of_edit
    from sirl_desktop.study.folder import Study

    with Study(study) as opened:
        opened.check()
        script = opened.read_script()
        typer.echo(f"The script, the pool of {len(opened.pool):,} trajectories and the store are sound.")
        if seconds := projected_seconds(opened, script):
            typer.echo(f"At the pilots' pace a session takes about {duration(seconds)}.")
        for line in effects_of_edit(opened.store, script):
            typer.echo(line)


@commands.command()
def words() -> None:
    """Print the participant window's fixed words, to paste into a script and translate."""
    import tomlkit

    from sirl_desktop.study.words import Words

    typer.echo(tomlkit.dumps({"words": Words().model_dump()}), nl=False)
