"""How far each participant got and how carefully they answered. Flags advise; they exclude nobody."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

from learning.arrays import Floats
from learning.worlds.pool import Pool
from sirl_desktop.study.answers import Entry
from sirl_desktop.study.pool.objects import extend_pool
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.objects import PoolAdditions
from sirl_desktop.study.script.phases import QueryPhase
from sirl_desktop.study.session.validation import PLANNING_FAILED
from sirl_desktop.study.store.records import IMPORTED, Event, SessionRecord

_LONGEST_GAP_SECONDS = 20 * 60  # a longer silence means that nobody was there


class Share(NamedTuple):
    hits: float
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[float]) -> "Share":
        values = list(outcomes)
        return cls(sum(values), len(values))

    @property
    def rate(self) -> float | None:
        return self.hits / self.total if self.total else None


@dataclass(frozen=True)
class Quality:
    session: SessionRecord
    answered: int
    planned: int
    failures: int  # of planning, in a validation
    seconds: float | None  # in the session, breaks included
    median_response_seconds: float | None
    repeats: Share  # similarity answers given the same way twice
    catches: Share
    position_p: float | None  # chance of so uneven a use of the panes
    others: Share  # agreement with other people on the same similarity queries
    scenario: Share  # preferences that follow the scenario's true reward

    @property
    def flags(self) -> list[str]:
        """Each limit is far from what attentive people do, so that chance alone seldom trips it."""
        fast = self.median_response_seconds is not None and self.median_response_seconds < 1
        raised = {
            "missed catch trials": self.catches.total - self.catches.hits >= max(2, 0.4 * self.catches.total),
            "repeats at chance": self.repeats.total >= 8 and self.repeats.hits <= self.repeats.total / 3,
            "favours a position": self.position_p is not None and self.position_p < 0.001,
            "does not follow the scenario": self.scenario.total >= 20
            and self.scenario.hits < 0.6 * self.scenario.total,
            "very fast": fast and self.answered >= 10,
            "planning failed": self.failures > 0,
        }
        return [flag for flag, on in raised.items() if on]


def assess(
    sessions: Sequence[SessionRecord],
    log: Sequence[Entry],
    scripts: dict[str, Script],
    events: dict[str, list[Event]],
    pool: Pool,
) -> list[Quality]:
    """For sessions of one kind. `events` is by session UUID, and `pool` is the stored one."""
    true_rewards = TrueRewards(pool)
    standing: dict[str, list[Entry]] = defaultdict(list)
    votes: dict[frozenset[int], dict[str, int]] = defaultdict(dict)
    for entry in log:
        if entry.answer.undone_at is None:
            standing[entry.session.uuid].append(entry)
        if entry.used and entry.query.kind == "similarity":
            votes[frozenset(entry.query.shown)][entry.session.uuid] = entry.ordered[-1]

    def quality(session: SessionRecord) -> Quality:
        script, entries = scripts[session.script], standing[session.uuid]
        chosen = {
            each.query.uuid: each
            for each in entries
            if each.answer.pane is not None and each.query.role != "practice"
        }
        triplets = [each for each in chosen.values() if each.query.kind == "similarity"]
        pairs = [each for each in chosen.values() if each.query.kind == "preference"]
        seconds = [
            each.answer.response_seconds
            for each in chosen.values()
            if each.answer.response_seconds is not None
        ]
        return Quality(
            session=session,
            answered=len(entries),
            failures=sum(event.kind == PLANNING_FAILED for event in events.get(session.uuid, ())),
            planned=sum(phase.total for phase in script.phase if isinstance(phase, QueryPhase)),
            seconds=None
            if session.kind == "simulated"
            else _time_spent(events.get(session.uuid, ()), entries),
            median_response_seconds=median(seconds) if seconds else None,
            repeats=Share.of(
                each.ordered[-1] == chosen[each.query.repeat_of].ordered[-1]
                for each in triplets
                if each.query.repeat_of in chosen
            ),
            catches=Share.of(
                each.ordered[0] == each.ordered[1] for each in triplets if each.query.role == "catch"
            ),
            position_p=min(filter(None, (_position_p(triplets, 3), _position_p(pairs, 2))), default=None),
            others=Share.of(
                odd == own[-1]
                for own in (each.ordered for each in triplets if each.query.role == "main")
                for other, odd in votes.get(frozenset(own), {}).items()
                if other != session.uuid
            ),
            scenario=Share.of(agrees for _, agrees in against_scenario(pairs, true_rewards(script, session))),
        )

    return list(map(quality, sessions))


def _time_spent(events: Iterable[Event], entries: Iterable[Entry]) -> float:
    """Without the time before each resumption, when the program was closed."""
    stamps = [(each.at, each.kind == "resumed") for each in events]
    stamps += [(each.answer.answered_at, False) for each in entries]
    moments = sorted((datetime.fromisoformat(stamp).timestamp(), resumed) for stamp, resumed in stamps)
    gaps = (later - earlier for (earlier, _), (later, resumed) in pairwise(moments) if not resumed)
    return float(sum(gap for gap in gaps if gap < _LONGEST_GAP_SECONDS))


def _position_p(entries: Sequence[Entry], panes: int) -> float | None:
    """Pearson's chi-squared test against even use, in closed form for one and two degrees of freedom."""
    # Answers from a table do not say where anything stood.
    counts = Counter(each.answer.pane for each in entries if each.query.chosen_by != IMPORTED)
    expected = counts.total() / panes
    if expected < 5:
        return None
    chi_squared = sum((counts[pane] - expected) ** 2 / expected for pane in range(panes))
    return max(math.exp(-chi_squared / 2) if panes == 3 else math.erfc(math.sqrt(chi_squared / 2)), 1e-300)


class TrueRewards:
    """The reward of each trajectory under a session's scenario, by the features of its own script."""

    def __init__(self, stored_pool: Pool) -> None:
        self._stored, self._extended = stored_pool, dict[PoolAdditions, Pool]()

    def __call__(self, script: Script, session: SessionRecord) -> Floats | None:
        """(n,), or None where the scenario has no weights."""
        scenario = script.scenario_named(session.scenario)
        if scenario is None or not any(scenario.weights.values()):
            return None
        # A feature needs an object's place alone, and the mesh that an old script names may be gone.
        boxes = tuple(each.model_copy(update={"shape": "box", "file": None}) for each in script.object)
        additions = PoolAdditions(object=boxes, feature=script.feature)
        if additions not in self._extended:
            self._extended[additions] = extend_pool(self._stored, additions, Path())
        pool = self._extended[additions]
        return None if pool.features is None else pool.features @ scenario.vector(pool.feature_names)


def against_scenario(entries: Iterable[Entry], rewards: Floats | None) -> list[tuple[Entry, bool]]:
    """Whether each preference follows `rewards` (n,). Only random queries that both decide are judged."""
    if rewards is None:
        return []
    decided = (
        each
        for each in entries
        if each.query.kind == "preference" and each.query.drawn_at_random and each.answer.pane is not None
    )
    leads = ((each, rewards[each.ordered[0]] - rewards[each.ordered[1]]) for each in decided)
    return [(each, bool(lead > 0)) for each, lead in leads if lead]
