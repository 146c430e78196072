import numpy as np
import pytest

from learning.worlds.deformation import bump_shapes, deform
from learning.worlds.jaco import layout
from learning.worlds.jaco.simulator import Simulator
from learning.worlds.jaco.world import arm_frames, build_scene
from learning.worlds.kinematics import link_frames
from learning.worlds.scene import Body, Link, Pose
from learning.worlds.solids.meshes import box, cylinder, sphere, tube


def test_every_jaco_link_is_where_pybullet_puts_it():
    scene, _ = build_scene(human=False)
    simulator, angles = Simulator(scene), np.random.default_rng(0).uniform(-7, 7, (25, 7))
    ours = list(arm_frames(scene, angles).values())[1:]
    for state, row in enumerate(angles):
        simulator.pose(row)
        for index, frames in enumerate(ours):
            position, quaternion = simulator.client.getLinkState(
                simulator.arm, index, computeForwardKinematics=True
            )[4:6]
            assert frames.position[state] == pytest.approx(position, abs=1e-6)
            rotation = simulator.client.getMatrixFromQuaternion(quaternion)
            assert frames.rotation[state].ravel() == pytest.approx(rotation, abs=1e-6)


def test_the_stretched_jaco_is_as_tall_as_its_links_add_up_to():
    scene, _ = build_scene(human=False)
    grip = arm_frames(scene, np.radians([[0, 180, 0, 180, 0, 180, 0]]))[layout.GRIP]
    height = 0.15675 + 0.11875 + 0.205 + 0.205 + 0.2073 + 0.10375 + 0.10375 + 0.16
    assert grip.position[0, 2] == pytest.approx(layout.ROBOT_BASE[2] + height)


def test_a_slide_after_a_turn_on_a_moving_base():
    body = Body(
        name="crane",
        links=(
            Link(name="base"),
            Link(name="boom", parent="base", joint="slew", motion="continuous", origin=Pose(xyz=(0, 0, 1))),
            Link(name="hook", parent="boom", joint="reach", motion="prismatic", axis=(2, 0, 0)),
        ),
        joint_channels={"slew": "angle", "reach": "length"},
        position_channels=("x", "y", "z"),
    )
    values = {"angle": np.pi / 2, "length": 3, "x": 10, "y": 0, "z": 0}
    frames = link_frames(body, {name: np.array([value], float) for name, value in values.items()})
    assert frames["hook"].position[0] == pytest.approx([10, 3, 1])


def test_a_deformation_keeps_the_ends_and_peaks_at_the_push():
    path = np.zeros((21, 2))
    bent = deform(path, 10, np.array([0.4, -0.2]))
    assert bent[[0, -1]].tolist() == [[0, 0], [0, 0]]
    assert bent[10] == pytest.approx([0.4, -0.2])
    # A⁻¹u solves A x = u, so the fourth difference vanishes everywhere but at the push.
    assert np.flatnonzero(np.abs(np.diff(bump_shapes(21)[6], 4)) > 1e-9).tolist() == [6 - 2]


@pytest.mark.parametrize(
    ("mesh", "volume"),
    [
        (box((1, 2, 3)), 6),
        (cylinder(1, 2, 200), 2 * np.pi),
        (sphere(1, 200), 4 / 3 * np.pi),
        (tube([(0, 0, 0), (1e-6, 0, 0), (2, 0, 0), (2 + 1e-6, 0, 0)], [0, 1, 1, 0], 200), 2 * np.pi),
    ],
)
def test_solids_are_closed_and_face_outwards(mesh, volume):
    assert np.linalg.det(mesh.placed((5, 6, 7)).vertices[mesh.faces]).sum() / 6 == pytest.approx(
        volume, rel=1e-3
    )
