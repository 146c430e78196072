import csv
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.errors import SirlError
from learning.planning.plannable import why_not_plannable
from learning.rewards.personal import Layout
from learning.worlds.measures import traced_frames
from sirl_desktop.exchange.answers.importer import import_answers
from sirl_desktop.exchange.export import export
from sirl_desktop.exchange.report import write_report
from sirl_desktop.results.findings.validation import find_validation
from sirl_desktop.results.fitting.feedback import Feedback
from sirl_desktop.results.request import Selection
from sirl_desktop.results.snapshot import take_snapshot
from sirl_desktop.results.views.validation import validation_section
from sirl_desktop.study.answers import read_log, used_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.reader import parse_script
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.planning import plan_rounds
from sirl_desktop.study.session.proposals import Proposals, Proposed, Round
from sirl_desktop.study.session.screens import End, Waiting
from sirl_desktop.study.session.start import new_record, resume_session, start_session
from sirl_desktop.study.simulation import simulate, trials
from sirl_desktop.study.store.records import Proposal
from sirl_desktop.study.store.salvage import salvage
from sirl_desktop.study.store.tables import read_rows
from sirl_desktop.study.templates import new_study
from tests.benchmarks.generating import Referee
from tests.sirl_desktop.loop.sitting import LEARNING, all_trials, answer_up_to, frozen_clock, phase


def finding(study, kind="real"):
    return find_validation(take_snapshot(study, Selection(kind=kind)))


def failures(study):
    return [event.text for event in study.store.events(kind="planning_failed")]


@given(st.integers(2, 4), st.integers(3, 24), st.sampled_from(["choice", "rating"]), st.text(max_size=4))
def test_rivals_and_positions_are_balanced(methods, rounds, ask, key):
    names = ["sirl-fast", "pca", "random", "unlearned"][:methods]
    script = parse_script(phase("validation", rounds, f"methods = {names}\nask = '{ask}'"))
    planned = plan_rounds(script, 0, key)
    met = [sum(rival in each for each in planned) for rival in names[1:]]
    assert len(planned) == rounds
    assert max(met) - min(met) <= 1
    for rival in names[1:]:
        places = Counter(each.index("sirl-fast") for each in planned if rival in each)
        counts = [places[place] for place in range(len(planned[0]))]
        assert max(counts) - min(counts) <= 1


def test_plans_are_new_clear_stored_before_they_are_shown_and_train_nothing(
    make_study, small_pool, wants_it_high, tmp_path
):
    study = make_study(LEARNING + phase("validation", 4))
    session = start_session(study, "P1", clock=frozen_clock)
    first = answer_up_to(session, "validation", wants_it_high)
    before, seen = (
        used_answers(study.store, "real"),
        {i for each in read_log(study.store) for i in each.query.shown},
    )
    assert len(study.store.select(Proposal)) == 2
    session.leave()

    session, referee = resume_session(study, "P1", clock=frozen_clock), Referee(small_pool)
    for trial in all_trials(session):
        if trial.query == first.query:
            assert np.array_equal(
                [each.states for each in trial.planned], [each.states for each in first.planned]
            )
        assert trial.query.chosen_by == "planned"
        assert trial.query.a not in seen
        for each in trial.planned:
            assert each.states[[0, -1]] == pytest.approx(
                small_pool.trajectory(trial.query.a).states[[0, -1]], abs=1e-3
            )
            assert not referee.faults(each.states[:, :7].astype(float))
        heights = [traced_frames(small_pool.holding([each])).position[:, 2].mean() for each in trial.planned]
        session.answer("choice", int(np.argmax(heights)))

    [contest], after = finding(study).contests, used_answers(study.store, "real")
    assert (contest.by_person, contest.rounds, contest.p, failures(study)) == ([1], 4, None, [])
    assert np.array_equal(after.triplets, before.triplets)
    assert np.array_equal(Feedback.of(after).pairs, before.pairs)

    export(study.folder, out := tmp_path / "out")
    with (
        (out / "validation.csv").open(encoding="utf-8-sig") as file,
        np.load(out / "movements.npz") as movements,
    ):
        rows = list(csv.DictReader(file))
        assert np.array_equal(movements[rows[1]["movement"]], first.planned[1].states)
    assert {(row["method"], row["chosen"]) for row in rows} == {("sirl-fast", "1"), ("unlearned", "0")}
    import_answers((copy := make_study()).folder, out)
    assert read_log(copy.store) == read_log(study.store)
    assert salvage(study.store.path.read_bytes())["proposals"] == read_rows(study.store)["proposals"]


