"""Scores questionnaires, and sums them up for the report and the export.

Every reply is read by the script that its own session began with. Replies are pooled only where the
wording, the scale and the scoring are the same, so an edit never mixes answers to different questions.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev, variance
from typing import NamedTuple

from sirl_desktop.results.views.tables import Table
from sirl_desktop.results.views.wording import NOTHING, number
from sirl_desktop.study.script.questionnaire import Question, QuestionnairePhase
from sirl_desktop.study.store.records import SessionRecord
from sirl_desktop.study.store.store import Store

_MOST_VALUES_COUNTED = 11  # on a finer scale, the report gives the range of the replies instead
_FEWEST_FOR_ALPHA = 3


@dataclass(frozen=True)
class Score:
    """One participant's replies to the questions of one subscale, or to a single question."""

    session: SessionRecord
    phase: int  # from 0, in the session's own script
    title: str  # of that phase
    name: str
    questions: tuple[Question, ...]
    sitting: int  # 1 the first time that the script asks these very questions, 2 the second time
    replies: tuple[str, ...]  # as stored; "" where there is none

    @property
    def values(self) -> list[int]:
        """The scored values of the questions that were answered."""
        return [value for value in map(scored, self.questions, self.replies) if value is not None]

    @property
    def total(self) -> int | None:
        """The sum, or None unless every question was answered."""
        return sum(self.values) if len(self.values) == len(self.questions) else None

    @property
    def mean(self) -> float | None:
        return None if self.total is None else self.total / len(self.questions)

    @property
    def used(self) -> bool:
        return self.total is not None and self.session.excluded is None


class Alpha(NamedTuple):
    value: float
    low: float  # the ends of its 95% confidence interval
    high: float


class Summary(NamedTuple):
    """A subscale over the participants who answered all of it."""

    questionnaire: str
    subscale: str
    condition: str  # "" for everyone together
    questions: tuple[Question, ...]
    participants: int
    mean: float | None
    sd: float | None
    alpha: Alpha | None


def rating(question: Question, reply: str) -> int | None:
    """Returns the reply as a number, or None if it is no value of the question's scale."""
    try:
        value = int(reply)
    except ValueError:
        return None
    return value if value in question.scale else None


def scored(question: Question, reply: str) -> int | None:
    """Returns the rating as it counts towards a score: mirrored on its scale if the question is reversed."""
    value = rating(question, reply)
    if value is None or not question.reverse:
        return value
    return question.scale[0] + question.scale[-1] - value


def cronbach_alpha(rows: Sequence[Sequence[int]]) -> Alpha | None:
    """`rows` is (people, items). Returns None for one item, too few people, or totals that do not vary.

    α = k / (k − 1) · (1 − Σ item variances / variance of totals) (Cronbach 1951). The interval is that of
    Feldt, Woodruff and Salih (1987), in which (1 − true α) / (1 − α) follows an F distribution.
    """
    from scipy.special import fdtri  # imported late, because the windows load this module as they open

    if len(rows) < _FEWEST_FOR_ALPHA or len(rows[0]) < 2:
        return None
    people, items, of_totals = len(rows), len(rows[0]), variance(map(sum, rows))
    if not of_totals:
        return None
    alpha = items / (items - 1) * (1 - sum(map(variance, zip(*rows, strict=True))) / of_totals)
    low, high = 1 - (1 - alpha) * fdtri(people - 1, (people - 1) * (items - 1), [0.975, 0.025])
    return Alpha(alpha, float(low), float(high))


def _scores(store: Store, sessions: Iterable[SessionRecord], by_subscale: bool) -> Iterator[Score]:
    """Yields a score for each subscale, or each question, to which a participant gave any reply."""
    given = {(each.session, each.phase, each.question): each.value for each in store.responses()}
    for session in sessions:
        if session.kind == "simulated":  # their replies only get them past the page
            continue
        sittings = Counter[Hashable]()
        for index, phase in enumerate(store.script(session.script).phase):
            if not isinstance(phase, QuestionnairePhase):
                continue
            groups = phase.subscales if by_subscale else {each.name: [each] for each in phase.asked}
            for name, questions in groups.items():
                sittings[key := (phase.title, name, _meaning(questions))] += 1
                replies = tuple(given.get((session.uuid, index, each.name), "") for each in questions)
                if any(replies):
                    yield Score(session, index, phase.title, name, tuple(questions), sittings[key], replies)


def _meaning(questions: Sequence[Question]) -> Hashable:
    """Returns what must be the same for replies to be pooled."""
    return tuple(
        (each.kind, each.text, each.options, each.scale, each.ends, each.labels, each.reverse)
        for each in questions
    )


