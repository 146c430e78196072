"""What a participant is given, drawn from the script's seed: scenario, conditions, queries and positions."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from learning.queries.uniform import draw_queries
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import ComparisonPhase, Drawn, ValidationPhase
from sirl_desktop.study.store.records import Role, SessionRecord

_KEPT_BACK = 20  # for a validation, besides two for each round; at most a quarter of the pool
_REPEAT_GAP = 10  # queries between an original and its repeat, where the phase is long enough


def seeded(*parts: object) -> np.random.Generator:
    """A generator that depends on `parts` alone, on every machine."""
    return np.random.default_rng(list(hashlib.sha256(json.dumps(parts).encode()).digest()))


def condition_groups(script: Script) -> list[list[str]]:
    """The lists of conditions that a participant can be given.

    In a between design each has one condition. In a within design they are the rows of a Williams square,
    in which each condition follows each other one equally often.
    """
    names = [condition.name for condition in script.condition]
    if script.design == "between" or not names:
        return [[name] for name in names] or [[]]
    first = [(step + 1) // 2 * (1 if step % 2 else -1) for step in range(len(names))]
    orders = [[names[(index + row) % len(names)] for index in first] for row in range(len(names))]
    return orders + [order[::-1] for order in orders] if len(names) % 2 else orders


def assign(script: Script, key: str, peers: Sequence[SessionRecord]) -> tuple[str | None, str]:
    """The scenario and conditions (as JSON) that fewest `peers` have. A seeded draw breaks ties."""
    scenarios: list[str | None] = [scenario.name for scenario in script.scenario]
    cells = list(product(scenarios or [None], map(json.dumps, condition_groups(script))))
    filled = Counter((peer.scenario, peer.conditions) for peer in peers)
    by_scenario = Counter(peer.scenario for peer in peers)
    by_group = Counter(peer.conditions for peer in peers)
    seeded(script.seed, key, "cell").shuffle(cells)
    return min(cells, key=lambda cell: (filled[cell], by_scenario[cell[0]] + by_group[cell[1]]))


def condition_at(record: SessionRecord, number: int, count: int) -> str | None:
    """That of main query `number` of a phase's `count`. A within design gives each an equal block."""
    conditions: list[str | None] = json.loads(record.conditions) or [None]
    return conditions[min(number, count - 1) * len(conditions) // count]


def plan_rounds(script: Script, index: int, key: str) -> list[tuple[str, ...]]:
    """The methods of each round of the validation phase `index`, in the order of their panes or screens.

    The first method meets each rival equally often, and stands in each place equally often, give or take one.
    """
    phase, random = script.phase[index], seeded(script.seed, key, "rounds", index)
    assert isinstance(phase, ValidationPhase)
    (tested, *rivals), offset, rounds = phase.methods, int(random.integers(2 * len(phase.methods))), []
    for number in range(phase.queries):
        turn, rival = divmod(number, len(rivals))
        methods = (tested, rivals[rival]) if phase.ask == "choice" else phase.methods
        shift = (offset + (turn + rival if phase.ask == "choice" else number)) % len(methods)
        rounds.append(methods[shift:] + methods[:shift])
    return [rounds[each] for each in random.permutation(len(rounds))]


@dataclass(frozen=True)
class PlannedQuery:
    """A query as it is planned before the phase begins."""

    role: Role
    chosen_by: str
    shown: tuple[int, ...] = ()  # empty for a repeat, which is made from the stored original
    repeat_of: int | None = None  # the original's place in the plan
    turn: int = 0  # by how many panes a repeat is moved along
    active: bool = False  # chosen live; `shown` then serves only if there is no embedding to choose with


def _with_active(drawn: list[PlannedQuery], phase: ComparisonPhase) -> list[PlannedQuery]:
    """Marks some of a person's random queries to be chosen live, and spaces the others evenly among them.

    The last query is never an active one, so a phase that stops early still has a query to end on.
    """
    own = [place for place, each in enumerate(drawn) if each.chosen_by == "random"][: phase.active_count]
    active = (replace(drawn[place], chosen_by=phase.choose, active=True) for place in own)
    rest = (drawn[place] for place in sorted(set(range(len(drawn))) - set(own)))
    total, kept = len(drawn), len(drawn) - len(own)
    # The others are due wherever their even share of the first queries reaches another whole number.
    due = [(place + 1) * kept // total > place * kept // total for place in range(total)]
    return [next(rest if other_is_due else active) for other_is_due in due]


def drawn_among(script: Script, pool_size: int) -> list[int]:
    """The trajectories that queries are drawn from. A validation needs unseen ones, so some are kept back."""
    among = script.shown_trajectories(pool_size)
    rounds = sum(phase.queries for phase in script.phase if isinstance(phase, ValidationPhase))
    if not rounds:
        return among
    kept_back = set(
        seeded(script.seed, "unseen").permutation(among)[: min(_KEPT_BACK + 2 * rounds, len(among) // 4)]
    )
    return [each for each in among if each not in kept_back]


def plan_queries(script: Script, index: int, phase: Drawn, key: str, pool_size: int) -> list[PlannedQuery]:
    """The queries of phase `index` for the session with this `sampling_key`, in order."""
    # Only earlier phases of the same sort are counted, so adding a page of text changes nobody's queries.
    alike = sum(
        isinstance(each, type(phase)) and each.practice == phase.practice for each in script.phase[:index]
    )
    stream = (script.seed, phase.width if phase.width > 1 else phase.kind, phase.practice, alike)
    random = seeded(*stream, key)

    def placed(items: Sequence[int]) -> tuple[int, ...]:
        return tuple(random.permutation(items).tolist())

    among = drawn_among(script, pool_size)
    shared = draw_queries(among, phase.width, phase.shared, seeded(*stream), phase.preselected)
    own_count = phase.queries - len(phase.preselected) - phase.shared
    own = draw_queries(among, phase.width, own_count, random, [*phase.preselected, *shared])
    role: Role = "practice" if phase.practice else "main"
    drawn = [PlannedQuery(role, "shared", placed(query)) for query in shared]
    drawn += [PlannedQuery(role, "random", placed(query)) for query in own]
    main = [PlannedQuery(role, "preselected", placed(query)) for query in phase.preselected]
    shuffled = [drawn[each] for each in random.permutation(len(drawn))]
    main += _with_active(shuffled, phase) if isinstance(phase, ComparisonPhase) else shuffled

    # Main query k stands at k on a line. Repeats and catch trials get places between, and all are sorted.
    places = list(map(float, range(len(main))))
    gap = min(_REPEAT_GAP, len(main) - phase.repeats)
    originals = random.choice(len(main) - gap, phase.repeats, replace=False).tolist()
    places += [random.uniform(original + gap, len(main)) for original in originals]
    places += [(slot + random.uniform(0.1, 1)) * len(main) / phase.catch for slot in range(phase.catch)]
    order = np.argsort(places, kind="stable").tolist()
    checks = [
        PlannedQuery(
            role if phase.practice else "repeat",
            "repeat",
            repeat_of=order.index(original),
            turn=int(random.integers(1, phase.width)) if phase.width > 1 else 0,
        )
        for original in originals
    ]
    # In a catch trial two panes show the very same trajectory.
    checks += [
        PlannedQuery(role if phase.practice else "catch", "catch", placed((twin, twin, odd)))
        for twin, odd in draw_queries(among, 2, phase.catch, random)
    ]
    everything = main + checks
    return [everything[each] for each in order]
