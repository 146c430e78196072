"""GridRobot (thesis 4.1.1): a robot crosses a 5 × 5 grid and ends with its mug at one of seven angles."""

from learning.worlds.gridrobot.world import POOLS, load_pool, thesis_inputs

__all__ = ["POOLS", "load_pool", "thesis_inputs"]
