"""JacoRobot (thesis 4.1.1): a 7-DoF Kinova Jaco carries a mug over a table with a laptop."""

from learning.worlds.jaco.world import POOLS, load_pool

__all__ = ["POOLS", "load_pool"]
