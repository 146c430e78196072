"""Principal components of the flattened trajectories: what the pool alone says, with no answers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from learning.components import principal_directions
from learning.encoders.network import InputSettings, Network, input_stage
from learning.encoders.training_set import TrainingSet
from learning.progress import Progress
from learning.settings import read_settings


def fit(
    data: TrainingSet, given: Mapping[str, Any], rng: np.random.Generator, progress: Progress
) -> tuple[Network, dict[str, Any]]:
    settings = read_settings(InputSettings, given)
    stage = input_stage(data.pool, settings)
    inputs = stage.inputs(data.pool)
    mean = inputs.mean(axis=0, dtype=np.float64).astype(np.float32)
    inputs -= mean
    directions = principal_directions(inputs, settings.dimensions, rng).astype(np.float32)
    layer = (directions, np.zeros(settings.dimensions, np.float32))
    return replace(stage, centre=stage.centre + mean * stage.scale, layers=[layer]), settings.model_dump()
