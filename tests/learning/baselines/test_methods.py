"""Each method learns what it should on a small case."""

import numpy as np
import pytest

import learning
from learning import SirlError
from learning.encoders import preference
from learning.encoders.recipe import PreferenceSet
from learning.encoders.training_set import as_training_set
from learning.evaluation import feature_prediction_error, pair_accuracy
from learning.people import SimulatedPerson
from learning.progress import unreported
from learning.queries.uniform import draw_queries
from learning.rewards.unfrozen import fit_unfrozen

SMALL = {"hidden_units": 32, "dimensions": 2}


def unexplained(embeddings, targets):
    return feature_prediction_error(embeddings, targets) / targets.var(axis=0).mean()


def preferences(features, weights, count, seed=0):
    shown = draw_queries(len(features), 2, count, np.random.default_rng(seed))
    return SimulatedPerson(features, "exact", weights).answer_preference(shown)


def test_the_vae_keeps_what_varies_most_whatever_people_care_about(cloud):
    states, features = cloud
    embeddings = learning.fit_encoder(states, [], method="vae", settings=SMALL | {"vae_epochs": 300}).embed(
        states
    )
    assert unexplained(embeddings, states[:, 0, 6:]) < 0.15
    assert unexplained(embeddings, features) > 0.8


def test_sirl_starts_from_the_vae_and_moves_to_what_people_care_about(cloud, ask):
    (states, features), settings = cloud, SMALL | {"vae_epochs": 100}
    triplets = ask(features, ["exact"], 600)[0]

    def fit(method, **more):
        return learning.fit_encoder(states, triplets, method=method, settings=settings | more).embed(states)

    np.testing.assert_allclose(fit("sirl-vae", epochs=1, learning_rate=1e-9), fit("vae"), atol=1e-4)
    assert unexplained(fit("sirl-vae", epochs=500), features) < 0.15


@pytest.mark.parametrize("name", ["SINGLE", "SINGLE_VAE", "MULTI_10", "MULTI_50_VAE"])
def test_preferences_teach_the_directions_that_their_people_care_about(cloud, name):
    (states, features), recipe = cloud, getattr(preference, name)
    turns, each = (
        np.pi / 4 + np.arange(recipe.choosers) * 2 * np.pi / recipe.choosers,
        1000 // recipe.choosers,
    )
    pairs = [preferences(features, (np.cos(a), np.sin(a)), each, seed) for seed, a in enumerate(turns)]
    data = PreferenceSet(
        **vars(as_training_set(states, [], None, None, None)),
        pairs=np.concatenate(pairs),
        choosers=np.arange(1000) // each,
    )
    settings = SMALL | {"epochs": 600, "learning_rate": 0.01} | ({"vae_epochs": 30} if "VAE" in name else {})
    embeddings = recipe(data, settings, np.random.default_rng(0), unreported)[0].embed(data.pool)
    assert unexplained(embeddings, features @ [[1], [1]]) < 0.15
    across = unexplained(embeddings, features @ [[1], [-1]])
    assert across > 0.6 if recipe.choosers == 1 else across < 0.15


@pytest.mark.parametrize("method", ["single-pref", "single-pref-vae", "multi-pref-10", "multi-pref-50-vae"])
@pytest.mark.parametrize("triplets", [[], [[0, 1, 2]]])
def test_a_study_cannot_supply_simulated_preferences(cloud, method, triplets):
    seen = []
    with pytest.raises(SirlError, match=r"need simulated preferences.*`sirl reproduce` runs them"):
        learning.fit_encoder(cloud[0], triplets, method=method, progress=seen.append)
    assert seen == []


def test_unfreezing_recovers_what_the_encoder_had_thrown_away(cloud):
    states, features = cloud
    encoder = learning.fit_encoder(states, [], method="pca", settings={"dimensions": 2})
    before, settings = encoder.embed(states), {"hidden_units": 16, "epochs": 300, "learning_rate": 0.01}
    pairs = np.array([preferences(features, weights, 500) for weights in ((1, 0), (0, -1))])
    frozen = learning.fit_rewards(before, pairs[:, :200], method="network", settings=settings)
    unfrozen = fit_unfrozen(encoder, states, pairs[:, :200], settings=settings)
    for stiff, free, fresh in zip(frozen, unfrozen, pairs[:, 200:], strict=True):
        assert pair_accuracy(stiff, before, fresh) < 0.7
        assert pair_accuracy(free, states, fresh) > 0.9
    np.testing.assert_array_equal(encoder.embed(states), before)


def test_unfrozen_rewards_take_ties_unequal_lengths_and_times(wander):
    pool = [wander(1, steps, 2, seed=steps)[0] for steps in range(3, 9)]
    times = [np.arange(len(each)) ** 2.0 for each in pool]
    encoder = learning.fit_encoder(pool, [], times=times, method="random")
    settings = {"hidden_units": 16, "epochs": 200}
    (reward,) = fit_unfrozen(encoder, pool, [[[0, 1], [2, 3]]], [[False, True]], times, settings=settings)
    scores = reward.score(pool, times)
    assert scores[0] - scores[1] > 0.5
    assert abs(scores[2] - scores[3]) < 0.05


def test_unfreezing_refuses_what_it_cannot_train(cloud):
    states = cloud[0]
    network = learning.fit_encoder(states, [], method="random")
    with pytest.raises(SirlError, match="sirl-fast is not a network"):
        fit_unfrozen(learning.fit_encoder(states, [[0, 1, 2]]), states, [[[0, 1]]])
    with pytest.raises(SirlError, match=r"shape \(rewards, answers, 2\)"):
        fit_unfrozen(network, states, [[0, 1]])
    with pytest.raises(SirlError, match="holds 300"):
        fit_unfrozen(network, states, [[[0, 300]]])
    with pytest.raises(SirlError, match="takes 8 channels, not 3"):
        fit_unfrozen(network, states[..., :3], [[[0, 1]]])
