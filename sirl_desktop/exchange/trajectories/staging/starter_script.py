"""The script that a study on imported trajectories starts with."""

from math import comb
from typing import Any

import numpy as np
import tomlkit

from learning.worlds.pool import Pool
from sirl_desktop.exchange.trajectories.columns.poses import HAND
from sirl_desktop.study.script.objects import SceneObject
from sirl_desktop.study.script.phases import Aid
from sirl_desktop.study.templates import template_script

# What the template tells participants of the 3D view, and what is true of video instead.
_FOR_CLIPS = {
    "short animations": "short videos",
    " The **coloured line** is the path of the robot's hand, from the ball to the arrowhead.": "",
    " Drag to look around, and scroll to zoom.": "",
}


def starting_aids(pool: Pool) -> tuple[Aid, ...]:
    """Height lines show nothing from straight above, and they clutter a figure that walks."""
    scene = pool.scene
    if scene.view_elevation == np.pi / 2 or scene.bones or scene.camera == "following":
        return "path", "direction", "shadow"
    return "path", "direction", "shadow", "height_lines"


def script_for(pool: Pool, ground: SceneObject, with_clips: bool = False) -> str:
    """The script asks no more queries than the pool has different ones."""
    text = template_script("own-data")
    for about_3d, about_video in _FOR_CLIPS.items() if with_clips else ():
        text = text.replace(about_3d, about_video)
    if [point.name for point in pool.scene.traced_points if point.path] != [HAND]:
        text = text.replace("is the path of the robot's hand", "shows the way that each takes")
    script: Any = tomlkit.parse(text)
    script["aids"]["height_lines"] = "height_lines" in starting_aids(pool)
    script["object"][0].update(ground.model_dump(mode="json", exclude_unset=True))
    for phase in script["phase"]:
        different = comb(len(pool), 3 if phase["kind"] == "similarity" else 2)
        for count in {"queries", "shared", "repeats", "catch"} & set(phase):
            phase[count] = min(phase[count], different)
    return tomlkit.dumps(script)
