"""The thesis's loss and schedule on an LSTM, which A.2.1 suggests for trajectories of unequal length."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import torch
from pydantic import PositiveInt

from learning.batches import Minibatch, TensorLayer, best_device, on_device, train_together
from learning.encoders.network import MOST_STEPS, input_stage
from learning.encoders.recurrent import Recurrent
from learning.encoders.sirl import SirlSettings, similarity_loss, similarity_schedule
from learning.encoders.training_set import TrainingSet
from learning.layers import random_layers
from learning.progress import Progress
from learning.settings import read_settings
from learning.trajectories import Trajectories


class LstmSettings(SirlSettings):
    hidden_units: PositiveInt = 64
    input_scaling: Literal["none", "standardise"] = "standardise"  # large inputs saturate the gates
    precision: Literal["float32"] = "float32"
    most_steps: PositiveInt = 50  # the pool's longest trajectory is thinned to this, and the rest alike


def read_sequences(layers: Sequence[TensorLayer], states: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """`Recurrent.embed` in torch, for a batch of one network."""
    (inwards, bias), (memory, memory_bias), (readout, offset) = ((w[0], b[0]) for w, b in layers)
    # Only the module's computation is used, so it holds no weights and draws no random numbers.
    lstm = torch.nn.LSTM(len(inwards), len(memory), batch_first=True, device="meta")
    weights = {
        "weight_ih_l0": inwards.T.contiguous(),
        "weight_hh_l0": memory.T.contiguous(),
        "bias_ih_l0": bias,
        "bias_hh_l0": memory_bias,
    }
    hidden = torch.func.functional_call(lstm, weights, states)[0]
    own = torch.arange(states.shape[1], device=states.device) < counts[:, None]
    last = hidden.take_along_dim(counts[:, None, None] - 1, dim=1)[:, 0]
    return torch.cat([last, (hidden * own[..., None]).sum(1) / counts[:, None]], dim=1) @ readout + offset


def untrained_lstm(pool: Trajectories, settings: LstmSettings, rng: np.random.Generator) -> Recurrent:
    thinned, hidden = pool.thinned(MOST_STEPS), settings.hidden_units
    clock = thinned.clock()
    gaps = np.diff(clock, axis=1)
    usual = float(np.median(gaps[gaps > 0])) if gaps.any() else 1.0
    interval = max(usual, float(clock.max()) / max(settings.most_steps - 1, 1))
    # Every state counts as a trajectory of one step, so that each channel has one scale at all times.
    states = np.concatenate(list(thinned.runs))[:, None]
    stage = input_stage(Trajectories(states), settings)
    shapes = ([pool.channels, 4 * hidden], [hidden, 4 * hidden], [2 * hidden, settings.dimensions])
    layers = [random_layers(shape, rng)[0] for shape in shapes]
    return Recurrent(pool.timed, interval, stage.centre, stage.scale, layers)


def fit(
    data: TrainingSet, given: Mapping[str, Any], rng: np.random.Generator, progress: Progress
) -> tuple[Recurrent, dict[str, Any]]:
    settings, answers = read_settings(LstmSettings, given), len(data.triplets)
    model = untrained_lstm(data.pool, settings, rng)
    shown, places = np.unique(data.triplets, return_inverse=True)
    states, counts = map(on_device, model.sequences(data.pool.take(shown)))
    triplets = on_device(places.reshape(1, -1, 3))

    def loss(layers: list[TensorLayer], minibatch: Minibatch) -> torch.Tensor:
        rows = triplets[minibatch].flatten()
        embeddings = read_sequences(layers, states[rows], counts[rows])
        return similarity_loss(embeddings.reshape(-1, 3, settings.dimensions), settings.margin)

    trained = train_together(
        [model.layers], loss, answers, similarity_schedule(settings, answers), [rng], progress
    )
    return replace(model, layers=trained[0]), settings.model_dump() | {"device": best_device()}
