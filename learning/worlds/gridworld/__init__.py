"""Gridworld (thesis 4.2.1): an agent walks to a goal on a 39 × 39 grid with four obstacles."""

from learning.worlds.gridworld.walking import TASK
from learning.worlds.gridworld.world import load_pool

__all__ = ["TASK", "load_pool"]
