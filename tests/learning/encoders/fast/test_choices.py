import numpy as np
import pytest

from learning.encoders.fast.inference.blocks import Linear
from learning.encoders.fast.inference.likelihood import Answers, Choices, Crowd, SharedChoices
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.inference.warp import warp_weights
from learning.encoders.fast.search.edits import Without, block_edit
from learning.encoders.fast.search.slot import Slot
from learning.encoders.fast.settings import FastSettings

SIZE = 12


@pytest.fixture
def case():
    rng = np.random.default_rng(0)
    answers = Answers(
        np.array([rng.choice(SIZE, 3, replace=False) for _ in range(30)]).T, np.arange(30) // 15
    )
    return rng.normal(size=(2, SIZE)), Crowd(rng.normal(size=(2, 2)), np.array([0.03, 0.4])), answers


def numeric_gradient(function, values):
    nudges = 1e-6 * np.eye(values.size).reshape(-1, *values.shape)
    return np.array([(function(values + nudge) - function(values - nudge)) / 2e-6 for nudge in nudges])


def test_likelihood_worked_by_hand():
    # A weight of 4 doubles the distances: 2 within the chosen pair, and 4 and 6 to the odd one.
    crowd = Crowd(np.log([[4.0]]), np.array([0.3]))
    choices = Choices(np.array([[0.0, 1, 3]]), crowd, Answers(np.array([[0], [1], [2]]), np.array([0])))
    odds = np.exp(-np.sqrt(np.array([4, 16, 36]) + FastSettings().softening))
    assert choices.log_likelihood == pytest.approx(np.log(0.7 * odds[0] / odds.sum() + 0.1))


def test_gradients_match_finite_differences(case):
    embedding, crowd, answers = case
    choices = Choices(*case)
    numeric = numeric_gradient(lambda at: Choices(at, crowd, answers).log_likelihood, embedding).reshape(
        2, -1
    )
    for dimension in range(2):
        np.testing.assert_allclose(choices.pull(dimension, SIZE), numeric[dimension], atol=1e-6)
        np.testing.assert_allclose(
            choices.gradient(choices.design(dimension, np.eye(SIZE))), numeric[dimension], atol=1e-6
        )


def test_the_design_gives_the_fisher_information(case):
    embedding, crowd, answers = case
    slopes = numeric_gradient(lambda at: Choices(at, crowd, answers).observed, embedding)[:SIZE]
    fisher = np.einsum("aom,bom,om->ab", slopes, slopes, 1 / Choices(*case).observed)
    design = Choices(*case).design(0, np.eye(SIZE))
    np.testing.assert_allclose(design @ design.T, fisher, atol=1e-6)


def test_the_pull_on_a_new_dimension_is_its_gradient(case):
    embedding, crowd, answers = case
    parts = [Part(Linear(embedding[:1], 0, {}), 0, np.ones(1), 1)]
    slot = Slot(Posterior(parts, crowd.with_dimensions([0]), answers, SIZE))
    both = Choices(embedding * [[1], [slot.sizes.mean()]], crowd.with_dimensions([0, 2]), answers)
    np.testing.assert_allclose(slot.pull(embedding[1]), both.pull(1, SIZE), atol=1e-5)


def test_shared_distances_have_the_same_likelihood_and_gradient(case):
    _, crowd, answers = case
    choices, shared = Choices(*case), SharedChoices(answers, crowd.lapse_rates)
    squares = choices.squares.sum(axis=1)
    assert shared.log_likelihoods(squares) == pytest.approx(choices.log_likelihood)
    np.testing.assert_allclose(shared.gradient(squares), choices.stretch, atol=1e-6)


def test_forecasts_foresee_the_evidence_of_adding_and_dropping(unit_range, ask):
    columns = np.random.default_rng(1).normal(size=(2, 500))
    triplets, people = ask(unit_range(columns[0] + 0.07 * columns[1]), ["typical"], each=1000)
    first, second = (Linear(column[None], -3, {}) for column in columns)
    crowd = Crowd(np.zeros((1, 1)), np.array([0.03]))
    without = Posterior([Part(first, 0, np.ones(1), 9)], crowd, Answers(triplets.T, people), 500).refined(30)
    edit = block_edit(without, 0, second, [Without(without, [])])
    with_it = without.rebuilt([*without.parts, *edit.added]).refined(30)
    gain = with_it.evidence - without.evidence
    assert gain > 5
    assert edit.gain == pytest.approx(gain, rel=0.2)
    assert Without(with_it, with_it.parts[1:]).gain == pytest.approx(-gain, rel=0.2)


def test_the_warp_raises_the_likelihood_even_among_a_few_items(ask):
    embedding = np.random.default_rng(0).normal(size=(4, 10))
    triplets, people = ask(embedding.T, ["exact"], each=2000)
    answers, crowd = Answers(triplets.T, people), Crowd(np.zeros((4, 1)), np.array([0.002]))
    start = 5 * embedding + np.random.default_rng(1).normal(0, 2, size=(4, 10))
    warped = start + warp_weights(start, np.eye(10), crowd, answers)
    assert Choices(warped, crowd, answers).log_likelihood > Choices(start, crowd, answers).log_likelihood + 50
