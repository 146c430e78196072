import numpy as np
import pytest


@pytest.fixture(scope="session")
def cloud():
    """300 states of 8 channels. People care about channels 0 and 1; channels 6 and 7 vary the most."""
    states = np.random.default_rng(0).random((300, 1, 8))
    return states * [1, 1, 1, 1, 1, 1, 4, 4], states[:, 0, :2]
