"""Reading answers back: the whole log, and the part of it that results use."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, get_args

import numpy as np

from learning.arrays import Bools, Ints
from sirl_desktop.study.store.copies import require_sound
from sirl_desktop.study.store.records import (
    Answer,
    Correction,
    Proposal,
    Query,
    QueryKind,
    SessionKind,
    SessionRecord,
)
from sirl_desktop.study.store.store import Store

KINDS: tuple[SessionKind, ...] = get_args(SessionKind)


class Entry(NamedTuple):
    """One answer, with its query and its session."""

    session: SessionRecord
    query: Query
    answer: Answer
    correction: Correction | None = None
    proposals: Sequence[Proposal] = ()  # of a validation query, by pane

    @property
    def stands(self) -> bool:
        """Whether the participant gave a judgement and did not take it back."""
        return self.answer.undone_at is None and self.answer.outcome != "skip"

    @property
    def counts(self) -> bool:
        """Whether results use it, unless its session is excluded."""
        return self.query.role == "main" and self.stands

    @property
    def used(self) -> bool:
        return self.counts and self.session.excluded is None

    @property
    def ordered(self) -> tuple[int, ...]:
        """The trajectories with the odd one last or the preferred one first; as shown for a tie or skip."""
        shown, pane = self.query.shown, self.answer.pane
        if pane is None or len(shown) == 1:
            return shown
        others = shown[:pane] + shown[pane + 1 :]
        return (*others, shown[pane]) if self.query.kind == "similarity" else (shown[pane], *others)


def read_log(store: Store) -> list[Entry]:
    """Every answer of every kind of session, undone ones too; by session, then as given."""
    return _log_where(store, "1")


def _log_where(store: Store, where: str, *values: object) -> list[Entry]:
    """The log of the sessions that meet an SQL condition."""
    chosen = f"session IN (SELECT uuid FROM sessions WHERE {where})"
    # Rows are picked by rowid, which spares SQLite from sorting whole rows.
    asked = f"rowid IN (SELECT rowid FROM queries WHERE {chosen})"
    answered = (
        f"rowid IN (SELECT answers.rowid FROM queries JOIN answers ON query = queries.uuid WHERE {chosen})"
    )
    proposed = f"(SELECT {chosen} FROM queries WHERE uuid = query)"
    corrected = f"(SELECT {proposed} FROM answers WHERE uuid = answer)"
    with store.transaction(write=False):
        sessions = {each.uuid: each for each in store.select_where(SessionRecord, where, *values)}
        queries = {each.uuid: each for each in store.select_where(Query, asked, *values)}
        answers = store.select_where(Answer, answered, *values)
        corrections = {each.answer: each for each in store.select_where(Correction, corrected, *values)}
        proposals = defaultdict[str, list[Proposal]](list)
        for proposal in store.select_where(Proposal, proposed, *values):
            proposals[proposal.query].insert(proposal.pane, proposal)
    entries = [
        Entry(
            sessions[queries[each.query].session],
            queries[each.query],
            each,
            corrections.get(each.uuid),
            proposals.get(each.query, ()),
        )
        for each in answers
    ]
    # Sessions are ordered by ID, not by arrival, so that merged copies of a study give the same results.
    return sorted(entries, key=lambda entry: entry.session.participant_key)


def kind_log(store: Store, kind: SessionKind) -> list[Entry]:
    """Every answer of the sessions of one kind, including practice, undone and excluded ones."""
    return _log_where(store, "kind = ?", kind)


def session_log(store: Store, session: str) -> list[Entry]:
    """Every answer of the session with this UUID, in the order given."""
    return _log_where(store, "uuid = ?", session)


@dataclass(frozen=True, eq=False)
class AnswerSet:
    """Answers as arrays. People are numbered by their place in `sessions`."""

    entries: Sequence[Entry]

    @cached_property
    def sessions(self) -> list[SessionRecord]:
        return list({entry.session.uuid: entry.session for entry in self.entries}.values())

    def of(self, *kinds: QueryKind) -> list[Entry]:
        return [entry for entry in self.entries if entry.query.kind in kinds]

    def given_by(self, session: str) -> "AnswerSet":
        """The answers of the session with this UUID."""
        return AnswerSet([entry for entry in self.entries if entry.session.uuid == session])

    def people(self, kind: QueryKind) -> Ints:
        """(m,) who gave each answer of this kind."""
        number = {session.uuid: index for index, session in enumerate(self.sessions)}
        return np.array([number[entry.session.uuid] for entry in self.of(kind)], np.int64)

    def scorable(self, kind: QueryKind) -> Bools:
        """(m,) which answers of this kind may be tested on. All may be trained on."""
        return np.array([entry.query.drawn_at_random for entry in self.of(kind)], np.bool_)

    @cached_property
    def triplets(self) -> Ints:
        """(m, 3), the odd one last."""
        return np.array([entry.ordered for entry in self.of("similarity")], np.int64).reshape(-1, 3)

    @cached_property
    def pairs(self) -> Ints:
        """(m, 2), the preferred one first."""
        return np.array([entry.ordered for entry in self.of("preference")], np.int64).reshape(-1, 2)

    @cached_property
    def ties(self) -> Bools:
        return np.array([entry.answer.outcome == "tie" for entry in self.of("preference")], np.bool_)

    @cached_property
    def fingerprint(self) -> str:
        """A hash that changes whenever an answer joins or leaves the set."""
        return hashlib.sha256(
            "".join(sorted(entry.answer.uuid for entry in self.entries)).encode()
        ).hexdigest()[:16]


def pilot_response_times(store: Store) -> list[tuple[QueryKind, float]]:
    """The kind of query and the seconds taken, for each timed answer of the pilots who are not excluded."""
    return store.execute(
        "SELECT kind, response_seconds FROM queries JOIN answers ON query = queries.uuid "
        "WHERE response_seconds NOT NULL "
        "AND session IN (SELECT uuid FROM sessions WHERE kind = 'pilot' AND excluded IS NULL)"
    )


def used_answers(store: Store, kind: SessionKind) -> AnswerSet:
    """The answers that results use. A store that is damaged, or older than its backups, is refused."""
    require_sound(store)
    return AnswerSet([entry for entry in kind_log(store, kind) if entry.used])


def has_answers(store: Store, kind: SessionKind) -> bool:
    """Whether results of this kind have any answer to use. It stops at the first session that has one."""
    return any(entry.used for session in store.sessions(kind) for entry in session_log(store, session.uuid))


def elsewhere(store: Store, kind: SessionKind) -> str:
    """A message that says that `kind` has no answers, and names the kinds that have."""
    others = [each for each in KINDS if each != kind and has_answers(store, each)]
    hint = f" There are {' and '.join(others)} ones: use --kind {others[0]}." if others else ""
    return f"This study has no recorded answers from {kind} sessions.{hint}"
