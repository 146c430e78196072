"""Commands that check, list, import, change and restore a study's sessions."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from learning.errors import SirlError
from sirl_desktop.cli.console import (
    Json,
    Kind,
    Participant,
    StudyArgument,
    print_json,
    print_table,
    run_job,
    warn,
)

commands = typer.Typer()


@commands.command()
def import_answers(
    study: StudyArgument,
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="An export's folder, or a table.", show_default=False)
    ],
    kind: Annotated[
        Literal["real", "pilot", "simulated"] | None, typer.Option(help="Who answered; a table needs it.")
    ] = None,
    prefix: Annotated[
        str, typer.Option(metavar="TEXT", help="Put before each new participant's ID.", show_default=False)
    ] = "",
    source_ids: Annotated[
        bool | None,
        typer.Option(
            "--source-ids/--indices",
            help="The table has trajectories' names, or their positions from 0. Positions, unless in doubt.",
        ),
    ] = None,
) -> None:
    """Add answers from another copy of the study, or from a plain table."""
    job = "sirl_desktop.exchange.answers.importer:import_answers"
    typer.echo("\n".join(run_job(job, study, path, kind, prefix, source_ids)))


@commands.command()
def check(study: StudyArgument) -> None:
    """Check that the script, the pool and the store are sound, and that the movements can be seen."""
    from sirl_desktop.results.overview import projected_seconds
    from sirl_desktop.results.stimuli import PoolReview
    from sirl_desktop.results.views.wording import duration, listed, plural
    from sirl_desktop.study.folder import Study
    from sirl_desktop.study.pool.origin import is_outdated
    from sirl_desktop.study.script.changes import effects_of_edit

    with Study(study) as opened:
        opened.check()
        script = opened.read_script()
        typer.echo(
            f"The script, the pool of {len(opened.pool):,} {plural(opened.pool)} and the store are sound."
        )
        if seconds := projected_seconds(opened, script):
            typer.echo(f"At the pilots' pace a session takes about {duration(seconds)}.")
        for line in (*PoolReview.of(opened).warnings(), *effects_of_edit(opened.store, script)):
            typer.echo(line)
        if is_outdated(opened.pool, script):
            contacts = run_job("sirl_desktop.study.generating:find_contacts", study)
            if contacts:
                names = listed(map(repr, sorted(set(contacts.values()))))
                raise SirlError(f"The robot now runs into {names} in {len(contacts):,} of the trajectories.")


@commands.command()
def status(study: StudyArgument, kind: Kind = "real", as_json: Json = False) -> None:
    """List the sessions, with their progress and quality."""
    from sirl_desktop.results.overview import in_words, read_overview
    from sirl_desktop.study.answers import elsewhere
    from sirl_desktop.study.folder import Study

    with Study(study) as opened:
        overview = read_overview(opened, kind)
        used = overview.used
        remark = "" if used.entries else elsewhere(opened.store, kind)
    if as_json:
        print_json(overview.as_json() | {"message": remark})
        return
    typer.echo(
        "Sessions: " + ", ".join(f"{count} {each}" for each, count in overview.sessions_by_kind.items())
    )
    typer.echo(remark or f"Results use {in_words(used)}.")
    if overview.people:
        print_table(overview.table())


@commands.command()
def mark(
    study: StudyArgument,
    participant: Participant,
    kind: Annotated[
        Literal["real", "pilot"] | None, typer.Option(help="Count the session as this kind.")
    ] = None,
    exclude: Annotated[str | None, typer.Option(metavar="REASON", help="Leave it out of results.")] = None,
    include: Annotated[bool, typer.Option("--include", help="Take an exclusion back.")] = False,
    notes: Annotated[str | None, typer.Option(metavar="TEXT", help="Replace its notes.")] = None,
) -> None:
    """Mark a session as pilot or real, exclude it, or add notes."""
    from sirl_desktop.study.administration import set_excluded, set_kind, set_notes
    from sirl_desktop.study.after_session import secure_answers
    from sirl_desktop.study.folder import Study

    if (include and exclude is not None) or (kind, exclude, notes, include) == (None, None, None, False):
        raise SirlError("Say what to change: --kind, --notes, and either --exclude or --include.")
    with Study(study) as opened, opened.store.transaction():
        opened.require_sound()
        if kind:
            set_kind(opened, participant, kind)
        if include or exclude is not None:
            set_excluded(opened, participant, exclude)
        if notes is not None:
            set_notes(opened, participant, notes)
    for warning in secure_answers(study):
        warn(warning)


@commands.command()
def withdraw(
    study: StudyArgument,
    participant: Participant,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first. Only a terminal is asked.")] = False,
) -> None:
    """Erase a participant for good, from backups and trained models too."""
    from sirl_desktop.study import withdrawal
    from sirl_desktop.study.folder import Study

    with Study(study) as opened:
        person = withdrawal.describe(opened, withdrawal.find_to_withdraw(opened, participant))
        asks = not yes and sys.stdin is not None and sys.stdin.isatty()
        if asks and not typer.confirm(f"Erase {person}? This cannot be undone.", err=True):
            raise SirlError("Cancelled; nothing was erased.")
        remarks = withdrawal.withdraw(opened, participant)
    typer.echo("\n".join([f"Erased {person}, and all trained results.", *remarks]))


@commands.command()
def restore(study: StudyArgument) -> None:
    """Mend a store that is damaged, missing or older than its backups."""
    from sirl_desktop.study import restoring

    typer.echo(restoring.restore(study))
