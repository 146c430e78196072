"""Commands that use one participant's reward."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from learning.errors import SirlError
from sirl_desktop.cli.console import (
    Json,
    Participant,
    Seed,
    StudyArgument,
    print_json,
    print_table,
    run_job,
    warn,
)
from sirl_desktop.cli.new import new

commands = typer.Typer()
Encoder = Annotated[
    str, typer.Option(metavar="NAME", help="The method whose embedding the reward is learned on.")
]
Posture = Annotated[
    str, typer.Option(metavar="ANGLES", help="Each joint's, in radians, with commas between.")
]
# The options of `sirl new` that say how files are read, and not what the scene is.
_HOW_TO_READ = (
    *("joints", "hand", "markers", "object", "channels", "base", "episode", "time", "rate"),
    *("angle_unit", "length_unit", "time_unit", "quaternion_order", "rotation", "up"),
    *("split_every", "keep_every", "sheet", "topic", "publisher", "axes"),
)


def rank(
    study: StudyArgument,
    participant: Participant,
    trajectories: Annotated[
        list[Path], typer.Option(metavar="PATH...", help="The files or folders to rank.")
    ],
    more: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="PATH")] = None,
    method: Encoder = "sirl-fast",
    as_json: Json = False,
    **how: Any,
) -> None:
    """Rank new trajectories by one participant's reward.

    The files are read as the pool's were. The options after --json say where they differ.
    """
    from sirl_desktop.results.views.tables import Table

    how["hand"] = ";".join(how["hand"] or ())
    said = {name: value for name, value in how.items() if value not in (None, "", [])}
    said["trajectories"] = (*trajectories, *(more or ()))
    ranked, notes = run_job(
        "sirl_desktop.exchange.trajectories.ranking:rank", study, participant, said, method
    )
    for note in notes:
        warn(note)
    if as_json:
        print_json([each._asdict() for each in ranked])
        return
    rows = [[each.trajectory, f"{each.score:+.2f}", f"{each.uncertainty:.2f}"] for each in ranked]
    note = "The pool's mean scores 0. Of two that differ by 1, the better is chosen 73% of the time."
    print_table(Table(f"Best first, for {participant}", ["Trajectory", "Score", "Uncertainty"], rows, note))


# Typer reads a command's options from its signature, and has no other way to share a group of them.
rank.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [
        *list(inspect.signature(rank).parameters.values())[:-1],
        *map(inspect.signature(new).parameters.__getitem__, _HOW_TO_READ),
    ]
)
commands.command()(rank)


@commands.command()
def plan(
    study: StudyArgument,
    participant: Participant,
    out: Annotated[
        Path, typer.Option(metavar="FILE.csv", help="Where to write the times and the joints' angles.")
    ],
    like: Annotated[
        str | None, typer.Option(metavar="TRAJECTORY", help="Take its start and goal. An index, or a label.")
    ] = None,
    start: Posture = "",
    goal: Posture = "",
    method: Encoder = "sirl-fast",
    seed: Seed = 0,
) -> None:
    """Plan a new movement of the arm, as one participant wants it."""
    if out.suffix.lower() != ".csv":
        raise SirlError(f"A plan is written as CSV, so name a .csv file, not {out.name}.")
    ends = _posture(start, "--start"), _posture(goal, "--goal")
    lines = run_job(
        "sirl_desktop.results.planning:plan_to_file", out, study, participant, like, *ends, method, seed
    )
    for line in lines:
        typer.echo(line)


def _posture(typed: str, option: str) -> list[float] | None:
    try:
        return [float(each) for each in typed.split(",")] if typed else None
    except ValueError as error:
        raise SirlError(f"{option} takes numbers with commas between, not {typed!r}.") from error
