"""Triangle meshes: the few solids from which robots, props and paths are built."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Floats, Ints
from learning.worlds.kinematics import rotation_of
from learning.worlds.scene import Shape


class Mesh(NamedTuple):
    """Faces wind anticlockwise seen from outside, and are shaded smoothly where they share vertices."""

    vertices: Floats  # (v, 3), m
    faces: Ints  # (f, 3)

    def placed(self, position: ArrayLike = (0, 0, 0), rotation: Floats | None = None) -> "Mesh":
        turned = self.vertices if rotation is None else self.vertices @ rotation.T
        return Mesh(turned + np.asarray(position), self.faces)

    def scaled(self, factors: ArrayLike) -> "Mesh":
        return Mesh(self.vertices * np.asarray(factors), self.faces)

    def normals(self) -> Floats:
        """(v, 3) unit normals, each face weighted by its area."""
        a, b, c = self.vertices[self.faces].transpose(1, 0, 2)
        summed = np.zeros(self.vertices.shape)
        np.add.at(summed, self.faces, np.cross(b - a, c - a)[:, None])
        return unit(summed)


def unit(vectors: Floats) -> Floats:
    """Vectors along the last axis scaled to length one; zero stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-15)
    return scaled


def merge(meshes: Iterable[Mesh]) -> Mesh:
    parts = list(meshes)
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]])
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
    )


def _skin(rings: Floats) -> Mesh:
    """Joins (k, sides, 3) rings that each run anticlockwise about the direction of travel."""
    index = np.arange(rings.shape[0] * rings.shape[1]).reshape(rings.shape[:2])
    beside = np.roll(index, -1, axis=1)
    corners = [index[:-1], beside[:-1], beside[1:], index[:-1], beside[1:], index[1:]]
    vertices, faces = rings.reshape(-1, 3), np.stack(corners, axis=-1).reshape(-1, 3)
    a, b, c = vertices[faces].transpose(1, 0, 2)
    return Mesh(vertices, faces[np.cross(b - a, c - a).any(axis=1)])


def _circle(sides: int) -> Floats:
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def lathe(profile: ArrayLike, sides: int = 16) -> Mesh:
    """Turns (k, 2) points of (radius, z), bottom first, about z. A repeated point makes a sharp edge."""
    radius, height = np.asarray(profile, float).T
    rings = np.empty((len(radius), sides, 3))
    rings[..., :2] = radius[:, None, None] * _circle(sides)
    rings[..., 2] = height[:, None]
    return _skin(rings)


def tube(centres: ArrayLike, radii: ArrayLike, sides: int = 12) -> Mesh:
    """An open tube through (k, 3) centres; a radius of zero closes an end."""
    path = np.asarray(centres, float)
    tangents = unit(np.gradient(path, axis=0))
    normals = np.empty_like(path)
    normal = np.eye(3)[np.argmin(np.abs(tangents[0]))]
    for step, tangent in enumerate(tangents):
        # Carrying the last normal along keeps the tube from twisting.
        normal = normal - tangent * (normal @ tangent)
        normals[step] = normal = normal / max(np.sqrt(normal @ normal), 1e-15)
    spokes = _circle(sides) @ np.stack([normals, np.cross(tangents, normals)], axis=1)
    return _skin(path[:, None] + np.reshape(radii, (-1, 1, 1)) * spokes)


def sphere(radius: float, sides: int = 14) -> Mesh:
    latitudes = np.linspace(0, np.pi, sides // 2 + 2)
    return lathe(radius * np.stack([np.sin(latitudes).round(12), -np.cos(latitudes)], axis=1), sides)


def cylinder(radius: float, length: float, sides: int = 16) -> Mesh:
    low, high = (radius, -length / 2), (radius, length / 2)
    return lathe([(0, -length / 2), low, low, high, high, (0, length / 2)], sides)


def box(size: ArrayLike) -> Mesh:
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    sides = [
        Mesh(
            np.roll(np.column_stack([np.full(4, sign), square[::sign]]), axis, axis=1) / 2,
            np.array([(0, 1, 2), (0, 2, 3)]),
        )
        for axis, sign in product(range(3), (1, -1))
    ]
    return merge(sides).scaled(size)


def towards(direction: ArrayLike) -> Floats:
    """A (3, 3) rotation that takes +z to `direction`."""
    z = unit(np.asarray(direction, float))
    x = unit(np.cross(np.eye(3)[np.argmin(np.abs(z))], z))
    return np.column_stack([x, np.cross(z, x), z])


_PRIMITIVES = {"box": box((1, 1, 1)), "cylinder": cylinder(0.5, 1), "sphere": sphere(0.5)}


def shape_mesh(shape: Shape, meshes: Mapping[str, Mesh]) -> Mesh:
    """The shape in its link's frame."""
    mesh = _PRIMITIVES[shape.kind] if shape.mesh is None else meshes[shape.mesh]
    return mesh.scaled(shape.size).placed(shape.origin.xyz, rotation_of(shape.origin))
