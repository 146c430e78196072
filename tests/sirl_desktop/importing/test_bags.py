"""Bags with several publishers, and bags of poses. All are written by the library's own writers."""

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from learning.worlds.measures import traced_frames
from tests.sirl_desktop.importing.samples import JOINTS, hand

START, STEPS = 1_700_000_000, 60
TIMES = np.arange(STEPS) / 20
ANGLES = np.column_stack([0.3 * TIMES, 0.5 + 0.2 * TIMES, -1 + 0.1 * TIMES])
PLACES = np.column_stack([0.4 * TIMES, 0.1 * TIMES, 0 * TIMES])
TURNS = Rotation.from_euler("z", 1.5 * TIMES[:, None])
TYPES = {1: get_typestore(Stores.ROS1_NOETIC), 2: get_typestore(Stores.ROS2_HUMBLE)}
TYPES[1].register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage"))


class Bag:
    def __init__(self, folder, version=1):
        self.path, self.version, self.sent = folder / ("run.bag" if version == 1 else "run"), version, []

    def make(self, kind, *fields):
        return TYPES[self.version].types[kind.replace("/", "/msg/")](*fields)

    def header(self, stamp, frame=""):
        time = self.make("builtin_interfaces/Time", *divmod(round(stamp * 1000) * 10**6, 10**9))
        return self.make("std_msgs/Header", *[0] * (self.version == 1), time, frame)

    def joints(self, time, names, values, stamp=None, node=None):
        header, none = self.header(START + time if stamp is None else stamp), np.empty(0)
        message = self.make(
            "sensor_msgs/JointState", header, list(names), np.array(values, float), none, none
        )
        self.sent.append((time, "/joint_states", node, message))

    def arm(self, **options):
        for time, angles in zip(TIMES, ANGLES, strict=True):
            self.joints(time, JOINTS, angles, **options)

    def pose(self, place, turn):
        parts = self.make("geometry_msgs/Point", *place), self.make("geometry_msgs/Quaternion", *turn)
        return self.make("geometry_msgs/Pose", *parts)

    def transform(self, topic, time, parent, child, place, turn):
        parts = self.make("geometry_msgs/Vector3", *place), self.make("geometry_msgs/Quaternion", *turn)
        header, transform = self.header(START + time, parent), self.make("geometry_msgs/Transform", *parts)
        stamped = self.make("geometry_msgs/TransformStamped", header, child, transform)
        self.sent.append((time, topic, None, self.make("tf2_msgs/TFMessage", [stamped])))

    def written(self):
        types, connections = TYPES[self.version], {}
        serialize = types.serialize_ros1 if self.version == 1 else types.serialize_cdr
        with (
            rosbag1.Writer(self.path) if self.version == 1 else rosbag2.Writer(self.path, version=9) as writer
        ):
            for time, topic, node, message in sorted(self.sent, key=lambda each: each[0]):
                if (topic, node) not in connections:
                    named = {"callerid": node} if node else {}
                    connections[topic, node] = writer.add_connection(
                        topic, message.__msgtype__, typestore=types, **named
                    )
                received = START * 10**9 + round(time * 1e9) + 3_000_000
                writer.write(connections[topic, node], received, serialize(message, message.__msgtype__))
        return self.path


def assert_is_the_arm(pool):
    np.testing.assert_allclose(pool.states[:, :3], ANGLES, atol=1e-5)
    np.testing.assert_allclose(pool.times[2], TIMES[:20], atol=1e-6)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("oddity", ["slow hand", "full message", "zero stamp", "stale stamp", "own clock"])
def test_other_publishers_and_bad_stamps_lose_no_step_and_add_no_time(imported, tmp_path, oddity, version):
    bag = Bag(tmp_path, version)
    bag.arm()
    if oddity == "slow hand":
        for time in (0.01, 1.01, 2.01):
            bag.joints(time, ["gripper", "a", "b", "c"], [time / 4] * 4)
    elif oddity == "full message":
        del bag.sent[0]
        bag.joints(0, [*JOINTS, "gripper"], [*ANGLES[0], 0])
    elif oddity == "own clock":
        for time in TIMES:
            bag.joints(time - 0.01, ["gripper"], [time / 4], stamp=50 + time)
    else:
        del bag.sent[0]
        bag.joints(0, JOINTS, ANGLES[0], stamp=0 if oddity == "zero stamp" else START - 600)
    pool = imported(bag.written(), split_every=20)
    assert_is_the_arm(pool)
    if oddity == "own clock":
        np.testing.assert_allclose(pool.states[:, 3], TIMES / 4, atol=1e-6)


