import numpy as np
import pytest
import torch

import learning
from learning.encoders.sirl import similarity_loss
from learning.evaluation import triplet_accuracy


def test_similarity_loss_worked_by_hand():
    # The similar two are 4 apart (squared); the odd one is 1 from the first and 5 from the second.
    close_call = [[0.0, 0.0], [2.0, 0.0], [0.0, 1.0]]
    clear = [[0.0, 0.0], [0.0, 0.0], [9.0, 0.0]]
    batch = torch.tensor([close_call, clear, close_call])
    assert similarity_loss(batch, margin=0.1).item() == pytest.approx(2 * (3.1 + 0))
    assert similarity_loss(batch, margin=2).item() == pytest.approx(2 * (5 + 1))


def test_sirl_predicts_fresh_answers_that_its_untrained_network_does_not(wander, unit_range, ask):
    pool = wander(300, 3, 4)
    features = unit_range(pool[..., 1].mean(axis=1))
    (triplets, _), (fresh, _) = ask(features, ["exact"] * 5), ask(features, ["exact"] * 5, seed=1)
    trained = learning.fit_encoder(pool, triplets, method="sirl", settings={"epochs": 300})
    assert triplet_accuracy(trained.embed(pool), fresh) > 0.85
    assert triplet_accuracy(learning.fit_encoder(pool, [], method="random").embed(pool), fresh) < 0.6


def test_an_epoch_can_be_a_full_pass(wander, unit_range, ask):
    pool = wander(50, 3, 2)
    triplets, _ = ask(unit_range(pool[:, 0, 0]), ["exact"], each=130)

    def embedding(**settings):
        return learning.fit_encoder(pool, triplets, method="sirl", settings=settings).embed(pool)

    np.testing.assert_array_equal(embedding(epochs=2, epoch="pass"), embedding(epochs=6))


@pytest.mark.parametrize(("steps", "channels", "width"), [(21, 97, 1024), (9, 3, 128), (1, 9, 512)])
def test_the_network_has_the_width_that_the_thesis_gives_such_inputs(steps, channels, width):
    encoder = learning.fit_encoder(np.zeros((2, steps, channels)), [], method="random")
    shapes = [weights.shape for weights, _ in encoder.model.layers]
    assert shapes == [(steps * channels, width), (width, width), (width, 6)]


@pytest.mark.parametrize("scaling", ["none", "standardise"])
def test_pca_agrees_with_an_exact_decomposition(scaling):
    rng = np.random.default_rng(0)
    flat = 5 + (rng.normal(size=(400, 60)) * 0.8 ** np.arange(60)) @ rng.normal(size=(60, 60))
    pool = flat.reshape(400, 6, 10)
    found = learning.fit_encoder(pool, [], method="pca", settings={"input_scaling": scaling}).embed(pool)
    centred = (flat - flat.mean(axis=0)) / (flat.std(axis=0) if scaling == "standardise" else 1)
    left, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    np.testing.assert_allclose(np.abs(found), np.abs(left * sizes)[:, :6], atol=1e-3)
