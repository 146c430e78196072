"""What sirl-fast learns when it is told which points people saw, from people who do not suit it."""

import numpy as np
import pytest
from numpy.linalg import norm

import learning
from learning.encoders.fast.inference.averaging import Sampler
from learning.encoders.fast.inference.gaps import Gaps
from learning.encoders.fast.inference.likelihood import Answers, SharedChoices
from learning.encoders.fast.settings import FastSettings
from learning.encoders.memo import Memo
from learning.evaluation import triplet_accuracy
from learning.worlds.jaco import load_pool
from learning.worlds.points import seen_channels

POINTS = {"hand": [1, 2, 3], "cup": [6, 5, 4]}


@pytest.fixture(scope="module")
def pool(wander):
    states = wander(500, 12, 7)
    states[..., 4:] = states[:, :1, 4:]
    return states


@pytest.fixture(scope="module")
def share_of_ceiling(pool, ask):
    """Returns the encoder, and its accuracy on fresh answers from 0 at chance to 1 for the features."""

    def learn(features, each, **options):
        encoder = learning.fit_encoder(pool, *ask(features, each=each), points=POINTS, **options)
        fresh, _ = ask(features, each=300, seed=1)
        judged = (features - features.mean(axis=0)) / features.std(axis=0)
        reached, ceiling = (triplet_accuracy(each, fresh) - 1 / 3 for each in (encoder.embed(pool), judged))
        return encoder, reached / ceiling

    return learn


def test_a_hundred_answers_are_enough_for_whole_paths_and_name_no_stand_in(pool, share_of_ceiling):
    encoder, share = share_of_ceiling(pool[..., 1:4].reshape(len(pool), -1), each=10)
    assert share > 0.9
    assert encoder.describe() == []


def test_timing_and_distances_are_found_and_named_after_the_points(pool, share_of_ceiling, tmp_path):
    hand, cup = pool[..., 1:4], pool[..., [6, 5, 4]]
    features = np.column_stack([hand[..., 2].argmax(axis=1), norm((hand - cup)[..., :2], axis=2).min(axis=1)])
    encoder, share = share_of_ceiling(features, each=60)
    assert share > 0.95
    timing, distance = sorted((line.split(" × ")[1] for line in encoder.describe()), reverse=True)
    assert timing == "time of the greatest height of hand"
    assert distance in (
        "least horizontal distance of hand from cup",
        "least distance between hand and cup seen from above",
    )
    encoder.save(tmp_path / "e")
    loaded = learning.load_encoder(tmp_path / "e")
    np.testing.assert_array_equal(loaded.embed(pool), encoder.embed(pool))
    assert (loaded.describe(), loaded.settings) == (encoder.describe(), encoder.settings)


def test_the_warp_pulls_categories_together(pool, share_of_ceiling):
    middle = pool[..., 1:4].mean(axis=1)
    corners = (middle[:, :2] > 0) + 0.01 * middle[:, :2]
    unwarped, warped = (
        share_of_ceiling(corners, each=50, settings={"without": without})[1]
        for without in (["terms", "warp"], ["terms"])
    )
    assert warped > unwarped + 0.05


def test_a_category_is_found_as_a_threshold_and_named(pool, share_of_ceiling):
    top = pool[..., 3].max(axis=1, keepdims=True)
    encoder, share = share_of_ceiling((top > np.median(top)) + 0.01 * top, each=30)
    assert share > 0.9
    assert "whether greatest" in encoder.describe()[0]


def test_two_tracks_that_matter_only_together_are_found_and_saved(pool, share_of_ceiling, tmp_path):
    x, height = (pool[..., channel] - pool[..., channel].mean() for channel in (1, 3))
    features = np.tanh(3 * (x * height).mean(axis=1, keepdims=True) / (x.std() * height.std()))
    encoder, share = share_of_ceiling(features, each=30)
    assert share > 0.9
    assert "coincidence of high x of hand with high height of hand" in encoder.describe()[0]
    encoder.save(tmp_path / "e")
    np.testing.assert_array_equal(learning.load_encoder(tmp_path / "e").embed(pool), encoder.embed(pool))


def test_a_fit_is_the_same_after_others_have_shared_its_memo(pool, ask):
    triplets, people = ask(pool[..., 1:3].max(axis=1), each=15)
    memo = Memo()
    for answers, settings in ((triplets[:50], {}), (triplets, {"view_columns": 3}), (triplets[:, ::-1], {})):
        learning.fit_encoder(pool, answers, points=POINTS, settings=settings, memo=memo)
    shared, alone = (
        learning.fit_encoder(pool, triplets, people, points=POINTS, memo=each) for each in (memo, None)
    )
    np.testing.assert_array_equal(shared.embed(pool), alone.embed(pool))


