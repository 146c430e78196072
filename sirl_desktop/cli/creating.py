"""Commands that fill and check a study."""

from typing import Any

import typer

commands = typer.Typer()


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@commands.command()
def words() -> None:
    """Print the participant window's fixed words, to paste into a script and translate."""
    import tomlkit

    from sirl_desktop.study.script.words import Words

    typer.echo(tomlkit.dumps({"words": Words().model_dump()}), nl=False)
