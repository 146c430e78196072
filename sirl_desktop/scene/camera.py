"""An orbiting camera that frames a set of points. World frame, metres and radians."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats

_FILL = 0.95  # of the pane, by the framed points
TOP = np.pi / 2


@dataclass(frozen=True)
class Camera:
    azimuth: float
    elevation: float
    # The angles at which the points were fitted to the pane. Orbiting keeps that fit, so nothing lurches.
    fitted_at: tuple[float, float]
    zoom: float = 1.0

    @classmethod
    def framing(cls, azimuth: float, elevation: float) -> "Camera":
        return cls(azimuth, elevation, (azimuth, elevation))

    def orbited(self, left: float, up: float) -> "Camera":
        return replace(
            self, azimuth=self.azimuth + left, elevation=float(np.clip(self.elevation + up, 0.02, TOP))
        )

    def zoomed(self, factor: float) -> "Camera":
        return replace(self, zoom=float(np.clip(self.zoom * factor, 0.5, 4)))

    def matrix(self, points: Floats, aspect: float) -> tuple[Floats, Floats]:
        """The (4, 4) world-to-clip matrix for a pane of width / height `aspect`, and the (3,) eye."""
        fitted, lens = _half_angle(self.fitted_at[1]), _half_angle(self.elevation)
        target, distance = _fit(points, _axes(*self.fitted_at), fitted * np.array([aspect, 1]))
        distance *= fitted / lens
        axes = _axes(self.azimuth, self.elevation)
        eye = target + axes[2] * distance
        view = np.eye(4)
        view[:3] = np.column_stack([axes, -axes @ eye])
        near, far, scale = distance / 4, distance * 4, self.zoom / lens
        projection = np.diag([scale / aspect, scale, (far + near) / (near - far), 0.0])
        projection[2, 3], projection[3, 2] = 2 * far * near / (near - far), -1
        return projection @ view, eye


def _half_angle(elevation: float) -> float:
    """Tangent of half the pane's height. From above there is next to no perspective, as on a map."""
    return float(np.tan(np.radians(np.interp(elevation, (0.9, TOP), (14, 1.5)))))


def _axes(azimuth: float, elevation: float) -> Floats:
    """Rows: the camera's right, up and backward directions."""
    back = np.array(
        [np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)]
    )
    right = np.array([-np.sin(azimuth), np.cos(azimuth), 0.0])
    return np.array([right, np.cross(back, right), back])


def _fit(points: Floats, axes: Floats, half_angles: Floats) -> tuple[Floats, float]:
    """The point to look at, and the least distance from which all (n, 3) points are in the pane."""
    local = points @ axes.T
    slopes = _FILL * half_angles
    # Slide the four sides of the view pyramid inwards until each touches a point.
    upper = (local[:, :2] + slopes * local[:, 2:]).max(axis=0)
    lower = (local[:, :2] - slopes * local[:, 2:]).min(axis=0)
    depth = (local[:, 2].min() + local[:, 2].max()) / 2
    distance = max(float(((upper - lower) / (2 * slopes)).max() - depth), 1e-3)
    return np.append((upper + lower) / 2, depth) @ axes, distance


def centred_on(matrix: Floats, centre: Floats) -> Floats:
    """The (4, 4) world-to-clip `matrix` of a camera that has been shifted by (3,) `centre`."""
    return np.column_stack([matrix[:, :3], matrix[:, 3] - matrix[:, :3] @ centre])


def project(matrix: Floats, points: Floats) -> Floats:
    """(n, 2) positions in a pane, from (0, 0) at its bottom left to (1, 1)."""
    clip = points @ matrix[:, :3].T + matrix[:, 3]
    flat: Floats = (clip[:, :2] / np.maximum(clip[:, 3:], 1e-6) + 1) / 2
    return flat


class Ray(NamedTuple):
    origin: Floats
    direction: Floats  # of length 1

    @classmethod
    def through(cls, matrix: Floats, across: float, up: float) -> "Ray":
        """The line of sight at a place in a pane, from (0, 0) to (1, 1). `matrix` is from world to clip."""
        ends = (
            np.array([(2 * across - 1, 2 * up - 1, depth, 1) for depth in (-1, 1)]) @ np.linalg.inv(matrix).T
        )
        near, far = ends[:, :3] / ends[:, 3:]
        return cls(near, (far - near) / np.linalg.norm(far - near))

    def meets(self, point: Floats, normal: Floats) -> Floats:
        """Where it crosses the plane through `point`."""
        return np.asarray(
            self.origin + self.direction * ((point - self.origin) @ normal) / (self.direction @ normal)
        )
