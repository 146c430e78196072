"""Simulated participants, driven through the same sessions as real ones."""

import pkgutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from os import PathLike

import numpy as np

from learning.errors import SirlError
from learning.people import SimulatedPerson
from learning.people.crowd import SimulatedCrowd, preset_of
from learning.worlds.pool import Pool
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.session.lock import anyone_in_session
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.planning import seeded
from sirl_desktop.study.session.proposals import Proposals, Round, next_validation
from sirl_desktop.study.session.screens import End, Page, Trial, Waiting
from sirl_desktop.study.session.start import make_room_for, start_session
from sirl_desktop.study.store.records import SessionRecord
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
        make_room_for(study.store, script)
        validate = _validator(study) if next_validation(script, 0) is not None else None
        for done in range(participants):
            name, own_preset = free_id(study.store, "sim"), preset_of(preset, earlier + done)
            proposals = defaultdict[int, Proposals](Proposals)
            # One commit a person: a cancelled run leaves only whole sessions.
            with study.store.transaction():
                session = start_session(
                    study,
                    name,
                    "simulated",
                    script=script,
                    simulator=own_preset,
                    proposer=proposals.__getitem__,
                )
                person = play(session, pool, own_preset, seed, crowd)
            # But a validation trains first, and meanwhile a real session must be able to write.
            while validate and isinstance(session.screen, Waiting):
                try:
                    for each in validate(script, session.record, session.phase_index):
                        proposals[session.phase_index].add(each)
                except SirlError as error:
                    proposals[session.phase_index].problem = str(error)
                with study.store.transaction():
                    session.carry_on()
                    person.answer_on()
            added.append(name)
            if anyone_in_session(study):
                time.sleep(_TURN_SECONDS)
            report(Progress((done + 1) / participants, f"Simulated {done + 1} of {participants}"))
    return added


def _validator(study: Study) -> Callable[[Script, SessionRecord, int], list[Round]]:
    """It is named by a string, as a job is, because it trains and this package does not."""
    return pkgutil.resolve_name("sirl_desktop.results.loop.validation:SimulatedValidation")(study)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class SimulatedParticipant:
    session: Session
    person: SimulatedPerson
    crowd: SimulatedCrowd
    random: np.random.Generator

    def answer_on(self) -> None:
        """Up to the session's end, or to a validation whose movements have not been made."""
        session, person = self.session, self.person
        for trial in trials(session):
            shown = trial.query.shown
            if trial.query.kind == "similarity":
                session.answer("choice", person.odd_position(shown))
            elif trial.scale:
                session.answer("choice", person.rating(shown[0], trial.scale.points))
            elif trial.query.kind != "correction":
                session.answer("choice", person.preferred_position(shown))
            elif corrected := self.crowd.corrections.correct(person, shown[0], self.random):
                session.correct(*corrected)
            else:
                session.answer("tie")


def play(
    session: Session,
    pool: Pool,
    preset: str,
    seed: int,
    crowd: SimulatedCrowd | None = None,
    distracted: bool = False,
) -> SimulatedParticipant:
    """Answers a session. Sessions that share a `crowd` share the work of looking at the pool."""
    wanted = session.scenario.vector(pool.feature_names) if session.scenario else []
    random, crowd = seeded(seed, session.record.participant_key), crowd or SimulatedCrowd(pool)
    participant = SimulatedParticipant(
        session, crowd.person(preset, random, wanted, distracted), crowd, random
    )
    participant.answer_on()
    return participant


def trials(session: Session) -> Iterator[Trial]:
    """Each query of the session, for the caller to answer, until it ends or waits. Pages are passed over."""
    while not isinstance(screen := session.screen, End | Waiting):
        if isinstance(screen, Page):
            # A simulated person has no age or opinion, so it says only what it must to get past.
            session.proceed(
                {question.name: "(simulated)" for question in screen.questions if question.required}
            )
        else:
            yield screen
    if isinstance(screen, End) and screen.reason == "failed":
        raise SirlError(screen.detail)
