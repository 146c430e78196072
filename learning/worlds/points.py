"""What a study tells a learner about its pool's channels, so that it sees what participants saw."""

from typing import TypedDict

from learning.worlds.pool import Pool


class SeenChannels(TypedDict):
    """Keyword arguments of `fit_encoder`."""

    points: dict[str, tuple[int, int, int]]
    orientations: dict[str, list[int]]
    units: list[str]


def seen_channels(pool: Pool) -> SeenChannels:
    """The pool's points, the orientations of the hand and of objects that turn, and every channel's unit."""
    names, scene, points = pool.channel_names, pool.scene, pool.points
    owners = {body.name: body.name for body in scene.bodies if body is not scene.actor}
    # The hand's rotation is named after its link, or after its body where that has no joints.
    owners["hand"] = scene.traced_link if scene.traced_link in scene.posed_links else scene.traced_body
    orientations = {}
    for name, owner in owners.items():
        entries = [f"{owner}_r{row}{column}" for row in range(3) for column in range(3)]
        if set(entries) <= set(names):
            orientations[name] = [names.index(entry) for entry in entries]
    units = {f"{link}_{axis}": "m" for link in scene.posed_links for axis in "xyz"}
    units |= zip(pool.recorded_names, pool.recorded_units, strict=True)
    return SeenChannels(
        points=points, orientations=orientations, units=[units.get(name, "") for name in names]
    )
