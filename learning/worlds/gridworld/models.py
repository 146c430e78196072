"""The board, its obstacles, the agent and the goal. A cell is drawn one metre wide."""

import numpy as np

from learning.worlds.gridworld.layout import OBSTACLE_SIZE, OBSTACLES, SIZE
from learning.worlds.scene import Body, Link, Pose, Scene, Shape, Surface, Vector

BOARD, LINE, OBSTACLE = (0.92, 0.91, 0.88), (0.8, 0.79, 0.76), (0.42, 0.45, 0.5)
AGENT, GOAL = (0.08, 0.09, 0.12), (0.8, 0.1, 0.45)
MIDDLE = (SIZE - 1) / 2


def _box(size: Vector, at: Vector, colour: Vector, yaw: float = 0) -> Shape:
    return Shape(kind="box", size=size, origin=Pose(xyz=at, rpy=(0, 0, yaw)), colour=colour)


def _piece(name: str, channels: tuple[str, str], shapes: list[Shape]) -> Body:
    """A piece that slides on two joints. It is wider than a cell, which is only a few pixels of a pane."""
    links = (
        Link(name="rail", joint="x", motion="prismatic", axis=(1, 0, 0), origin=Pose(xyz=(0, 0, 0.7))),
        Link(name=name, parent="rail", joint="y", motion="prismatic", axis=(0, 1, 0), shapes=tuple(shapes)),
    )
    return Body(name=name, links=links, joint_channels=dict(zip("xy", channels, strict=True)))


def build_scene() -> Scene:
    edges = np.arange(SIZE + 1) - 0.5
    board = [
        _box((SIZE, SIZE, 0.4), (MIDDLE, MIDDLE, -0.3), BOARD),
        *(_box((0.1, SIZE, 0.1), (edge, MIDDLE, -0.05), LINE) for edge in edges),
        *(_box((SIZE, 0.1, 0.1), (MIDDLE, edge, -0.05), LINE) for edge in edges),
        *(_box((OBSTACLE_SIZE, OBSTACLE_SIZE, 0.3), (x, y, 0.05), OBSTACLE) for x, y in OBSTACLES),
    ]
    cross = [_box((3.2, 0.7, 0.3), (0, 0, -0.3), GOAL, turn * np.pi / 4) for turn in (-1, 1)]
    bodies = (
        _piece("agent", ("x", "y"), [Shape(kind="sphere", size=(1.8, 1.8, 1.4), colour=AGENT)]),
        _piece("goal", ("goal_x", "goal_y"), cross),
        Body(
            name="board",
            links=(Link(name="board", shapes=tuple(board)),),
            surface=Surface(centre=(MIDDLE, MIDDLE, 0), size=(SIZE, SIZE)),
        ),
    )
    # From straight above, since the judgement is of directions on the board.
    return Scene(
        bodies=bodies,
        traced_body="agent",
        traced_link="agent",
        view_azimuth=-np.pi / 2,
        view_elevation=np.pi / 2,
    )
