"""Worlds: a scene as plain data, a pool of trajectories in it, and true features where there are any."""
