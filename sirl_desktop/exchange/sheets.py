"""A study's sessions of one kind as tidy tables. Each column carries its line of the data dictionary."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from sirl_desktop.exchange.questionnaires import rating, scored, subscale_scores, summaries
from sirl_desktop.results.overview import Overview, status_of
from sirl_desktop.study.movements import movement_name
from sirl_desktop.study.script.questionnaire import Question, QuestionnairePhase
from sirl_desktop.study.session.speeds import AnswerSpeeds
from sirl_desktop.study.store.records import Answer, Event, Proposal, Query, Response, SessionRecord
from sirl_desktop.study.store.store import Store


class Column(NamedTuple):
    name: str
    meaning: str
    value: Callable[[Any], object]
    private: bool = False  # could identify someone, so the version for sharing drops it


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Sequence[Column]
    items: Sequence[Any]

    @cached_property
    def rows(self) -> list[tuple[object, ...]]:
        return list(zip(*(map(column.value, self.items) for column in self.columns), strict=True))


class Reply(NamedTuple):
    session: SessionRecord
    response: Response
    question: Question


class _Happening(NamedTuple):
    session: SessionRecord
    event: Event


class _Shown(NamedTuple):
    """One movement of a validation answer."""

    session: SessionRecord
    query: Query
    answer: Answer
    proposal: Proposal


def _field(owner: str, name: str, meaning: str, private: bool = False) -> Column:
    return Column(name, meaning, attrgetter(f"{owner}.{name}"), private)


def _trajectory(name: str, meaning: str, place: int) -> Column:
    return Column(name, f"{meaning}: an index into the pool, from 0", lambda entry: entry.ordered[place])


def _movement(what: str, text: Callable[[Any], str | None]) -> Column:
    def name(item: Any) -> str | None:
        return (stored := text(item)) and movement_name(stored)

    return Column("movement", f"The name of {what} in movements.npz", name)


def _chosen(shown: _Shown) -> float | None:
    if shown.query.b is None:
        return None
    return 0.5 if shown.answer.pane is None else int(shown.answer.pane == shown.proposal.pane)


def _reply_value(reply: Reply) -> object:
    """A rating is written as a number, since a negative one would otherwise be escaped as a formula."""
    value = rating(reply.question, reply.response.value)
    return reply.response.value if value is None else value


_CONTEXT = [
    _field("session", "scenario", "The participant's scenario"),
    _field("query", "condition", "The condition under which the query was put"),
    _field("query", "phase", "The phase, from 0, in the script that the session began with"),
    _field("query", "position", "The query's place in its phase, from 0"),
    _field("query", "chosen_by", "How the query was chosen; only those drawn at random are scored"),
    _field("answer", "response_seconds", "From the first drawn frame to confirming, without breaks"),
]
_SIMILARITY = [
    _trajectory("similar_a", "One of the two judged most alike", 0),
    _trajectory("similar_b", "The other of the two", 1),
    _trajectory("odd", "The remaining trajectory", 2),
]
_PREFERENCE = [
    _trajectory("preferred", "The preferred trajectory (in a tie, the one shown as A)", 0),
    _trajectory("other", "The other trajectory", 1),
    Column(
        "tie", "1 if they were judged about equal, else 0", lambda entry: int(entry.answer.outcome == "tie")
    ),
]
_RATED = Column(
    "rating",
    "The point of the scale, from 1 for the worst",
    lambda entry: None if entry.query.b is not None else entry.answer.pane + 1,
)
_RATING = [_trajectory("trajectory", "The trajectory that was rated", 0), _RATED]
_CORRECTION = [
    _trajectory("trajectory", "The trajectory that was shown", 0),
    Column(
        "metres",
        "The furthest that its path was moved; 0 if it was good as it was",
        lambda entry: entry.correction.metres if entry.correction else 0,
    ),
    _movement("the corrected movement", lambda entry: entry.correction and entry.correction.movement),
]
_VALIDATION = [
    Column(
        "round",
        "From 0; a round's movements share their start and goal, or their candidates",
        lambda each: each.proposal.round,
    ),
    Column(
        "method",
        "The encoder under whose reward it was made, or unlearned",
        lambda each: each.proposal.method,
    ),
    Column("pane", "0 or 1 for A or B", lambda each: each.proposal.pane),
    Column(
        "trajectory",
        "The trajectory that was picked from the pool, or whose ends a planned movement has",
        lambda each: each.query.shown[each.proposal.pane],
    ),
    _movement("a planned movement", lambda each: each.proposal.movement),
    Column("chosen", "In a choice: 1 if it was preferred, 0.5 in a tie, else 0", _chosen),
    _RATED,
]
_LOG = [
    Column("answer_uuid", "Identifies the answer", lambda entry: entry.answer.uuid, True),
    Column(
        "query_kind",
        "similarity, preference, rating, correction or validation",
        lambda entry: entry.query.kind,
    ),
    _field("query", "role", "practice, main, repeat or catch"),
    *(
        Column(f"shown_{pane}", f"The trajectory in pane {pane.upper()}", _field("query", pane, "").value)
        for pane in "abc"
    ),
    _field("answer", "outcome", "choice, tie or skip"),
    _field("answer", "pane", "From 0: the odd one, the preferred one, or a rating's point"),
    Column(
        "undone", "1 if the participant took it back", lambda entry: int(entry.answer.undone_at is not None)
    ),
    Column("used", "1 if results use it", lambda entry: int(entry.used)),
    *_CONTEXT,
    _field("query", "encoder", "The embedding that chose the query, where one did"),
    _field("answer", "replays", "Times that playback was restarted"),
    _field("answer", "scrubs", "Times that the time slider was used"),
    _field("answer", "camera_moves", "Drags, zooms and view presets"),
    _field("answer", "overlay_switches", "Switches to or from the overlaid scene"),
    _field("answer", "focus_losses", "Times that the window lost the keyboard"),
    _field("answer", "answered_at", "ISO 8601, UTC", True),
    _field("answer", "undone_at", "ISO 8601, UTC", True),
]
_SESSIONS = [
    _field("session", "uuid", "Identifies the session", True),
    Column("status", "finished, unfinished or excluded", lambda each: status_of(each.session)),
    _field("session", "scenario", "The participant's scenario"),
    Column("conditions", "In the order met", lambda each: " > ".join(json.loads(each.session.conditions))),
    _field("session", "script", "Sessions with the same value began with the same script"),
    _field("session", "app_version", "The release that started the session"),
    _field("session", "simulator", "What answered, where no person did"),
    Column("answered", "Queries answered, practice and checks included", lambda each: each.answered),
    Column("planned", "Queries in the session's script", lambda each: each.planned),
    Column("seconds", "Time in the session, breaks included", lambda each: each.seconds),
    Column("repeat_consistency", "Share of repeats answered the same way", lambda each: each.repeats.rate),
    Column("catch_accuracy", "Share of catch trials passed", lambda each: each.catches.rate),
    Column(
        "agreement_with_others", "On similarity queries that others also got", lambda each: each.others.rate
    ),
    Column("agreement_with_scenario", "Share of preferences that follow it", lambda each: each.scenario.rate),
    Column("flags", "Advice on quality", lambda each: "; ".join(each.flags)),
    _field("session", "started_at", "ISO 8601, UTC", True),
    _field("session", "finished_at", "ISO 8601, UTC", True),
    _field("session", "excluded", "The researcher's reason for excluding the session", True),
    _field("session", "notes", "The researcher's notes", True),
]
_QUESTIONNAIRE = [
    _field("response", "phase", "The phase, from 0"),
    _field("response", "question", "The question's name in the script"),
    Column("question_kind", "likert, slider, choice or text", lambda reply: reply.question.kind),
    Column("question_text", "As it was put", lambda reply: reply.question.text),
    Column("value", "The rating, the option, or what was typed; a blank reply has no row", _reply_value),
    Column(
        "scored",
        "The rating, reversed if the script says so",
        lambda each: scored(each.question, each.response.value),
    ),
    Column("low", "The words at the scale's low end", lambda reply: reply.question.ends[0]),
    Column("high", "The words at its high end", lambda reply: reply.question.ends[1]),
]
_SCORES = [
    Column("phase", "The phase, from 0", lambda score: score.phase),
    Column("questionnaire", "That phase's title", lambda score: score.title),
    Column("subscale", "Its name in the script", lambda score: score.name),
    Column("mean", "Of its items, after reversing; blank unless all were answered", lambda score: score.mean),
    Column("sum", "Likewise", lambda score: score.total),
    Column("items", "Items in the subscale", lambda score: len(score.questions)),
    Column("answered", "Items answered", lambda score: len(score.values)),
    Column("used", "1 if `subscales` and the report use it", lambda score: int(score.used)),
]
_SUBSCALES = [
    Column("questionnaire", "Its title and its phase, from 1", lambda each: each.questionnaire),
    Column("subscale", "Its name in the script", lambda each: each.subscale),
    Column("condition", "Blank for everyone together", lambda each: each.condition),
    Column("items", "Items in the subscale", lambda each: len(each.questions)),
    Column("participants", "Those not excluded who answered every item", lambda each: each.participants),
    Column("mean", "Of their mean scores", lambda each: each.mean),
    Column("sd", "Sample standard deviation of those", lambda each: each.sd),
    Column("alpha", "Cronbach's alpha", lambda each: each.alpha and each.alpha.value),
    Column("alpha_low", "Low end of its 95% interval (Feldt)", lambda each: each.alpha and each.alpha.low),
    Column("alpha_high", "High end of that interval", lambda each: each.alpha and each.alpha.high),
]
_EVENTS = [
    _field("event", "phase", "The phase, from 0"),
    Column("event", "What happened", lambda each: each.event.kind),
    _field("event", "at", "ISO 8601, UTC", True),
    _field(
        "event",
        "text",
        "What was consented to, where active queries stopped, why planning failed, "
        "or a query's position and speed",
    ),
]


def participant_names(overview: Overview, share: bool) -> dict[str, str]:
    """Each session's ID, by its UUID. For sharing, people are numbered in the UUIDs' random order."""
    sessions = sorted((each.session for each in overview.people), key=lambda session: session.uuid)
    return {
        each.uuid: f"anonymous-{rank:03}" if share else each.participant
        for rank, each in enumerate(sessions, 1)
    }


def replies(store: Store, of: Iterable[SessionRecord]) -> list[Reply]:
    """The questionnaire replies of these sessions, each with its question as that participant saw it."""
    sessions = {session.uuid: session for session in of}
    return [
        Reply(session, response, question)
        for response in store.responses()
        if (session := sessions.get(response.session))
        and isinstance(phase := store.script(session.script).phase[response.phase], QuestionnairePhase)
        for question in phase.asked
        if question.name == response.question
    ]


def build_sheets(store: Store, overview: Overview, share: bool) -> list[Sheet]:
    names, used = participant_names(overview, share), overview.used
    sessions = {each.session.uuid: each.session for each in overview.people}
    who = [
        Column("participant", "The participant's ID", lambda item: names[item.session.uuid]),
        Column("session_kind", "real, pilot or simulated", lambda item: item.session.kind),
    ]
    said = [
        each for each in replies(store, sessions.values()) if not (share and each.question.kind == "text")
    ]
    events = [_Happening(sessions[each.session], each) for each in store.events() if each.session in sessions]
    scores, speeds = subscale_scores(store, sessions.values()), AnswerSpeeds(each.event for each in events)
    speed = Column(
        "playback_speed",
        "At the moment of answering, where 1 is true speed; blank where it was not recorded",
        lambda entry: speeds.of(entry.query, entry.answer),
    )
    contents: dict[str, tuple[list[Column], Sequence[Any]]] = {
        "similarity": (_SIMILARITY + _CONTEXT, used.of("similarity")),
        "preference": (_PREFERENCE + _CONTEXT, used.of("preference")),
        "rating": (_RATING + _CONTEXT, used.of("rating")),
        "correction": (_CORRECTION + _CONTEXT, used.of("correction")),
        "validation": (
            _VALIDATION + _CONTEXT,
            [_Shown(*entry[:3], proposal) for entry in used.of("validation") for proposal in entry.proposals],
        ),
        "sessions": (_SESSIONS, overview.people),
        "questionnaire": (_QUESTIONNAIRE, said),
        "scores": (_SCORES, scores),
        "log": ([*_LOG, speed], overview.log),
        "events": (_EVENTS, events),
    }
    sheets = [
        Sheet(
            name,
            [column for column in who + columns if not (share and column.private)],
            sorted(items, key=lambda item: names[item.session.uuid]) if share else items,
        )
        for name, (columns, items) in contents.items()
        if items or name not in ("rating", "correction", "validation")
    ]
    sheets.append(Sheet("subscales", _SUBSCALES, summaries(scores)))
    dictionary = [
        Column("table", "", lambda line: line[0].name),
        Column("column", "", lambda line: line[1].name),
        Column("meaning", "", lambda line: line[1].meaning),
    ]
    return [
        *sheets,
        Sheet("dictionary", dictionary, [(sheet, column) for sheet in sheets for column in sheet.columns]),
    ]
