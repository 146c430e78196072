"""Robosuite (thesis 4.2.1): a UR5e moves its hand past a laptop to a goal."""

from learning.worlds.robosuite.reaching import TASK
from learning.worlds.robosuite.world import load_pool

__all__ = ["TASK", "load_pool"]
