"""ROS 1 and ROS 2 bags: a trajectory each, from sensor_msgs/JointState, which is in SI units."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from learning.arrays import Floats
from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.exchange import limits
from sirl_desktop.exchange.tables.names import folded, listed
from sirl_desktop.exchange.trajectories.formats.bag_chunks import limited_unpacking
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording, starts_of

MAX_MESSAGES = 2_000_000  # half an hour at 1 kHz
_JOINT_STATE = "sensor_msgs/msg/JointState"
_KNOWN = {"angle_unit": "rad", "length_unit": "m", "time_unit": "s"}


def read(path: Path, name: str, options: ImportOptions, progress: Progress) -> Iterator[Recording]:
    # Bags from before ROS 2 Iron hold no definitions; this message has not changed since.
    types = get_typestore(Stores.ROS2_HUMBLE)
    try:
        with limited_unpacking(path), AnyReader([path], default_typestore=types) as bag:
            times, series = _messages(bag, path, options.topic, progress)
    except SirlError:
        raise
    except Exception as error:  # the storage formats and their decompressors each fail in their own way
        raise SirlError(f"{path.name} is not a ROS bag, or is damaged or unindexed ({error}).") from error
    positions = [numbers for column, (numbers, _) in series.items() if "/" not in column]
    if not positions:
        raise SirlError(f"The joint states in {path.name} hold no positions.")
    # Arm and gripper often publish apart. Steps are the messages that most joints are in; others hold.
    shared = np.bincount(np.concatenate(positions), minlength=len(times))
    steps = np.unique(times[shared == shared.max()])
    columns = {"time": steps}
    for column, (numbers, values) in series.items():
        order = np.argsort(times[numbers], kind="stable")
        latest = np.searchsorted(times[numbers][order], steps, "right") - 1
        columns[column] = np.array(values)[order][np.maximum(latest, 0)]
    yield Recording(path.name, columns, starts_of([len(steps)]), [name], "time", known=_KNOWN).checked()


def _messages(
    bag: AnyReader, path: Path, topic: str, progress: Progress
) -> tuple[Floats, dict[str, tuple[list[int], list[float]]]]:
    """Each message's time in s, and for each column the messages that have it, with its values."""
    offered = sorted(
        {each.topic for each in bag.connections if each.msgtype == _JOINT_STATE and each.msgcount}
    )
    if not offered:
        raise SirlError(f"{path.name} has no joint states. Its topics are {listed(bag.topics) or 'none'}.")
    chosen = [each for each in offered if each.strip("/") == topic.strip("/")] if topic else offered
    if len(chosen) != 1:
        raise Doubt(f"Which topic of {path.name} has the joints: {listed(offered)}?", "topic", offered[0])
    connections = [
        each for each in bag.connections if each.topic == chosen[0] and each.msgtype == _JOINT_STATE
    ]
    count = sum(each.msgcount for each in connections)
    limits.require_within(path.name, count, MAX_MESSAGES, "joint states")
    stamps, series = [], defaultdict[str, tuple[list[int], list[float]]](lambda: ([], []))
    for number, (connection, received, raw) in enumerate(bag.messages(connections)):
        message: Any = bag.deserialize(raw, connection.msgtype)
        stamps.append((message.header.stamp.sec * 10**9 + message.header.stamp.nanosec, received))
        for prefix, values in (
            ("", message.position),
            ("velocity/", message.velocity),
            ("effort/", message.effort),
        ):
            if len(values) == len(message.name):  # an array may be left empty
                for joint, value in zip(message.name, values.tolist(), strict=True):
                    numbers, column = series[prefix + joint.replace("/", "_")]
                    numbers.append(number)
                    column.append(value)
        if not number % 2000:
            limits.require_within(path.name, len(series) * count, limits.MAX_VALUES, "values")
            progress(number / count)
    stamped, received_at = np.array(stamps).T
    nanoseconds = stamped if stamped[1:].all() and np.ptp(stamped) else received_at  # some leave it at zero
    return (nanoseconds - nanoseconds.min()) / 1e9, {folded(name): each for name, each in series.items()}
