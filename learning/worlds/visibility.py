"""How much of the movements the scene's objects hide from a camera, and a view in which they hide little."""

from itertools import product

import numpy as np

from learning.arrays import Bools, Floats
from learning.worlds.kinematics import link_frames
from learning.worlds.pool import Pool
from learning.worlds.solids.meshes import Mesh, shape_mesh

MUCH_HIDDEN = 0.1  # of the paths
_TRAJECTORIES, _MOMENTS = 60, 8  # that are sampled
_DISTANCE = 2.5  # from the camera to the movements, in their extents; about what framing them takes
_MARGIN = 0.02  # of that extent; a point this close behind a surface lies on it


class Sightlines:
    """A sample of places on the drawn paths, and the objects that stand still. Angles are in radians."""

    def __init__(self, pool: Pool) -> None:
        scene, moments = pool.scene, np.linspace(0, 1, _MOMENTS)
        chosen = np.linspace(0, len(pool) - 1, min(len(pool), _TRAJECTORIES)).astype(int)
        channels = pool.named(np.concatenate([pool.states_at(index, moments) for index in chosen]))
        drawn = [point for point in scene.traced_points if point.path] or scene.traced_points
        self._points = np.vstack(
            [link_frames(scene.body(each.body), channels)[each.link].position for each in drawn]
        )
        self._extent = max(float(np.linalg.norm(np.ptp(self._points, axis=0))), 1e-3)
        self._solids = list[tuple[str, Mesh]]()
        for body in scene.objects:
            for link, (rotations, positions) in zip(
                body.links, link_frames(body, channels).values(), strict=True
            ):
                if np.ptp(positions, axis=0).max() < _MARGIN * self._extent:
                    meshes = (shape_mesh(shape, pool.meshes) for shape in link.shapes)
                    self._solids += [(body.name, mesh.placed(positions[0], rotations[0])) for mesh in meshes]

    def hidden(self, azimuth: float, elevation: float) -> tuple[float, str]:
        """The share of the paths that cannot be seen from there, and the object that hides the most."""
        back = np.append(np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth)]), np.sin(elevation))
        right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
        axes = np.array([right, np.cross(back, right), -back])
        eye = self._points.mean(axis=0) + _DISTANCE * self._extent * back

        def seen(points: Floats) -> Floats:
            """(n, 3): across and up in the picture, and one over the depth, which is linear in both."""
            local = (points - eye) @ axes.T
            depth = np.maximum(local[:, 2:], 0.01 * self._extent)
            return np.asarray(np.hstack([local[:, :2], np.ones_like(depth)]) / depth)

        places = seen(self._points + _MARGIN * self._extent * back)
        behind = {"": np.zeros(len(places), bool)}
        for name, mesh in self._solids:
            behind[name] = behind.get(name, behind[""]) | _covered(places, seen(mesh.vertices)[mesh.faces])
        return float(np.any(list(behind.values()), axis=0).mean()), max(
            behind, key=lambda name: behind[name].sum()
        )

    def clear_view(self, azimuth: float, elevation: float) -> tuple[float, float]:
        """This view, unless much is hidden in it. Then it is the nearest in which hardly anything is."""
        if self.hidden(azimuth, elevation)[0] <= MUCH_HIDDEN:
            return azimuth, elevation
        turns = np.radians(np.arange(-150, 181, 30))
        changes = sorted(product(turns, (0, 0.35)), key=lambda change: abs(change[0]) + 4 * change[1])
        shares = {}
        for turn, rise in changes:
            view = float(azimuth + turn), float(min(elevation + rise, np.pi / 2))
            shares[view] = self.hidden(*view)[0]
            if shares[view] <= MUCH_HIDDEN / 5:
                break
        return min(shares, key=shares.__getitem__)


def _covered(places: Floats, triangles: Floats) -> Bools:
    """(n,) whether each of the (n, 3) places is behind one of the (f, 3, 3) triangles, all as `seen`."""
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    covered: Bools = (places[:, :2] >= low[:2]).all(axis=1) & (places <= high).all(axis=1)
    offsets = places[covered, None] - triangles[:, 0]
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    area = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
    area = np.where(np.abs(area) > 1e-14, area, np.nan)
    u = (offsets[..., 0] * second[:, 1] - offsets[..., 1] * second[:, 0]) / area
    v = (first[:, 0] * offsets[..., 1] - first[:, 1] * offsets[..., 0]) / area
    nearer = u * first[:, 2] + v * second[:, 2] > offsets[..., 2]
    covered[covered.copy()] = ((u >= 0) & (v >= 0) & (u + v <= 1) & nearer).any(axis=1)
    return covered
