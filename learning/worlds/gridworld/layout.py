"""Where things stand. Cells have whole coordinates from 0 to 38, and a state is x, y, goal x, goal y."""

from itertools import product

import numpy as np

SIZE = 39
OBSTACLE_SIZE = 5
# The thesis says only that they are equally far from the centre. These are the middles of the quadrants.
OBSTACLES = tuple(product((9, 29), repeat=2))
LEAST_DISTANCE = 15  # cells from start to goal, in a straight line
CHANNELS = ("x", "y", "goal_x", "goal_y")
MOVES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # the actions: right, up, left, down

CELLS = np.array(list(product(range(SIZE), repeat=2)))  # (cells, 2); cell number x * SIZE + y
FREE = (np.abs(CELLS[:, None] - np.array(OBSTACLES)).max(axis=-1) > OBSTACLE_SIZE // 2).all(axis=1)
