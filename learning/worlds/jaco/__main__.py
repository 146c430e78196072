"""Rebuilds the shipped models and pools: `python -m learning.worlds.jaco`. Needs the pybullet extra."""

from itertools import islice

import numpy as np
from rich.progress import track

from learning.resources import resource
from learning.worlds.jaco.arm_model import arm_model
from learning.worlds.jaco.generator import PathSampler
from learning.worlds.jaco.prop_models import human_model, laptop_model, table_model
from learning.worlds.jaco.world import POOLS, save_angles

POOL_SIZE = 10_000

if __name__ == "__main__":
    for model in (arm_model(), table_model(), laptop_model(), human_model()):
        model.write(resource("models"))
    for name, variant in POOLS.items():
        paths = track(islice(PathSampler(variant), POOL_SIZE), name, total=POOL_SIZE)
        save_angles(resource(f"pools/{name}.npz"), np.array(list(paths)))
