"""Where things stand, in metres. The robot's base is on the z axis and the floor at z = 0.

The layout follows the thesis authors' related code (FERL, Masked-IRL). The table is shorter and wider
than theirs, so that it covers the arm's reach and every path has a shadow.
"""

TABLE_CENTRE = (-0.42, 0.0)
TABLE_SIZE = (1.2, 1.2)
TABLE_TOP = 0.625
ROBOT_BASE = (0.0, 0.0, 0.675)
LAPTOP = (-0.5, 0.0, TABLE_TOP)
LAPTOP_SIZE = (0.2, 0.3, 0.014)  # its lower half
HUMAN = (-0.2, -0.72, 0.0)  # gazing along +y, across the table

WAYPOINTS = 21
JOINTS = tuple(f"j2s7s300_joint_{number}" for number in range(1, 8))  # as in logs of the real arm
GRIP = "grip"  # the mug's centre; its x axis points out of the mug's opening
