import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest

from learning import SirlError, fit_reward
from learning.people import SimulatedPerson
from learning.queries import BELIEFS, PREFERENCE_QUERIES
from learning.queries.criteria import mutual_information, volume_removal
from learning.queries.preference import choose_pair, undominated
from learning.queries.similarity import choose_triplet, information_gain
from learning.queries.uniform import draw_queries

POINTS = np.random.default_rng(0).random((500, 3))


def ask(person, count, seed=0, **options):
    pairs, bits = [], []
    for step in range(count):
        choice = choose_pair(POINTS, pairs, seed=100 * seed + step, **options)
        pairs.append(person.answer_preference([choice.pair])[0])
        bits.append(choice.bits)
    return pairs, bits


def test_mutual_information_worked_by_hand():
    # Unknown but decisive: a whole bit. Known to be a toss-up, or a foregone conclusion: nothing.
    found = mutual_information(np.array([0, 0, 50.0]), np.array([1e4, 0, 1]))
    assert found == pytest.approx([1, 0, 0], abs=1e-6)
    # For a small variance v around 0 it is v / 8 nats.
    assert mutual_information(np.zeros(1), np.array([0.1])) == pytest.approx(0.01 / 8 / np.log(2), rel=0.01)


def test_volume_removal_worked_by_hand():
    # E[1 − min(1, exp z)] = 1/2 − exp(1/2) Φ(−1) for a standard normal z. Twins remove nothing.
    found = volume_removal(np.zeros(2), np.array([1.0, 0]))
    assert found == pytest.approx([0.5 - np.exp(0.5) * 0.158655, 0], abs=0.002)


@pytest.mark.parametrize("criterion", [mutual_information, volume_removal])
def test_the_best_pair_is_among_the_undominated(criterion):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        deviations = rng.exponential(2, 300)
        gaps = deviations * rng.exponential(1, 300)
        worth, front = criterion(gaps, deviations), undominated(gaps, deviations**2)
        assert worth[front].max() == worth.max()
        assert len(front) < 60


@pytest.mark.parametrize("method", PREFERENCE_QUERIES)
def test_twenty_chosen_queries_teach_more_than_forty_random_ones(method):
    errors = []
    for seed in range(12):
        person = SimulatedPerson(POINTS, seed=seed)
        drawn = person.answer_preference(draw_queries(len(POINTS), 2, 40, np.random.default_rng(seed)))
        scores = [
            fit_reward(POINTS, each).score(POINTS)
            for each in (ask(person, 20, seed, method=method)[0], drawn)
        ]
        errors.append(1 - np.corrcoef(person.rewards, scores)[0, 1:])
    active, random = np.mean(errors, axis=0)
    assert active < random


@pytest.mark.parametrize("belief", BELIEFS)
def test_less_and_less_is_left_to_learn(belief):
    marked = [3, 4] if belief == "max-entropy-prior" else None
    pairs, bits = ask(SimulatedPerson(POINTS), 40, belief=belief, demonstrations=marked)
    assert np.mean(bits[-5:]) < 0.5 * np.mean(bits[:5]) < 0.5
    assert len({frozenset(each) for each in pairs}) == 40


def test_the_next_pair_asks_about_what_the_answers_left_open():
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1], [2, 0], [2, 1.0]])
    answers = [[1, 0]] * 15 + [[0, 1]] * 5  # a good deal about x, and nothing about y
    first, second = corners[list(choose_pair(corners, answers).pair)]
    assert np.abs(first - second).tolist() == [0, 1]


def test_neither_pane_gets_the_better_trajectory():
    person = SimulatedPerson(POINTS, "exact")
    pairs = ask(person, 5)[0]
    panes = [person.preferred_position(choose_pair(POINTS, pairs, seed=seed).pair) for seed in range(80)]
    assert 0.3 < np.mean(panes) < 0.7


@pytest.mark.parametrize("points", [POINTS[:4], np.ones((4, 2))], ids=["varied", "all alike"])
def test_nothing_is_asked_twice_until_the_pool_runs_out(points):
    pairs, triplets = list(combinations(range(4), 2)), list(combinations(range(4), 3))
    assert set(choose_pair(points, pairs[:2], avoid=pairs[2:-1]).pair) == set(pairs[-1])
    assert set(choose_triplet(points, avoid=triplets[:-1])) == set(triplets[-1])
    assert len(set(choose_pair(points, pairs).pair)) == 2
    assert len(set(choose_triplet(points, avoid=triplets))) == 3


def test_a_triplet_tells_most_where_a_runner_up_would_decide_it():
    pool = np.random.default_rng(0).normal(size=(300, 2)) * [1, 0.01]
    twins, obvious = [[0, 0]] * 3, [[0, 0], [0, 0], [3, 0]]
    undecided = [[0, -0.02], [0, 0.015], [0.15, 0.02]]
    points = np.vstack([twins, obvious, undecided, pool])
    gains = information_gain(points, np.arange(9).reshape(3, 3), np.random.default_rng(0))
    # Both the hardest call and the easiest tell nothing.
    assert gains[:2] == pytest.approx(0, abs=1e-9)
    assert gains[2] > 0.02


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: choose_pair(POINTS, method="best"), "no query method 'best'.*mutual-information"),
        (lambda: choose_pair(POINTS, belief="network"), "no belief 'network'"),
        (lambda: choose_pair(POINTS, [[0, 500]]), "from 0 to 499"),
        (lambda: choose_pair(POINTS, belief="max-entropy-prior"), "learned from demonstrations"),
        (lambda: choose_pair(POINTS[:1]), "needs two"),
        (lambda: choose_triplet(POINTS[:2]), "needs three"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(SirlError, match=message):
        call()


def test_a_session_chooses_without_torch_scipy_or_openai():
    code = """
import sys, sirl_desktop.study.session.start
from learning.queries.preference import choose_pair
from learning.queries.similarity import choose_triplet
choose_pair([[0], [1], [3]], [[0, 1]], belief="gaussian-process"), choose_triplet([[0], [1], [3]])
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "scipy", "openai"} & set(loaded.split())
