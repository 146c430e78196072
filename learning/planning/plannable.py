"""Which pools can be planned for. It needs no simulator, so a window may ask."""

from learning.rewards.personal import Layout

_FEWEST_TURNING_JOINTS = 3  # a robot that slides along a grid is no arm, and would be planned off its grid


def why_not_plannable(layout: Layout) -> str | None:
    body = layout.scene.actor
    turning = sum(link.joint in body.joint_channels and link.motion != "prismatic" for link in body.links)
    if turning < _FEWEST_TURNING_JOINTS or body.position_channels or layout.steps == 1:
        return "Planning needs a pool of movements of a robot arm that stands in one place."
    if others := [name for name in layout.varying if name not in body.joint_channels]:
        return f"A plan moves joints only, and in this pool {others[0]} varies too."
    return None
