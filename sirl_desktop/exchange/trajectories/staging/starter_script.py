"""The script that a study on imported trajectories starts with."""

from math import comb
from typing import Any

import numpy as np
import tomlkit

from learning.worlds.kinematics import link_frames
from learning.worlds.pool import Pool
from learning.worlds.scene import vector
from sirl_desktop.study.script.objects import SceneObject
from sirl_desktop.study.templates import template_script


def table_under(pool: Pool) -> SceneObject:
    """Height can be judged only against a surface with shadows on it."""
    frames = link_frames(pool.scene.actor, pool.named(pool.states[:: max(1, len(pool.states) // 5000)]))
    points = np.vstack([frame.position for frame in frames.values()]).astype(np.float64)
    low, high = points.min(axis=0), points.max(axis=0)
    is_robot, extent, base = bool(pool.scene.posed_links), (high - low).max(), pool.scene.actor.origin.xyz[2]
    margin = max(0.25 if is_robot else 0.1, 0.1 * extent)
    # A robot stands on its table, unless it reaches below its base. A marker needs room beneath it.
    top = base if is_robot and low[2] > base - 0.01 else low[2] - max(0.05, 0.05 * extent)
    return SceneObject(
        name="ground" if any(body.name == "table" for body in pool.scene.bodies) else "table",
        shape="table",
        size=vector(np.append(high[:2] - low[:2] + 2 * margin, 0.7).clip(max=1000).round(2)),
        position=vector(np.append((low[:2] + high[:2]) / 2, top).clip(-1000, 1000).round(3) + 0.0),
    )


def script_for(pool: Pool) -> str:
    """It asks no more queries than the pool has different ones."""
    script: Any = tomlkit.parse(template_script("own-data"))
    script["object"][0].update(table_under(pool).model_dump(mode="json", exclude_unset=True))
    for phase in script["phase"]:
        different = comb(len(pool), 3 if phase["kind"] == "similarity" else 2)
        for count in {"queries", "shared", "repeats", "catch"} & set(phase):
            phase[count] = min(phase[count], different)
    return tomlkit.dumps(script)
