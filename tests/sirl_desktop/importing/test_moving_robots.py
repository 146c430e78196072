"""Bases that move, several hands, figures and paths on the ground: what is stored, learned and drawn."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from learning.people.descriptions import describe
from learning.worlds.measures import traced_frames
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.track import Track
from sirl_desktop.scene.view import SceneView
from tests.sirl_desktop.driving import coloured, on_screen
from tests.sirl_desktop.importing.samples import JOINTS, URDF, hand, motions, pool_of, write_csv

ANGLES = np.vstack(motions([6] * 4))
TIME, EPISODE = np.tile(np.arange(6) / 4, 4), np.repeat(np.arange(4), 6)
YAW = 0.4 * TIME + EPISODE / 3
GROUND = np.column_stack([TIME, 0.5 * EPISODE - 0.3 * TIME**2, 0 * TIME])
TURNS = Rotation.from_euler("z", YAW[:, None])


@pytest.fixture
def table(tmp_path):
    def save(names, *columns):
        rows = [[int(row[0]), *row[1:]] for row in np.column_stack([EPISODE, TIME, *columns]).tolist()]
        return write_csv(tmp_path / "runs.csv", [["episode", "time", *names.split()], *rows])

    return save


def learned(pool, point):
    return np.vstack(pool.trajectories)[:, pool.points[point]]


def ground_of(pool):
    return next(body for body in pool.scene.bodies if body.surface)


def on_a(joint_type, axis=""):
    """The crane on a joint named drive."""
    ends = '<parent link="world"/><child link="base"/>'
    joint = f'<link name="world"/><joint name="drive" type="{joint_type}">{ends}{axis}</joint>'
    return URDF.replace("</robot>", f"{joint}</robot>")


@pytest.mark.parametrize(
    ("model", "names", "values", "options"),
    [
        (URDF, "base_x base_y base_yaw", [GROUND[:, :2], YAW], {}),
        (URDF, "x y theta", [GROUND[:, :2], YAW], {}),
        (URDF, "east north course", [GROUND[:, :2], YAW], {"base": "x=east,y=north,yaw=course"}),
        (
            URDF,
            "r_qw r_qx r_qy r_qz r_px r_py r_pz",
            [TURNS.as_quat(scalar_first=True), GROUND],
            {"base": "r_*"},
        ),
        (on_a("planar", '<axis xyz="0 0 1"/>'), "drive/x drive/y drive/theta", [GROUND[:, :2], YAW], {}),
        (on_a("floating"), "drive_x drive_y drive_z drive_yaw", [GROUND, YAW], {}),
    ],
    ids=["named", "plain", "by part", "quaternion", "planar joint", "floating joint"],
)
def test_a_robot_drives_along_its_base(imported, table, tmp_path, model, names, values, options):
    (tmp_path / "mobile.urdf").write_text(model)
    pool = imported(
        table(f"turn lift bend {names}", ANGLES, *values), robot=str(tmp_path / "mobile.urdf"), **options
    )
    assert list(pool.points) == ["hand", "base"]
    np.testing.assert_allclose(learned(pool, "base"), GROUND, atol=1e-5)
    np.testing.assert_allclose(learned(pool, "hand"), GROUND + TURNS.apply(hand(ANGLES)), atol=1e-5)
    np.testing.assert_allclose(traced_frames(pool).position, learned(pool, "hand"), atol=1e-5)
    assert ground_of(pool).name == "floor"


def test_a_base_in_doubt_is_asked_for_and_one_without_columns_is_named(imported, refused, table, tmp_path):
    path = table("turn lift bend a b c", ANGLES, GROUND[:, :2], YAW)
    assert "Is c the height or the yaw" in refused(path, base="a,b,c")
    (tmp_path / "mobile.urdf").write_text(on_a("floating"))
    imported(path, robot=str(tmp_path / "mobile.urdf"))
    assert "stay at zero: drive" in imported.account


@pytest.mark.parametrize("in_world", [True, False])
def test_a_mobile_robots_hand_may_be_logged_in_either_frame(imported, table, in_world):
    tip = hand(ANGLES, jib=0.3)
    logged = GROUND + TURNS.apply(tip) if in_world else tip
    path = table("turn lift bend base_x base_y base_yaw x y z", ANGLES, GROUND[:, :2], YAW, logged)
    np.testing.assert_allclose(
        learned(imported(path, hand="x,y,z"), "hand"), GROUND + TURNS.apply(tip), atol=1e-4
    )


def test_a_base_turned_by_half_a_turn_is_found_and_a_quarter_turn_offered(imported, refused, table):
    logged = hand(ANGLES) * (-1, -1, 1) + (0.3, 0, 0.1)
    pool = imported(table("turn lift bend x y z", ANGLES, logged), hand="x,y,z")
    np.testing.assert_allclose(learned(pool, "hand"), logged, atol=1e-4)
    assert "half a turn" in imported.account
    quarter = table("turn lift bend x y z", ANGLES, hand(ANGLES)[:, [1, 0, 2]] * (-1, 1, 1))
    assert "--base 0,0,0,0,0,90" in refused(quarter, hand="x,y,z")


def test_two_arms_each_have_a_path_and_true_features(imported, table, tmp_path):
    inner = URDF[URDF.index("<link") : URDF.index("</robot>")]
    arms = [
        inner.replace('name="', f'name="{side}_').replace('link="', f'link="{side}_')
        + f'<joint name="{side}" type="fixed"><parent link="torso"/><child link="{side}_base"/>'
        f'<origin xyz="0 {y} 0"/></joint>'
        for side, y in (("left", 0.5), ("right", -0.5))
    ]
    (tmp_path / "two.urdf").write_text(f'<robot name="two"><link name="torso"/>{"".join(arms)}</robot>')
    names = " ".join(f"{side}_{joint}" for side in ("left", "right") for joint in JOINTS)
    path, robot = table(names, ANGLES, ANGLES[::-1]), str(tmp_path / "two.urdf")
    assert list(imported(path, robot=robot).points) == ["left_tool0", "right_tool0"]
    pool = imported(path, robot=robot, hand_link="right_tool0, left_tool0")
    left, right = hand(ANGLES) + np.array([0, 0.5, 0]), hand(ANGLES[::-1]) - (0, 0.5, 0)
    assert list(pool.points) == ["right_tool0", "left_tool0"]
    np.testing.assert_allclose(learned(pool, "left_tool0"), left, atol=1e-5)
    drawn = Track(Stage(pool), 0, "#000000", ("path",)).solid.vertices[:, :3]
    assert max(np.linalg.norm(drawn - each, axis=1).min() for each in (left[5], right[5])) < 0.02
    assert describe(pool, 0).count("goes from") == 2
    with (imported.folder / "study.toml").open("a") as script:
        script.write('[[feature]]\nname = "high"\nkind = "height"\npoint = "left_tool0"\nsummary = "max"\n')
        script.write(
            '[[feature]]\nname = "apart"\nkind = "distance"\nobject = "left_tool0"\nsummary = "max"\n'
        )
    true = np.column_stack([left[:, 2], np.linalg.norm(left - right, axis=1)]).reshape(4, 6, 2).max(axis=1)
    expected = (true - true.min(axis=0)) / np.ptp(true, axis=0)
    np.testing.assert_allclose(pool_of(imported.folder).features, expected, atol=1e-4)


def test_two_hands_need_no_robot(imported, table):
    path = table(
        "left_hand_x left_hand_y left_hand_z right_hand_x right_hand_y right_hand_z",
        hand(ANGLES),
        -hand(ANGLES),
    )
    for typed in ("", "left_hand;right_hand", "left_*,right_*"):
        pool = imported(path, robot="", hand=typed)
        assert list(pool.points) == ["left_hand", "right_hand"]
        np.testing.assert_allclose(learned(pool, "right_hand"), -hand(ANGLES), atol=1e-6)


def walker():
    """Markers of a figure that walks 5 m along x, with limbs of constant length."""

    def limb(start, swing, length):
        return start + length * np.column_stack([np.sin(swing), 0 * swing, -np.cos(swing)])

    hips, swing = np.column_stack([4 * TIME, 0 * TIME, 1 + 0 * TIME]), 0.5 * np.sin(5 * TIME + EPISODE)
    markers = {"hips": hips, "head": hips + np.array([0, 0, 0.7])}
    for side, sign in (("left", 1), ("right", -1)):
        markers[f"{side}_knee"] = limb(hips + np.array([0, 0.1 * sign, 0]), sign * swing, 0.45)
        markers[f"{side}_foot"] = limb(markers[f"{side}_knee"], -0.5 + np.cos(7 * TIME) / 2, 0.45)
        markers[f"{side}_elbow"] = limb(hips + np.array([0, 0.2 * sign, 0.5]), -sign * swing, 0.3)
        markers[f"{side}_hand"] = limb(markers[f"{side}_elbow"], 1 + np.cos(9 * TIME), 0.25)
    return markers


def marker_names(markers):
    return " ".join(f"{name}_{axis}" for name in markers for axis in "xyz")


def test_markers_become_a_figure_that_the_camera_follows(imported, table, qtbot):
    markers = walker()
    pool = imported(table(marker_names(markers), *markers.values()), robot="")
    assert next(iter(pool.points)) == "hips"
    for name, places in markers.items():
        np.testing.assert_allclose(learned(pool, name), places, atol=1e-5)
    joined = {bone.point: (*bone.between, bone.share) for bone in pool.scene.bones}
    assert joined["left_foot"] == ("left_knee", "left_knee", 0)
    assert joined["right_hand"] == ("right_elbow", "right_elbow", 0)
    assert joined["left_elbow"] == joined["right_elbow"] == ("hips", "head", 0.75)
    stage = Stage(pool)
    rod = stage.poses(pool.states[:1])[0, list(joined).index("left_foot") - len(joined)]
    ends = [markers["left_knee"][0], markers["left_foot"][0]]
    np.testing.assert_allclose([rod[:3] @ (0, 0, z, 1) for z in (-0.5, 0.5)], ends, atol=1e-5)

    view = SceneView(stage)
    view.resize(900, 400)
    view.show()
    view.show_trajectories([0, 1, 2], ("path",))
    for seconds in (0.1, 1.2):  # 4 m apart
        view.playback.pause()
        view.playback.seek(seconds)
        dark = on_screen(qtbot, view)[:, :290].max(axis=2) < 90
        assert np.ptp(np.flatnonzero(dark.any(axis=1))) > 200
        assert 90 < np.flatnonzero(dark.any(axis=0)).mean() < 200
    view.close()


def test_markers_bones_and_the_path_can_be_chosen(imported, refused, table, tmp_path):
    markers = walker()
    path = table(marker_names(markers), *markers.values())
    options = {"robot": "", "length_unit": "m", "markers": "hips,left_*"}
    pool = imported(path, hand="left_hand", bones="hips+left_knee+left_foot", **options)
    assert [(each.name, each.path) for each in pool.scene.traced_points][:2] == [
        ("left_hand", True),
        ("hips", False),
    ]
    assert [bone.point for bone in pool.scene.bones] == ["left_knee", "left_foot"]
    assert "The markers are" in refused(path, bones="hips+tail", **options)
    np.save(tmp_path / "joints.npy", np.stack(list(markers.values()), axis=1).reshape(4, 6, 10, 3))
    pool = imported(tmp_path / "joints.npy", robot="", length_unit="m", markers="all")
    np.testing.assert_allclose(learned(pool, "marker_1"), markers["head"], atol=1e-5)


def test_paths_on_the_ground_are_seen_from_above_with_other_agents(imported, table):
    path = table("x y ped_x ped_y", GROUND[:, :2], GROUND[::-1, :2])
    pool = imported(path, robot="", hand="x,y", object=["person=ped"])
    assert list(pool.points) == ["robot", "person"]
    np.testing.assert_allclose(learned(pool, "person"), GROUND[::-1], atol=1e-6)
    assert pool.scene.view_elevation == np.pi / 2
    assert [shape.kind for shape in pool.scene.actor.links[0].shapes] == ["sphere"]
    assert pool.scene.body("person").trailed
    assert ground_of(pool).origin.xyz[2] == 0


def test_short_drives_all_over_a_map_each_fill_their_pane_and_keep_their_centimetres(imported, table, qtbot):
    utm = 20 * GROUND[:, :2] + 300 * EPISODE[:, None] + (691_000.01, 5_334_000.02)
    pool = imported(table("x y", utm), robot="", length_unit="m")
    np.testing.assert_allclose(
        np.diff(learned(pool, "robot")[:, :2], axis=0), np.diff(utm, axis=0), atol=1e-3
    )
    view = SceneView(Stage(pool))
    view.resize(900, 400)
    view.show()
    view.show_trajectories([0, 1, 3], ("path",))
    picture = on_screen(qtbot, view)
    assert all(np.ptp(np.flatnonzero(coloured(picture, pane).any(axis=0))) > 200 for pane in range(3))
    view.close()


@pytest.mark.parametrize(
    ("up", "to_file"),
    [
        ("y", [[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
        ("-y", [[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
        ("-z", np.diag([1, -1, -1])),
    ],
)
def test_any_axis_may_be_up_and_nothing_is_mirrored(imported, table, up, to_file):
    frame = Rotation.from_matrix(to_file)
    # The base's own frame has the same axis up as the world, as in a game engine or an autopilot.
    columns = ANGLES, frame.apply(GROUND), (frame * TURNS * frame.inv()).as_quat()
    path = table("turn lift bend base_x base_y base_z base_qx base_qy base_qz base_qw", *columns)
    np.testing.assert_allclose(
        learned(imported(path, up=up), "hand"), GROUND + TURNS.apply(hand(ANGLES)), atol=1e-5
    )


def test_data_that_speaks_against_z_up_is_asked_about(imported, refused, table):
    path = table("x y z", GROUND[:, 1], 1 + TIME / 50, 2 * TIME)
    assert "Which axis is up? Say so with --up" in refused(path, robot="")
    assert "would mirror" in refused(path, robot="", hand="x,z,y")
    assert np.ptp(learned(imported(path, robot="", up="z"), "hand")[:, 2]) == pytest.approx(2.5)
    lying = {name: places[:, [0, 2, 1]] * (1, 1, -1) for name, places in walker().items()}
    assert "The figure measures" in refused(table(marker_names(lying), *lying.values()), robot="")


def test_a_velocity_is_never_a_position(imported, refused, table):
    names = [
        f"{name}_{axis}_[{unit}]" for name, unit in (("v_RS_R", "m_s^-1"), ("p_RS_R", "m")) for axis in "xyz"
    ]
    path = table(" ".join([*names, "q_RS_x q_RS_y q_RS_z q_RS_w"]), GROUND, hand(ANGLES), TURNS.as_quat())
    frames = traced_frames(imported(path, robot=""))
    np.testing.assert_allclose(frames.position, hand(ANGLES), atol=1e-6)
    np.testing.assert_allclose(frames.rotation, TURNS.as_matrix(), atol=1e-6)
    assert "not a length" in refused(path, robot="", hand="v_*")
    assert "not a length" in refused(table("vel_x vel_y vel_z", GROUND), robot="", hand="vel_*")
    assert "a rate or a force" in refused(table("a(rad/s) b(rad/s) c(rad/s)", ANGLES), joints="a,b,c")


def test_lerobot_degrees_count_from_the_middle_of_a_joints_range(imported, table):
    centred = np.degrees(ANGLES - (0, (0.15 + 1.4) / 2, 0))
    pool = imported(table("turn.pos lift.pos bend.pos", centred), angle_unit="deg")
    np.testing.assert_allclose(pool.states, ANGLES, atol=1e-6)


def test_values_beyond_a_limit_are_named_and_gain_no_turn(imported, table):
    angles = ANGLES.copy()
    angles[:6, 2] = np.linspace(1.8, 3.4, 6)  # the bend ends at 2 rad
    pool = imported(table("turn lift bend", angles), angle_unit="rad")
    np.testing.assert_allclose(pool.states, angles, atol=1e-6)
    assert "Joint bend is outside its limits in 5 of 24 steps, by up to 80°" in imported.account
    wrapped = ANGLES + np.array([0, 0, 2 * np.pi]) * (ANGLES < 0)
    np.testing.assert_allclose(
        imported(table("turn lift bend", wrapped), angle_unit="rad").states, ANGLES, atol=1e-6
    )


def test_a_trajectory_that_does_not_move_is_named(imported, table):
    imported(table("turn lift bend", np.where(EPISODE[:, None] == 2, 0.5, ANGLES)))
    assert "Trajectory 2 does not move." in imported.account
