"""A pool's scene made ready to draw: vertex arrays for its links, and their poses over time."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.worlds.kinematics import link_frames
from learning.worlds.pool import Pool
from learning.worlds.solids.meshes import Mesh, merge, shape_mesh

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
        """(8, 3) of the bounding box."""
        return np.array(
            list(product(*zip(self.vertices[:, :3].min(0), self.vertices[:, :3].max(0), strict=True)))
        )


class Stage:
    """Links are numbered through all bodies; `solids`, `corners` and poses all use those numbers."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.scene = pool, pool.scene
        links = [(body, link) for body in pool.scene.bodies for link in body.links]
        names = [(body.name, link.name) for body, link in links]
        self.traced = names.index((pool.scene.traced_body, pool.scene.traced_link))
        self.solids = {
            number: Painted.of((shape_mesh(shape, pool.meshes), shape.colour) for shape in link.shapes)
            for number, (_, link) in enumerate(links)
            if link.shapes
        }
        self.corners = np.zeros((len(links), 8, 3))
        for number, solid in self.solids.items():
            self.corners[number] = solid.corners()
        self.of_actor = np.array([body.name == pool.scene.traced_body for body, _ in links])
        self.plumbed = [
            number for number, (body, link) in enumerate(links) if body.plumbed and not link.parent
        ]
        self.surfaces = {
            number: body.surface
            for number, (body, link) in enumerate(links)
            if body.surface and not link.parent
        }

        # One framing for the whole pool, so that a height on screen means the same in every query.
        chosen = np.linspace(0, len(pool) - 1, min(len(pool), _FRAMED_TRAJECTORIES)).astype(int)
        sample = self.poses(np.concatenate([pool.states_at(index, np.linspace(0, 1, 5)) for index in chosen]))
        heights = [sample[0, number, 2, 3] + surface.centre[2] for number, surface in self.surfaces.items()]
        self.ground = float(min(heights, default=min(0, sample[:, self.traced, 2, 3].min())))  # m
        action = self.action_points(sample)
        self.size = float(max(np.ptp(action, axis=0).max(), 1e-3))  # m; aids are drawn in proportion to it
        objects = [
            number
            for number, (body, _) in enumerate(links)
            if number in self.solids
            and (body.position_channels or not (body.surface or self.of_actor[number]))
        ]
        props = self.world_corners(sample[:: max(1, len(sample) // 20)])[:, objects].reshape(-1, 3)
        self.framed = _extremes(np.vstack([action, props[props[:, 2] >= self.ground]]))

    def poses(self, states: Floats) -> Floats:
        """(k, links, 4, 4) link-to-world matrices for (k, recorded channels) states."""
        channels = self.pool.named(states)
        frames = [frame for body in self.scene.bodies for frame in link_frames(body, channels).values()]
        matrices = np.tile(np.eye(4), (len(states), len(frames), 1, 1))
        for number, frame in enumerate(frames):
            matrices[:, number, :3, :3], matrices[:, number, :3, 3] = frame
        return matrices

    def world_corners(self, poses: Floats) -> Floats:
        """(..., links, 8, 3) corners of each link's box, for (..., links, 4, 4) poses."""
        return self.corners @ poses[..., :3, :3].swapaxes(-1, -2) + poses[..., None, :3, 3]

    def action_points(self, poses: Floats) -> Floats:
        """(n, 3): what must be in view: the actor's joints, what it holds, and the ground beneath that."""
        held = self.world_corners(poses)[:, self.traced].reshape(-1, 3)
        joints = poses[:, self.of_actor, :3, 3].reshape(-1, 3)
        thickness = np.array([0, 0, 0.06 * np.ptp(joints[:, 2])])  # roughly, or a raised elbow is cut off
        return np.vstack([joints, joints + thickness, held, self.dropped(held)])

    def dropped(self, points: Floats) -> Floats:
        """(..., 3) points moved straight down to the ground."""
        return np.where([True, True, False], points, self.ground)


def _extremes(points: Floats) -> Floats:
    """The outermost of (n, 3) points, which frame the same as all of them."""
    directions = np.array(list(product((-1, -0.4, 0, 0.4, 1), repeat=3)))
    across = np.ascontiguousarray(points.T)
    outermost: Floats = points[np.unique([(each @ across).argmax() for each in directions])]
    return outermost
