"""Writes a plain table's answers to the store, one session for each participant."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any
from uuid import UUID, uuid5

from learning.errors import SirlError
from sirl_desktop import __version__
from sirl_desktop.exchange.answers.people import clash, new_id
from sirl_desktop.exchange.answers.plain_reader import Given, PlainAnswers
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.study.answers import Entry, session_log
from sirl_desktop.study.fingerprints import (
    Judgement,
    fingerprint,
    growing_fingerprints,
    judgement,
    remembered,
)
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import MAX_QUERIES
from sirl_desktop.study.store.records import (
    IMPORTED,
    POOLED,
    Answer,
    Query,
    SessionKind,
    SessionRecord,
    participant_key,
    timestamp,
)
from sirl_desktop.study.store.store import Store, script_key

_KINDS = ("similarity", "preference")


def add_answers(
    store: Store, answers: PlainAnswers, kind: SessionKind, script: Script, prefix: str
) -> list[str]:
    """Call it in a transaction. Returns notes for the researcher."""
    people: dict[str, list[Given]] = defaultdict(list)
    for each in answers.given:
        people[participant_key(prefix + each.participant)].append(each)
    notes = _leave_out_withdrawn(store, people, answers)
    grown = {key: _grown(store, key, kind, given) for key, given in people.items()}
    if growing := {key: given for key, given in grown.items() if given}:
        own = _script(script, list(growing.values()))
        store.add_script(own)
        for key, given in growing.items():
            _write(store, key, given, kind, own, prefix)
    return notes


def _leave_out_withdrawn(store: Store, people: dict[str, list[Given]], answers: PlainAnswers) -> list[str]:
    """Removes from `people` those who withdrew, whose IDs the study no longer knows. Returns notes."""
    withdrawn = store.withdrawn()
    if not withdrawn:
        return []
    traces, gone, unknown = withdrawn | remembered(store), 0, []
    for key, given in list(people.items()):
        uuid = answers.uuids.get(participant_key(given[0].participant))
        if uuid in withdrawn or not traces.isdisjoint(_traces(store, key, given)):
            del people[key]
            gone += 1
        elif uuid is None and not store.session_of(key):
            unknown.append(given[0].participant)
    notes = [f"Left out {gone} who withdrew from this study."] if gone else []
    if not unknown or gone >= len(withdrawn):
        return notes
    if answers.exported:
        raise SirlError(
            f"People have withdrawn from this study, and this exported table cannot show whether "
            f"{listed(unknown, 5)} did. Nothing was imported. Import the export's folder or workbook instead."
        )
    return [
        *notes,
        "People have withdrawn from this study. If the table was edited, check that none is in it.",
    ]


def _traces(store: Store, key: str, given: list[Given]) -> Iterator[str]:
    """Whatever the study would have kept, had the person who gave these answers withdrawn."""
    yield str(uuid5(UUID(store.study_uuid), key))  # release 0.2.0 gave this UUID to a table's session
    for name in {key, participant_key(given[0].participant)}:
        for asked in _KINDS:
            yield from growing_fingerprints(store.study_uuid, name, _judgements(given, asked))


def _judgements(given: list[Given], asked: str) -> Iterator[Judgement]:
    return (judgement(each.items, each.tie) for each in given if each.kind == asked)


def _as_given(entry: Entry) -> Given:
    session, query, answer = entry[:3]
    tie, seconds = answer.outcome == "tie", answer.response_seconds
    return Given(
        session.participant,
        "preference" if query.c is None else "similarity",
        entry.ordered,
        tie,
        query.role,
        seconds,
        session.scenario,
        query.condition,
        query.chosen_by,
    )


def _meaning(each: Given) -> object:
    return judgement(each.items, each.tie), each.role


def _grown(store: Store, key: str, kind: SessionKind, given: list[Given]) -> list[Given]:
    """All of this person's answers if the table adds to them, or none if it does not."""
    if (session := store.session_of(key)) is None:
        return given
    log = session_log(store, session.uuid)
    everything = [_as_given(entry) for entry in log if entry.stands and entry.query.kind in _KINDS]
    added = []
    for asked in _KINDS:
        had = Counter(_meaning(each) for each in everything if each.kind == asked)
        for each in (each for each in given if each.kind == asked):
            had[_meaning(each)] -= 1
            if had[_meaning(each)] < 0:
                added.append(each)
        # A table may repeat earlier answers or continue them. One that does neither is of someone else.
        if min(had.values(), default=0) < 0 < max(had.values(), default=0):
            raise clash(session.participant, session.kind)
    if added and (not session.from_table or session.kind != kind):
        raise clash(session.participant, session.kind)
    return everything + added if added else []


