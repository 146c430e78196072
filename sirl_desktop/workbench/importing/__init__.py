"""Bringing in a researcher's own trajectories, and answers from elsewhere."""