def test_where_planning_fails_unseen_trajectories_are_shown_and_that_is_recorded(make_study, wants_it_high):
    wall = '[[object]]\nname = "crate"\nshape = "box"\nsize = [4, 4, 4]\nposition = [0, 0, 1]\n'
    study = make_study(
        "camera = { azimuth_degrees = 0, elevation_degrees = 30 }\n"
        + wall
        + LEARNING
        + phase("validation", 2)
    )
    assert answer_up_to(start_session(study, "P1", clock=frozen_clock), "nothing", wants_it_high) is None
    log = read_log(study.store)
    assert [each.query.chosen_by for each in log[70:]] == ["picked"] * 2
    assert {i for each in log[:70] for i in each.query.shown}.isdisjoint(
        i for each in log[70:] for i in each.query.shown
    )
    assert len(failures(study)) == 2
    assert "the arm touches crate" in failures(study)[0]
    assert finding(study).contests[0].by_person == [1]
    assert "failed or came late 2 times" in validation_section(finding(study)).answer
    assert "planning failed" in take_snapshot(study, Selection()).overview.people[0].flags


def test_a_sitting_that_begins_with_a_validation_waits_for_its_training_first(make_study, wants_it_high):
    study, now = make_study(LEARNING + phase("visit") + phase("validation", 1)), [0.0]
    answer_up_to(start_session(study, "P1"), "nothing", wants_it_high)
    session = resume_session(study, "P1", clock=lambda: now[0])
    while isinstance(session.screen, Waiting):
        now[0] += 10
        session.carry_on()
        time.sleep(0.01)
    assert (now[0] > 10, session.screen.title, failures(study)) == (True, "Welcome back", [])
    assert next(all_trials(session)).query.chosen_by == "planned"
    session.leave()


def test_a_small_pool_keeps_some_trajectories_back_or_says_that_it_could_not(make_study, small_pool):
    pool = replace(
        small_pool.holding([small_pool.trajectory(each) for each in range(60)]),
        source_ids=tuple(map(str, range(60))),
    )
    for rounds, ran_out in ((5, False), (20, True)):
        study = make_study(
            phase("similarity", 80) + phase("preference", 30) + phase("validation", rounds), pool
        )
        simulate(study.folder, 1)
        found, pairs = finding(study, "simulated"), [each.query.shown for each in read_log(study.store)[110:]]
        assert len({frozenset(each) for each in pairs}) == len(pairs) == rounds
        assert (found.seen > 0, "unseen" not in validation_section(found).answer) == (ran_out, ran_out)


def test_a_robot_on_a_grid_is_not_planned_for(tmp_path):
    new_study(tmp_path / "grid", "gridrobot")
    with Study(tmp_path / "grid") as study:
        assert "robot arm" in why_not_plannable(Layout.of(study.pool))


