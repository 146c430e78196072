"""The fixed set of trajectories that a study draws from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats, Ints
from learning.worlds.clip import Clip
from learning.worlds.kinematics import base_rotation, link_frames
from learning.worlds.scene import Scene
from learning.worlds.solids.meshes import Mesh

_ROWS_AT_ONCE = 4096  # keeps the kinematics' intermediate arrays in the processor's cache


class Trajectory(NamedTuple):
    """One trajectory as it is recorded, in a pool or not."""

    states: Floats  # (steps, recorded channels)
    times: Floats | None  # (steps,), s since its start


@dataclass(frozen=True, eq=False)
class Pool:
    """Recorded channels, one trajectory after another. Link poses are derived from them on demand."""

    states: Floats  # (rows, recorded channels)
    starts: Ints  # (n + 1,): trajectory i is rows starts[i]:starts[i + 1]
    recorded_names: tuple[str, ...]
    recorded_units: tuple[str, ...]
    source_ids: tuple[str, ...]  # (n,)
    scene: Scene
    meshes: dict[str, Mesh] = field(repr=False)
    row_times: Floats | None = None  # (rows,), s since the trajectory's start
    features: Floats | None = None  # (n, f) true features in [0, 1]; for scoring only
    feature_names: tuple[str, ...] = ()
    task: str | None = None  # a row of `task.TASKS`, where a policy can act in this world
    clips: tuple[Clip, ...] = field(default=(), repr=False)  # (n,), where participants see video
    clip_folder: Path | None = None  # where the clips are on this computer; it is never stored

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def noun(self) -> str:
        """The word for one member of the pool: a state if each has a single step, else a trajectory."""
        return "state" if len(self.states) == len(self) else "trajectory"

    def rows(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index + 1])

    def trajectory(self, index: int) -> Trajectory:
        rows = self.rows(index)
        return Trajectory(self.states[rows], None if self.row_times is None else self.row_times[rows])

    def holding(self, trajectories: Sequence[Trajectory]) -> "Pool":
        """A pool of other trajectories, in the same scene and with the same channels."""
        times = [each.times for each in trajectories if each.times is not None]
        return Pool(
            states=np.concatenate([each.states for each in trajectories], dtype=self.states.dtype),
            starts=np.cumsum([0, *(len(each.states) for each in trajectories)]),
            recorded_names=self.recorded_names,
            recorded_units=self.recorded_units,
            source_ids=("",) * len(trajectories),
            scene=self.scene,
            meshes=self.meshes,
            row_times=np.concatenate(times) if times else None,
        )

    def named(self, states: Floats) -> dict[str, Floats]:
        """The columns of (rows, recorded channels) states by name, as kinematics takes them."""
        return dict(zip(self.recorded_names, np.ascontiguousarray(states.T), strict=True))

    def states_at(self, index: int, fractions: Floats) -> Floats:
        """(k, recorded channels) at fractions of a trajectory's duration, linear between its steps."""
        states = self.states[self.rows(index)]
        times = np.arange(len(states)) if self.row_times is None else self.row_times[self.rows(index)]
        return np.column_stack([np.interp(fractions * times[-1], times, column) for column in states.T])

    def chunks(self) -> Iterator[dict[str, Floats]]:
        """All rows in order, as `named` gives them, a few thousand at a time."""
        for start in range(0, len(self.states), _ROWS_AT_ONCE):
            yield self.named(self.states[start : start + _ROWS_AT_ONCE])

    @property
    def channel_names(self) -> list[str]:
        """What learners see: joints, row-major link rotations, link positions, then all the rest."""
        return [name for name, _ in self._learned(self.named(self.states[:1]))]

    @property
    def points(self) -> dict[str, tuple[int, int, int]]:
        """The places that a participant can see, each as the indices of its x, y and z in `channel_names`.

        They are in metres in the world frame, with z up. The traced point comes first, then any further
        traced points, then the objects that are drawn. A place without three such channels is left out.
        """
        scene, index_of = self.scene, {name: index for index, name in enumerate(self.channel_names)}
        places = {}
        for point in scene.traced_points:
            body, link = scene.body(point.body), point.link
            if body.position_channels and link == body.links[0].name:
                places[point.name] = body.position_channels
            else:
                places[point.name] = (f"{link}_x", f"{link}_y", f"{link}_z")
        for body in scene.objects:
            if body.position_channels and any(each.shapes for each in body.links):
                places.setdefault(body.name, body.position_channels)
        return {
            name: (index_of[x], index_of[y], index_of[z])
            for name, (x, y, z) in places.items()
            if {x, y, z} <= index_of.keys()
        }

    @cached_property
    def trajectories(self) -> Floats | list[Floats]:
        """(n, steps, channels) in the order of `channel_names`; a list where lengths differ."""
        rows = np.empty((len(self.states), len(self.channel_names)), np.float32)
        for number, channels in enumerate(self.chunks()):
            block = np.array([values for _, values in self._learned(channels)]).T
            rows[number * _ROWS_AT_ONCE :][: len(block)] = block
        return self._by_trajectory(rows)

    @property
    def times(self) -> Floats | list[Floats] | None:
        """Seconds for each step of `trajectories`, where the pool has them."""
        return None if self.row_times is None else self._by_trajectory(self.row_times)

    def _by_trajectory(self, rows: Floats) -> Floats | list[Floats]:
        if np.ptp(np.diff(self.starts)) == 0:
            return rows.reshape(len(self), -1, *rows.shape[1:])
        return np.split(rows, self.starts[1:-1])

    def _learned(self, channels: dict[str, Floats]) -> Iterator[tuple[str, Floats]]:
        """Each (rows,) channel that learners see. Equal poses give equal values, however recorded."""
        scene = self.scene
        joints = [name for name in scene.actor.joint_channels.values() if name not in scene.hidden_channels]
        for name in joints:
            if name in scene.periodic_channels:
                yield f"{name}_cos", np.cos(channels[name])
                yield f"{name}_sin", np.sin(channels[name])
            else:
                yield name, channels[name]
        frames = link_frames(scene.actor, channels)
        for link in scene.posed_links:
            yield from _entries(link, frames[link].rotation)
        for link in scene.posed_links:
            yield from zip((f"{link}_{axis}" for axis in "xyz"), frames[link].position.T, strict=True)
        quaternions = {name for body in scene.bodies for name in body.quaternion_channels or ()}
        left_out = {*joints, *quaternions, *scene.hidden_channels}
        yield from (each for each in channels.items() if each[0] not in left_out)
        for body in scene.bodies:
            if body.quaternion_channels:  # as a matrix, since q and -q are the same turn
                yield from _entries(body.name, base_rotation(body, channels))


def _entries(owner: str, rotations: Floats) -> Iterator[tuple[str, Floats]]:
    for row, column in product(range(3), repeat=2):
        yield f"{owner}_r{row}{column}", rotations[:, row, column]
