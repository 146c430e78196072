"""Simulated participants, driven through the same sessions as real ones."""

import time
from collections.abc import Iterator
from itertools import count
from os import PathLike

from learning.errors import SirlError
from learning.people.crowd import SimulatedCrowd, preset_of
from learning.worlds.pool import Pool
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.lock import anyone_in_session
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.planning import seeded
from sirl_desktop.study.session.screens import End, Page, Trial
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.store.store import Store

MAX_SIMULATED = 1000
_TURN_SECONDS = 0.15  # SQLite keeps no queue: a writer that waits tries again every 0.1 s


def require_crowd(participants: int) -> None:
    if not 1 <= participants <= MAX_SIMULATED:
        raise SirlError(f"Simulate 1 to {MAX_SIMULATED} participants at a time, not {participants}.")


def free_id(store: Store, prefix: str) -> str:
    taken = {session.participant_key for session in store.sessions()}
    return next(name for number in count(1) if (name := f"{prefix}-{number:03}") not in taken)


def simulate(
    folder: str | PathLike[str],
    participants: int,
    seed: int = 0,
    preset: str = "typical",
    report: Report = ignore,
) -> list[str]:
    """Adds sessions of kind `simulated`, and returns their IDs."""
    require_crowd(participants)
    with Study(folder) as study:
        script, pool, added = study.read_script(), study.pool, list[str]()
        crowd, earlier = (
            SimulatedCrowd(pool),
            sum(each.kind == "simulated" for each in study.store.sessions()),
        )
        for done in range(participants):
            name, own_preset = free_id(study.store, "sim"), preset_of(preset, earlier + done)
            # One commit a person: a cancelled run leaves only whole sessions.
            with study.store.transaction():
                session = start_session(study, name, "simulated", script=script, simulator=own_preset)
                play(session, pool, own_preset, seed, crowd)
            added.append(name)
            if anyone_in_session(study):
                time.sleep(_TURN_SECONDS)
            report(Progress((done + 1) / participants, f"Simulated {done + 1} of {participants}"))
    return added


def play(
    session: Session,
    pool: Pool,
    preset: str,
    seed: int,
    crowd: SimulatedCrowd | None = None,
    distracted: bool = False,
) -> None:
    """Answers a whole session. Sessions that share a `crowd` share the work of looking at the pool."""
    wanted = session.scenario.vector(pool.feature_names) if session.scenario else []
    random = seeded(seed, session.record.participant_key)
    person = (crowd or SimulatedCrowd(pool)).person(preset, random, wanted, distracted)
    for trial in trials(session):
        shown = trial.query.shown
        if trial.query.kind == "similarity":
            session.answer("choice", person.odd_position(shown))
        else:
            session.answer("choice", person.preferred_position(shown))


def trials(session: Session) -> Iterator[Trial]:
    """Each query of the session, for the caller to answer. Pages are passed over."""
    while not isinstance(screen := session.screen, End):
        if isinstance(screen, Page):
            # A simulated person has no age or opinion, so it says only what it must to get past.
            session.proceed(
                {question.name: "(simulated)" for question in screen.questions if question.required}
            )
        else:
            yield screen
    if screen.reason == "failed":
        raise SirlError(screen.detail)