def test_nobody_waits_three_seconds_for_a_plan(make_study, wants_it_high):
    study = make_study(
        phase("similarity", 1) + phase("preference", 3) + phase("validation", 3) + phase("break")
    )
    now, proposals = [0.0], Proposals()
    proposals.add(Round(0, (Proposed("sirl-fast", 5), Proposed("unlearned", 6)), final=False))
    session = start_session(study, "P1", clock=lambda: now[0], proposer=lambda index: proposals)
    for _ in trials(session):
        session.answer("choice", 0)

    def wait(seconds):
        now[0] += seconds
        session.carry_on()

    wait(2)
    assert isinstance(session.screen, Waiting)
    wait(0.9)
    assert session.screen.query.shown == (5, 6)
    session.answer("choice", 0)
    wait(2.9)
    assert session.screen.title == "Time for a break?"
    assert failures(study) == [
        "Round 1 shows trajectories of the pool. It was not ready in time.",
        "The validation ended before round 2. It was not ready in time.",
    ]


def test_a_method_without_answers_to_learn_from_is_refused_before_anyone_sits_down(make_study):
    study = make_study(phase("preference", 5) + phase("validation", 2))
    with pytest.raises(SirlError, match="Phase 2 validates sirl-fast, which learns from similarity answers"):
        start_session(study, "P1")
    assert study.store.sessions() == []


def test_a_reward_that_cannot_be_learned_ends_the_phase_and_not_the_session(make_study):
    skippable = phase("preference", 5, "allow_skip = true")
    study = make_study(skippable + phase("validation", 2, 'methods = ["pca", "unlearned"]'))
    session = start_session(study, "P1", clock=frozen_clock)
    for trial in all_trials(session):
        session.answer(*("skip",) if trial.query.position else ("choice", 0))
    assert session.screen == End("finished")
    [problem] = failures(study)
    assert "has given 1" in problem
    assert validation_section(finding(study)).answer.startswith("It cannot be told")


def test_win_rates_are_each_persons_own_with_ties_and_equal_ratings_as_half(make_study):
    methods = 'methods = ["sirl-fast", "pca"]\nallow_skip = true\n'
    study = make_study(
        phase("preference", 3)
        + phase("validation", 3, methods + "allow_tie = true")
        + phase("validation", 2, methods + 'ask = "rating"')
    )
    script = study.read_script()
    for name in ("P1", "P2", "P3", "P4", "P5"):
        session = Session(
            study.store, new_record(script, name, "real", []), script, 400
        )  # it shows stand-ins
        for trial in trials(session):
            shown = [each.method for each in study.store.select(Proposal, query=trial.query.uuid)]
            if not shown:
                session.answer("choice", 0)
            elif trial.scale:  # a win, and then equal ratings
                session.answer("choice", 3 if shown == ["sirl-fast"] and trial.query.position < 2 else 1)
            else:  # a win or, for P1, a loss; then a tie and a skip
                winner = shown.index("pca" if name == "P1" else "sirl-fast")
                session.answer(*[("choice", winner), ("tie",), ("skip",)][trial.query.position])
    [contest] = finding(study).contests
    assert (contest.by_person, contest.rounds) == ([0.5, 0.75, 0.75, 0.75, 0.75], 20)
    # The people's own error is 0.05. That of 20 independent rounds is larger: √(16/24 · 8/24 / 20).
    assert contest.win_rate.bounds == pytest.approx((0.7 - 2.776 * 0.1054, 0.7 + 2.776 * 0.1054), abs=1e-3)
    assert validation_section(finding(study)).answer.startswith("No preference was shown")


@pytest.mark.parametrize(("preset", "verdict"), [("typical", "Yes"), ("random", "No preference was shown")])
def test_people_with_a_taste_prefer_what_was_learned_and_guessers_do_not(
    make_study, tmp_path, preset, verdict
):
    study = make_study(LEARNING + phase("validation", 8))
    simulate(study.folder, 6, preset=preset)
    [contest] = finding(study, "simulated").contests
    assert contest.rounds == 48
    assert contest.win_rate.value == pytest.approx(0.9 if preset == "typical" else 0.5, abs=0.15)
    write_report(study.folder, report := tmp_path / "report.html", "simulated")
    text = report.read_text(encoding="utf-8")
    assert f"{verdict}: the unseen trajectory picked for each person" in text
    assert "Phase 3 had 8 rounds of validation" in text
