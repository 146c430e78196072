"""What holds for each row of the table."""

import numpy as np
import pytest

import learning
from learning import SirlError
from learning.encoders import ENCODERS

FEW_STEPS = {
    "sirl": {"epochs": 10},
    "sirl-lstm": {"epochs": 10},
    "vae": {"vae_epochs": 10},
    "sirl-vae": {"epochs": 10, "vae_epochs": 10},
}
TRIPLETS = [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
# Those that learn from simulated preferences or demonstrations refuse a study's data.
every_method = pytest.mark.parametrize(
    "method", [name for name in ENCODERS if "-pref" not in name and name != "bc"]
)


def fit(pool, triplets, method, **options):
    return learning.fit_encoder(pool, triplets, method=method, settings=FEW_STEPS.get(method), **options)


@pytest.fixture(scope="module")
def study(wander, unit_range, ask):
    pool = wander(80, 6, 4)
    return pool, *ask(unit_range(pool[..., 0].mean(axis=1), pool[..., 2].max(axis=1)), ["typical"] * 2, 50)


@every_method
def test_the_same_data_and_seed_give_the_same_embedding(study, method):
    pool, triplets, people = study
    first = fit(pool, triplets, method, participants=people, seed=3).embed(pool)
    renamed = np.array(["zoe", "abe"])[people]
    assert first.shape == (80, 6)
    np.testing.assert_array_equal(
        first, fit(pool, triplets, method, participants=renamed, seed=3).embed(pool)
    )


@every_method
def test_a_trajectory_embeds_alike_alone_and_among_longer_ones(study, wander, method):
    encoder = fit(*study[:2], method)
    unseen = [wander(1, steps, 4, seed=steps)[0] for steps in (1, 2, 6, 11)]
    alone = np.concatenate([encoder.embed([each]) for each in unseen])
    np.testing.assert_allclose(encoder.embed(unseen), alone, atol=1e-4)


@every_method
def test_a_saved_encoder_is_the_same_encoder(study, method, tmp_path):
    pool, triplets, _ = study
    encoder = fit(pool, triplets, method, channel_names=["x", "y", "höhe", "grip"])
    encoder.save(tmp_path / "modèle")
    loaded = learning.load_encoder(tmp_path / "modèle")
    np.testing.assert_array_equal(loaded.embed(pool), encoder.embed(pool))
    assert (loaded.method, loaded.settings, loaded.describe()) == (
        method,
        encoder.settings,
        encoder.describe(),
    )
    assert [path.name for path in tmp_path.glob("*") if path.is_file()] == ["modèle"]


@every_method
@pytest.mark.parametrize("triplets", [TRIPLETS[:1], TRIPLETS, [[0, 1, 2], [1, 2, 0], [2, 0, 1]] * 10])
def test_few_or_contradictory_answers_and_constant_channels_still_tell_trajectories_apart(
    study, method, triplets
):
    pool = np.concatenate([study[0], np.full((80, 6, 2), 7.0)], axis=2).astype(np.float32)
    embeddings = fit(pool, triplets, method).embed(pool)
    assert np.isfinite(embeddings).all()
    assert len(np.unique(embeddings, axis=0)) > 70


@every_method
def test_progress_rises_to_one_and_input_is_left_alone(study, method):
    pool, seen = study[0].astype(np.float32), []
    fit(pool, study[1], method, progress=seen.append).embed(pool)
    assert seen == sorted(seen)
    assert seen[0] >= 0
    assert seen[-1] == 1
    np.testing.assert_array_equal(pool, study[0].astype(np.float32))


@every_method
def test_the_table_says_truly_whether_answers_are_used(study, method):
    pool, triplets, _ = study
    if ENCODERS[method].uses_answers:
        with pytest.raises(SirlError, match="there are none"):
            fit(pool, [], method)
    else:
        np.testing.assert_array_equal(
            fit(pool, [], method).embed(pool), fit(pool, triplets, method).embed(pool)
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"triplets": [[0, 1, 80]]}, "Row 0 of triplets holds 80.* 0 to 79"),
        ({"triplets": [[0, 1, 2], [0, -1, 2]]}, "Row 1 of triplets holds -1"),
        ({"triplets": [[0, 1.5, 2]]}, "whole number"),
        ({"triplets": [[0, 1, 0]]}, "twice"),
        ({"triplets": [[0, 1]]}, r"shape \(answers, 3\)"),
        ({"participants": [1, 2]}, "one per triplet"),
        ({"channel_names": ["x"]}, "1 channel names for 4 channels"),
        ({"method": "fast"}, "Choose from: sirl-fast"),
        ({"seed": -1}, "seed must be"),
        ({"settings": {"margin": 1}}, "margin.*settings are: dimensions"),
        ({"settings": {"dimensions": 0}}, "dimensions = 0"),
        ({"trajectories": np.ones((9, 3, 2))}, "Every channel is constant"),
    ],
)
def test_bad_input_gets_a_message(study, options, message):
    with pytest.raises(SirlError, match=message):
        learning.fit_encoder(**{"trajectories": study[0], "triplets": TRIPLETS} | options)


def test_other_channels_are_refused(study):
    with pytest.raises(SirlError, match="takes 4 channels, not 3"):
        fit(study[0], [], "pca").embed(study[0][..., :3])
