from datetime import datetime, timedelta

import numpy as np
import pytest

from learning.errors import SirlError
from sirl_desktop.results.inspection import Space
from sirl_desktop.results.overview import projected_seconds, read_overview
from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import simulate
from sirl_desktop.study.store.records import Event, timestamp
from tests.conftest import SHORT_SCRIPT


def test_a_planted_random_clicker_is_flagged_but_not_excluded(make_study):
    study = make_study(SHORT_SCRIPT.replace("queries = 40", "queries = 100"))
    simulate(study.folder, 9)
    [clicker] = simulate(study.folder, 1, preset="random")
    overview = read_overview(study, "simulated")
    flags = {each.session.participant: len(each.flags) for each in overview.people}
    assert flags.pop(clicker) >= 2
    assert sum(flags.values()) <= 1
    assert len(overview.used.sessions) == 10


def test_exact_people_score_full_marks(make_study):
    study = make_study()
    simulate(study.folder, 3, preset="exact")
    for each in read_overview(study, "simulated").people:
        assert (each.repeats, each.catches, each.others, each.scenario) == (
            (10, 10),
            (5, 5),
            (10, 10),
            (40, 40),
        )
        assert (each.answered, each.planned, each.flags) == (95, 95, [])


def test_someone_who_always_presses_one_key_is_flagged_and_sets_the_pace(make_study):
    study, now = make_study(), [0.0]
    session = start_session(study, "P1", "pilot", clock=lambda: now[0])
    assert projected_seconds(study, session.script) is None
    while isinstance(session.screen, Trial):
        session.stopwatch.start()
        now[0] += 0.5
        session.answer("choice", 1)
    [quality] = read_overview(study, "pilot").people
    assert {"favours a position", "very fast", "repeats at chance"} <= set(quality.flags)
    assert projected_seconds(study, session.script) == 95 * 0.5


@pytest.mark.parametrize("later", [("lean", "speed"), ("pace", "tilt"), None])
def test_people_are_judged_by_the_features_of_their_own_script(make_study, later):
    text = """feature = [{{ name = "{0}", kind = "{1}" }}]
    scenario = [{{ name = "s", text = "Go.", weights = {{ {0} = 1 }} }}]
    phase = [{{ kind = "preference", queries = 30 }}]"""
    study = make_study(text.format("pace", "speed"))
    simulate(study.folder, 1, preset="exact")
    study.script_path.write_text(text.format(*later) if later else "a mistake")
    with Study(study.folder) as again:
        [quality] = read_overview(again, "simulated").people
    assert (quality.scenario, quality.flags) == ((30, 30), [])


def test_neighbours_on_a_line():
    space = Space("line", np.array([[0.0], [1], [3], [3], [10]]))
    assert space.neighbours(2, 2) == ([3, 1], [4, 0])
    assert space.neighbours(0, 99) == ([1, 2, 3, 4], [4, 2, 3, 1])
    with pytest.raises(SirlError, match="Use 0 to 4"):
        space.neighbours(-1, 2)


def test_a_walk_changes_one_dimension_and_holds_the_other(jaco_pool):
    steps = jaco_pool.features[Space("true", jaco_pool.features).walk(0)]
    assert (np.diff(steps[:, 0]) > 0.05).all()
    assert np.ptp(steps[:, 1]) < 0.06


def test_best_worst_and_disagreements_under_the_true_features(make_study, small_pool):
    study, space = make_study(), Space("true", small_pool.features)
    simulate(study.folder, 2, preset="exact")
    answers = used_answers(study.store, "simulated")
    assert space.disagreements(answers, 5) == []
    likes_it_high = next(each for each in answers.sessions if each.scenario == "high")
    best, worst = space.best_and_worst(answers, likes_it_high.uuid)
    assert small_pool.features[best, 0].min() > 0.85
    assert small_pool.features[worst, 0].max() < 0.2
    [clicker] = simulate(study.folder, 1, preset="random")
    found = space.disagreements(used_answers(study.store, "simulated"), 5)
    assert [(entry.session.participant, odd in entry.ordered[:2]) for entry, odd in found] == [
        (clicker, True)
    ] * 5


def test_a_sessions_time_leaves_out_the_time_between_sittings(make_study):
    study, now = make_study(), [0.0]
    session = start_session(study, "P1", clock=lambda: now[0])
    for now[0] in (1, 8):
        session.answer("choice", 0)
    session.leave()
    later = datetime.fromisoformat(study.store.select(Event)[-1].at) + timedelta(minutes=5)
    study.store.add(
        Event(session=session.record.uuid, phase=0, kind="resumed", at=timestamp(later)),
        Event(session=session.record.uuid, phase=0, kind="left", at=timestamp(later + timedelta(seconds=3))),
    )
    assert read_overview(study, "real").people[0].seconds == pytest.approx(7 + 3, abs=0.01)
