"""The state of a study's sessions of one kind, read in one go."""

import json
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, get_args

from learning.worlds.pool import Pool
from sirl_desktop.results.quality import Quality, assess
from sirl_desktop.results.views.tables import Table
from sirl_desktop.results.views.wording import NOTHING, duration, listed, number
from sirl_desktop.study.answers import KINDS, AnswerSet, Entry, elsewhere, kind_log, pilot_response_times
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import QueryPhase
from sirl_desktop.study.script.timing import measured_pace, phase_seconds
from sirl_desktop.study.store.records import Event, QueryKind, SessionKind, SessionRecord


@dataclass(frozen=True, eq=False)
class Overview:
    """It rests on each session's own script, and not on today's, so no edit changes it."""

    kind: SessionKind
    sessions: list[SessionRecord]  # oldest first, excluded ones too
    log: list[Entry]
    scripts: dict[str, Script]  # by the key that a session has
    events: dict[str, list[Event]]  # by session UUID
    stored_pool: Pool
    sessions_by_kind: dict[SessionKind, int]
    declined: int
    withdrawn: int
    without_answers: str  # what to say where results have no answers to use; otherwise empty

    @cached_property
    def used(self) -> AnswerSet:
        return AnswerSet([entry for entry in self.log if entry.used])

    @cached_property
    def people(self) -> list[Quality]:
        return assess(self.sessions, self.log, self.scripts, self.events, self.stored_pool)

    @cached_property
    def conditions(self) -> list[str]:
        return sorted({entry.query.condition for entry in self.log if entry.query.condition})

    def table(self) -> Table:
        header = [
            "Participant",
            "Status",
            "Answers",
            "Time",
            "Response",
            "Repeats",
            "Catch",
            "Position",
            "Others",
        ]
        rows = [
            [
                each.session.participant,
                status_of(each.session),
                f"{each.answered}/{each.planned}",
                duration(each.seconds),
                NOTHING if each.median_response_seconds is None else f"{each.median_response_seconds:.1f} s",
                *(
                    f"{share.hits:.0f}/{share.total}" if share.total else NOTHING
                    for share in (each.repeats, each.catches)
                ),
                NOTHING
                if each.position_p is None
                else f"p = {each.position_p:.2f}".replace("= 0.00", "< 0.01"),
                number(each.others.rate, ".0%"),
                number(each.scenario.rate, ".0%"),
                ", ".join(each.flags),
            ]
            for each in self.people
        ]
        note = (
            "Response: the median. Repeats: answered the same way again. Position: whether the panes were "
            "used evenly. Others: agreement on the queries that everyone gets (chance 33%). Scenario: "
            "preferences that follow it (chance 50%). Flags advise; they exclude nobody."
        )
        return Table(f"{self.kind.capitalize()} sessions", [*header, "Scenario", "Flags"], rows, note)

    def as_json(self) -> dict[str, Any]:
        used = self.used
        return {
            "kind": self.kind,
            "participants": len(used.sessions),
            "similarity_answers": len(used.of("similarity")),
            "preference_answers": len(used.of("preference")),
            **{f"{kind}_answers": len(used.of(kind)) for kind in ("rating", "correction", "validation")},
            "sessions_by_kind": self.sessions_by_kind,
            "declined": self.declined,
            "withdrawn": self.withdrawn,
            "sessions": [
                {
                    "participant": each.session.participant,
                    "status": status_of(each.session),
                    "scenario": each.session.scenario,
                    "conditions": json.loads(each.session.conditions),
                    "answered": each.answered,
                    "planned": each.planned,
                    "seconds": each.seconds,
                    "median_response_seconds": each.median_response_seconds,
                    "repeat_consistency": each.repeats.rate,
                    "catch_accuracy": each.catches.rate,
                    "position_p": each.position_p,
                    "agreement_with_others": each.others.rate,
                    "agreement_with_scenario": each.scenario.rate,
                    "flags": each.flags,
                }
                for each in self.people
            ],
        }


def in_words(answers: AnswerSet) -> str:
    """Such as "80 similarity and 60 preference answers"."""
    counts = Counter(entry.query.kind for entry in answers.entries)
    given = [f"{counts[kind]:,} {kind}" for kind in get_args(QueryKind) if counts[kind]]
    return f"{listed(given or ['no'])} answers"


def status_of(session: SessionRecord) -> str:
    return "excluded" if session.excluded is not None else "finished" if session.finished_at else "unfinished"


def local_time(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}"


def read_overview(study: Study, kind: SessionKind) -> Overview:
    """Raises unless the store is sound, because a damaged one can yield a part of its answers."""
    store, events = study.store, defaultdict(list)
    # Checking the pool's hash takes a core but not the global lock.
    with ThreadPoolExecutor(1) as beside:
        pool = beside.submit(lambda: study.stored_pool)
        study.require_sound()
        with store.transaction(write=False):
            everyone, log = store.sessions(), kind_log(store, kind)
            sessions = [session for session in everyone if session.kind == kind]
            for event in store.events():
                events[event.session].append(event)
            return Overview(
                kind=kind,
                sessions=sessions,
                log=log,
                scripts={session.script: store.script(session.script) for session in sessions},
                events=dict(events),
                sessions_by_kind={each: sum(session.kind == each for session in everyone) for each in KINDS},
                declined=store.declined(),
                withdrawn=len(store.withdrawn()),
                without_answers="" if any(entry.used for entry in log) else elsewhere(store, kind),
                stored_pool=pool.result(),
            )


def projected_seconds(study: Study, script: Script) -> float | None:
    """How long `script` would take at the pace of the pilots; None until they have met each kind of query."""
    pace = measured_pace(pilot_response_times(study.store))
    if not pace or any(isinstance(phase, QueryPhase) and phase.kind not in pace for phase in script.phase):
        return None
    return sum(phase_seconds(phase, pace) for phase in script.phase)
