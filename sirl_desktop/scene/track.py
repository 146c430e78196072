"""One trajectory on the stage: its timing, and the aids that make its path readable."""

from collections.abc import Collection

import numpy as np

from learning.arrays import Floats
from learning.worlds.pool import Pool, Trajectory
from learning.worlds.solids.meshes import Mesh, cylinder, lathe, merge, sphere, towards, tube
from sirl_desktop.scene.stage import Painted, Stage
from sirl_desktop.study.script.phases import Aid

# Okabe and Ito's blue, vermilion and bluish green, which stay apart in every kind of colour blindness.
PANE_COLOURS = ("#0072b2", "#d55e00", "#009e73")
_DEFAULT_SECONDS = 4.0
_SAMPLES = 61
_HEIGHT_LINES, _ARROWS, _PINS = 13, (0.27, 0.52, 0.77), 9
_INK, _TRAIL = (0.1, 0.1, 0.13), (0.55, 0.53, 0.62)
_CONE = lathe([(0, 0), (1, 0), (1, 0), (0, 2.3)], 10)


def rgb(colour: str) -> Floats:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255


class Track:
    def __init__(
        self,
        stage: Stage,
        trajectory: int,
        colour: str,
        aids: Collection[Aid],
        seconds: float | None = None,
        pool: Pool | None = None,
        before: Floats | None = None,
    ) -> None:
        """A `pool` must have the stage's scene. `before` (k, 3) is a path to draw faintly."""
        self.trajectory, self.colour, self.aids = trajectory, rgb(colour), aids
        self.pool, self._colour = (pool := pool or stage.pool), colour
        steps = len(pool.states[pool.rows(trajectory)])
        recorded = (
            _DEFAULT_SECONDS if pool.row_times is None else float(pool.row_times[pool.rows(trajectory)][-1])
        )
        self.seconds = 0.0 if steps == 1 else seconds or recorded
        poses = stage.poses(pool.states_at(trajectory, np.linspace(0, 1, max(_SAMPLES, min(steps, 300)))))
        self._centres = stage.centres(poses)
        self.framed = stage.action_points(poses[::3])  # world frame
        self.framed_about_centre = stage.action_points(poses[::3], self._centres[::3])
        self.moving = np.ptp(poses, axis=0).any(axis=(1, 2))  # (links,)
        self.path: Floats = poses[:, stage.traced, :3, 3]  # (samples, 3), world frame
        size = stage.size
        if stage.scene.camera == "centred":  # a long trajectory is seen from further away
            size = max(size, float(np.ptp(self.framed, axis=0).max()))
        self.radius = 0.0065 * size

        paths = [poses[:, number, :3, 3] for number in stage.with_paths]
        casters = [mesh for path in paths for mesh in self._line(path, self.radius)]
        parts: list[tuple[Mesh, Floats]] = []
        if "path" in aids:
            parts += [(mesh, self.colour) for mesh in casters]
            for number in stage.trailed:
                trail = self._line(poses[:, number, :3, 3], 0.5 * self.radius)
                parts += [(mesh, np.array(_TRAIL)) for mesh in trail]
        if before is not None:
            parts += [(mesh, np.array(_TRAIL)) for mesh in self._line(before, 0.4 * self.radius)]
        for path in paths if "height_lines" in aids else ():
            if steps == 1:
                parts += [(mesh, self.colour) for mesh in self._plumb_line(stage, path[0])]
            else:
                lines = [self._height_line(stage, point) for point in _spaced(path, _HEIGHT_LINES)]
                parts += [(mesh, 0.7 * self.colour + 0.3) for mesh in lines]
        if "tilt" in aids and stage.scene.upright_axis:
            ups = poses[:, stage.traced, :3, :3] @ np.array(stage.scene.upright_axis)
            pins = zip(_spaced(self.path, _PINS), _spaced(ups, _PINS), strict=True)
            parts += [(self._pin(point, up), np.array(_INK)) for point, up in pins]
        for number in stage.plumbed:
            parts += [(mesh, np.array(_INK)) for mesh in self._plumb_line(stage, poses[0, number, :3, 3])]
        state = pool.named(pool.states[pool.rows(trajectory)])
        for arrow in stage.scene.arrows if steps == 1 else ():
            reach = arrow.scale * np.concatenate([state[name] for name in arrow.channels])
            for mesh in self._arrow(stage, self.path[0], reach):
                self.framed = np.vstack([self.framed, mesh.vertices])
                parts.append((mesh, np.array(arrow.colour)))
                casters = [*casters, mesh]  # its shadow tells towards the viewer from down
        self.solid = Painted.of(parts) if parts else None
        # The shadow is an aid of its own, so it is there even where the path is not.
        self.shadow = Painted.of([(merge(casters), self.colour)]) if "shadow" in aids else None

    def reshaped(self, stage: Stage, trajectory: Trajectory, before: Floats | None) -> "Track":
        """Another movement in this one's place. The camera stays as it is, or a drag would chase itself."""
        track = Track(
            stage, 0, self._colour, self.aids, self.seconds, stage.pool.holding([trajectory]), before
        )
        track.framed, track.framed_about_centre = self.framed, self.framed_about_centre
        track._centres = self._centres
        return track

    def state(self, seconds: float) -> Floats:
        """The (1, recorded channels) state at that moment of the playback."""
        return self.pool.states_at(self.trajectory, np.array([self._fraction(seconds)]))

    def centre(self, seconds: float) -> Floats:
        """The (3,) shift of this track's own camera at that moment of the playback."""
        fractions = np.linspace(0, 1, len(self._centres))
        return np.array([np.interp(self._fraction(seconds), fractions, axis) for axis in self._centres.T])

    def _fraction(self, seconds: float) -> float:
        return min(seconds / self.seconds, 1.0) if self.seconds else 1.0

    def _line(self, path: Floats, radius: float) -> list[Mesh]:
        """A ball at the start, a tube, and arrowheads. It is a tube because line width is not portable."""
        moved = np.linalg.norm(np.diff(path, axis=0), axis=1) > 1e-3 * radius
        path = path[np.append(True, moved)]
        ball = sphere(2.3 * radius, 10).placed(path[0])
        if len(path) < 2:
            return [ball]
        meshes = [tube(path, radius, 8)]
        if "direction" in self.aids:
            meshes.append(ball)
            for fraction, width in (*((each, 2.0) for each in _ARROWS), (1.0, 2.8)):
                step = max(1, round(fraction * (len(path) - 1)))
                heading = towards(path[step] - path[step - 1])
                meshes.append(_CONE.scaled(width * radius).placed(path[step], heading))
        return meshes

    def _height_line(self, stage: Stage, point: Floats) -> Mesh:
        foot = stage.dropped(point)
        return cylinder(0.26 * self.radius, abs(point[2] - foot[2]), 5).placed((point + foot) / 2)

    def _plumb_line(self, stage: Stage, point: Floats) -> list[Mesh]:
        foot = cylinder(2 * self.radius, 0.5 * self.radius, 16).placed(stage.dropped(point))
        return [self._height_line(stage, point), foot]

    def _arrow(self, stage: Stage, start: Floats, reach: Floats) -> list[Mesh]:
        """An arrow of the true length, so a short one is all head and shrinks to nothing."""
        length = float(np.linalg.norm(reach))
        if length < 0.1 * self.radius:
            return []
        head = min(length, 6 * self.radius)
        neck, shaft, barb = length - head, 0.17 * head, 0.48 * head
        profile = [(0, 0), (shaft, 0), (shaft, neck), (barb, neck), (barb, neck), (0, length)]
        # One that would go through the ground slides back along itself, so that its head shows.
        room = max(start[2] - stage.ground, 0)
        if -reach[2] > room:
            start = start - reach * (1 + room / reach[2])
        return [lathe(profile, 12).placed(start, towards(reach))]

    def _pin(self, point: Floats, up: Floats) -> Mesh:
        profile = np.array([(0.45, 0), (0.45, 9), (0.45, 9), (1.3, 9), (1.3, 9), (0, 12.5)]) * self.radius
        return lathe(profile, 6).placed(point, towards(up))


def _spaced(samples: Floats, count: int) -> Floats:
    """Picks samples evenly in time, so that their average is the trajectory's average."""
    chosen: Floats = samples[np.linspace(0, len(samples) - 1, count).round().astype(int)]
    return chosen
