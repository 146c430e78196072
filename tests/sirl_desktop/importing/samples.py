"""A small robot whose kinematics can be worked out by hand, and its trajectories in several forms."""

import csv

import numpy as np

from sirl_desktop.study.folder import Study

JOINTS = ("turn", "lift", "bend")
URDF = """<robot name="crane">
  <link name="base"><visual><geometry><cylinder radius="0.06" length="0.1"/></geometry></visual></link>
  <link name="mast"><visual><origin xyz="0 0 0.15"/>
    <geometry><box size="0.05 0.05 0.3"/></geometry></visual></link>
  <link name="boom"><visual><origin xyz="0.2 0 0"/>
    <geometry><box size="0.4 0.04 0.04"/></geometry></visual></link>
  <link name="jib"><visual><origin xyz="0.1 0 0"/>
    <geometry><box size="0.2 0.03 0.03"/></geometry></visual></link>
  <link name="tool0"/>
  <link name="jaw"/>
  <joint name="turn" type="continuous"><parent link="base"/><child link="mast"/><axis xyz="0 0 1"/></joint>
  <joint name="lift" type="revolute"><parent link="mast"/><child link="boom"/><origin xyz="0 0 0.3"/>
    <axis xyz="0 -1 0"/><limit lower="0.15" upper="1.4"/></joint>
  <joint name="bend" type="revolute"><parent link="boom"/><child link="jib"/><origin xyz="0.4 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="-2" upper="2"/></joint>
  <joint name="flange" type="fixed"><parent link="jib"/><child link="tool0"/><origin xyz="0.2 0 0"/></joint>
  <joint name="gripper" type="revolute"><parent link="jib"/><child link="jaw"/>
    <limit lower="0" upper="0.8"/></joint>
</robot>"""


def motions(lengths=(5, 8, 6, 7)):
    """(steps, 3) joint angles in rad, exact in single precision."""
    random = np.random.default_rng(0)
    ends = random.uniform((-1, 0.3, -1.5), (1, 1.3, 0.5), (len(lengths), 2, 3))
    return [
        np.round(np.linspace(*each, steps) * 1024) / 1024 for each, steps in zip(ends, lengths, strict=True)
    ]


def times(steps):
    """Uneven, in s."""
    return np.arange(steps) / 8 + np.arange(steps) ** 2 / 64


def hand(angles, jib=0.2):
    turn, lift, bend = angles.T
    out = 0.4 * np.cos(lift) + jib * np.cos(lift + bend)
    return np.column_stack(
        [out * np.cos(turn), out * np.sin(turn), 0.3 + 0.4 * np.sin(lift) + jib * np.sin(lift + bend)]
    )


def long_rows():
    return [["episode", "time", *JOINTS, "reward"]] + [
        [f"run {index}", time, *angles, index]
        for index, motion in enumerate(motions())
        for time, angles in zip(times(len(motion)).tolist(), motion.tolist(), strict=True)
    ]


def write_csv(path, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def pool_of(folder):
    with Study(folder) as study:
        study.check()
        return study.pool


def assert_is_the_sample(pool, timed=True):
    assert pool.recorded_names[:3] == JOINTS
    assert np.diff(pool.starts).tolist() == [len(each) for each in motions()]
    np.testing.assert_allclose(pool.states[:, :3], np.vstack(motions()), atol=1e-6)
    if timed:
        expected = np.concatenate([times(len(each)) for each in motions()])
        np.testing.assert_allclose(pool.row_times, expected, atol=1e-6)
