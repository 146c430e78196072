"""The thesis's Random baseline (4.1.2): its network, never trained."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from learning.encoders.network import Network, NetworkSettings, untrained_network
from learning.encoders.training_set import TrainingSet
from learning.progress import Progress
from learning.settings import read_settings


def fit(
    data: TrainingSet, given: Mapping[str, Any], rng: np.random.Generator, progress: Progress
) -> tuple[Network, dict[str, Any]]:
    return untrained_network(data.pool, read_settings(NetworkSettings, given), rng)
