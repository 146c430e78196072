"""Question 5: did people prefer what was learned for them?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import BaseModel

from learning.encoders import ENCODERS
from sirl_desktop.results.snapshot import Snapshot
from sirl_desktop.results.statistics import (
    FEWEST_FOR_TESTS,
    Estimate,
    holm,
    independent_error,
    share_interval,
    t_p_value,
)
from sirl_desktop.study.answers import Entry
from sirl_desktop.study.script.phases import UNLEARNED, ValidationPhase
from sirl_desktop.study.session.validation import PLANNED, PLANNING_FAILED


class Contest(BaseModel):
    """One method against one rival. A tie counts half."""

    method: str  # its label
    rival: str
    win_rate: Estimate  # the mean of people's own; 95% over people
    by_person: list[float]
    rounds: int
    p: float | None = None  # two-sided against one half, by Holm's method; none with too few people

    @property
    def won(self) -> bool:
        return self.p is not None and self.p <= 0.05 and self.win_rate.value > 0.5

    @property
    def lost(self) -> bool:
        return self.p is not None and self.p <= 0.05 and self.win_rate.value < 0.5


class Validation(BaseModel):
    contests: list[Contest]
    planned: int  # answers about planned movements
    picked: int  # answers about trajectories of the pool
    seen: int  # of those, answers about one that the person had seen, for want of others
    failures: int  # times that planning failed or came late

    @property
    def preferred(self) -> bool | None:
        """Whether it won against every rival that enough people met."""
        tested = [each for each in self.contests if each.p is not None]
        return all(each.won for each in tested) if tested else None


def method_label(name: str) -> str:
    if name == UNLEARNED:
        return "one for random answers"
    return ENCODERS[name].label if name in ENCODERS else name


def find_validation(snapshot: Snapshot) -> Validation | None:
    """None where no validation phase has been reached."""
    entries, events = snapshot.answers.of("validation"), snapshot.overview.events
    sessions = snapshot.answers.sessions
    failures = sum(event.kind == PLANNING_FAILED for each in sessions for event in events.get(each.uuid, ()))
    if not (entries or failures):
        return None
    rounds, wins = defaultdict(list), defaultdict[tuple[str, str], dict[str, list[float]]](dict)
    for entry in entries:
        if entry.proposals:  # a damaged store may have lost them
            rounds[entry.session, entry.query.phase, entry.proposals[0].round].append(entry)
    for (session, index, _), answered in rounds.items():
        phase = snapshot.overview.scripts[session.script].phase[index]
        assert isinstance(phase, ValidationPhase)
        for rival, win in _outcomes(phase.methods[0], answered):
            wins[phase.methods[0], rival].setdefault(session.uuid, []).append(win)
    contests = [_contest(*names, list(wins[names].values())) for names in sorted(wins)]
    for contest, p in zip(contests, holm([each.p for each in contests]), strict=True):
        contest.p = p
    planned = sum(entry.query.chosen_by == PLANNED for entry in entries)
    return Validation(
        contests=contests,
        planned=planned,
        picked=len(entries) - planned,
        seen=_seen_before(snapshot),
        failures=failures,
    )


def _seen_before(snapshot: Snapshot) -> int:
    judged, seen, count = (
        {each.answer.uuid for each in snapshot.answers.of("validation")},
        set[tuple[str, int]](),
        0,
    )
    for entry in snapshot.overview.log:
        shown = {(entry.session.uuid, each) for each in entry.query.shown}
        if entry.query.kind != "validation":
            seen |= shown
        elif entry.answer.uuid in judged and entry.query.chosen_by != PLANNED:
            count += not seen.isdisjoint(shown)
    return count


def _outcomes(tested: str, answered: Sequence[Entry]) -> Iterator[tuple[str, float]]:
    """For each rival in one round: 1 if the tested method did better, ½ for a tie, and else 0."""
    marks = {
        proposal.method: (entry.answer.pane or 0)
        if entry.query.b is None
        else entry.answer.pane == proposal.pane
        for entry in answered
        for proposal in entry.proposals
    }
    if tested in marks:
        for rival in marks.keys() - {tested}:
            yield rival, float(np.sign(marks[tested] - marks[rival]) + 1) / 2


def _contest(method: str, rival: str, wins: list[list[float]]) -> Contest:
    """`wins` has each person's outcomes."""
    rates, rounds = np.array([np.mean(each) for each in wins]), sum(map(len, wins))
    win_rate, p = Estimate(value=float(rates.mean())), None
    if len(wins) >= FEWEST_FOR_TESTS:
        # People who all agree have no spread, so the error is never less than that of independent rounds.
        least = independent_error(np.concatenate(wins))
        error, freedom = max(float(rates.std(ddof=1)) / len(rates) ** 0.5, least), len(rates) - 1
        win_rate, p = (
            share_interval(win_rate.value, error, freedom),
            t_p_value((win_rate.value - 0.5) / error, freedom),
        )
    return Contest(
        method=method_label(method),
        rival=method_label(rival),
        win_rate=win_rate,
        by_person=rates.tolist(),
        rounds=rounds,
        p=p,
    )
