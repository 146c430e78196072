import json
from dataclasses import replace

import numpy as np
import pytest

from learning.errors import SirlError
from learning.worlds.kinematics import link_frames
from learning.worlds.solids.meshes import merge, shape_mesh
from sirl_desktop.results.stimuli import PoolReview
from sirl_desktop.results.views.wording import with_unit
from sirl_desktop.study.answers import session_log
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.script.reader import parse_script
from sirl_desktop.study.session.active_embedding import Embedding
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.start import new_record, resume_session, start_session
from sirl_desktop.study.simulation import play

PHASE = '[[phase]]\nkind = "similarity"\nqueries = 20\n'
SCREEN = '[[object]]\nname = "screen"\nsize = [0.02, 3, 3]\nposition = [-1.2, 0, 1]\n'
ACTIVE = """
[[phase]]
kind = "similarity"
queries = 20
shared = 3
catch = 4
choose = "information-gain"

[[phase]]
kind = "preference"
queries = 15
choose = "mutual-information"
"""


def shown_in(study, session):
    return {each for entry in session_log(study.store, session.record.uuid) for each in entry.query.shown}


def test_no_query_of_any_sort_shows_what_is_left_out(make_study):
    kept = set(range(3, 400, 40))
    study = make_study(f"leave_out = {sorted(set(range(400)) - kept)}\n{ACTIVE}")
    script, embedding = study.read_script(), Embedding.of("pca", study.pool.features)
    record = new_record(script, "P1", "simulated", [])
    session = Session(study.store, record, script, 400, embeddings={0: embedding, 1: embedding})
    play(session, study.pool, "typical", 0)
    ways = {entry.query.chosen_by for entry in session_log(study.store, record.uuid)}
    assert ways == {"shared", "random", "catch", "information-gain", "mutual-information"}
    assert shown_in(study, session) == kept


def test_a_session_that_has_begun_keeps_what_is_left_out_later(make_study):
    study = make_study(PHASE)
    start_session(study, "P1", "pilot").close()
    draft = ScriptDraft(study)
    draft.leave_out(range(5, 400))
    draft.save()
    sessions = resume_session(study, "P1"), start_session(study, "P2", "pilot")
    for session in sessions:
        play(session, study.pool, "typical", 0)
        session.close()
    assert len(shown_in(study, sessions[0])) > 40
    assert shown_in(study, sessions[1]) == set(range(5))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (f"leave_out = [400]\n{PHASE}", "no trajectory 400"),
        (f"leave_out = [2]\n{PHASE}preselected = [[1, 2, 3]]", "trajectory 2 is left out"),
        (f"leave_out = {list(range(398))}\n{PHASE}", "has 2 that are not left out"),
        (f'[[object]]\nname = "laptop"\nheld = true\n{PHASE}', "the pool says where 'laptop' is"),
        (f"[camera]\nazimuth = 3\nelevation_degrees = 9\n{PHASE}", "write azimuth_degrees"),
    ],
)
def test_mistakes_are_named(small_pool, text, problem):
    with pytest.raises(SirlError, match=problem):
        parse_script(text, small_pool)


def test_a_script_without_the_new_settings_is_stored_without_them():
    stored = parse_script(SCREEN + PHASE).model_dump_json()
    assert not any(f'"{name}":' in stored for name in ("camera", "leave_out", "generate", "held"))


def test_the_default_view_goes_round_what_hides_the_movements_and_check_says_when_one_does_not(
    make_study, sirl
):
    usual = make_study(PHASE).pool.scene.view_azimuth
    moved = make_study(SCREEN + PHASE)
    assert abs(moved.pool.scene.view_azimuth - usual) > 0.5
    assert PoolReview.of(moved).hidden[0] < 0.05
    behind = make_study(f"camera = {{ azimuth_degrees = 180, elevation_degrees = 10 }}\n{SCREEN}{PHASE}")
    assert behind.pool.scene.view_azimuth == pytest.approx(np.pi)
    assert (
        "100% of the movements is hidden, most of it by the object 'screen'"
        in sirl("check", behind.folder).stdout
    )


def test_a_person_stands_on_its_position_at_its_size_and_a_held_object_goes_with_the_hand(make_study):
    person = '[[object]]\nname = "guest"\nshape = "person"\nposition = [1, 2, 0.1]\nsize = [0.3, 0.5, 1.8]\n'
    held = '[[object]]\nname = "ball"\nshape = "sphere"\nheld = true\nposition = [0.1, 0, 0]\n'
    pool = make_study(person + held + PHASE).pool
    channels, guest = pool.named(pool.states[:50]), pool.scene.body("guest")
    solid = merge(shape_mesh(shape, pool.meshes) for shape in guest.links[0].shapes)
    heights = solid.vertices[:, 2] + link_frames(guest, channels)["guest"].position[0, 2]
    assert (heights.min(), heights.max()) == pytest.approx((0.1, 1.9), abs=0.01)
    frames = link_frames(pool.scene.actor, channels)
    offsets = frames["held:ball"].position - frames["grip"].position
    assert offsets == pytest.approx(0.1 * frames["grip"].rotation[:, :, 0], abs=1e-5)
    assert pool.channel_names == pool.stored.channel_names


def test_the_still_the_duplicate_and_the_outlier_are_pointed_out_until_left_out(make_study, small_pool, sirl):
    states = small_pool.states.reshape(400, 21, -1).copy()
    states[5], states[9] = states[5, 0], states[2]
    times = np.linspace(0, np.random.default_rng(0).uniform(3, 5, 400), 21).T
    times[9], times[30] = times[2], np.linspace(0, 60, 21)
    study = make_study(PHASE, replace(small_pool, states=np.vstack(states), row_times=times.ravel()))
    odd = PoolReview.of(study).oddities
    assert [odd[5], odd[9], odd[30]] == [
        "does not move",
        "is a duplicate of 2",
        "is an outlier in duration (60 s)",
    ]
    assert 2 not in odd
    said = sirl("stimuli", study.folder, "--leave-out", "9, 30").stdout
    assert "Trajectory 5 (jaco-study/5) does not move." in said
    assert "duplicate" not in said
    found = json.loads(sirl("stimuli", study.folder, "--put-back", "9", "--json").stdout)
    assert (found["left_out"], found["descriptors"]["duration"]["values"][30]) == ([30], 60)


def test_two_descriptors_that_move_together_are_named(make_study, small_pool):
    states = np.tile(small_pool.states[:21], (400, 1))
    times = np.linspace(0, np.linspace(3, 5, 400), 21).T.ravel()
    review = PoolReview.of(make_study(PHASE, replace(small_pool, states=states, row_times=times)))
    assert ("duration", "speed") in [each[:2] for each in review.confounds]
    assert any("Duration and speed move together (r = -0.99)" in line for line in review.warnings())
    assert PoolReview.of(make_study(PHASE)).confounds == []


def test_a_share_just_under_the_whole_is_written_plainly():
    assert [with_unit(each, "%") for each in (99.4, 99.7)] == ["99%", "100%"]
