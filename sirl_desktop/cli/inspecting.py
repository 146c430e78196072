"""Commands that look into a trained encoder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from learning.errors import SirlError
from sirl_desktop.cli.console import Json, Kind, Seed, StudyArgument, print_json, print_table, run_job, warn
from sirl_desktop.cli.results import Condition

if TYPE_CHECKING:
    from sirl_desktop.results.inspection import Space
    from sirl_desktop.results.request import Selection
    from sirl_desktop.study.answers import AnswerSet
    from sirl_desktop.study.folder import Study

commands = typer.Typer()
Method = Annotated[str, typer.Option(metavar="NAME", help="A trained method, or true-features.")]
Count = Annotated[int, typer.Option(min=1, help="How many to list.")]


def _open(study: "Study", selection: "Selection", method: str) -> tuple["Space", "AnswerSet", dict[str, Any]]:
    """The space, the selected answers, and how the JSON output begins."""
    from sirl_desktop.results.cache import Cache
    from sirl_desktop.results.inspection import space_in
    from sirl_desktop.results.snapshot import take_snapshot

    snapshot = take_snapshot(study, selection)
    space = space_in(Cache(study, snapshot), method)
    return space, snapshot.answers, _header(method, selection, space.stale)


def _header(method: str, selection: "Selection", stale: bool) -> dict[str, Any]:
    if stale:
        warn(f"The answers, the script or {method} have changed since it was trained. `sirl train` retrains.")
    return {"method": method, "kind": selection.kind, "stale": stale}


@commands.command()
def neighbors(
    study: StudyArgument,
    trajectory: Annotated[int, typer.Argument(help="Its index in the pool, from 0.", show_default=False)],
    method: Method = "sirl-fast",
    count: Count = 5,
    kind: Kind = "real",
    condition: Condition = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save a picture (.png) or a clip (.gif).")
    ] = None,
    as_json: Json = False,
) -> None:
    """List a trajectory's nearest and farthest neighbours."""
    from sirl_desktop.results.request import Selection
    from sirl_desktop.study.folder import Study

    with Study(study) as opened:
        space, _, header = _open(opened, Selection(kind=kind, condition=condition), method)
        distances, source_ids = space.distances(trajectory), opened.pool.source_ids
        found = {
            name: [
                {"trajectory": each, "distance": float(distances[each]), "source_id": source_ids[each]}
                for each in items
            ]
            for name, items in zip(("nearest", "farthest"), space.neighbours(trajectory, count), strict=True)
        }
        if save:
            from sirl_desktop.results.inspection import neighbour_rows
            from sirl_desktop.workbench.inspector.gallery import save_rows, stamp_of

            save_rows(opened, neighbour_rows([space], trajectory), stamp_of(space), save)
    if as_json:
        print_json(header | {"trajectory": trajectory} | found)
        return
    for name, items in found.items():
        trained_on = f" ({kind} sessions)" if space.origin else ""
        typer.echo(f"{name.capitalize()} to {trajectory} under {space.label}{trained_on}")
        for item in items:
            typer.echo(f"  {item['trajectory']:>7}  distance {item['distance']:.3g}  {item['source_id']}")


@commands.command()
def inspect(
    study: StudyArgument,
    dimension: Annotated[
        int | None, typer.Option(metavar="N", help="Walk along this dimension, from 1.")
    ] = None,
    participant: Annotated[
        str | None, typer.Option(metavar="ID", help="Their best and worst trajectories.")
    ] = None,
    disagreements: Annotated[
        bool, typer.Option("--disagreements", help="The answers most at odds with it.")
    ] = False,
    method: Method = "sirl-fast",
    count: Count = 5,
    kind: Kind = "real",
    condition: Condition = None,
) -> None:
    """Print, as JSON, what the workbench's inspector shows."""
    from sirl_desktop.results.request import Selection
    from sirl_desktop.study.administration import find_session
    from sirl_desktop.study.folder import Study

    if dimension is None and participant is None and not disagreements:
        raise SirlError("Say what to look at: --dimension N, --participant ID or --disagreements.")
    with Study(study) as opened:
        space, answers, found = _open(opened, Selection(kind=kind, condition=condition), method)
        if dimension is not None:
            found["walk"] = space.walk(dimension - 1, count)
        if participant is not None:
            session = find_session(opened, participant).uuid
            found["best"], found["worst"] = space.best_and_worst(answers, session, count)
        if disagreements:
            found["disagreements"] = [
                {"participant": entry.session.participant, "triplet": entry.ordered, "odd_to_the_model": odd}
                for entry, odd in space.disagreements(answers, count)
            ]
    print_json(found)


@commands.command()
def clone(
    study: StudyArgument,
    method: Annotated[str, typer.Option(metavar="NAME", help="A trained method.")] = "sirl-fast",
    demonstrations: Annotated[int, typer.Option(min=1, max=100_000, help="State-action pairs.")] = 800,
    dagger: Annotated[bool, typer.Option("--dagger", help="The expert corrects the learner.")] = False,
    rollouts: Annotated[int, typer.Option(min=1, max=10_000, help="Episodes to test on.")] = 100,
    seed: Seed = 0,
    kind: Kind = "real",
    condition: Condition = None,
    as_json: Json = False,
) -> None:
    """Clone the expert of a gridworld or robosuite study on its encoder, and give ARR and APE."""
    from sirl_desktop.results.cloning import Lesson
    from sirl_desktop.results.request import Selection

    lesson = Lesson(Selection(kind=kind, condition=condition), method, demonstrations, dagger, rollouts, seed)
    found = run_job("sirl_desktop.results.cloning:clone_expert", study, lesson)
    header = _header(method, lesson.selection, found.stale)
    if as_json:
        print_json(header | found.figures() | {"ape": found.ape})
    else:
        print_table(found.table())
