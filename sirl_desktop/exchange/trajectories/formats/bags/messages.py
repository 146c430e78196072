"""The numbers in a bag's messages, gathered by who published what."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader

from learning.arrays import Floats
from learning.progress import Progress
from sirl_desktop.exchange import limits
from sirl_desktop.exchange.tables.names import folded

MAX_MESSAGES = 2_000_000  # half an hour at 1 kHz
POSE_PARTS = ("x", "y", "z", "qx", "qy", "qz", "qw")
_POSES = "Pose Pose2D PoseStamped PoseWithCovariance PoseWithCovarianceStamped PointStamped TransformStamped"
KINDS = {
    "sensor_msgs/msg/JointState": "joints",
    "nav_msgs/msg/Odometry": "odometry",
    "tf2_msgs/msg/TFMessage": "transforms",
    "tf/msg/tfMessage": "transforms",
    **{f"geometry_msgs/msg/{name}": "pose" for name in _POSES.split()},
}


@dataclass(eq=False)
class Stream:
    """The messages of one publisher that have the same columns."""

    kind: str  # a value of `KINDS`
    publisher: str  # ROS 2 does not record it
    name: str  # of a pose: its topic, or its frame
    parent: str  # the frame that a pose is in
    columns: tuple[str, ...]
    stamps: list[int] = field(default_factory=list)  # ns, from the header; 0 where there is none
    received: list[int] = field(default_factory=list)  # ns, by the recorder's clock
    numbers: "array[float]" = field(default_factory=lambda: array("d"))

    @property
    def values(self) -> Floats:
        """(messages, columns)."""
        return np.asarray(self.numbers).reshape(len(self.stamps), -1)


@lru_cache(4096)
def column_name(ros_name: str) -> str:
    return folded(ros_name.strip("/").replace("/", "_"))


def read_streams(bag: AnyReader, source: str, topics: dict[str, str], progress: Progress) -> list[Stream]:
    connections = [each for each in bag.connections if each.topic in topics and each.msgtype in KINDS]
    count, total = sum(each.msgcount for each in connections), 0
    limits.require_within(source, count, MAX_MESSAGES, "messages on these topics")
    streams: dict[tuple[str, str, str, str, tuple[str, ...]], Stream] = {}
    for number, (connection, received, raw) in enumerate(bag.messages(connections)):
        kind, publisher = KINDS[connection.msgtype], getattr(connection.ext, "callerid", None) or ""
        for part, name, columns, values in _contents(
            kind, connection.topic, bag.deserialize(raw, connection.msgtype)
        ):
            header = getattr(part, "header", None)
            key = kind, publisher, name, header.frame_id if header and name else "", columns
            if key not in streams:
                streams[key] = Stream(kind, publisher, column_name(name), column_name(key[3]), columns)
                limits.require_within(source, len(streams), limits.MAX_COLUMNS, "kinds of message")
            stream = streams[key]
            stream.stamps.append(header.stamp.sec * 10**9 + header.stamp.nanosec if header else 0)
            stream.received.append(received)
            stream.numbers.extend(values)
            total += len(values)
        if not number % 2000:
            limits.require_within(source, total, limits.MAX_VALUES, "values or more")
            progress(number / count)
    return list(streams.values())


def _contents(
    kind: str, topic: str, message: Any
) -> Iterator[tuple[Any, str, tuple[str, ...], Sequence[float]]]:
    """For each joint state or pose in a message: the part with the header, a name, columns and values."""
    if kind == "transforms":
        for each in message.transforms:
            yield each, each.child_frame_id, POSE_PARTS, _pose(each)
    elif kind != "joints":
        yield message, topic, POSE_PARTS, _pose(message)
    else:
        columns, values = list[str](), list[float]()
        for prefix, numbers in (
            ("", message.position),
            ("velocity/", message.velocity),
            ("effort/", message.effort),
        ):
            if len(numbers) == len(message.name):  # an array may be left empty
                columns += [prefix + column_name(joint) for joint in message.name]
                values += numbers.tolist()
        if columns:
            yield message, "", tuple(columns), values


def _pose(message: Any) -> tuple[float, ...]:
    while inner := getattr(message, "pose", None) or getattr(message, "transform", None):
        message = inner
    if hasattr(message, "theta"):
        return message.x, message.y, 0, 0, 0, np.sin(message.theta / 2), np.cos(message.theta / 2)
    if hasattr(message, "point"):
        return message.point.x, message.point.y, message.point.z, 0, 0, 0, 1
    if hasattr(message, "translation"):
        place, turn = message.translation, message.rotation
    else:
        place, turn = message.position, message.orientation
    # A publisher of positions alone leaves the whole quaternion at zero.
    return place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w if turn.x or turn.y or turn.z else 1
