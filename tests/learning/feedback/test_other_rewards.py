import numpy as np
import pytest

from learning import SirlError, fit_reward
from learning.people import SimulatedPerson
from learning.people.demonstrator import demonstrate
from learning.queries.uniform import draw_queries
from learning.rewards.demonstrations import DEMONSTRATOR_SPREAD, MARGIN_PENALTY, fit_from_demonstrations
from learning.rewards.few_shot import meta_train
from learning.rewards.gaussian_process import laplace_margins
from learning.rewards.mixtures import Prior, fit_mixture, laplace_posterior

POINTS = np.random.default_rng(0).random((400, 4))


def person(weights=None, seed=0):
    return SimulatedPerson(POINTS, "typical", weights, seed)


def answers(who, count, seed=0):
    return who.answer_preference(draw_queries(len(POINTS), 2, count, np.random.default_rng(seed)))


def agreement(reward, who):
    scores = reward.score(POINTS)
    return np.mean((scores[:, None] > scores) == (who.rewards[:, None] > who.rewards))


def test_a_gaussian_process_with_a_linear_kernel_is_the_linear_posterior():
    rng = np.random.default_rng(0)
    differences, labels = rng.normal(size=(30, 3)), rng.choice([0.5, 1], 30)
    mean, covariance, evidence = laplace_posterior(
        differences[None], labels[None], np.zeros((1, 3)), np.eye(3)[None]
    )
    alpha, explained, found = laplace_margins(differences @ differences.T, labels)
    assert differences.T @ alpha == pytest.approx(mean[0, 0], abs=1e-3)
    assert np.eye(3) - differences.T @ explained @ differences == pytest.approx(covariance[0, 0], abs=2e-3)
    assert found == pytest.approx(evidence.item(), abs=0.02)


def test_the_gaussian_process_finds_a_peak_and_loses_little_on_a_slope():
    peaked = SimulatedPerson(-((POINTS[:, :1] - 0.5) ** 2), "typical", [1])
    for who, least_gain in ((peaked, 0.2), (person(), -0.03)):
        pairs = answers(who, 150)
        curved, straight = (
            fit_reward(POINTS, pairs, method=each) for each in ("gaussian-process", "bayes-linear")
        )
        assert agreement(curved, who) > agreement(straight, who) + least_gain


def test_the_gaussian_process_is_surer_of_what_it_was_asked():
    reward = fit_reward(POINTS, [[0, 1], [1, 0]] * 20, method="gaussian-process")
    covariance = reward.joint(POINTS[:4])[1]
    asked, other = (np.array(sign) @ covariance @ sign for sign in ([1, -1, 0, 0], [0, 0, 1, -1]))
    assert asked == pytest.approx(4 / 40, rel=0.1)  # 40 even answers, each with an information of 1/4
    assert other > 10 * asked
    assert reward.uncertainty(POINTS)[:4] ** 2 == pytest.approx(covariance.diagonal())


def test_a_prior_with_a_mean_gives_the_posterior_on_a_grid():
    points, pairs, grid = (
        np.array([[1.0], [0]]),
        np.array([[0, 1]] * 5 + [[1, 0]] * 25),
        np.linspace(-9, 30, 9001),
    )
    priors = [Prior(1, np.array([20.0]), np.array([[100.0]])), Prior(3, np.array([-1.0]), np.array([[0.25]]))]
    density = sum(
        p.share * np.exp(-((grid - p.mean) ** 2) / 2 / p.covariance[0]) / p.covariance[0] ** 0.5
        for p in priors
    )
    density *= np.exp(-5 * np.logaddexp(0, -grid) - 25 * np.logaddexp(0, grid))
    [reward] = fit_mixture(priors, points, pairs[None], np.zeros((1, 30), bool))
    assert reward.weights.item() == pytest.approx(density @ grid / density.sum(), abs=0.03)


def test_few_shot_with_nobody_earlier_is_the_linear_reward():
    pairs = answers(person(), 20)
    alone = fit_reward(POINTS, pairs, method="few-shot", settings={"earlier": []})
    np.testing.assert_allclose(alone.score(POINTS), fit_reward(POINTS, pairs).score(POINTS), atol=0.02)