def _pooled(scores: Iterable[Score]) -> Iterator[tuple[str, list[Score]]]:
    """Groups the scores of included sessions, and names the questionnaire that each group comes from."""
    groups = defaultdict(list)
    for score in sorted(scores, key=lambda each: each.session.started_at):
        if score.session.excluded is None:
            groups[score.title, score.name, _meaning(score.questions), score.sitting].append(score)
    versions = Counter[Hashable]()
    for group in sorted(groups.values(), key=lambda group: group[0].phase):
        first = group[0]
        source = f"{first.title or 'Questionnaire'} (phase {first.phase + 1})"
        versions[source, first.name] += 1
        version = versions[source, first.name]
        yield f"{source}, version {version}" if version > 1 else source, group


def subscale_scores(store: Store, sessions: Iterable[SessionRecord]) -> list[Score]:
    return list(_scores(store, sessions, by_subscale=True))


def summaries(scores: Iterable[Score]) -> list[Summary]:
    """Sums up each subscale for everyone, and for each condition where people had different ones."""
    found = []
    for questionnaire, group in _pooled(scores):
        by_condition = defaultdict(list)
        for score in group:
            if len(conditions := json.loads(score.session.conditions)) == 1:
                by_condition[conditions[0]].append(score)
        split = sorted(by_condition.items()) if len(by_condition) > 1 else []
        for condition, members in [("", group), *split]:
            complete = [each.values for each in members if each.used]
            mean, sd = _mean_and_sd([fmean(values) for values in complete])
            name, questions, alpha = group[0].name, group[0].questions, cronbach_alpha(complete)
            found.append(Summary(questionnaire, name, condition, questions, len(complete), mean, sd, alpha))
    return found


def _mean_and_sd(values: Sequence[float]) -> tuple[float | None, float | None]:
    return fmean(values) if values else None, stdev(values) if len(values) > 1 else None


def _figure(value: float | None) -> str:
    return number(value, ".2f")


def _subscale_row(each: Summary) -> list[str]:
    scale, alpha = each.questions[0].scale, each.alpha
    name = f"{each.subscale}, condition {each.condition}" if each.condition else each.subscale
    reliability = f"{alpha.value:.2f} [{alpha.low:.2f}, {alpha.high:.2f}]" if alpha else NOTHING
    size = [str(len(each.questions)), f"{scale[0]} to {scale[-1]}", str(each.participants)]
    return [each.questionnaire, name, *size, _figure(each.mean), _figure(each.sd), reliability]


def _question_row(group: list[Score]) -> list[str]:
    question, replies = group[0].questions[0], [each.replies[0] for each in group]
    ratings = [value for reply in replies if (value := rating(question, reply)) is not None]
    wording = question.text
    if question.scale:
        (low, high), note = question.ends, "; reversed in scores" if question.reverse else ""
        wording += (
            f" ({f'{question.scale[0]} {low}'.strip()} to {f'{question.scale[-1]} {high}'.strip()}{note})"
        )
    if question.kind == "text":
        answers = "\n".join(f"“{reply}”" for reply in replies)
    elif len(question.scale) > _MOST_VALUES_COUNTED and ratings:
        answers = f"from {min(ratings)} to {max(ratings)}"
    else:
        counts, offered = Counter(replies), question.options or map(str, question.scale)
        answers = ", ".join(f"{value} ({counts[value]})" for value in offered if counts[value])
    return [wording.strip(), str(len(replies)), *map(_figure, _mean_and_sd(ratings)), answers]


def questionnaire_tables(store: Store, sessions: Sequence[SessionRecord]) -> list[Table]:
    """Returns a table of all subscales, if there are any, and a table of questions for each questionnaire."""
    tables = []
    if rows := [_subscale_row(each) for each in summaries(subscale_scores(store, sessions))]:
        header = [
            "Questionnaire",
            "Subscale",
            "Items",
            "Range",
            "People",
            "Mean",
            "SD",
            "Cronbach’s α [95% CI]",
        ]
        note = (
            "A score is the mean of a subscale’s items, after reversing those so marked. "
            "Only people who answered all of its items count. The interval is Feldt’s."
        )
        tables.append(Table("Questionnaire scores", header, rows, note))
    by_questionnaire = defaultdict(list)
    for questionnaire, group in _pooled(_scores(store, sessions, by_subscale=False)):
        by_questionnaire[questionnaire].append(_question_row(group))
    header = ["Question", "Replies", "Mean", "SD", "Answers (how many)"]
    return tables + [Table(title, header, rows) for title, rows in by_questionnaire.items()]
