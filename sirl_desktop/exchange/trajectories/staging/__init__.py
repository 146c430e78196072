"""How imported trajectories are drawn: the robot or the markers, the objects and the ground."""
