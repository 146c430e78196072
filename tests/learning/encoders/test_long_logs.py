"""Cost follows what a person can see of a trajectory, not the rate at which it was logged."""

import tracemalloc

import numpy as np
import pytest

import learning

METHODS = ["sirl-fast", "pca", "random"]


@pytest.mark.parametrize("method", METHODS)
def test_one_long_run_does_not_pad_the_others(wander, method):
    runs = [*wander(300, 10, 6), wander(1, 50_000, 6)[0]]  # Padded, they would take 720 MB.
    triplets = np.arange(1, 301).reshape(-1, 3)
    tracemalloc.start()
    learning.fit_encoder(runs, triplets, method=method).embed(runs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6


@pytest.mark.parametrize("method", METHODS)
def test_a_faster_logger_changes_neither_the_embedding_nor_the_files_size(wander, ask, tmp_path, method):
    slow, fast = (wander(20, steps, 3) for steps in (2000, 8000))
    slow_times, fast_times = (np.tile(np.linspace(0, 5, len(each[0])), (20, 1)) for each in (slow, fast))
    answers = ask(np.abs(np.diff(slow, axis=1)).sum(axis=(1, 2))[:, None], ["typical"])
    encoder = learning.fit_encoder(slow, *answers, slow_times, method=method, points={"hand": [0, 1, 2]})
    embeddings = encoder.embed(slow, slow_times)
    np.testing.assert_allclose(
        encoder.embed(fast, fast_times), embeddings, atol=0.05 * embeddings.std(axis=0).max()
    )
    encoder.save(tmp_path / "e")
    assert (tmp_path / "e").stat().st_size < 6e6