def _script(script: Script, people: list[list[Given]]) -> Script:
    """The study's scene and scenarios, with phases that say only how many answers there were."""
    counts = {asked: max(sum(each.kind == asked for each in given) for given in people) for asked in _KINDS}
    if max(counts.values()) > MAX_QUERIES:
        raise SirlError(
            f"One participant has {max(counts.values()):,} answers of a kind; the limit is {MAX_QUERIES:,}."
        )
    phases = [
        {"kind": asked, "title": "Imported", "queries": count} for asked, count in counts.items() if count
    ]
    return Script.model_validate(script.model_dump() | {"phase": phases})


def _write(
    store: Store, key: str, given: list[Given], kind: SessionKind, script: Script, prefix: str
) -> None:
    scenarios = list(dict.fromkeys(each.scenario for each in given if each.scenario))
    if len(scenarios) > 1:
        raise SirlError(f"{given[0].participant} has two scenarios, {scenarios[0]} and {scenarios[1]}.")
    fields: dict[str, Any] = {
        "scenario": scenarios[0] if scenarios else None,
        "conditions": json.dumps(list(dict.fromkeys(each.condition for each in given if each.condition))),
        "script": script_key(script),
    }
    if session := store.session_of(key):
        uuid = session.uuid
        store.delete_queries(uuid)
        store.update(SessionRecord, uuid, **fields)
    else:
        # The UUID is not random, so that every copy of the study gives this table's person the same one.
        uuid = fingerprint(store.study_uuid, key, _judgements(given, given[0].kind))
        name, now = new_id(store, given[0].participant, prefix), timestamp()
        store.add(
            SessionRecord(
                uuid=uuid,
                participant=name,
                participant_key=participant_key(name),
                kind=kind,
                app_version=__version__,
                simulator=IMPORTED if kind == "simulated" else None,
                started_at=now,
                finished_at=now,
                notes="Pooled votes from a table; not one person."
                if POOLED in name
                else "Imported from a table.",
                **fields,
            )
        )
    for number, phase in enumerate(script.phase):
        store.add(*_records(uuid, number, [each for each in given if each.kind == phase.kind]))


def _records(session: str, phase: int, given: list[Given]) -> Iterator[Query | Answer]:
    asked: dict[frozenset[int], str] = {}
    for position, each in enumerate(given):
        # The chosen one takes each pane in turn, so that nobody seems to favour a position.
        pane = 0 if each.tie else position % len(each.items)
        others = list(each.items)
        chosen = others.pop(-1 if each.kind == "similarity" else 0)
        shown = dict(zip("abc", [*others[:pane], chosen, *others[pane:]], strict=False))
        uuid = uuid5(UUID(session), f"{each.kind} {position}")
        if each.role == "main":
            asked[frozenset(each.items)] = str(uuid)
        yield Query(
            uuid=str(uuid),
            session=session,
            phase=phase,
            position=position,
            kind=each.kind,
            role=each.role,
            a=shown["a"],
            b=shown["b"],
            c=shown.get("c"),
            chosen_by=each.chosen_by or IMPORTED,
            repeat_of=asked.get(frozenset(each.items)) if each.role == "repeat" else None,
            condition=each.condition,
        )
        yield Answer(
            uuid=str(uuid5(uuid, "answer")),
            query=str(uuid),
            outcome="tie" if each.tie else "choice",
            pane=None if each.tie else pane,
            response_seconds=each.seconds,
        )