def test_a_sample_of_the_answers_sifts_the_views_and_all_of_them_try_one():
    rng = np.random.default_rng(0)
    answers = Answers(
        rng.integers(50, size=(3, 4000)), np.zeros(4000, int), FastSettings(sampled_answers=1000)
    )
    values = rng.normal(size=(5, 50)).astype(np.float32)
    squares = answers.differences(values).swapaxes(0, 1) ** 2
    gaps, expected = (
        Gaps(answers, [values[:2]], lambda: values[2:], room=3),
        [squares[:2].sum(axis=0), *squares[2:]],
    )
    np.testing.assert_allclose(gaps.of(np.arange(4)), expected, rtol=1e-5)
    np.testing.assert_allclose(gaps.slopes(np.ones((3, 4000))), np.sum(expected, axis=(1, 2)), rtol=0.1)


def test_answers_without_a_pattern_give_the_paths_whatever_the_queries_and_the_seed(pool):
    rng = np.random.default_rng(0)
    first, second = (
        learning.fit_encoder(
            pool, rng.permutation(len(pool))[:count].reshape(-1, 3), seed=count, points=POINTS
        ).embed(pool)
        for count in (150, 450)
    )
    np.testing.assert_array_equal(first, second)
    paths = pool[..., 1:4].reshape(len(pool), -1)
    assert np.corrcoef(*(norm(np.diff(each, axis=0), axis=1) for each in (first, paths)))[0, 1] > 0.95


def test_the_sampler_agrees_with_the_exact_posterior_of_one_slot():
    rng, settings = np.random.default_rng(0), FastSettings(slots=1, view_sizes=[1, 2], sweeps=400)
    answers = Answers(np.arange(30).reshape(3, 10), np.zeros(10, int), settings)
    choices, priors = SharedChoices(answers, np.array([0.03])), np.array([0.2, 0.5, 0.3])
    values = rng.normal(0, 0.7, (3, 30)).astype(np.float32)
    gaps = Gaps(answers, [values[:1]], lambda: values[1:], room=2)
    squares = answers.differences(values).swapaxes(0, 1) ** 2
    guesses = [(np.zeros(3), 0.4), *((weight * np.eye(3)[0], 0.3) for weight in (1, 4))]
    slots = [(np.zeros(3), 0.4), *((w * np.eye(3)[k], 0.3 * priors[k]) for w in (1, 4) for k in range(3))]
    weights = np.array([one + other for one, _ in guesses for other, _ in slots])
    chances = np.outer([p for _, p in guesses], [p for _, p in slots]).ravel()
    chances *= np.exp(choices.log_likelihoods(np.tensordot(weights, squares, axes=1)))
    average = Sampler(gaps, np.log(priors), choices).average(rng)
    np.testing.assert_allclose(average.weights, chances @ weights / chances.sum(), atol=0.1)
    assert average.evidence == pytest.approx(np.log(chances.sum() * 3**10), abs=0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": {"hand": [1, 2]}}, r"points\['hand'\] must be 3 different channel indices from 0 to 6"),
        ({"points": {"hand": [1, 2, 7]}}, r"not \[1, 2, 7\]"),
        ({"points": {"hand": "xyz"}}, "channel indices"),
        ({"points": [1, 2, 3]}, "must be a dict"),
        ({"orientations": {"hand": [1, 2, 3]}}, "must be 9"),
        ({"units": ["m"]}, "1 units for 7 channels"),
        ({"settings": {"without": ["tuning"]}}, "Choose from: terms"),
    ],
)
def test_bad_points_get_a_message(pool, options, message):
    with pytest.raises(learning.SirlError, match=message):
        learning.fit_encoder(pool, [[0, 1, 2]], **options)


def test_a_study_passes_only_what_is_in_its_scene():
    seen = seen_channels(load_pool("jaco-study"))
    assert seen["points"] == {"hand": (88, 89, 90), "laptop": (94, 95, 96)}
    assert seen["orientations"] == {"hand": list(range(61, 70))}
    assert [seen["units"][channel] for channel in (0, 7, 70)] == ["rad", "", "m"]


def test_descriptors_that_overflow_are_left_out(pool, ask):
    heights = pool[..., 3].mean(axis=1, keepdims=True)
    encoder = learning.fit_encoder(pool * 1e14, *ask(heights, ["typical"]), points=POINTS)
    assert abs(np.corrcoef(encoder.embed(pool * 1e14)[:, 0], heights[:, 0])[0, 1]) > 0.9
