import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors import safe_open

import learning
from learning.errors import SirlError
from learning.people import SimulatedPerson
from learning.planning.workspace import Workspace
from learning.rewards.personal import Layout
from learning.worlds.generating.contacts import ContactChecker
from learning.worlds.jaco.world import arm_frames
from learning.worlds.measures import traced_frames
from learning.worlds.scene import Body, Link, Pose, Shape
from sirl_desktop.exchange.trajectories.importer import import_study
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.ranking import rank
from sirl_desktop.results.inspection import space_in
from sirl_desktop.results.personal import UNCLEAR, learn_person, reward_of
from sirl_desktop.results.planning import plan_for
from sirl_desktop.results.request import Selection
from sirl_desktop.study.administration import find_session, set_excluded
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.workbench.inspector.page import InspectorPage
from sirl_desktop.workbench.open_study import OpenStudy, read
from tests.benchmarks.generating import Referee
from tests.conftest import cache_of
from tests.sirl_desktop import planted
from tests.sirl_desktop.driving import PATIENCE_MS, caught_up, click, coloured, on_screen

PHASES = '[[phase]]\nkind = "similarity"\nqueries = 60\n[[phase]]\nkind = "preference"\nqueries = 60\n'


@pytest.fixture(scope="module")
def jaco(tmp_path_factory, small_pool):
    """P00 wants the mug high, P01 wants it low, and P02 guesses."""
    folder = create_study(tmp_path_factory.mktemp("personal") / "study", PHASES, small_pool)
    tastes = [("exact", [1, 0]), ("exact", [-1, 0]), ("random", None)]
    with Study(folder) as study:
        planted.answer_as(study, [SimulatedPerson(small_pool.features, *each) for each in tastes])
    return folder


@pytest.fixture(scope="module")
def angles(small_pool):
    return small_pool.states[:, :7].reshape(len(small_pool), 21, 7)


