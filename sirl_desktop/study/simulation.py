"""Simulated participants, driven through the same sessions as real ones."""

from itertools import count
from os import PathLike

import numpy as np

from learning.errors import SirlError
from learning.people import SimulatedPerson
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.study.enrolment import start_session
from sirl_desktop.study.folder import Study
from sirl_desktop.study.planning import seeded
from sirl_desktop.study.screens import End, Page
from sirl_desktop.study.session import Session

MAX_SIMULATED = 1000


def simulate(
    folder: str | PathLike[str],
    participants: int,
    seed: int = 0,
    preset: str = "typical",
    report: Report = ignore,
) -> list[str]:
    """Adds sessions of kind `simulated`, and returns their IDs."""
    if not 1 <= participants <= MAX_SIMULATED:
        raise SirlError(f"Simulate 1 to {MAX_SIMULATED} participants at a time, not {participants}.")
    with Study(folder) as study:
        script, pool, added = study.read_script(), study.pool, list[str]()
        if pool.features is None:
            raise SirlError("Simulated participants judge by true features, and this pool has none.")
        free_ids = (name for number in count(1) if not study.store.session_of(name := f"sim-{number:03}"))
        for done in range(participants):
            name = next(free_ids)
            # One commit a person: a cancelled run leaves only whole sessions.
            with study.store.transaction():
                session = start_session(study, name, "simulated", script=script, simulator=preset)
                wanted = session.scenario.weights if session.scenario else {}
                weights = np.array([wanted.get(feature, 0.0) for feature in pool.feature_names])
                person_seed = int(seeded(seed, name).integers(2**31))
                play(
                    session,
                    SimulatedPerson(pool.features, preset, weights if weights.any() else None, person_seed),
                )
            added.append(name)
            report(Progress((done + 1) / participants, f"Simulated {done + 1} of {participants}"))
    return added


def play(session: Session, person: SimulatedPerson) -> None:
    while not isinstance(screen := session.screen, End):
        if isinstance(screen, Page):
            # A simulated person has no age or opinion, so it says only what it must to get past.
            session.proceed(
                {question.name: "(simulated)" for question in screen.questions if question.required}
            )
        elif screen.query.kind == "similarity":
            session.answer("choice", person.odd_position(screen.query.shown))
        else:
            session.answer("choice", person.preferred_position(screen.query.shown))
    if screen.reason == "failed":
        raise SirlError(screen.detail)
