"""The scene: the arm on its table, the laptop, the goal and the hand's velocity."""

import numpy as np

from learning.resources import resource
from learning.worlds.jaco.prop_models import DISPLAY, WOOD
from learning.worlds.robosuite import laptop, layout
from learning.worlds.robosuite.arm_model import TRACED, arm_model
from learning.worlds.robots.urdf import read_urdf
from learning.worlds.scene import Arrow, Body, Link, Pose, Scene, Shape, Surface
from learning.worlds.solids.meshes import Mesh
from learning.worlds.solids.props import table

GOAL, VELOCITY, LIT_DISPLAY = (0.8, 0.1, 0.45), (0.98, 0.66, 0.0), (0.72, 0.84, 0.98)
ARROW_SECONDS = 0.15  # it ends where the hand would be by then; a longer one often ends inside the wrist


def _goal() -> Body:
    """A ball with a spike each way along each axis: unlike the hand in shape as well as in colour."""
    spikes = (Shape(kind="box", size=size, colour=GOAL) for size in np.where(np.eye(3), 0.1, 0.012).tolist())
    shapes = (Shape(kind="sphere", size=(0.056,) * 3, colour=GOAL), *spikes)
    x, y, z = layout.CHANNELS[layout.GOAL]
    return Body(
        name="goal", links=(Link(name="goal", shapes=shapes),), position_channels=(x, y, z), plumbed=True
    )


def _switched_on(link: Link) -> Link:
    """The laptop with a bright display, in front of which the dark hand shows."""
    shapes = tuple(
        shape.model_copy(update={"colour": LIT_DISPLAY}) if shape.colour == DISPLAY else shape
        for shape in link.shapes
    )
    return link.model_copy(update={"shapes": shapes})


def build_scene() -> tuple[Scene, dict[str, Mesh]]:
    arm = arm_model()
    laptop_links, laptop_meshes = read_urdf(resource("models/laptop.urdf"))
    bodies = (
        Body(
            name="ur5e",
            links=tuple(arm.links),
            origin=Pose(xyz=layout.ROBOT_BASE),
            joint_channels={joint: joint for joint in layout.JOINTS},
        ),
        Body(
            name="table",
            links=(Link(name="table", shapes=table(layout.TABLE_SIZE, WOOD)),),
            origin=Pose(xyz=(*layout.TABLE_CENTRE, 0)),
            surface=Surface(centre=(0, 0, 0), size=layout.TABLE_SIZE[:2]),
        ),
        Body(
            name="laptop",
            links=tuple(map(_switched_on, laptop_links)),
            origin=Pose(xyz=laptop.CENTRE, rpy=(0, 0, np.pi)),
            surface=Surface(centre=(0, 0, laptop.DECK), size=(laptop.DEPTH, laptop.WIDTH)),
        ),
        _goal(),
    )
    x, y, z = layout.CHANNELS[layout.VELOCITY]
    scene = Scene(
        bodies=bodies,
        traced_body="ur5e",
        traced_link=TRACED,
        hidden_channels=layout.JOINTS,
        arrows=(Arrow(channels=(x, y, z), scale=ARROW_SECONDS, colour=VELOCITY),),
        view_azimuth=0.0,
        view_elevation=0.55,
    )
    return scene, arm.meshes | laptop_meshes
