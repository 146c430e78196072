"""A network over the flattened trajectory: the model behind `sirl`, `random` and `pca`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

from learning.arrays import Floats
from learning.encoders.shapes import require_shape
from learning.layers import Layer, apply_layers, random_layers
from learning.settings import Settings
from learning.trajectories import Trajectories

# A viewer takes in no more than this of a trajectory, however fast it was logged.
MOST_STEPS = 100
MOST_INPUTS = 10_000  # With 1024 hidden units, so many take 41 MB.


class InputSettings(Settings):
    dimensions: PositiveInt = 6
    input_scaling: Literal["none", "standardise"] = "none"


class NetworkSettings(InputSettings):
    hidden_units: PositiveInt | None = None  # by default the thesis's width for an input of this size


@dataclass(frozen=True)
class Network:
    steps: int  # trajectories are resampled to this length
    centre: Floats  # (steps * channels,)
    scale: Floats  # (steps * channels,)
    layers: Sequence[Layer]
    kind = "network"

    def inputs(self, trajectories: Trajectories) -> Floats:
        """(n, steps * channels), scaled."""
        require_shape(self.centre, self.steps * trajectories.channels)  # before a file's `steps` takes memory
        inputs = trajectories.flattened(self.steps) - self.centre
        inputs /= self.scale
        return inputs

    def embed(self, trajectories: Trajectories) -> Floats:
        return apply_layers(self.layers, self.inputs(trajectories))

    def describe(self, channel_names: Sequence[str]) -> list[str]:
        return []

    def stored(self) -> tuple[dict[str, Any], Mapping[str, Floats]]:
        arrays = {"centre": self.centre, "scale": self.scale}
        for index, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights.{index}": weights, f"biases.{index}": biases}
        return {"steps": self.steps, "layers": len(self.layers)}, arrays


def restore(layout: Mapping[str, Any], arrays: Mapping[str, Floats]) -> Network:
    layers = [(arrays[f"weights.{index}"], arrays[f"biases.{index}"]) for index in range(layout["layers"])]
    width = arrays["centre"].size
    require_shape(arrays["scale"], width)
    for weights, biases in layers:
        require_shape(weights, width, biases.size)
        require_shape(biases, width := biases.size)
    return Network(int(layout["steps"]), arrays["centre"], arrays["scale"], layers)


def input_stage(pool: Trajectories, settings: InputSettings) -> Network:
    """A network with no layers yet, which resamples and scales trajectories like those of `pool`."""
    steps = min(int(np.median(pool.lengths)), MOST_STEPS, max(2, MOST_INPUTS // pool.channels))
    size = steps * pool.channels
    if settings.input_scaling == "none":
        return Network(steps, np.zeros(size, np.float32), np.ones(size, np.float32), [])
    inputs = pool.flattened(steps)
    centre, spread = inputs.mean(axis=0, dtype=np.float64), inputs.std(axis=0, dtype=np.float64)
    # An input that varies by rounding alone must not be blown up to the size of the others.
    scale = np.where(spread > 1e-6 * np.abs(centre) + 1e-12, spread, 1)
    return Network(steps, centre.astype(np.float32), scale.astype(np.float32), [])


def untrained_network(
    pool: Trajectories, settings: NetworkSettings, rng: np.random.Generator
) -> tuple[Network, dict[str, Any]]:
    """The network of A.2.1 with random weights, and the settings with its width filled in."""
    stage = input_stage(pool, settings)
    inputs = len(stage.centre)
    # The thesis has 512 units for states, 128 for GridRobot's 19 inputs and 1024 for the Jaco's 2037.
    hidden = settings.hidden_units or (1024 if inputs > 256 else 512 if stage.steps == 1 else 128)
    layers = random_layers([inputs, hidden, hidden, settings.dimensions], rng)
    used = settings.model_dump() | {"hidden_units": hidden}
    return Network(stage.steps, stage.centre, stage.scale, layers), used
