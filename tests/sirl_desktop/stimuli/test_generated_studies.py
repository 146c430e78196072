import shutil

import numpy as np
import pytest

from learning.errors import SirlError
from sirl_desktop.results.stimuli import PoolReview
from sirl_desktop.study import generating
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.folder import Study
from sirl_desktop.study.pool.origin import is_outdated
from sirl_desktop.study.session.start import start_session

CRATE = {"name": "crate", "size": [0.3, 0.3, 0.3], "position": [0.55, -0.3, 0.25]}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated") / "handover"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("secrets.randbelow", lambda _: 1)
        generating.new_generated_study(folder, count=80, template="handover")
    return folder


@pytest.fixture
def handover(original, tmp_path):
    with Study(shutil.copytree(original, tmp_path / "handover")) as study:
        yield study


def edit(study, place, value):
    draft = ScriptDraft(study)
    draft.insert(place, value) if place[0] == "object" else draft.set(place, value)
    draft.save()


def test_the_handover_varies_speed_pauses_and_approach_apart_and_in_sight(handover):
    review = PoolReview.of(handover)
    assert handover.pool.features is None
    assert review.warnings() == []
    speed, pauses, approach = (review.measures[name] for name in ("speed", "pauses", "direction of approach"))
    assert review.spread(speed)[2] > 1.7 * review.spread(speed)[0]
    assert review.spread(pauses)[0] == 0 < 1 < review.spread(pauses)[2]
    assert np.ptp(review.spread(approach)) > 35
    assert np.abs(np.triu(np.corrcoef([speed.values, pauses.values, approach.values]), 1)).max() < 0.35
    goal = handover.read_script().generate.goal
    assert (np.abs(review.paths.traced[:, -1] - goal.position) <= np.divide(goal.size, 2) + 0.02).all()


def test_a_command_makes_a_pool_in_which_pybullet_finds_no_contact(sirl, tmp_path):
    pytest.importorskip("pybullet")
    from tests.benchmarks.generating import Referee, makers_urdf

    assert (
        "Generated 12 trajectories"
        in sirl("new", tmp_path / "s", "--robot", "panda", "--generate", 12).stdout
    )
    with Study(tmp_path / "s") as study:
        pool = study.pool
    referee, paths = Referee(pool, makers_urdf("panda")), pool.states.reshape(12, -1, 7).astype(float)
    assert [referee.faults(path, 301) for path in paths] == [set()] * 12
    assert "scene" in referee.faults(paths[0] + (0, 1, 0, 0, 0, 0, 0), 5)
    assert {"self", "limit"} <= referee.faults(np.tile([0, -0.5, 0, -3.2, 0, 0.5, 0], (2, 1)), 2)


def test_check_finds_an_object_moved_into_the_paths_and_generating_again_avoids_it(handover, sirl):
    edit(handover, ("object", 0), CRATE | {"size": [0.06, 0.06, 0.26], "position": [0.58, -0.3, 0.13]})
    edit(handover, ("leave_out",), [70])
    edit(handover, ("generate", "count"), 20)
    assert "runs into 'crate'" in sirl("check", handover.folder, fails=True).stderr
    generating.generate_again(handover.folder)
    assert generating.find_contacts(handover.folder) == {}
    with Study(handover.folder) as study:
        script = study.read_script()
        assert (len(study.pool), script.leave_out, is_outdated(study.pool, script)) == (20, (), False)
    with pytest.raises(SirlError, match="Open it again"):
        start_session(handover, "P1")


def test_a_pool_with_a_session_is_kept_and_a_new_study_gets_the_new_one(handover, tmp_path, monkeypatch):
    before = handover.pool.states
    edit(handover, ("generate", "count"), 5)

    def while_someone_consents(*arguments):
        session = start_session(handover, "P1", "pilot")
        session.proceed()
        session.close()
        monkeypatch.undo()
        return generating.generate_pool(*arguments)

    monkeypatch.setattr(generating, "generate_pool", while_someone_consents)
    for _ in range(2):
        with pytest.raises(SirlError, match="its pool cannot change"):
            generating.generate_again(handover.folder)
    generating.generate_again(handover.folder, tmp_path / "next")
    with Study(handover.folder) as old, Study(tmp_path / "next") as new:
        assert np.array_equal(old.pool.states, before)
        assert (len(new.pool), new.store.sessions(), new.read_script()) == (5, [], old.read_script())


@pytest.mark.parametrize(("killed_in", "size"), [("pool_hash", 80), ("finish_replacing", 5)])
def test_a_replacement_that_is_killed_leaves_the_old_pool_or_the_new(handover, monkeypatch, killed_in, size):
    def kill(*_):
        raise KeyboardInterrupt

    edit(handover, ("generate", "count"), 5)
    monkeypatch.setattr(generating, killed_in, kill)
    with pytest.raises(KeyboardInterrupt):
        generating.generate_again(handover.folder)
    with Study(handover.folder) as study:
        study.check()
        assert len(study.pool) == size


def test_mistaken_requests_say_what_is_wrong(handover, make_study, tmp_path):
    with pytest.raises(SirlError, match="from 3 to 20,000"):
        generating.new_generated_study(tmp_path / "s", count=2)
    with pytest.raises(SirlError, match="use handover"):
        generating.new_generated_study(tmp_path / "s", count=9, template="demo")
    with pytest.raises(SirlError, match="was not generated"):
        generating.generate_again(make_study().folder)
    with pytest.raises(SirlError, match=r"generate, seconds: .* write \[2, 5\]"):
        edit(handover, ("generate", "seconds"), [5, 2])
