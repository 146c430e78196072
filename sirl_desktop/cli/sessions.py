"""Commands that run sessions, with people, simulated people or a language model."""

from pathlib import Path
from typing import Annotated

import typer

from learning.errors import SirlError
from sirl_desktop.cli.console import (
    Json,
    Participant,
    Preset,
    Seed,
    StudyArgument,
    await_job,
    print_json,
    print_table,
    run_job,
    warn,
)
from sirl_desktop.cli.results import print_results

commands = typer.Typer()
Screen = Annotated[int | None, typer.Option(metavar="N", help="The monitor, from 1. It is remembered.")]


@commands.command()
def run(
    study: StudyArgument,
    participant: Participant,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="Keep this session out of the real results.")
    ] = False,
    screen: Screen = None,
    backup_to: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="A second place for backups. It is remembered."),
    ] = None,
) -> None:
    """Start or resume a session, then back up and train."""
    from sirl_desktop.jobs.job import Job
    from sirl_desktop.participant.launch import open_session, participant_screen
    from sirl_desktop.participant.window import RESEARCHER_SHORTCUT, SCREEN_SAVER_WARNING, ParticipantWindow
    from sirl_desktop.results.request import Request, Selection
    from sirl_desktop.scene.application import show_unhandled_errors, start_application
    from sirl_desktop.study.after_session import secure_answers
    from sirl_desktop.study.answers import has_answers
    from sirl_desktop.study.folder import Study
    from sirl_desktop.study.session.active_embedding import awaits_publishing
    from sirl_desktop.study.session.screens import End
    from sirl_desktop.study.session.start import resumable
    from sirl_desktop.study.store.records import SessionKind
    from sirl_desktop.study.workstation import change_settings

    with Study(study) as opened:
        if not resumable(opened, participant):
            script = opened.read_script()  # mistakes are reported even where there is no display
            kind: SessionKind = "pilot" if pilot or script.pilot_only else "real"
            if awaits_publishing(opened, script, kind):  # as after an exclusion or an import
                run_job("sirl_desktop.results.fitting.active_queries:publish", study, kind)
        application = start_application()
        monitor = participant_screen(screen)
        change_settings(
            screen=monitor.name(), **({"second_backup": backup_to.resolve()} if backup_to else {})
        )
        session = open_session(opened, participant, "pilot" if pilot else "real")
        if session is None:
            raise SirlError("Cancelled; nothing was changed.")
        typer.echo(
            f"The {session.record.kind} session is running. {RESEARCHER_SHORTCUT} closes its last screen."
        )
        window, selection, training = (
            ParticipantWindow(session, opened.pool_for(session.script)),
            Selection(kind=session.record.kind),
            [],
        )

        def ended() -> None:
            for warning in secure_answers(opened.folder):
                warn(warning)
            if session.stored and not session.failed and has_answers(opened.store, selection.kind):
                training.append(
                    Job("sirl_desktop.results.training:train", study, Request(selection=selection))
                )

        def show(problem: str) -> None:
            warn(problem)
            window.interrupt(problem)

        show_unhandled_errors(window, show)
        window.ended.connect(ended)
        window.present(monitor)
        if window.screen_may_sleep:
            warn(SCREEN_SAVER_WARNING)
        application.exec()
        if isinstance(session.screen, End) and session.failed:
            raise SirlError(session.screen.detail)
        for job in training:
            print_results(await_job(job))


@commands.command()
def preview(
    study: StudyArgument,
    phase: Annotated[int, typer.Option(metavar="N", help="Where to begin, from 1.")] = 1,
    screen: Screen = None,
) -> None:
    """Show the study as a participant will see it, recording nothing."""
    from sirl_desktop.participant.launch import participant_screen
    from sirl_desktop.participant.preview import PreviewWindow
    from sirl_desktop.scene.application import show_unhandled_errors, start_application
    from sirl_desktop.study.folder import Study

    with Study(study) as opened:
        script, application = opened.read_script(), start_application()
        window = PreviewWindow(script, opened.pool_for(script), phase - 1)
        show_unhandled_errors(window, window.interrupt)
        window.present(participant_screen(screen))
        application.exec()


@commands.command()
def simulate(
    study: StudyArgument,
    participants: Annotated[int, typer.Option(metavar="N", help="How many to add.")],
    seed: Seed = 0,
    preset: Preset = "typical",
) -> None:
    """Add sessions answered by simulated participants."""
    added = run_job("sirl_desktop.study.simulation:simulate", study, participants, seed, preset)
    sessions = "1 simulated session" if len(added) == 1 else f"{len(added)} simulated sessions"
    typer.echo(f"Added {sessions}. Other commands use these when given --kind simulated.")


@commands.command()
def ask_model(
    study: StudyArgument,
    endpoint: Annotated[
        str, typer.Option(metavar="URL", help="OpenAI-compatible. A key goes in SIRL_MODEL_KEY.")
    ],
    model: Annotated[str, typer.Option(metavar="NAME", help="As the endpoint knows it.")],
    participants: Annotated[
        int, typer.Option(metavar="N", help="Sessions to add; each gets a scenario.")
    ] = 1,
    examples: Annotated[int, typer.Option(metavar="N", help="Answered pairs to put in each prompt.")] = 0,
    preferences_only: Annotated[
        bool, typer.Option("--preferences-only", help="Leave out all other phases.")
    ] = False,
    reply_tokens: Annotated[
        int, typer.Option(min=1, help="A model that reasons first needs thousands.")
    ] = 20,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Try the script's wording on a language model. Its sessions are simulated and model-labelled."""
    from sirl_desktop.results.language_model import trial_table

    options = participants, examples, preferences_only, seed, reply_tokens
    trial = run_job("sirl_desktop.results.language_model:ask_model", study, endpoint, model, *options)
    if as_json:
        print_json(trial.model_dump(mode="json"))
    else:
        print_table(trial_table(trial))


@commands.command()
def words() -> None:
    """Print the participant window's fixed words, to paste into a script and translate."""
    import tomlkit

    from sirl_desktop.study.script.words import Words

    typer.echo(tomlkit.dumps({"words": Words().model_dump()}), nl=False)
