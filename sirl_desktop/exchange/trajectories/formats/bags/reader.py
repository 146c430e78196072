"""Chooses a bag's topics, and puts their messages on one clock. ROS uses SI units."""

import re
from collections.abc import Iterator
from pathlib import Path

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.exchange import limits
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.trajectories.formats.bags.chunks import limited_unpacking
from sirl_desktop.exchange.trajectories.formats.bags.messages import (
    KINDS,
    POSE_PARTS,
    column_name,
    read_streams,
)
from sirl_desktop.exchange.trajectories.formats.bags.series import (
    joint_series,
    pose_series,
    repaired_times,
    resampled,
    world_poses,
)
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording, starts_of

_KNOWN = {"angle_unit": "rad", "length_unit": "m", "time_unit": "s"}
_GRIPPER = re.compile(r"finger|gripper|jaw|knuckle")


def read(path: Path, name: str, options: ImportOptions, progress: Progress) -> Iterator[Recording]:
    # Bags from before ROS 2 Iron hold no definitions. The messages that are read have not changed since.
    types, notes = get_typestore(Stores.ROS2_HUMBLE), list[str]()
    try:
        with limited_unpacking(path), AnyReader([path], default_typestore=types) as bag:
            topics = _topics(bag, path.name, options.topic, notes)
            streams = read_streams(bag, path.name, topics, progress)
    except SirlError:
        raise
    except Exception as error:  # the storage formats and their decompressors each fail in their own way
        raise SirlError(f"{path.name} is not a ROS bag, or is damaged or unindexed ({error}).") from error
    times = repaired_times(streams)
    joints, poses = joint_series(path.name, streams, times, options.publisher), pose_series(streams, times)
    # The steps are the messages of what is published fastest. A gripper counts only where there is no more.
    clocks = [each.times for key, each in joints.items() if "/" not in key and not _GRIPPER.search(key)]
    clocks += [each.times for each in poses.values() if len(each.times) > 1]
    if not (clocks := clocks or [each.times for key, each in joints.items() if "/" not in key]):
        raise SirlError(f"The messages of {listed(topics)} in {path.name} hold no positions that change.")
    steps = max(clocks, key=len)
    limits.require_within(path.name, len(steps) * (len(joints) + 7 * len(poses)), limits.MAX_VALUES, "values")
    columns = {"time": steps - steps[0]}
    for key, series in joints.items():
        # A gripper often publishes only when it has changed, so it holds its value.
        columns[key] = resampled(series, steps, holds=bool(_GRIPPER.search(key)), angles="/" not in key)
    for key, values in world_poses(streams, poses, steps).items():
        columns |= {f"{key}/{part}": column for part, column in zip(POSE_PARTS, values.T, strict=True)}
    known = dict(_KNOWN)
    if len(poses) == 1:
        known["pose"] = next(iter(poses))
    odometry = [column_name(topic) for topic, kind in topics.items() if kind == "odometry"]
    if len(odometry) == 1:
        known["base"] = odometry[0]
    if any("optical" in each.parent for each in streams) and not any(
        each.kind == "transforms" for each in streams
    ):
        known["up"] = "-y"  # a camera's optical frame has y down
    yield Recording(
        path.name, columns, starts_of([len(steps)]), [name], "time", known=known, notes=notes
    ).checked()


def _topics(bag: AnyReader, source: str, typed: str, notes: list[str]) -> dict[str, str]:
    """The kind of each topic to read. Unless they are named, these are the only ones of their kind."""
    offered = {
        each.topic: KINDS[each.msgtype] for each in bag.connections if each.msgtype in KINDS and each.msgcount
    }
    offered = dict(sorted(offered.items()))
    if not offered:
        raise SirlError(
            f"{source} has no joint states, poses, odometry or transforms. "
            f"Its topics are {listed(bag.topics) or 'none'}."
        )
    static = [topic for topic in offered if topic.endswith("tf_static")]
    moving = [topic for topic in offered if topic not in static] or static
    question = Doubt(f"Which topic of {source} has the movement: {listed(moving)}?", "topic", moving[0])
    if typed:
        wanted = {each.strip().strip("/") for each in typed.split(",") if each.strip()}
        chosen = [topic for topic in offered if topic.strip("/") in wanted]
        if len(chosen) < len(wanted) or not chosen:
            raise question
    else:
        joints, odometry, poses, transforms = (
            [topic for topic in moving if offered[topic] == kind]
            for kind in ("joints", "odometry", "pose", "transforms")
        )
        chosen = joints + odometry or poses or transforms
        if len({offered[topic] for topic in chosen}) < len(chosen):
            raise question
        if others := [topic for topic in moving if topic not in chosen]:
            notes.append(f"Read {listed(chosen)}. With --topic, {listed(others)} can be read too.")
    if any(offered[topic] == "transforms" for topic in chosen):
        chosen += static
    return {topic: offered[topic] for topic in chosen}
