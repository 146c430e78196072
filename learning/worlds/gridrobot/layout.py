"""Where things stand. A cell is one metre wide, and its centre has whole coordinates from 0 to 4."""

SIZE = 5
STEPS = 2 * SIZE - 1  # states on a shortest path between opposite corners
ANGLES = (-90, -60, -30, 0, 30, 60, 90)  # degrees from upright
LAPTOP = (2, 2)
# The thesis does not say where its obstacles are. These two are neither mirror images through the laptop
# nor in line with it, so that no distance follows from the others. Paths may cross them, as all 70
# shortest paths are in the pool.
OBSTACLES = {"blue": (1, 3), "green": (3, 0)}
