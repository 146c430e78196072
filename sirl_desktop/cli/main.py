"""The `sirl` command. Commands import what they need when they run, so that `--help` is instant."""

import gc
import io
import sys
from pathlib import Path

import typer

from learning.errors import SirlError
from sirl_desktop.cli import (
    inspecting,
    managing,
    new,
    personal,
    publishing,
    reproducing,
    results,
    sessions,
    stimuli,
)
from sirl_desktop.cli.console import warn
from sirl_desktop.jobs.errors import catch_unhandled, explain

app = typer.Typer(
    help="Run similarity and preference studies on robot trajectories. `sirl [STUDY]` opens the workbench.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (new, stimuli, sessions, managing, results, inspecting, personal, publishing, reproducing):
    app.add_typer(module.commands)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write a file or pipe in a code page, without every participant's letters.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    catch_unhandled(warn)
    try:
        _dispatch(sys.argv[1:])
    except Exception as error:
        warn(explain(error))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def _dispatch(words: list[str]) -> None:
    commands = typer.main.get_group(app).commands
    if words == ["--version"]:
        from sirl_desktop import __version__

        typer.echo(__version__)
    elif not words or (len(words) == 1 and words[0] not in commands and not words[0].startswith("-")):
        if words and not Path(words[0]).exists():
            raise SirlError(f"{words[0]} is neither a study nor a command. `sirl --help` lists the commands.")
        from sirl_desktop.workbench.start import run_workbench

        run_workbench(Path(words[0]) if words else None)
    else:
        gc.set_threshold(50_000)  # a large study's answers are many objects, and none is garbage
        app(words, prog_name="sirl")