def test_two_publishers_of_the_same_joints_are_asked_about(imported, refused, tmp_path):
    bag = Bag(tmp_path)
    bag.arm(node="/driver")
    for time in TIMES[::5]:
        bag.joints(time + 0.02, JOINTS, [0, 0, 0], node="/sliders")
    message = refused(bag.written(), split_every=20)
    assert "two publishers" in message
    assert "--publisher /driver, /sliders, moving" in message
    for answer in ("/driver", "moving"):
        assert_is_the_arm(imported(bag.path, split_every=20, publisher=answer))


def test_slower_odometry_carries_the_arm(imported, tmp_path):
    bag = Bag(tmp_path, 2)
    bag.arm()
    still = bag.make("geometry_msgs/Twist", *[bag.make("geometry_msgs/Vector3", 0, 0, 0)] * 2)
    twist = bag.make("geometry_msgs/TwistWithCovariance", still, np.zeros(36))
    for step in [*range(0, STEPS, 2), STEPS - 1]:
        pose = bag.pose(PLACES[step], TURNS[step].as_quat(canonical=True))  # its sign changes at half a turn
        pose = bag.make("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
        odometry = bag.make("nav_msgs/Odometry", bag.header(START + TIMES[step], "odom"), "base", pose, twist)
        bag.sent.append((TIMES[step], "/wheels/filtered", None, odometry))
    pool = imported(bag.written(), split_every=20)
    np.testing.assert_allclose(traced_frames(pool).position, PLACES + TURNS.apply(hand(ANGLES)), atol=1e-4)
    alone = imported(bag.path, robot="", topic="/wheels/filtered", split_every=10)
    np.testing.assert_allclose(traced_frames(alone).position, PLACES[::2], atol=1e-6)


def test_poses_are_chosen_by_topic(imported, refused, tmp_path):
    bag = Bag(tmp_path, 2)
    for topic, places in (("/left/pose", hand(ANGLES)), ("/right/pose", -hand(ANGLES))):
        for time, place, turn in zip(TIMES, places, TURNS.as_quat(), strict=True):
            message = bag.make(
                "geometry_msgs/PoseStamped", bag.header(START + time, "map"), bag.pose(place, turn)
            )
            bag.sent.append((time, topic, None, message))
    assert "/left/pose, /right/pose" in refused(bag.written(), robot="")
    frames = traced_frames(imported(bag.path, robot="", topic="/left/pose", split_every=20))
    np.testing.assert_allclose(frames.position, hand(ANGLES), atol=1e-6)
    np.testing.assert_allclose(frames.rotation, TURNS.as_matrix(), atol=1e-5)
    assert list(imported(bag.path, robot="", topic="/left/pose,/right/pose", split_every=20).points) == [
        "left",
        "right",
    ]


def test_transforms_are_chained_to_their_root(imported, refused, tmp_path):
    bag = Bag(tmp_path)
    bag.transform("/tf_static", -30, "base_link", "tool", (0.5, 0, 0.2), (0, 0, 0, 1))
    bag.transform("/tf_static", -30, "map", "odom", (0, 1, 0), (0, 0, 0, 1))
    for time, place, turn in zip(TIMES, PLACES, TURNS.as_quat(), strict=True):
        bag.transform("/tf", time, "/odom", "/base_link", place, turn)
    assert "which is the hand" in refused(bag.written(), robot="")
    pool = imported(bag.path, robot="", hand="tool", split_every=20)
    expected = PLACES + TURNS.apply([0.5, 0, 0.2]) + (0, 1, 0)
    np.testing.assert_allclose(traced_frames(pool).position, expected, atol=1e-5)
