"""What the store holds. Each class is one table, and each field one column."""

import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal
from uuid import uuid4

SessionKind = Literal["real", "pilot", "simulated"]
ComparisonKind = Literal["similarity", "preference"]  # the kinds that a plain table can hold
QueryKind = Literal[ComparisonKind, "rating", "correction", "validation"]
Role = Literal["practice", "main", "repeat", "catch"]
Outcome = Literal["choice", "tie", "skip"]
POOLED = "pooled-votes-"  # begins the ID of a session that holds votes which name no participant
IMPORTED = "imported"  # how a query from a table was chosen; where its trajectories stood is not known
# Nothing is known of how imported queries were drawn; the researcher vouches for them.
DRAWN_AT_RANDOM = frozenset({"random", "shared", "fallback-random", IMPORTED})
_VERSION_DIGIT = 14  # its place in the text of a UUID


def new_uuid() -> str:
    return str(uuid4())


def new_session_uuid() -> str:
    """A random UUID marked as version 8, which says that the session's queries are drawn from it."""
    uuid = new_uuid()
    return f"{uuid[:_VERSION_DIGIT]}8{uuid[_VERSION_DIGIT + 1 :]}"


def sampling_key(uuid: str, key: str) -> str:
    """What a session's scenario and queries are drawn from, together with the script's seed.

    For a person this is the session's secret UUID, since from an ID anyone could work out their queries.
    Simulated sessions, which must be repeatable, and sessions of release 0.2.0 go by `key`, their ID.
    """
    return uuid if uuid[_VERSION_DIGIT] == "8" else key


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).isoformat(timespec="milliseconds")


def participant_key(participant: str) -> str:
    """What makes two IDs the same: letter case, spacing and the way an accent is encoded do not count."""
    return " ".join(unicodedata.normalize("NFKC", participant).casefold().split())


@dataclass(frozen=True, kw_only=True)
class SessionRecord:
    uuid: str = field(default_factory=new_uuid)
    participant: str
    participant_key: str
    kind: SessionKind
    scenario: str | None
    conditions: str  # JSON list of names: one, or in a within design all, in the order met
    script: str  # key into the scripts table
    app_version: str
    simulator: str | None = None  # what answered, where no person did
    started_at: str = field(default_factory=timestamp)
    finished_at: str | None = None
    excluded: str | None = None  # the reason
    notes: str = ""

    @property
    def sampling_key(self) -> str:
        return sampling_key(self.uuid, self.participant_key)

    @property
    def from_table(self) -> bool:
        """Whether it was imported from a plain table. Only those sessions have a UUID of version 5."""
        return self.uuid[_VERSION_DIGIT] == "5"

    @property
    def is_pooled(self) -> bool:
        """Whether it holds a share of votes that name no participant, and so is not a person."""
        return self.from_table and POOLED in self.participant


@dataclass(frozen=True, kw_only=True)
class Query:
    uuid: str = field(default_factory=new_uuid)
    session: str
    phase: int  # from 0, in the session's own script
    position: int  # from 0, in its phase
    kind: QueryKind
    role: Role
    a: int  # the trajectory under each letter; for a planned movement, the one whose ends it has
    b: int | None = None
    c: int | None = None
    chosen_by: str  # one of DRAWN_AT_RANDOM, preselected, repeat, catch, planned, picked or an active method
    encoder: str | None = None  # the embedding that chose it, where one did
    repeat_of: str | None = None
    condition: str | None = None

    @property
    def shown(self) -> tuple[int, ...]:
        if self.b is None:
            return (self.a,)
        return (self.a, self.b) if self.c is None else (self.a, self.b, self.c)

    @property
    def drawn_at_random(self) -> bool:
        """Only these are ever scored: queries picked for being hard or easy say little about accuracy."""
        return self.chosen_by in DRAWN_AT_RANDOM


@dataclass(frozen=True, kw_only=True)
class Answer:
    uuid: str = field(default_factory=new_uuid)
    query: str
    outcome: Outcome
    pane: int | None  # from 0: the odd one of three, the preferred one of two, or a rating's point
    answered_at: str = field(default_factory=timestamp)
    response_seconds: float | None  # none where it was not shown on a screen
    replays: int = 0
    scrubs: int = 0
    camera_moves: int = 0
    overlay_switches: int = 0
    focus_losses: int = 0
    undone_at: str | None = None


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """What one pane of a validation query showed."""

    query: str
    pane: int
    method: str  # the encoder under whose reward it was made, or "unlearned"
    round: int  # from 0; the proposals of one round are compared with each other
    movement: str | None  # as `study/movements.py` writes it; none where it was picked from the pool


@dataclass(frozen=True, kw_only=True)
class Correction:
    """The movement that a participant made of the one that they were shown."""

    answer: str
    metres: float  # the furthest that the path was moved
    movement: str


@dataclass(frozen=True, kw_only=True)
class Response:
    """The reply to one question of a questionnaire. A Likert point is its number, as text."""

    session: str
    phase: int
    question: str
    value: str


@dataclass(frozen=True, kw_only=True)
class Event:
    session: str
    phase: int
    # completed, consented, resumed, left, focus_lost, focus_regained, break_started, break_ended,
    # stopped_early, planning_failed, returned, or one of the two in `session/speeds.py`
    kind: str
    at: str = field(default_factory=timestamp)
    text: str | None = None  # what was consented to, or the position from which active queries were left out
