"""An LSTM over a trajectory's own length, in NumPy, so that using one needs no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.shapes import require_shape
from learning.errors import SirlError
from learning.layers import Layer
from learning.probability import logistic
from learning.trajectories import Trajectories

_LAYERS = ("input", "memory", "readout")
# Resampling may multiply the number of values by at most the first of these. An input counts as having at
# least the second number of values. Together they stop a wrong unit of time from filling the memory.
_MOST_GROWTH, _FEWEST_VALUES = 100, 5000


@dataclass(frozen=True)
class Recurrent:
    """The embedding is linear in the last and the mean hidden state, so the LSTM needs no long memory."""

    timed: bool  # whether `interval` is in seconds, or else in steps
    interval: float  # between the states that it reads; a longer trajectory gives more of them
    centre: Floats  # (channels,)
    scale: Floats  # (channels,)
    # (channels, 4 h) and (h, 4 h) in torch's order of gates, and (2 h, dimensions).
    layers: Sequence[Layer]
    kind = "lstm"

    def sequences(self, trajectories: Trajectories) -> tuple[Floats, Ints]:
        """Scaled states (n, steps, channels) from start to end, padded with zeros, and their counts (n,)."""
        if self.timed and not trajectories.timed:
            raise SirlError("This encoder was trained on trajectories with times. Give `times` here too.")
        if not self.timed:
            trajectories = Trajectories(trajectories.runs)
        durations = trajectories.thinned(2).clock()[:, -1]
        values = max(trajectories.lengths.sum() * trajectories.channels, _FEWEST_VALUES)
        most_states = _MOST_GROWTH * values / (len(durations) * trajectories.channels)
        if not durations.max() < most_states * self.interval:
            unit = "s" if self.timed else "steps"
            raise SirlError(
                f"This encoder reads a state every {self.interval:.3g} {unit}, which is far too often for a "
                f"trajectory of {durations.max():.3g} {unit}. Check the unit of the times."
            )
        counts = np.ceil(durations / self.interval - 1e-6).astype(np.intp) + 1
        states = np.zeros((len(counts), counts.max(), trajectories.channels), np.float32)
        for count in np.unique(counts).tolist():
            alike = np.flatnonzero(counts == count)
            resampled = trajectories.take(alike).flattened(count).reshape(len(alike), count, -1)
            states[alike, :count] = (resampled - self.centre) / self.scale
        return states, counts

    def embed(self, trajectories: Trajectories) -> Floats:
        states, counts = self.sequences(trajectories)
        (inwards, bias), (memory, memory_bias), (readout, offset) = self.layers
        hidden, cell, total = np.zeros((3, len(states), len(memory)), np.float32)
        for step in range(states.shape[1]):
            going = counts > step
            gates = states[going, step] @ inwards + bias + hidden[going] @ memory + memory_bias
            admit, keep, news, emit = np.split(gates, 4, axis=1)
            cell[going] = logistic(keep) * cell[going] + logistic(admit) * np.tanh(news)
            hidden[going] = logistic(emit) * np.tanh(cell[going])
            total[going] += hidden[going]
        return np.asarray(np.hstack([hidden, total / counts[:, None]]) @ readout + offset)

    def describe(self, channel_names: Sequence[str]) -> list[str]:
        return []

    def stored(self) -> tuple[dict[str, Any], Mapping[str, Floats]]:
        arrays = {"centre": self.centre, "scale": self.scale}
        for name, (weights, biases) in zip(_LAYERS, self.layers, strict=True):
            arrays |= {f"{name}.weights": weights, f"{name}.biases": biases}
        return {"timed": self.timed, "interval": self.interval}, arrays


def restore(layout: Mapping[str, Any], arrays: Mapping[str, Floats]) -> Recurrent:
    layers = [(arrays[f"{name}.weights"], arrays[f"{name}.biases"]) for name in _LAYERS]
    channels, hidden, dimensions = arrays["centre"].size, len(layers[1][0]), layers[2][1].size
    shapes = (channels, 4 * hidden), (hidden, 4 * hidden), (2 * hidden, dimensions)
    for name in ("centre", "scale"):
        require_shape(arrays[name], channels)
    for (weights, biases), (inputs, outputs) in zip(layers, shapes, strict=True):
        require_shape(weights, inputs, outputs)
        require_shape(biases, outputs)
    return Recurrent(layout["timed"], float(layout["interval"]), arrays["centre"], arrays["scale"], layers)
