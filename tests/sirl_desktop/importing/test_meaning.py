"""Roles, units and what the learner gets."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import learning
from learning.worlds.measures import traced_frames
from sirl_desktop.exchange.trajectories.feature_table import read_features
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.track import Track
from tests.sirl_desktop.importing.samples import (
    JOINTS,
    assert_is_the_sample,
    hand,
    long_rows,
    motions,
    times,
    write_csv,
)

ANGLES = np.array(motions([6] * 4))
TURNS = Rotation.from_euler("xyz", ANGLES.reshape(-1, 3))
PLACES = hand(ANGLES.reshape(-1, 3))


@pytest.fixture
def saved(tmp_path):
    def save(*columns, names=None):
        rows = np.column_stack([np.reshape(each, (24, -1)) for each in columns])
        if names:
            episodes = np.repeat(range(4), 6)
            return write_csv(
                tmp_path / "runs.csv", [["episode", *names], *np.column_stack([episodes, rows]).tolist()]
            )
        np.save(tmp_path / "runs.npy", rows.reshape(4, 6, -1))
        return tmp_path / "runs.npy"

    return save


def test_seven_columns_are_not_taken_for_seven_joints(refused, saved):
    path = saved(PLACES, TURNS.as_quat())
    assert "may as well be a hand pose" in refused(path, robot="jaco")
    assert "3, 4, 5, 6 always have length 1" in refused(path, robot="jaco", joints="0:7")
    assert "What do the columns hold" in refused(path, robot="")
    assert "--quaternion-order" in refused(path, robot="", hand="0:7")
    assert "not a quaternion" in refused(saved(ANGLES, ANGLES, ANGLES), robot="", hand="0:7")


def test_degrees_are_not_radians(imported, refused, saved):
    path = saved(np.degrees(ANGLES))
    for unit in ("", "rad"):
        assert "--angle-unit" in refused(path, joints="0:3", angle_unit=unit)
    np.testing.assert_allclose(
        imported(path, joints="0:3", angle_unit="deg").states, np.vstack(ANGLES), atol=1e-6
    )
    assert "joint lift turns from" in refused(saved(ANGLES), joints="0:3", angle_unit="deg")


def test_lengths_and_times_in_doubt_are_asked_for(imported, refused, saved):
    path = saved(100 * PLACES, np.tile(1000 * times(6), 4), names=["z", "y", "x", "time"])
    assert "--length-unit" in refused(path, robot="")
    assert "--time-unit" in refused(path, robot="", length_unit="cm")
    pool = imported(path, robot="", length_unit="cm", time_unit="ms")
    np.testing.assert_allclose(traced_frames(pool).position, PLACES[:, ::-1], atol=1e-6)
    assert pool.times[1] == pytest.approx(times(6))


@pytest.mark.parametrize(
    ("values", "names", "options"),
    [
        (TURNS.as_quat(), None, {"hand": "0:7", "quaternion_order": "xyzw"}),
        (TURNS.as_quat(scalar_first=True), None, {"hand": "0:7", "quaternion_order": "wxyz"}),
        (TURNS.as_quat(scalar_first=True), ["x", "y", "z", "qw", "qx", "qy", "qz"], {}),
        (TURNS.as_quat() * np.resize([1, -1], (24, 1)), ["x", "y", "z", "qx", "qy", "qz", "qw"], {}),
        (np.degrees(TURNS.as_euler("xyz")), ["x", "y", "z", "roll", "pitch", "yaw"], {"angle_unit": "deg"}),
        (
            TURNS.as_rotvec(),
            ["tcp_x", "tcp_y", "tcp_z", "tcp_rx", "tcp_ry", "tcp_rz"],
            {"hand": "tcp_*", "rotation": "rotvec"},
        ),
    ],
)
def test_every_way_to_write_an_orientation_draws_and_learns_the_same(imported, saved, values, names, options):
    pool = imported(saved(PLACES, values, names=names), robot="", **options)
    np.testing.assert_allclose(traced_frames(pool).rotation, TURNS.as_matrix(), atol=1e-5)
    expected = np.column_stack([PLACES, TURNS.as_matrix().reshape(-1, 9)])
    np.testing.assert_allclose(pool.trajectories.reshape(24, -1), expected, atol=1e-5)
    between = pool.states_at(0, np.linspace(0, 1, 11))[:, 3:]
    assert np.linalg.norm(between, axis=1).min() > 0.98


def test_a_full_turn_changes_nothing_for_the_learner_and_a_wrap_does_not_spin_the_robot(imported, saved):
    angles = ANGLES.copy()
    angles[:, :, 0] = np.linspace(2.6, 3.6, 6)
    plain = imported(saved(angles), joints="0:3")
    for change in (2 * np.pi * np.arange(4)[:, None], -2 * np.pi * (angles[..., 0] > np.pi)):
        turned = angles.copy()
        turned[..., 0] += change
        pool = imported(saved(turned), joints="0:3")
        np.testing.assert_allclose(pool.trajectories, plain.trajectories, atol=1e-5)
        assert np.abs(np.diff(pool.states_at(3, np.linspace(0, 1, 50))[:, 0])).max() < 0.03
    angles[:, :, 0] = np.linspace(0, 2 * np.pi, 6)
    ends = imported(saved(angles), joints="0:3").trajectories[0, [0, -1], :2]
    np.testing.assert_allclose(*ends, atol=1e-6)


def test_only_columns_with_a_role_become_channels(imported, refused, tmp_path):
    header, *body = long_rows()
    path = write_csv(
        tmp_path / "runs.csv", [[*header, "force", "effort"], *([*row, 7, row[-1]] for row in body)]
    )
    pool = imported(path, channels="force")
    poses = [name for name in pool.channel_names if name.split("_")[0] in ("mast", "boom", "tool0")]
    assert len(poses) == 36
    assert [name for name in pool.channel_names if name not in poses] == [
        "turn_cos",
        "turn_sin",
        "lift",
        "bend",
        "force",
    ]
    learned = np.vstack(pool.trajectories)[:, [pool.channel_names.index(f"tool0_{axis}") for axis in "xyz"]]
    np.testing.assert_allclose(learned, hand(np.vstack(motions())), atol=1e-6)
    features = write_csv(tmp_path / "f.csv", [["trajectory", "effort"], *([f"run {n}", n] for n in range(4))])
    for column in ("time", "reward", "effort"):
        assert f"{column} is" in refused(path, channels=column, features=features)
    assert "two roles" in refused(path, channels="lift")


def test_joint_columns_are_matched_by_name_or_by_their_numbers(imported, refused, saved):
    expected, backwards = np.vstack(ANGLES), ANGLES[..., ::-1]
    assert np.array_equal(imported(saved(backwards, names=["q3", "q2", "q1"])).states, expected)
    assert np.array_equal(
        imported(saved(backwards, names=JOINTS[::-1]), joints="bend,turn,lift").states, expected
    )
    path = saved(backwards, names=["m_a", "m_b", "m_c"])
    assert "Which drives which" in refused(path, joints="m_*")
    for typed in ("m_c,m_b,m_a", "bend=m_a,turn=m_c,lift=m_b"):
        assert np.array_equal(imported(path, joints=typed).states, expected)
    assert "No column is named like bend" in refused(saved(ANGLES, names=["turn", "lift", "bent"]))


def test_a_hand_that_the_joints_do_not_explain_is_refused(imported, refused, saved):
    turned = saved(ANGLES, PLACES @ Rotation.from_euler("z", 90, degrees=True).as_matrix().T)
    assert "mm from where its columns have it" in refused(turned, joints="0:3", hand="3:6")
    assert imported(turned, joints="0:3", hand="3:6", base="0,0,0,0,0,90").scene.traced_link == "tool0"


def test_real_durations_are_played_and_unequal_lengths_learned_from(imported, tmp_path):
    pool = imported(write_csv(tmp_path / "runs.csv", long_rows()))
    assert_is_the_sample(pool)
    tracks = [Track(Stage(pool), index, "#000000", ()) for index in range(4)]
    assert [track.seconds for track in tracks] == [times(len(each))[-1] for each in motions()]
    at_third_step = tracks[1].state(times(8)[3])
    assert at_third_step[0] == pytest.approx(motions()[1][3])
    encoder = learning.fit_encoder(pool.trajectories, [[0, 1, 2], [1, 3, 0]] * 5, times=pool.times)
    assert np.isfinite(encoder.embed(pool.trajectories, pool.times)).all()


def test_a_long_run_is_cut_up_and_thinned(imported, tmp_path):
    [motion] = motions([32])
    pool = imported(write_csv(tmp_path / "run.csv", [JOINTS, *motion]), rate=10, split_every=10, keep_every=4)
    assert pool.source_ids == ("run/0-9", "run/10-19", "run/20-29")
    assert np.array_equal(pool.states[pool.rows(1)], motion[[10, 14, 18, 19]])
    assert pool.times[1] == pytest.approx([0, 0.4, 0.8, 0.9])
    assert "Dropped 2 steps" in imported.account


def test_a_table_of_features_is_matched_by_trajectory(imported, refused, saved, tmp_path):
    path = write_csv(tmp_path / "runs.csv", long_rows())
    rows = [["Effort", "Trajectory", "remark"], *([10 * n, f"Run {n}", "ok"] for n in (3, 0, 2, 1))]
    pool = imported(path, features=write_csv(tmp_path / "f.csv", rows))
    assert pool.feature_names == ("effort",)
    assert pool.features[:, 0] == pytest.approx(np.arange(4) / 3)
    assert "no row for trajectory run 1" in refused(path, features=write_csv(tmp_path / "f.csv", rows[:-1]))
    unnamed = write_csv(tmp_path / "f.csv", [row[:1] for row in rows])
    assert "column named trajectory" in refused(path, features=unnamed)
    assert imported(saved(ANGLES), joints="0:3", features=unnamed).features[:, 0] == pytest.approx(
        [1, 0, 2 / 3, 1 / 3]
    )


def test_features_find_their_files_as_macos_and_windows_spell_them(tmp_path):
    rows = [["file", "effort"], ["day 1\\Zo\u00eb.CSV", 2], ["day 2\\Bo.csv", 1]]
    table = read_features(write_csv(tmp_path / "f.csv", rows))
    assert table.of(["day 2/Bo", "day 1/Zoe\u0308"]).tolist() == [[0], [1]]


@pytest.mark.parametrize(("system", "quoted"), [("linux", "'my study'"), ("win32", '"my study"')])
def test_the_wizards_command_is_quoted_for_the_systems_own_shell(monkeypatch, system, quoted):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", system)
        command = ImportOptions(robot="jaco").command(Path("my study"))
    assert command == f"sirl new {quoted} --robot jaco"
