"""The state of a study's sessions of one kind, read in one go."""

import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from statistics import median
from typing import Any

from sirl_desktop.results.quality import Quality, Share, assess
from sirl_desktop.results.views.tables import NOTHING, Table, duration, number
from sirl_desktop.study.answers import KINDS, AnswerSet, Entry, read_log, response_times
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import QueryPhase
from sirl_desktop.study.store.records import Event, SessionKind, SessionRecord

_READING_SECONDS = 40  # allowed for each page of text or questions, in a projected session


@dataclass(frozen=True)
class Overview:
    kind: SessionKind
    people: list[Quality]
    log: list[Entry]
    sessions_by_kind: dict[SessionKind, int]
    declined: int
    withdrawn: int

    @cached_property
    def used(self) -> AnswerSet:
        return AnswerSet([entry for entry in self.log if entry.used])

    @property
    def repeat_agreement(self) -> float | None:
        included = [each.repeats for each in self.people if each.session.excluded is None]
        return Share(sum(each.hits for each in included), sum(each.total for each in included)).rate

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
            "Response: the median. Repeats: answered the same way again. "
            "Position: whether the panes were used "
            "evenly. Others: agreement on the queries that everyone gets (chance "
            "33%). Scenario: preferences that "
            "follow it (chance 50%). Flags advise; they exclude nobody."
        )
        return Table(f"{self.kind.capitalize()} sessions", [*header, "Scenario", "Flags"], rows, note)

    def as_json(self) -> dict[str, Any]:
        used = self.used
        return {
            "kind": self.kind,
            "participants": len(used.sessions),
            "similarity_answers": len(used.of("similarity")),
            "preference_answers": len(used.of("preference")),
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


def status_of(session: SessionRecord) -> str:
    return "excluded" if session.excluded is not None else "finished" if session.finished_at else "unfinished"


def local_time(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}"


def read_overview(study: Study, kind: SessionKind) -> Overview:
    store, events = study.store, defaultdict(list)
    with ThreadPoolExecutor(1) as beside, store.transaction(write=False):
        pool = beside.submit(lambda: study.pool)  # checking its hash takes a core but not the global lock
        everyone = store.select(SessionRecord)
        sessions = [session for session in everyone if session.kind == kind]
        log = read_log(store, "kind = ?", kind)
        scripts = {session.script: store.script(session.script) for session in sessions}
        for event in store.select(Event):
            events[event.session].append(event)
        [(declined, withdrawn)] = store.execute(
            "SELECT declined, (SELECT count(*) FROM withdrawn) FROM study"
        )
    by_kind = {each: sum(session.kind == each for session in everyone) for each in KINDS}
    return Overview(
        kind, assess(sessions, log, scripts, events, pool.result()), log, by_kind, declined, withdrawn
    )


def projected_seconds(study: Study, script: Script) -> float | None:
    """How long `script` would take at the pace of the pilots; None until they have met each kind of query."""
    pace: dict[str, list[float]] = defaultdict(list)
    for kind, seconds in response_times(study.store, "kind = 'pilot' AND excluded IS NULL"):
        pace[kind].append(seconds)
    total = 0.0
    for phase in script.phase:
        total += _READING_SECONDS * bool(phase.text or not isinstance(phase, QueryPhase))
        if isinstance(phase, QueryPhase):
            if not (times := pace[phase.kind]):
                return None
            # The mean is what adds up, but one query left open over lunch must not swamp it.
            longest = 5 * median(times)
            total += phase.total * sum(min(each, longest) for each in times) / len(times)
    return total if pace else None