def test_few_shot_helps_a_familiar_taste_and_yields_to_a_new_one():
    tastes = [[1, 1, 0, 0], [-1, -1, 0, 0]]  # their mean is no taste at all
    settings = {"earlier": [(answers(person(tastes[k % 2], k), 60, k), None) for k in range(6)]}
    gains = []
    for seed in range(10, 20):
        pairs = answers(who := person(tastes[seed % 2], seed), 10, seed)
        helped = fit_reward(POINTS, pairs, method="few-shot", settings=settings)
        gains.append(agreement(helped, who) - agreement(fit_reward(POINTS, pairs), who))
    assert np.mean(gains) > 0.08
    stranger = person([0, 0, 1, -1])
    assert (
        agreement(fit_reward(POINTS, answers(stranger, 80), None, "few-shot", settings=settings), stranger)
        > 0.88
    )


def test_meta_training_learns_whether_tastes_recur():
    def share_of_the_familiar(people):
        priors = meta_train(POINTS, [(answers(who, 200), np.zeros(200, bool)) for who in people])
        return sum(each.share for each in priors if each.mean.any()) / sum(each.share for each in priors)

    assert share_of_the_familiar([person([1, 0, 0, 0], seed) for seed in range(8)]) > 0.7
    assert share_of_the_familiar([person(sign * axis) for axis in np.eye(4) for sign in (1, -1)]) < 0.2


def test_maximum_entropy_matches_the_demonstrations_features_up_to_its_prior():
    points, marked = np.array([[-1.0], [1]]), [1, 1, 1, 0]
    weight = fit_from_demonstrations(points, marked).weights.item()
    assert 2 - 4 * np.tanh(weight) == pytest.approx(weight / DEMONSTRATOR_SPREAD**2, abs=0.01)


def test_maximum_margin_is_the_least_weight_that_wins_by_the_distance():
    assert MARGIN_PENALTY < 2  # or slack would be cheaper
    scores = fit_from_demonstrations([[-1.0], [1]], [1], "max-margin").score([[-1.0], [1]])
    assert scores[1] - scores[0] == pytest.approx(2, abs=0.07)


@pytest.mark.parametrize("method", ["max-entropy", "max-margin"])
def test_five_demonstrations_are_well_above_chance_and_no_answer_counts(method):
    found = []
    for seed in range(8):
        marked = demonstrate(who := person(seed=seed), 5, np.random.default_rng(seed))
        reward = fit_reward(
            POINTS, answers(who, 30)[:, ::-1], None, method, settings={"demonstrations": marked}
        )
        assert (reward.score(POINTS) == fit_from_demonstrations(POINTS, marked, method).score(POINTS)).all()
        found.append(agreement(reward, who))
    assert np.mean(found) > 0.75


def test_demonstrations_lead_until_the_answers_contradict_them():
    shown, who = person([1, -1, 0, 0]), person([-1, 1, 0, 0])
    settings = {"demonstrations": demonstrate(shown, 5, np.random.default_rng(0))}
    assert (
        agreement(fit_reward(POINTS, [[0, 1]], [True], "max-entropy-prior", settings=settings), shown) > 0.8
    )
    assert (
        agreement(fit_reward(POINTS, answers(who, 60), None, "max-entropy-prior", settings=settings), who)
        > 0.88
    )


SETTINGS = {
    "gaussian-process": {},
    "few-shot": {"earlier": [(answers(person(seed=seed), 30), None) for seed in range(3)]},
    **{
        method: {"demonstrations": [1, 2, 3]} for method in ("max-entropy", "max-margin", "max-entropy-prior")
    },
}


@pytest.mark.parametrize("method", SETTINGS)
def test_scores_ignore_the_embeddings_origin_rotation_unit_and_dead_dimensions(method):
    def scores(points):
        return fit_reward(points, answers(person(), 30), None, method, settings=SETTINGS[method]).score(
            points
        )

    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(6, 6))).Q
    np.testing.assert_allclose(
        scores(1e3 * np.pad(POINTS, ((0, 0), (0, 2))) @ rotation + 3), scores(POINTS), atol=1e-3
    )
    assert np.ptp(scores(np.ones((len(POINTS), 2)))) == 0


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("few-shot", {}, "needs the setting `earlier`"),
        ("few-shot", {"earlier": [([[0, 400]], None)]}, "from 0 to 399"),
        ("max-entropy", {}, "learned from demonstrations"),
        ("max-margin", {"demonstrations": [-1]}, "from 0 to 399"),
        ("gaussian-process", {"length": 2}, "settings are: none"),
    ],
)
def test_bad_input_is_named(method, settings, message):
    with pytest.raises(SirlError, match=message):
        fit_reward(POINTS, [[0, 1]], method=method, settings=settings)
