"""The training loop, for many networks of one shape at once. This module imports torch.

Each network has its own weights, answers, minibatches and Adam averages. Their losses are only added
up, so no network's gradient depends on another, and a batch of one is the ordinary loop.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import ceil
from typing import Literal, NamedTuple

import numpy as np
import torch

from learning.arrays import Floats, Ints
from learning.errors import SirlError
from learning.layers import Layer
from learning.progress import Progress, part_of

# This applies to the matrix products. Weights, Adam's averages and losses are always in single precision.
Precision = Literal["float32", "bfloat16"]
TensorLayer = tuple[torch.Tensor, torch.Tensor]  # weights (b, inputs, outputs) and biases (b, outputs)
# A processor slows down once a batch outgrows its cache; a GPU is limited only by memory.
WEIGHTS_AT_ONCE = {"cpu": 800_000, "cuda": 64_000_000, "mps": 16_000_000}


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float
    decay: float = 1.0  # factor on the learning rate after each step


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


class Minibatch(NamedTuple):
    """Indexes any (networks, m, ...) tensor of answers, giving (b, rows, ...)."""

    networks: torch.Tensor  # (b, 1)
    rows: torch.Tensor  # (b, rows)


Loss = Callable[[list[TensorLayer], Minibatch], torch.Tensor]


def on_device(array: np.ndarray, precision: Precision | None = None) -> torch.Tensor:
    return torch.tensor(array, dtype=precision and getattr(torch, precision), device=best_device())


def shown_inputs(
    inputs_of: Callable[[Ints], Floats], queries: Ints, precision: Precision
) -> Callable[[Minibatch], torch.Tensor]:
    """Returns a look-up from a minibatch to (b, rows, shown, inputs). `queries` is (networks, m, shown)."""
    shown, places = np.unique(queries, return_inverse=True)
    inputs, indices = on_device(inputs_of(shown), precision), on_device(places.reshape(queries.shape))
    return lambda minibatch: torch.nn.functional.embedding(indices[minibatch], inputs)


def forward(layers: Sequence[TensorLayer], inputs: torch.Tensor) -> torch.Tensor:
    """Applies b networks to (b, ..., inputs), giving (b, ..., outputs) in the precision of `inputs`."""
    values = inputs.flatten(1, -2)
    for index, (weights, biases) in enumerate(layers):
        values = values.relu_() if index else values
        values = torch.baddbmm(biases.to(values.dtype)[:, None], values, weights.to(values.dtype))
    return values.reshape(*inputs.shape[:-1], -1)


def train_together(
    networks: Sequence[Sequence[Layer]],
    loss: Loss,
    answers: int,
    schedule: Schedule,
    rngs: Sequence[np.random.Generator],
    progress: Progress,
) -> list[list[Layer]]:
    """Minimise `loss`, a sum over networks, by Adam on minibatches of each one's `answers` rows."""
    size = sum(weights.size for weights, _ in networks[0])
    count = ceil(len(networks) / max(1, WEIGHTS_AT_ONCE[best_device()] // size))
    trained: list[list[Layer]] = []
    # Adam's averages for dead units decay into denormal numbers, which some processors handle very slowly.
    torch.set_flush_denormal(True)
    try:
        for index, members in enumerate(np.array_split(np.arange(len(networks)), count)):
            rows = _minibatches(answers, schedule.batch_size, [rngs[each] for each in members])
            which = on_device(members[:, None])
            trained += _run_adam(
                [networks[each] for each in members],
                loss,
                (Minibatch(which, each) for each in rows),
                schedule,
                part_of(progress, index, count),
            )
    finally:
        torch.set_flush_denormal(False)
    return trained


def _minibatches(answers: int, size: int, rngs: Sequence[np.random.Generator]) -> Iterator[torch.Tensor]:
    """Yields row indices (b, rows) for ever. Each network gets its answers in a new order on each pass."""
    while True:
        order = on_device(np.stack([rng.permutation(answers) for rng in rngs]))
        yield from order.split(size, dim=1)  # type: ignore[no-untyped-call]
        while answers <= size:  # all of them are in every step, so their order does not matter
            yield order


def _run_adam(
    networks: Sequence[Sequence[Layer]],
    loss: Loss,
    minibatches: Iterator[Minibatch],
    schedule: Schedule,
    progress: Progress,
) -> list[list[Layer]]:
    def stacked(layer: int, part: int) -> torch.Tensor:
        return on_device(np.stack([each[layer][part] for each in networks]), "float32").requires_grad_()

    layers = [(stacked(layer, 0), stacked(layer, 1)) for layer in range(len(networks[0]))]
    optimiser = torch.optim.Adam(chain(*layers), schedule.learning_rate, fused=True)
    for step in range(schedule.steps):
        optimiser.param_groups[0]["lr"] = schedule.learning_rate * schedule.decay**step
        optimiser.zero_grad()
        torch.autograd.backward(loss(layers, next(minibatches)))
        optimiser.step()
        if step % 20 == 0:
            progress(step / schedule.steps)
    if not all(tensor.isfinite().all() for tensor in chain(*layers)):
        raise SirlError("Training diverged. Scale the inputs down or lower the learning_rate setting.")

    def as_array(tensor: torch.Tensor, index: int) -> Floats:
        return tensor[index].detach().cpu().numpy()

    return [[(as_array(w, index), as_array(b, index)) for w, b in layers] for index in range(len(networks))]
