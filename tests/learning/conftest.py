import numpy as np
import pytest

from learning.people import SimulatedPerson


@pytest.fixture(scope="session")
def wander():
    """Makes (count, steps, channels) smooth random paths."""

    def make(count, steps, channels, seed=0):
        start, goal, bend = np.random.default_rng(seed).uniform(-1, 1, (3, count, 1, channels))
        phase = np.linspace(0, 1, steps)[:, None]
        return start + phase * (goal - start) + bend * np.sin(np.pi * phase)

    return make


@pytest.fixture(scope="session")
def unit_range():
    """Makes (n, f) features in [0, 1] from columns."""

    def scale(*columns):
        features = np.stack(columns, axis=1).astype(float)
        return (features - features.min(axis=0)) / np.ptp(features, axis=0)

    return scale


@pytest.fixture(scope="session")
def ask():
    """Makes the triplets and participants of a simulated study."""

    def study(features, presets=("typical",) * 10, each=100, seed=0):
        rng, triplets = np.random.default_rng(seed), []
        for number, preset in enumerate(presets):
            queries = [rng.choice(len(features), 3, replace=False) for _ in range(each)]
            person = SimulatedPerson(features, preset, seed=100 * seed + number)
            triplets.append(person.answer_similarity(queries))
        return np.concatenate(triplets), np.repeat(np.arange(len(presets)), each)

    return study
