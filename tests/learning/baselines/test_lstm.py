import numpy as np
import pytest

import learning
from learning import SirlError
from learning.batches import on_device
from learning.encoders.lstm import read_sequences
from learning.evaluation import feature_prediction_error
from learning.trajectories import as_trajectories


@pytest.fixture(scope="module")
def ragged(wander):
    lengths = np.random.default_rng(0).integers(3, 13, 200)
    return [wander(1, steps, 2, seed)[0] for seed, steps in enumerate(lengths)]


def fit(pool, triplets=((0, 1, 2),), times=None, **settings):
    settings = {"epochs": 3, "hidden_units": 16} | settings
    return learning.fit_encoder(pool, triplets, times=times, method="sirl-lstm", settings=settings)


def test_it_learns_length_which_resampling_hides_from_the_flat_network(ragged, unit_range, ask):
    features = unit_range([len(each) for each in ragged], [each[:, 0].mean() for each in ragged])
    triplets = ask(features, ["exact"], 600)[0]
    flat = learning.fit_encoder(
        ragged[:150], triplets[(triplets < 150).all(axis=1)], method="sirl", settings={"epochs": 200}
    )
    lstm = fit(ragged[:150], triplets[(triplets < 150).all(axis=1)], epochs=200)
    errors = [feature_prediction_error(each.embed(ragged[150:]), features[150:]) for each in (lstm, flat)]
    assert errors[0] < 0.1 * features.var(axis=0).mean()
    assert errors[1] > 5 * errors[0]


def test_numpy_computes_what_torch_trained_and_padding_counts_for_nothing(ragged):
    encoder = fit(ragged)
    layers = [(on_device(w[None]), on_device(b[None])) for w, b in encoder.model.layers]
    trained = read_sequences(layers, *map(on_device, encoder.model.sequences(as_trajectories(ragged[:9]))))
    np.testing.assert_allclose(
        np.vstack([encoder.embed([each]) for each in ragged[:9]]), trained.cpu(), atol=1e-5
    )


def test_with_times_the_duration_counts_and_the_sampling_rate_does_not(ragged):
    encoder = fit(ragged, times=[np.arange(len(each)) / 10 for each in ragged])
    lines = [np.linspace((0, 1), (1, -1), steps) for steps in (6, 21, 6)]
    usual, dense, slow = encoder.embed(
        lines, [np.linspace(0, 0.5, 6), np.linspace(0, 0.5, 21), np.linspace(0, 2, 6)]
    )
    np.testing.assert_allclose(usual, dense, atol=1e-5)
    assert np.abs(usual - slow).max() > 1e-3
    with pytest.raises(SirlError, match="Give `times` here too"):
        encoder.embed(lines)


def test_long_trajectories_are_thinned_in_proportion(wander):
    pool = [wander(1, steps, 2)[0] for steps in (1001, 501, 1)]
    assert fit(pool, most_steps=11).model.sequences(as_trajectories(pool))[1].tolist() == [11, 6, 1]


def test_it_survives_saving(ragged, tmp_path):
    encoder = fit(ragged)
    encoder.save(tmp_path / "lstm")
    np.testing.assert_array_equal(
        learning.load_encoder(tmp_path / "lstm").embed(ragged), encoder.embed(ragged)
    )
