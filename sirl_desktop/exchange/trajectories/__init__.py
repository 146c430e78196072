"""A researcher's own trajectories, from their files to a study."""
