"""A plain table's answers as sessions of the store."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID, uuid5

from learning.errors import SirlError
from sirl_desktop import __version__
from sirl_desktop.exchange.answers.people import clash, new_id
from sirl_desktop.exchange.answers.plain_reader import Given
from sirl_desktop.study.answers import Entry, session_log
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import MAX_QUERIES
from sirl_desktop.study.store.records import (
    IMPORTED,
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
    store: Store, answers: Sequence[Given], kind: SessionKind, script: Script, prefix: str
) -> list[str]:
    """Within the caller's transaction. Returns what the researcher should know."""
    people: dict[str, list[Given]] = defaultdict(list)
    for each in answers:
        people[participant_key(prefix + each.participant)].append(each)
    withdrawn, growing = store.withdrawn(), {}
    # Not random, so that whoever withdraws is known when the same table comes again.
    uuids = {key: str(uuid5(UUID(store.study_uuid), key)) for key in people}
    for key, given in people.items():
        if uuids[key] not in withdrawn and (everything := _grown(store, key, uuids[key], kind, given)):
            growing[key] = everything
    own = _script(script, list(growing.values())) if growing else script
    for key, given in growing.items():
        store.add_script(own)
        _write(store, uuids[key], given, kind, own, prefix)
    if gone := len(withdrawn & set(uuids.values())):
        return [f"Left out {gone} who withdrew from this study."]
    warning = "People have withdrawn from this study, and a table cannot show who. Check that none is in it."
    return [warning] if withdrawn and growing else []


def _as_given(entry: Entry) -> Given:
    session, query, answer = entry
    tie, seconds = answer.outcome == "tie", answer.response_seconds
    return Given(
        session.participant,
        query.kind,
        entry.ordered,
        tie,
        query.role,
        seconds,
        session.scenario,
        query.condition,
        query.chosen_by,
    )


def _meaning(each: Given) -> object:
    """The order of the two that are alike, or tied, means nothing."""
    pair = sorted(each.items[:2]) if each.tie or each.kind == "similarity" else each.items[:2]
    return each.kind, *pair, *each.items[2:], each.tie, each.role


def _grown(store: Store, key: str, uuid: str, kind: SessionKind, given: list[Given]) -> list[Given]:
    """All of this person's answers if the table adds to them, or none if it does not."""
    if (session := store.session_of(key)) is None:
        return given
    log = session_log(store, session.uuid)
    everything = [
        _as_given(each) for each in log if not each.answer.undone_at and each.answer.outcome != "skip"
    ]
    added = []
    for asked in _KINDS:
        had = Counter(_meaning(each) for each in everything if each.kind == asked)
        for each in (each for each in given if each.kind == asked):
            had[_meaning(each)] -= 1
            added += [each] * (had[_meaning(each)] < 0)
        # A table may repeat earlier answers or continue them. One that does neither is of someone else.
        if +had and -had:
            raise clash(session.participant, session.kind)
    if added and (session.uuid != uuid or session.kind != kind):
        raise clash(session.participant, session.kind)
    return added and everything + added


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
    store: Store, uuid: str, given: list[Given], kind: SessionKind, script: Script, prefix: str
) -> None:
    scenarios = list(dict.fromkeys(each.scenario for each in given if each.scenario))
    if len(scenarios) > 1:
        raise SirlError(f"{given[0].participant} has two scenarios, {scenarios[0]} and {scenarios[1]}.")
    fields: dict[str, Any] = {
        "scenario": scenarios[0] if scenarios else None,
        "conditions": json.dumps(list(dict.fromkeys(each.condition for each in given if each.condition))),
        "script": script_key(script),
    }
    if store.session(uuid):
        store.delete_queries(uuid)
        store.update(SessionRecord, uuid, **fields)
    else:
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
                notes="Imported from a table.",
                **fields,
            )
        )
    for number, phase in enumerate(script.phase):
        store.add(*_records(uuid, number, [each for each in given if each.kind == phase.kind]))


def _records(session: str, phase: int, given: list[Given]) -> Iterator[Query | Answer]:
    asked: dict[frozenset[int], str] = {}
    for position, each in enumerate(given):
        # The chosen one takes each pane in turn, so that nobody seems to favour a position.
        pane, others = 0 if each.tie else position % len(each.items), list(each.items)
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