def write_table(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def test_a_reward_scores_joint_angles_as_the_inspector_scores_the_pool(jaco, small_pool, angles):
    reward = reward_of(jaco, "P00")
    with Study(jaco) as study:
        cache = cache_of(study, "simulated")
        expected = space_in(cache, "sirl-fast").rewards(
            cache.snapshot.answers, find_session(study, "P00").uuid
        )
    assert reward.channel_names == small_pool.recorded_names[:7]
    assert reward.score(angles) == pytest.approx(expected, abs=1e-3)
    assert reward.score(small_pool.states.reshape(-1, 21, 13)) == pytest.approx(expected, abs=1e-3)
    assert np.corrcoef(expected, small_pool.features[:, 0])[0, 1] > 0.95
    assert (reward.uncertainty(angles) > 0).all()
    with pytest.raises(SirlError, match="takes 7 channels, not 6: j2s7s300_joint_1"):
        reward.score(angles[..., :6])


def test_the_rate_of_a_log_does_not_change_its_score_in_an_untimed_pool(jaco, angles):
    reward, finer = reward_of(jaco, "P00"), np.linspace(0, 20, 81)
    logged = np.column_stack([np.interp(finer, np.arange(21), joint) for joint in angles[3].T])
    assert reward.score([logged, angles[4]]) == pytest.approx(reward.score(angles[3:5]), abs=1e-3)


def test_a_saved_reward_opens_alone_and_holds_nothing_of_other_people(jaco, angles, tmp_path):
    reward = reward_of(jaco, "P01")
    reward.save(path := tmp_path / "p.reward")
    np.save(tmp_path / "angles.npy", angles[:5])
    program = (
        "import sys, numpy, learning\n"
        "print(learning.load_reward(sys.argv[1]).score(numpy.load(sys.argv[2])).tolist())\n"
        "assert not {'torch', 'PySide6', 'sirl_desktop', 'mujoco', 'pybullet'} & set(sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, path, tmp_path / "angles.npy"])
    assert json.loads(printed) == pytest.approx(reward.score(angles[:5]).tolist())
    with safe_open(path, "numpy") as file:
        assert "lapse_rates" in reward.encoder.settings
        assert "lapse_rates" not in file.metadata()["sirl-reward"]
    path.write_bytes(path.read_bytes()[:-9])
    reward.encoder.save(other := tmp_path / "encoder")
    for wrong in (path, other):
        with pytest.raises(SirlError, match="not a reward file, or it is damaged"):
            learning.load_reward(wrong)


def test_only_the_guesser_is_said_to_be_unclear(jaco):
    assert [learn_person(jaco, each).is_clear for each in ("P00", "P01", "P02")] == [True, True, False]
    assert UNCLEAR in plan_for(jaco, "P02", like=0)[1]


def test_someone_without_usable_preferences_has_no_reward(make_study, small_pool):
    study = make_study(PHASES.rpartition("[[phase]]")[0])
    planted.answer_as(study, [SimulatedPerson(small_pool.features)])
    with pytest.raises(SirlError, match="P00 has given 0"):
        reward_of(study.folder, "P00")
    set_excluded(study, "P00", "asleep")
    with pytest.raises(SirlError, match="P00 is excluded"):
        reward_of(study.folder, "P00")


def test_rank_reads_joints_in_any_order_unit_and_turn(jaco, small_pool, angles, tmp_path, sirl):
    turned = np.degrees(angles[:4]) + np.array([360, 0, 0, 0, 0, 0, 0])
    rows = [[f"run-{number}", *step[::-1]] for number, run in enumerate(turned) for step in run]
    path = write_table(tmp_path / "new.csv", ["episode", *small_pool.recorded_names[6::-1]], rows)
    words = "rank", jaco, "--participant", "P00", "--trajectories", path, "--json"
    assert "--angle-unit" in sirl(*words, fails=True).stderr
    ranked = json.loads(sirl(*words, "--angle-unit", "deg").stdout)
    scores, uncertainties = reward_of(jaco, "P00").assess(angles[:4])
    assert ranked == [
        {
            "trajectory": f"run-{each}",
            "score": pytest.approx(scores[each], abs=1e-3),
            "uncertainty": pytest.approx(uncertainties[each], abs=1e-3),
        }
        for each in np.argsort(-scores)
    ]


def test_rank_reads_files_with_the_options_and_the_origin_of_the_import(tmp_path):
    """The paths are in millimetres, 5 km from the map's origin, with y up and columns in an odd order."""
    random, header = np.random.default_rng(0), ["trial", "time", "c", "a", "b"]
    made = [planted.movement(random, *traits) for traits in random.random((80, 7))]

    def rows(numbers, shift=0):
        return [
            [f"t{number}", time, -1000 * y, 1000 * (x + 5000 + shift), 1000 * z]
            for number in numbers
            for time, x, y, z in made[number][0][:, :4]
        ]

    path = write_table(tmp_path / "all.csv", header, rows(range(80)))
    options = ImportOptions(trajectories=(path,), episode="trial", hand="a,b,c", length_unit="mm", up="y")
    import_study(folder := tmp_path / "study", options)
    (folder / "study.toml").write_text(PHASES)
    with Study(folder) as study:
        planted.answer_as(
            study, planted.people(np.array([[seen["height"]] for _, seen in made]), 1, preset="exact")
        )
    learned = learn_person(folder, "P00")
    expected = learned.reward.linear.score(learned.taste.comparisons.embeddings)

    ranked, notes = rank(
        folder, "P00", {"trajectories": [write_table(tmp_path / "new.csv", header, rows([7, 9]))]}
    )
    assert {each.trajectory: each.score for each in ranked} == pytest.approx(
        {"t7": expected[7], "t9": expected[9]}, abs=1e-3
    )
    assert not any("Nobody" in note for note in notes)
    _, notes = rank(
        folder, "P00", {"trajectories": [write_table(tmp_path / "far.csv", header, rows([7], 30))]}
    )
    assert "Nobody has judged anything like t7" in notes[-1]
    untimed = write_table(
        tmp_path / "untimed.csv", ["trial", *"cab"], [[each[0], *each[2:]] for each in rows([7])]
    )
    with pytest.raises(SirlError, match="--rate"):
        rank(folder, "P00", {"trajectories": [untimed]})
    with pytest.raises(SirlError, match="robot arm that stands in one place"):
        plan_for(folder, "P00", like=0)


def test_plans_for_opposite_tastes_share_their_ends_and_touch_nothing(jaco, small_pool, angles):
    high, low = (plan_for(jaco, each, like=5)[0].angles for each in ("P00", "P01"))
    heights = [
        arm_frames(small_pool.scene, each)[small_pool.scene.traced_link].position[:, 2].mean()
        for each in (low, angles[5], high)
    ]
    assert heights == sorted(heights)
    assert heights[2] - heights[0] > 0.15
    referee, jerkiest = Referee(small_pool), np.abs(np.diff(angles, 2, axis=1)).max()
    for path in (high, low):
        assert path[[0, -1]] == pytest.approx(angles[5][[0, -1]], abs=1e-5)
        assert np.abs(np.diff(path, 2, axis=0)).max() < jerkiest
        assert referee.faults(path) == set()


def test_a_plan_goes_round_an_object_that_the_pool_does_not_know(jaco, small_pool, tmp_path):
    [first, _], scene = plan_for(jaco, "P00", like=5), small_pool.scene
    top = arm_frames(scene, first.angles)[scene.traced_link].position[10]
    lamp = f'object = [{{ name = "lamp", position = {top.tolist()}, size = [0.1, 0.1, 0.1] }}]\n'
    with Study(create_study(tmp_path / "study", lamp + PHASES, small_pool)) as study:
        planted.answer_as(study, [SimulatedPerson(small_pool.features, "exact", [1, 0])])
        referee = Referee(study.pool)
    assert referee.faults(first.angles) == {"scene"}
    assert referee.faults(plan_for(study.folder, "P00", like=5)[0].angles) == set()


def test_a_labs_own_panda_with_a_gripper_that_closes_is_planned_for(tmp_path):
    """Its second finger mimics the first, and the two touch at the end."""
    random, progress = np.random.default_rng(0), np.linspace(0, 1, 15)[:, None]
    start, goal = [-0.8, 0.2, 0, -1.9, 0, 2.1, 0.8, 0.04], [0.8, 0.2, 0, -1.9, 0, 2.1, 0.8, 0]
    rows = []
    for episode, lift in enumerate(random.uniform(0, 0.5, 40)):
        bend = np.sin(np.pi * progress) * [0, -lift, random.normal(0, 0.1), 0, 0, -lift, 0, 0]
        rows += [[episode, *posture] for posture in start + progress * np.subtract(goal, start) + bend]
    names = [*(f"panda_joint{number}" for number in range(1, 8)), "panda_finger_joint1"]
    table = write_table(tmp_path / "runs.csv", ["episode", *names], rows)
    import_study(
        folder := tmp_path / "study", ImportOptions(trajectories=(table,), robot="panda"), lambda _: None
    )
    with Study(folder) as study:
        study.script_path.write_text(PHASES.replace("60", "20"))
        pool, heights = study.pool, traced_frames(study.pool).position[:, 2].reshape(40, -1).mean(axis=1)
        planted.answer_as(study, [SimulatedPerson(heights[:, None], "exact", [1])])
    plan, workspace = plan_for(folder, "P00", like=int(heights.argmin()))[0], Workspace(pool, Layout.of(pool))
    assert (plan.joint_names, [each.joint for each in workspace.arm.followers]) == (
        tuple(names),
        ["panda_finger_joint2"],
    )
    assert plan.angles[[0, -1], 7] == pytest.approx([0.04, 0], abs=1e-5)
    assert workspace.arm.frames(plan.angles)[workspace.arm.tip].position[:, 2].mean() > np.quantile(
        heights, 0.8
    )

    # A pea where the second finger is when it is open is touched only then.
    pea = workspace.arm.frames(np.array([start]))["panda_rightfinger"]
    place = pea.position[0] + pea.rotation[0] @ (0, -0.012, 0.04)
    body = Body(
        name="pea",
        links=(Link(name="pea", shapes=(Shape(kind="sphere", size=(0.01,) * 3),)),),
        origin=Pose(xyz=place),
    )
    checker = ContactChecker(workspace.arm, [body])
    assert [checker.obstacle_at(np.array([*start[:7], gap]), touching=True) for gap in (0.04, 0)] == [
        "pea",
        None,
    ]


def test_the_inspector_plays_a_plan_beside_the_plain_path_and_someone_elses(qtbot, jaco):
    reward_of(jaco, "P00")
    study = Study(jaco)
    model = OpenStudy(study, read(study, Selection(kind="simulated")), None)
    qtbot.addWidget(page := InspectorPage(model), before_close_func=lambda _: model.close())
    page.resize(1200, 700)
    with qtbot.waitExposed(page):
        page.show()
    caught_up(qtbot, model)
    page.select(5)
    page.tabs.setCurrentIndex(4)
    page.other.setCurrentText("P01")
    with qtbot.waitSignal(page.planning.job.finished, timeout=PATIENCE_MS):
        click(page.planning.plan_button)
    high, plain, low = (track.path for track in page.player.view.tracks)
    assert high[:, 2].mean() > plain[:, 2].mean() > low[:, 2].mean()
    assert high[[0, -1]] == pytest.approx(plain[[0, -1]], abs=1e-4)
    left, _, right = np.array_split(on_screen(qtbot, page.player.view)[60:], 3, axis=1)
    assert (coloured(left, 2).any(), coloured(right, 1).any(), coloured(left, 1).any()) == (True, True, False)
    page.participant.setCurrentText("P02")
    assert not page.player.view.tracks


def test_the_plan_command_writes_what_rank_reads(jaco, small_pool, angles, tmp_path, sirl):
    goal, path = ",".join(map(str, angles[8, -1])), tmp_path / "plan.csv"
    said = sirl(
        "plan", jaco, "--participant", "P00", "--like", "jaco-study/5", f"--goal={goal}", "--out", path
    )
    assert "no safety check" in said.stdout
    table = np.genfromtxt(path, delimiter=",", names=True)
    assert table.dtype.names == ("time", *small_pool.recorded_names[:7])
    assert list(table[-1]) == pytest.approx([4, *angles[8, -1]], abs=1e-5)
    [ranked], _ = rank(jaco, "P00", {"trajectories": [path]})
    assert f"It scores {ranked.score:+.1f} ± {ranked.uncertainty:.1f}" in said.stdout


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ({}, "--like TRAJECTORY, or both"),
        ({"like": 400}, "no trajectory 400. Use an index from 0 to 399"),
        ({"like": 0, "start": [0, 1]}, "start needs 7 numbers"),
        ({"like": 0, "goal": [0, 180, 0, 90, 0, 90, 0]}, "goal, j2s7s300_joint_2 is at 180"),
        ({"like": 0, "goal": [0, 5.4, 0, 3.1, 0, 3.1, 0]}, "At the goal the arm touches laptop"),
    ],
)
def test_an_impossible_plan_is_refused_with_its_cause(jaco, where, cause):
    with pytest.raises(SirlError, match=cause):
        plan_for(jaco, "P00", **where)
