"""The laptop that the arm collides with: two boxes about the hinge, open towards +x."""

import numpy as np

from learning.worlds.scene import Pose, Shape

# m and rad, as in the Jaco's world, whose model of the laptop is the one drawn.
DEPTH, WIDTH, DECK, LID_HEIGHT, LID, LEAN = 0.2, 0.3, 0.014, 0.19, 0.007, 0.3
CENTRE = (DEPTH / 2 - 0.004, 0.0, 0.0)  # under the middle of the deck

LAPTOP_BOXES = {
    "deck": Shape(kind="box", size=(DEPTH, WIDTH, DECK), origin=Pose(xyz=(CENTRE[0], 0, DECK / 2))),
    "lid": Shape(
        kind="box",
        size=(LID, WIDTH, LID_HEIGHT),
        origin=Pose(
            xyz=(-np.sin(LEAN) * LID_HEIGHT / 2, 0, DECK + np.cos(LEAN) * LID_HEIGHT / 2), rpy=(0, -LEAN, 0)
        ),
    ),
}
