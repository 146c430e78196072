from dataclasses import replace

import numpy as np
import pytest

from learning.errors import SirlError
from learning.worlds.deformation import deform_through
from learning.worlds.generating.arm import GRIP, Arm, arm_scene
from learning.worlds.generating.contacts import ITSELF, ContactChecker
from learning.worlds.generating.design import Region
from learning.worlds.generating.movements import STEPS, Movement
from learning.worlds.generating.planner import Blocked
from learning.worlds.generating.sampling import Sampler, gripping_scene
from learning.worlds.generating.usual import usual_design
from learning.worlds.scene import Body, Link, Pose, Shape

START, GOAL = np.array([0.0, 0, 0]), np.array([1.0, 0, 0])


def rod(name, parent, length, axis, below, limit=2.6):
    """A link that begins `below` metres along its parent, and runs along its own z."""
    shape = Shape(kind="cylinder", size=(0.05, 0.05, 0.8 * length), origin=Pose(xyz=(0, 0, length / 2)))
    joint = {"joint": f"{name}_joint", "motion": "revolute", "axis": axis, "limits": (-limit, limit)}
    return Link(name=name, parent=parent, origin=Pose(xyz=(0, 0, below)), shapes=(shape,), **joint)


Y, Z = (0, 1, 0), (0, 0, 1)
FIVE_JOINTS = (
    Link(name="base", shapes=(Shape(kind="box", size=(0.1, 0.1, 0.05), origin=Pose(xyz=(0, 0, 0.025))),)),
    rod("turret", "base", 0.15, Z, 0.05),
    rod("upper", "turret", 0.35, Y, 0.15),
    rod("fore", "upper", 0.3, Y, 0.35),
    rod("wrist", "fore", 0.08, Y, 0.3),
    rod("palm", "wrist", 0.08, Z, 0.08),
)


def block(name, position, size):
    link = Link(name=name, shapes=(Shape(kind="box", size=size),))
    return Body(name=name, links=(link,), origin=Pose(xyz=position))


@pytest.fixture(scope="module")
def design():
    return usual_design(FIVE_JOINTS, {}, 10)


@pytest.fixture(scope="module")
def sampler(design):
    return Sampler(gripping_scene(FIVE_JOINTS, {}, design), {}, design).prepared()


def among(sampler, *objects, **changes):
    scene = sampler.scene.model_copy(update={"bodies": (*sampler.scene.bodies, *objects)})
    return Sampler(scene, {}, sampler.design.model_copy(update=changes))


def test_a_deformation_passes_through_its_places_and_keeps_the_ends():
    bent = deform_through(
        np.linspace(START, GOAL, 11), {3: np.array([0.3, 0.2, 0]), 8: np.array([0.9, 0, 0.1])}
    )
    assert bent[[0, 3, 8, 10]] == pytest.approx(np.array([START, (0.3, 0.2, 0), (0.9, 0, 0.1), GOAL]))


def test_a_route_has_the_arc_side_and_approach_that_it_is_asked_for():
    assert Movement(START, GOAL).route() == pytest.approx(np.linspace(START, GOAL, 21))
    route = Movement(START, GOAL, arc=0.2, side=0.1, approach_degrees=45, turn_degrees=-30).route()
    halfway = [np.interp(0.5, route[:, 0], axis) for axis in route.T]
    assert halfway == pytest.approx([0.5, 0.1, 0.2], abs=0.005)
    x, y, z = route[-1] - route[-2]
    assert np.degrees([np.arctan2(-z, np.hypot(x, y)), np.arctan2(y, x)]) == pytest.approx([45, -30], abs=2)


def test_the_hand_waits_where_and_as_long_as_it_is_asked_to():
    progress = Movement(START, GOAL, seconds=6, pauses=((0.3, 1.0), (0.7, 0.5)), pace=0.5).progress()
    assert progress[[0, -1]] == pytest.approx([0, 1])
    assert (np.diff(progress) > -1e-12).all()
    for share, seconds in ((0.3, 1.0), (0.7, 0.5)):
        assert np.isclose(progress, share, atol=1e-9).sum() * 0.1 == pytest.approx(seconds, abs=0.11)
    halfway = [Movement(START, GOAL, pace=pace).progress()[STEPS // 2] for pace in (-1, 0, 1)]
    assert halfway == pytest.approx([0.837, 0.5, 0.163], abs=0.001)


def test_five_joints_carry_out_a_movement_with_its_tilt(sampler):
    start, goal = (np.array(each.position) for each in (sampler.design.start, sampler.design.goal))
    path = sampler.planner.plan(Movement(start, goal, arc=0.1, tilt_degrees=30), sampler.home)
    grip = sampler.planner.arm.frames(path)[GRIP]
    halfway = (start + goal) / 2 + (0, 0, 0.1)
    assert grip.position[[0, STEPS // 2, -1]] == pytest.approx(np.array([start, halfway, goal]), abs=0.012)
    assert np.degrees(np.arccos(grip.rotation[:, 2, 2])) == pytest.approx(30, abs=2)
    assert sampler.planner.plan(Movement(start, 3 * goal), sampler.home) == Blocked("way", None)


def test_an_arm_of_four_joints_gets_a_design_and_one_of_two_is_refused():
    design = usual_design(FIVE_JOINTS[:-1], {}, 3)
    scene = gripping_scene(FIVE_JOINTS[:-1], {}, design)
    assert [each.path.shape for each in Sampler(scene, {}, design).prepared().draw([0])] == [(STEPS, 4)]
    with pytest.raises(SirlError, match="at least 3 joints, and this one has 2"):
        usual_design(FIVE_JOINTS[:3], {}, 3)


def test_a_trajectory_depends_on_its_number_alone(sampler):
    together, alone = sampler.draw([0, 1, 2]), replace(sampler).draw([2])
    assert np.array_equal(together[2].path, alone[0].path)
    assert not np.allclose(together[0].path, together[1].path)


def test_a_thin_wall_between_two_clear_steps_is_found():
    arm = Arm(arm_scene(FIVE_JOINTS, {}, "side").actor, {})
    checker = ContactChecker(arm, [block("wall", (0.6, 0, 0.2), (0.3, 0.002, 0.4))])
    path = np.array([[-1, np.pi / 2, 0, 0, 0], [1, np.pi / 2, 0, 0, 0]])
    assert [checker.obstacle_at(step) for step in path] == [None, None]
    assert checker.obstacle_on(path) == "wall"
    assert checker.obstacle_at(np.array([0, 0, 2.6, 1.8, 0])) == ITSELF


def test_an_impossible_design_names_what_is_to_blame(sampler):
    design, far = sampler.design, Region(position=(3, 0, 0), size=(0.1, 0.1, 0.1))
    with pytest.raises(SirlError, match="in the goal region the hand is out of the arm's reach"):
        among(sampler, goal=far).prepared()
    with pytest.raises(SirlError, match="in the start region the arm runs into the object 'crate'"):
        among(sampler, block("crate", design.start.position, (0.3, 0.4, 0.4))).prepared()
    with pytest.raises(SirlError, match="between start and goal the arm runs into the object 'wall'"):
        among(sampler, block("wall", (0.65, 0, 0.5), (0.9, 0.01, 1)), arc=(0, 0)).prepared().draw([0])
