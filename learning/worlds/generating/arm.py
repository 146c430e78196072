"""A robot as the generator sees it: a chain of joints that ends in a grip point. Metres and radians."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds.generating.design import Grip
from learning.worlds.kinematics import Frames, link_frames
from learning.worlds.robots import anatomy
from learning.worlds.scene import Body, Link, Scene, pose_of
from learning.worlds.solids.meshes import Mesh, shape_mesh, towards, unit

ROBOT = "robot"
GRIP = "grip_point"  # a link whose z axis is upright in what the hand holds, and whose x axis is ahead
FEWEST_JOINTS = 3


@dataclass(frozen=True, eq=False)
class Arm:
    """A scene's traced body, whose channels are named after its joints."""

    body: Body
    meshes: Mapping[str, Mesh]
    tip: str = GRIP  # the traced link

    @cached_property
    def joints(self) -> list[Link]:
        """The links whose joints are driven, from the base outwards."""
        return [link for link in self.body.links if link.joint in self.body.joint_channels]

    @cached_property
    def followers(self) -> list[Link]:
        """The links whose joints only mimic a driven one, as a gripper's second finger does."""
        driven = self.body.joint_channels
        return [
            link
            for link in self.body.links
            if link.mimic and link.mimic[0] in driven and link.joint not in driven
        ]

    @cached_property
    def limits(self) -> Floats:
        """(2, joints): the lower and the upper. They are infinite for a joint that turns freely."""
        return np.array([link.limits or (-np.inf, np.inf) for link in self.joints]).T

    @cached_property
    def middle(self) -> Floats:
        """(joints,) the middle of each joint's range."""
        return np.array([np.mean(link.limits or (0, 0)) for link in self.joints])

    def random_postures(self, count: int, random: np.random.Generator) -> Floats:
        """(count, joints) within the limits, and within half a turn of each joint's middle."""
        half = np.minimum(self.limits[1] - self.middle, np.pi)
        return np.asarray(self.middle + random.uniform(-1, 1, (count, len(half))) * half)

    def frames(self, postures: Floats) -> dict[str, Frames]:
        """The links' poses for (n, joints) postures."""
        names = [str(link.joint) for link in self.joints]
        return link_frames(self.body, dict(zip(names, np.ascontiguousarray(postures.T), strict=True)))

    @cached_property
    def shoulder(self) -> Floats:
        """(3,) in the world: on the first joint's axis, as high as the second joint."""
        frames = self.frames(self.middle[None])
        first, second = (frames[link.name].position[0] for link in self.joints[:2])
        return np.append(first[:2], second[2])

    @cached_property
    def reach(self) -> float:
        """About how far from the shoulder the grip point can get."""
        places = self.frames(self.random_postures(2000, np.random.default_rng(0)))[self.tip].position
        return float(np.linalg.norm(places - self.shoulder, axis=1).max())

    def moved_by(self, joint: Link) -> list[Link]:
        return [link for link in self.body.links if joint.name in anatomy.lineage(self.body.links, link.name)]

    def vertices(self, links: Iterable[Link], frame: str | None = None) -> Floats:
        """(v, 3) of these links as drawn, with the joints at their middle, in a link's frame or the world."""
        frames, found = self.frames(self.middle[None]), list[Floats]([np.zeros((0, 3))])
        for link in links:
            rotation, position = (part[0] for part in frames[link.name])
            found += [
                shape_mesh(shape, self.meshes).placed(position, rotation).vertices for shape in link.shapes
            ]
        if frame is None:
            return np.vstack(found)
        return np.asarray((np.vstack(found) - frames[frame].position[0]) @ frames[frame].rotation[0])


