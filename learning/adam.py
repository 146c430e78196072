"""The training loop of the thesis's networks (A.2). This module imports torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from learning.arrays import Floats, Ints
from learning.errors import SirlError
from learning.layers import Layer
from learning.progress import Progress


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


def train_layers(
    layers: Sequence[Layer],
    inputs: Floats,
    queries: Ints,
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
) -> list[Layer]:
    """Minimise `loss(outputs (batch, shown, outputs), rows (batch,))` over minibatches of `queries`.

    `inputs` is (n, inputs) and `queries` is (m, shown) indices into it.
    """
    device = best_device()
    tensors = [[torch.tensor(part, device=device, requires_grad=True) for part in layer] for layer in layers]
    optimiser = torch.optim.Adam([t for layer in tensors for t in layer], schedule.learning_rate, fused=True)
    decay = torch.optim.lr_scheduler.ExponentialLR(optimiser, schedule.decay)
    shown = torch.tensor(inputs, dtype=torch.float32, device=device)
    indices = torch.tensor(queries, device=device)
    waiting = np.empty(0, dtype=np.intp)
    # Adam's averages for dead units decay into denormal numbers, which some processors handle very slowly.
    torch.set_flush_denormal(True)
    try:
        for step in range(schedule.steps):
            if len(waiting) == 0:
                waiting = rng.permutation(len(queries))
            rows = torch.tensor(waiting[: schedule.batch_size], device=device)
            waiting = waiting[schedule.batch_size :]
            values = shown[indices[rows]]
            for index, (weights, biases) in enumerate(tensors):
                values = (values.relu() if index else values) @ weights + biases
            optimiser.zero_grad()
            torch.autograd.backward(loss(values, rows))
            optimiser.step()
            decay.step()
            if step % 20 == 0:
                progress(step / schedule.steps)
    finally:
        torch.set_flush_denormal(False)
    if not all(t.isfinite().all() for layer in tensors for t in layer):
        raise SirlError("Training diverged. Scale the inputs down or lower the learning_rate setting.")
    return [(weights.detach().cpu().numpy(), biases.detach().cpu().numpy()) for weights, biases in tensors]
