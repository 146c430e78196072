"""Video for the trajectories: which file belongs to which, and making it ready to play."""
