"""A pool's scene made ready to draw: vertex arrays for its links, and their poses over time."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.worlds.kinematics import Frames, link_frames
from learning.worlds.pool import Pool
from learning.worlds.robots.anatomy import base_joints, lineage
from learning.worlds.scene import Shape
from learning.worlds.solids.meshes import Mesh, merge, shape_mesh, unit
from sirl_desktop.study.pool.objects import HELD

_FRAMED_TRAJECTORIES = 200


@dataclass(frozen=True, eq=False)
class Painted:
    """Triangles as the shader takes them."""

    vertices: Floats  # (v, 9) float32: position, normal, colour
    indices: Ints  # (3 f,) uint32

    @classmethod
    def of(cls, parts: Iterable[tuple[Mesh, ArrayLike]]) -> "Painted":
        meshes, colours = zip(*parts, strict=True)
        whole = merge(meshes)
        colour = np.repeat(np.array(colours), [len(mesh.vertices) for mesh in meshes], axis=0)
        vertices = np.hstack([whole.vertices, whole.normals(), colour], dtype=np.float32)
        return cls(vertices, whole.faces.astype(np.uint32).ravel())

    def corners(self) -> Floats:
        """The (8, 3) corners of the bounding box."""
        return np.array(
            list(product(*zip(self.vertices[:, :3].min(0), self.vertices[:, :3].max(0), strict=True)))
        )


class Stage:
    """Links are numbered through all bodies, and a figure's bones follow them.

    `solids`, `corners` and poses all use those numbers.
    """

    def __init__(self, pool: Pool) -> None:
        self.pool, self.scene = pool, (scene := pool.scene)
        links = [(body, link) for body in scene.bodies for link in body.links]
        names = [(body.name, link.name) for body, link in links]
        roots = {number: body for number, (body, link) in enumerate(links) if not link.parent}
        self._points = {point.name: names.index((point.body, point.link)) for point in scene.traced_points}
        self.traced = names.index((scene.traced_body, scene.traced_link))
        self.with_paths = [self._points[point.name] for point in scene.traced_points if point.path]
        self._held = [number for number, (_, name) in enumerate(names) if name.startswith(HELD)]
        self.plumbed = [number for number, body in roots.items() if body.plumbed]
        self.trailed = [number for number, body in roots.items() if body.trailed]
        self.surfaces = {number: body.surface for number, body in roots.items() if body.surface}

        shapes = [link.shapes for _, link in links]
        for bone in scene.bones:  # a bone has the colour of the marker that it leads to
            colour = next((shape.colour for shape in shapes[self._points[bone.point]]), (0.5, 0.5, 0.5))
            shapes.append((Shape(kind="cylinder", size=(bone.width, bone.width, 1), colour=colour),))
        self.solids = {
            number: Painted.of((shape_mesh(shape, pool.meshes), shape.colour) for shape in each)
            for number, each in enumerate(shapes)
            if each
        }
        self.corners = np.zeros((len(shapes), 8, 3))
        for number, solid in self.solids.items():
            self.corners[number] = solid.corners()
        actors = {point.body for point in scene.traced_points}
        self.of_actor = np.array([body.name in actors for body, _ in links] + [True] * len(scene.bones))
        # A model's world link is no part of a robot that drives away from it on joints of its own.
        self._in_view = self.of_actor.copy()
        if rails := base_joints(scene.actor.links):
            for name in lineage(scene.actor.links, rails[-1].name)[1:]:
                self._in_view[names.index((scene.traced_body, name))] = False
        objects = [
            number
            for number, (body, link) in enumerate(links)
            if link.shapes and (body.position_channels or not (body.surface or self.of_actor[number]))
        ]
        self._frame_pool(objects)

    def _frame_pool(self, objects: list[int]) -> None:
        """Finds one framing for the whole pool, so that a height on screen means the same in every query."""
        pool = self.pool
        chosen = np.linspace(0, len(pool) - 1, min(len(pool), _FRAMED_TRAJECTORIES)).astype(int)
        sample = self.poses(np.concatenate([pool.states_at(index, np.linspace(0, 1, 5)) for index in chosen]))
        heights = [sample[0, number, 2, 3] + surface.centre[2] for number, surface in self.surfaces.items()]
        self.ground = float(min(heights, default=min(0, sample[:, self.traced, 2, 3].min())))  # m
        if self.scene.camera == "fixed":
            action = self.action_points(sample)
            props = self.world_corners(sample[:: max(1, len(sample) // 20)])[:, objects].reshape(-1, 3)
            self.framed = _extremes(np.vstack([action, props[props[:, 2] >= self.ground]]))
        else:
            # The longer half is left out. A query that shows one of those widens its own view.
            each = [self.action_points(poses, self.centres(poses)) for poses in np.split(sample, len(chosen))]
            each.sort(key=lambda points: float(np.ptp(points, axis=0).max()))
            around = self.dropped(self.scene.view_margin * np.vstack([np.eye(3), -np.eye(3)]))
            self.framed = action = _extremes(np.vstack([around, *each[: len(each) // 2 + 1]]))
        self.size = float(max(np.ptp(action, axis=0).max(), 1e-3))  # m; aids are drawn in proportion to it

    def poses(self, states: Floats) -> Floats:
        """(k, links, 4, 4) link-to-world matrices for (k, recorded channels) states."""
        channels = self.pool.named(states)
        frames = [frame for body in self.scene.bodies for frame in link_frames(body, channels).values()]
        for bone in self.scene.bones:
            tip, first, second = (frames[self._points[name]].position for name in (bone.point, *bone.between))
            frames.append(_stretched(first + bone.share * (second - first), tip))
        matrices = np.tile(np.eye(4), (len(states), len(frames), 1, 1))
        for number, frame in enumerate(frames):
            matrices[:, number, :3, :3], matrices[:, number, :3, 3] = frame
        return matrices

    def centres(self, poses: Floats) -> Floats:
        """(k, 3) level shifts of the camera, for one trajectory's (k, links, 4, 4) poses, even in time."""
        places = poses[:, self._in_view][..., :3, 3] * (1, 1, 0)
        if self.scene.camera == "fixed":
            return np.zeros((len(poses), 3))
        if self.scene.camera == "centred":
            return np.tile((places.min(axis=(0, 1)) + places.max(axis=(0, 1))) / 2, (len(poses), 1))
        # A running mean keeps the camera steady, so that a sway or a stumble shows as the body's own.
        reach = len(poses) // 12
        padded = np.pad(places.mean(axis=1), ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
        return np.asarray(sliding_window_view(padded, 2 * reach + 1, axis=0).mean(axis=-1))

    def world_corners(self, poses: Floats) -> Floats:
        """(..., links, 8, 3) corners of each link's box, for (..., links, 4, 4) poses."""
        return self.corners @ poses[..., :3, :3].swapaxes(-1, -2) + poses[..., None, :3, 3]

    def action_points(self, poses: Floats, centres: Floats | None = None) -> Floats:
        """The (n, 3) points that must be in view: the actor's joints, what it holds, and the ground below.

        With (k, 3) `centres`, they are relative to those.
        """
        shifts = np.zeros((1, 1, 3)) if centres is None else centres[:, None]
        whole = self.scene.actor.position_channels or not self._in_view[self.of_actor].all()
        outlined = np.flatnonzero(self._in_view) if whole else [*self._points.values(), *self._held]
        held = (self.world_corners(poses)[:, outlined].reshape(len(poses), -1, 3) - shifts).reshape(-1, 3)
        joints = (poses[:, self._in_view][..., :3, 3] - shifts).reshape(-1, 3)
        thickness = np.array([0, 0, 0.06 * np.ptp(joints[:, 2])])  # roughly, or a raised elbow is cut off
        return np.vstack([joints, joints + thickness, held, self.dropped(held)])

    def dropped(self, points: Floats) -> Floats:
        """(..., 3) points moved straight down to the ground."""
        return np.where([True, True, False], points, self.ground)


def _stretched(starts: Floats, ends: Floats) -> Frames:
    """Frames that stretch a rod of length 1, centred on z, between (k, 3) starts and ends."""
    along = ends - starts
    across = unit(np.cross(np.eye(3)[np.abs(along).argmin(axis=1)], along))
    return Frames(np.stack([across, np.cross(unit(along), across), along], axis=-1), (starts + ends) / 2)


def _extremes(points: Floats) -> Floats:
    """The outermost of (n, 3) points, which frame the same as all of them."""
    directions = np.array(list(product((-1, -0.4, 0, 0.4, 1), repeat=3)))
    across = np.ascontiguousarray(points.T)
    outermost: Floats = points[np.unique([(each @ across).argmax() for each in directions])]
    return outermost
