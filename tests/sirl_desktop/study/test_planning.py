import json
from collections import Counter
from itertools import pairwise

import pytest

from sirl_desktop.study.answers import read_log
from sirl_desktop.study.script.reader import parse_script
from sirl_desktop.study.session.planning import condition_groups, plan_queries
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import simulate
from sirl_desktop.study.store.records import Query

PHASE = '[[phase]]\nkind = "similarity"\nqueries = 100\nshared = 5\nrepeats = 10\ncatch = 5\n'


def plan(key, text=PHASE):
    script = parse_script(text)
    return plan_queries(script, len(script.phase) - 1, script.phase[-1], key, 10_000)


def conditions(count, design):
    tables = "".join(
        f'[[condition]]\nname = "c{each}"\naids = {{ shadow = {str(each > 0).lower()} }}\n'
        for each in range(count)
    )
    return f'design = "{design}"\n{tables}'


def test_queries_depend_on_the_seed_and_the_draw_key_alone():
    assert plan("p1") == plan("p1") == plan("p1", '[[phase]]\nkind = "break"\n' + PHASE)
    assert plan("p1") != plan("p1", "seed = 1\n" + PHASE)
    one, other = (
        {frozenset(each.shown) for each in plan(key) if each.role == "main"} for key in ("p1", "p2")
    )
    assert (len(one), len(one & other)) == (100, 5)


def test_the_script_and_an_id_give_a_simulated_session_and_not_a_persons(make_study):
    def asked(kind):
        study = make_study(PHASE)
        simulate(study.folder, 1, seed=3) if kind == "simulated" else answer_all(
            start_session(study, "P1", kind)
        )
        return [(entry.ordered, entry.query.chosen_by) for entry in read_log(study.store)]

    def answer_all(session):
        while isinstance(session.screen, Trial):
            session.answer("choice", 0)

    assert asked("simulated") == asked("simulated")
    for kind in ("real", "pilot"):
        one, other = ({frozenset(shown) for shown, how in asked(kind) if how == "random"} for _ in range(2))
        assert (len(one), one & other) == (95, set())


def test_shared_queries_are_laid_out_differently_for_different_people():
    layouts = {
        each.shown for person in range(60) for each in plan(f"p{person}") if each.chosen_by == "shared"
    }
    assert len(layouts) == 5 * 6


def test_repeats_come_well_after_their_original_in_other_panes(make_study):
    study = make_study(conditions(2, "within") + PHASE)
    with study.store.transaction():
        session = start_session(study, "P1")
        while isinstance(session.screen, Trial):
            session.answer("choice", 0)
    queries = {each.uuid: each for each in study.store.select(Query)}
    assert Counter(each.role for each in queries.values()) == {"main": 100, "repeat": 10, "catch": 5}
    assert Counter(each.condition for each in queries.values() if each.role == "main") == {"c0": 50, "c1": 50}
    for query in queries.values():
        assert len(set(query.shown)) == (2 if query.role == "catch" else 3)
        if original := queries.get(query.repeat_of):
            assert sorted(query.shown) == sorted(original.shown)
            assert all(now != then for now, then in zip(query.shown, original.shown, strict=True))
            assert query.position - original.position >= 10


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_within_orders_balance_place_and_predecessor(count):
    orders = condition_groups(parse_script(conditions(count, "within") + PHASE))
    follows = Counter(pair for order in orders for pair in pairwise(order))
    assert len(follows) == count * (count - 1)
    assert len(set(follows.values())) == 1
    assert len(set(Counter(place for order in orders for place in enumerate(order)).values())) == 1


def test_between_conditions_are_crossed_with_scenarios(make_study):
    scenarios = "".join(f'[[scenario]]\nname = "s{number}"\ntext = "t"\n' for number in range(3))
    study = make_study(conditions(2, "between") + scenarios + PHASE)
    sessions = [start_session(study, f"P{number}") for number in range(6)]
    assert len({(each.record.scenario, each.record.conditions) for each in sessions}) == 6
    assert all(("shadow" in each.screen.aids) == (each.screen.query.condition == "c1") for each in sessions)


def test_a_within_design_splits_each_phase_into_blocks(make_study):
    study = make_study(
        conditions(2, "within") + '[[phase]]\nkind = "preference"\nqueries = 4\naids = { tilt = false }'
    )
    session, met = start_session(study, "P1"), []
    while isinstance(trial := session.screen, Trial):
        met.append((trial.query.condition, "shadow" in trial.aids, "tilt" in trial.aids))
        session.answer("choice", 0)
    assert met == [
        (name, name == "c1", False) for name in json.loads(session.record.conditions) for _ in range(2)
    ]
