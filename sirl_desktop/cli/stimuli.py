"""Commands that generate a study's pool, look at it, and leave trajectories out."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from learning.errors import SirlError
from sirl_desktop.cli.console import Json, StudyArgument, print_json, print_table, run_job, warn

if TYPE_CHECKING:
    from sirl_desktop.results.stimuli import PoolReview
    from sirl_desktop.study.folder import Study

commands = typer.Typer()
_MOST_PANES = 6


@commands.command()
def generate(
    study: StudyArgument,
    into: Annotated[
        Path | None, typer.Option(metavar="NEW", help="Make a new study, and keep this one.")
    ] = None,
) -> None:
    """Generate the pool again, for the script's objects and its [generate] table."""
    from sirl_desktop.study.folder import discard_unfinished

    try:
        typer.echo("\n".join(run_job("sirl_desktop.study.generating:generate_again", study, into)))
    finally:
        if into:
            discard_unfinished(into)


@commands.command()
def stimuli(
    study: StudyArgument,
    sort: Annotated[str, typer.Option(metavar="DESCRIPTOR", help="List all trajectories by it.")] = "",
    leave_out: Annotated[str, typer.Option(metavar="NUMBERS", help="Show these in no query.")] = "",
    put_back: Annotated[str, typer.Option(metavar="NUMBERS", help="Show these again.")] = "",
    show: Annotated[str, typer.Option(metavar="NUMBERS", help="Those to draw, with --save.")] = "",
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A picture (.png) or a clip (.gif).")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say what varies in the pool and what is odd in it. NUMBERS are from 0, with commas."""
    from sirl_desktop.results.stimuli import PoolReview
    from sirl_desktop.study.folder import Study

    if bool(show) != bool(save):
        raise SirlError("--show and --save go together, as in: --show 5 --save five.gif")
    with Study(study) as opened:
        size = len(opened.stored_pool)
        if leave_out or put_back:
            _prune(opened, _numbers(leave_out, size), _numbers(put_back, size))
        if save:
            _save(opened, _numbers(show, size), save)
        review = PoolReview.of(opened)
    if as_json:
        print_json(review.as_json())
    elif sort:
        _list(review, sort)
    else:
        print_table(review.spread_table())
        for line in review.warnings():
            typer.echo(line)


def _numbers(text: str, pool_size: int) -> list[int]:
    words = re.findall(r"[^\s,;]+", text)
    for word in words:
        if not word.isdecimal() or int(word) >= pool_size:
            raise SirlError(f"There is no trajectory {word!r}. Use 0 to {pool_size - 1}, with commas.")
    return list(map(int, words))


def _prune(study: "Study", out: list[int], back: list[int]) -> None:
    from sirl_desktop.study.editing import ScriptDraft
    from sirl_desktop.study.script.changes import effects_of_edit

    draft = ScriptDraft(study)
    draft.leave_out(out, back)
    draft.save()
    for line in effects_of_edit(study.store, draft.script()):
        warn(line)


def _save(study: "Study", trajectories: list[int], path: Path) -> None:
    from sirl_desktop.results.inspection import Exhibit
    from sirl_desktop.workbench.inspector.gallery import save_rows

    if not 0 < len(trajectories) <= _MOST_PANES:
        raise SirlError(f"Show 1 to {_MOST_PANES} trajectories at a time.")
    row = [Exhibit(each, f"{study.pool.noun.capitalize()} {each}", "given") for each in trajectories]
    save_rows(study, [row], "", path)


def _list(review: "PoolReview", descriptor: str) -> None:
    from learning.checks import look_up
    from sirl_desktop.results.views.tables import Table
    from sirl_desktop.results.views.wording import sentence_case

    measure, left_out = look_up(review.measures, descriptor, "descriptor"), set(review.script.leave_out)
    rows = [
        [
            str(index),
            review.pool.source_ids[index],
            f"{measure.values[index]:.4g} {measure.unit}",
            "left out" if index in left_out else review.oddities.get(index, ""),
        ]
        for index in measure.values.argsort(kind="stable").tolist()
    ]
    print_table(Table(f"By {descriptor}", ["Number", "Source", sentence_case(measure.name), "Remark"], rows))