def arm_scene(
    links: tuple[Link, ...], meshes: Mapping[str, Mesh], grip: Grip, flipped: bool = False
) -> Scene:
    """The robot alone at the origin, with a grip point. Of several arms, the first one moves.

    A model does not say which side of its hand is up, so `flipped` chooses between the two.
    """
    links = tuple(link for link in links if link.name != GRIP)
    driven = _driven(links)
    body = Body(name=ROBOT, links=links, joint_channels={str(link.joint): str(link.joint) for link in driven})
    point = _grip_link(Arm(body, meshes), grip, flipped)
    return Scene(
        bodies=(body.model_copy(update={"links": (*links, point)}),),
        traced_body=ROBOT,
        traced_link=GRIP,
        upright_axis=(0, 0, 1),
        posed_links=(*(link.name for link in driven[:-1]), GRIP),
        periodic_channels=tuple(str(link.joint) for link in driven if anatomy.endless(link)),
        view_azimuth=0.35,
        view_elevation=0.45,
    )


def _driven(links: tuple[Link, ...]) -> list[Link]:
    """The links of one arm whose joints move. Fingers and a mobile base stay at zero."""
    candidates = [link for link in anatomy.arm(links) if link not in anatomy.base_joints(links)]
    wrists = anatomy.wrists(links, [str(link.joint) for link in candidates])
    driven = [link for link in candidates if link.name in anatomy.lineage(links, wrists[0])]
    if len(driven) < FEWEST_JOINTS:
        raise SirlError(
            f"Generating needs an arm with at least {FEWEST_JOINTS} joints, and this one has {len(driven)}."
        )
    for link in links:
        if link.mimic and link.mimic[0] in (each.joint for each in driven):
            raise SirlError(
                f"The joint {link.joint} mimics the arm's joint {link.mimic[0]}. "
                "Trajectories cannot be generated for such a linkage; import recorded ones."
            )
    return driven


def _grip_link(arm: Arm, grip: Grip, flipped: bool) -> Link:
    """The grip point is the model's own tool point, or else the tip of what the last joint carries."""
    wrist, links = arm.joints[-1], arm.body.links
    hand = arm.moved_by(wrist)
    outline = np.vstack([arm.vertices(hand, wrist.name), np.zeros((1, 3))])
    pointing = _pointing(arm, outline)
    along = outline @ pointing
    place = pointing * along.max()

    frames, tool = arm.frames(arm.middle[None]), anatomy.hands(links, wrist.name)[0]
    named = (frames[tool].position[0] - frames[wrist.name].position[0]) @ frames[wrist.name].rotation[0]
    if named @ pointing > 0.75 * along.max():
        place = named

    # Fingers spread where the hand is widest, and they are kept level.
    sideways = towards(pointing)[:, :2]
    angles = np.radians(np.arange(0, 180, 15))
    directions = np.column_stack([np.cos(angles), np.sin(angles)]) @ sideways.T
    spread = directions[(outline[along >= 0.6 * along.max()] @ directions.T).var(axis=0).argmax()]
    left = -spread if flipped else spread
    ahead = pointing if grip == "side" else np.cross(pointing, left)
    rotation = np.column_stack([ahead, left, np.cross(ahead, left)])
    return Link(name=GRIP, parent=wrist.name, origin=pose_of(place, rotation))


def _pointing(arm: Arm, outline: Floats) -> Floats:
    """(3,) in the last link's frame: the way that the hand points. `outline` has the hand's vertices."""
    wrist, centre = arm.joints[-1], (outline.min(axis=0) + outline.max(axis=0)) / 2
    axis = unit(np.array(wrist.axis))
    across = centre - axis * (centre @ axis)
    if np.linalg.norm(across) > max(2 * abs(centre @ axis), 0.02):  # the last joint bends, and does not roll
        return unit(across)
    forearm = arm.vertices(
        [link for link in arm.moved_by(arm.joints[-2]) if link not in arm.moved_by(wrist)], wrist.name
    )
    behind = forearm.mean(axis=0) if len(forearm) else np.zeros(3)
    return axis if (centre - behind) @ axis >= 0 else -axis
