"""One person's reward on trajectories as they were recorded, and its file. It needs no study or simulator."""

import os
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, PositiveInt

from learning.arrays import Floats
from learning.encoders.encoder import Encoder, restore_encoder
from learning.errors import SirlError
from learning.model_files import opening_model, write_model
from learning.rewards.linear import LinearReward
from learning.trajectories import Trajectories, TrajectoriesLike, as_trajectories
from learning.worlds.pool import Pool
from learning.worlds.scene import Scene

FORMAT_VERSION = 2
_ENCODER_PREFIX = "encoder:"


class Assessment(NamedTuple):
    scores: (
        Floats  # (n,) in logits: a difference of 1 makes this person choose the better one 73% of the time
    )
    uncertainties: Floats  # (n,) the standard deviation of each score


class Layout(BaseModel):
    """How a pool's trajectories were recorded, and all that is needed to work out the links' poses."""

    scene: Scene
    names: tuple[str, ...]  # every recorded channel
    units: tuple[str, ...]
    constants: dict[
        str, float
    ]  # the channels that are the same throughout the pool, such as a laptop's place
    timed: bool
    steps: PositiveInt | None  # where the pool has no times, and all its trajectories have so many

    @classmethod
    def of(cls, pool: Pool) -> Self:
        joints, lengths = pool.scene.actor.joint_channels.values(), np.unique(np.diff(pool.starts))
        still = zip(pool.recorded_names, pool.states[0], np.ptp(pool.states, axis=0) == 0, strict=True)
        return cls(
            scene=pool.scene,
            names=pool.recorded_names,
            units=pool.recorded_units,
            constants={name: float(value) for name, value, same in still if same and name not in joints},
            timed=pool.row_times is not None,
            steps=int(lengths[0]) if pool.row_times is None and len(lengths) == 1 else None,
        )

    @property
    def varying(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in self.constants)

    def pool_of(self, given: Trajectories) -> Pool:
        """`given` has either the varying channels or all of them."""
        if given.channels not in (len(self.varying), len(self.names)):
            raise SirlError(
                f"This reward takes {len(self.varying)} channels, not {given.channels}: "
                f"{', '.join(self.varying)}."
            )
        if self.timed and not given.timed:
            raise SirlError("This reward was learned on trajectories with times, so it needs theirs too.")
        if self.steps == 1 and given.lengths.max() > 1:
            raise SirlError(
                "This reward was learned on single states. Give each as a trajectory of one step."
            )
        # Participants saw every trajectory of an untimed pool play for the same time, however it was logged.
        if self.steps and (given.timed or (given.lengths != self.steps).any()):
            given = Trajectories(given.flattened(self.steps).reshape(len(given), self.steps, -1))
        rows = _rows(given.runs)
        states = np.empty((len(rows), len(self.names)), np.float32)
        states[:] = [self.constants.get(name, 0) for name in self.names]
        states[:, [self.names.index(each) for each in self._names_for(given.channels)]] = rows
        return Pool(
            states=states,
            starts=np.append(0, given.lengths.cumsum()),
            recorded_names=self.names,
            recorded_units=self.units,
            source_ids=(),
            scene=self.scene,
            meshes={},
            row_times=_rows(given.run_times) if self.timed and given.run_times is not None else None,
        )

    def _names_for(self, channels: int) -> tuple[str, ...]:
        return self.names if channels == len(self.names) else self.varying


def _rows(runs: Floats | list[Floats]) -> Floats:
    return runs.reshape(-1, *runs.shape[2:]) if isinstance(runs, np.ndarray) else np.concatenate(runs)


@dataclass(frozen=True, eq=False)
class PersonalReward:
    """Trajectories are (n, steps, channels) or a list of (steps, channels), with `times` in seconds."""

    layout: Layout
    encoder: Encoder
    linear: LinearReward

    @property
    def channel_names(self) -> tuple[str, ...]:
        """The channels that a trajectory must have, in order. For an arm they are its joints, in radians."""
        return self.layout.varying

    def embed(self, trajectories: TrajectoriesLike, times: TrajectoriesLike | None = None) -> Floats:
        """(n, dimensions)"""
        pools = map(self.layout.pool_of, as_trajectories(trajectories, times).chunks(self._width))
        return np.concatenate([self.encoder.embed(pool.trajectories, pool.times) for pool in pools])

    @property
    def _width(self) -> int:
        return max(len(self.encoder.channel_names), len(self.layout.names))

    def assess(self, trajectories: TrajectoriesLike, times: TrajectoriesLike | None = None) -> Assessment:
        embeddings = self.embed(trajectories, times)
        return Assessment(self.linear.score(embeddings), self.linear.uncertainty(embeddings))

    def score(self, trajectories: TrajectoriesLike, times: TrajectoriesLike | None = None) -> Floats:
        """(n,); higher is better, and the pool's mean is 0."""
        return self.linear.score(self.embed(trajectories, times))

    def uncertainty(self, trajectories: TrajectoriesLike, times: TrajectoriesLike | None = None) -> Floats:
        """(n,) from this person's preferences being few and noisy. The encoder is taken as given."""
        return self.linear.uncertainty(self.embed(trajectories, times))

    def save(self, path: str | os.PathLike[str]) -> None:
        # The encoder's settings hold other participants' weights and lapse rates.
        encoder, arrays = replace(self.encoder, settings={}).stored()
        header: dict[str, Any] = {
            "version": FORMAT_VERSION,
            "layout": self.layout.model_dump(mode="json"),
            "encoder": encoder,
        }
        own = {_ENCODER_PREFIX + name: array for name, array in arrays.items()} | vars(self.linear)
        write_model(path, "reward", header, own)


def read_reward(path: str | os.PathLike[str]) -> PersonalReward:
    with opening_model(path, "reward", FORMAT_VERSION) as (header, arrays):
        linear = LinearReward(arrays.pop("centre"), arrays.pop("weights"), arrays.pop("covariance"))
        of_encoder = {name.removeprefix(_ENCODER_PREFIX): array for name, array in arrays.items()}
        layout = Layout.model_validate(header["layout"])
        reward = PersonalReward(layout, restore_encoder(header["encoder"], of_encoder), linear)
        # Parts that do not fit together should fail here, not in the middle of someone's planner.
        steps = 1 if layout.steps == 1 else 2
        reward.assess(np.ones((1, steps, len(layout.names))), [np.arange(steps)])
    return reward
