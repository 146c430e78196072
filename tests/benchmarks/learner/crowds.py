"""Ten noisy people on an unsuited problem, and the share of their noise ceiling that a method reaches."""

from dataclasses import dataclass

import numpy as np

from learning.triplets import opposite_differences
from tests.benchmarks.learner.trials import random_queries

PEOPLE, ANSWERS_EACH, TEST_QUERIES = 10, 100, 1500
SHARPNESS = 2.7  # logits for one standard deviation of a person's dissimilarities, about as `typical` has
LAPSE_RATE = 0.03


@dataclass(frozen=True)
class Crowd:
    triplets: np.ndarray  # (people, answers each, 3), the odd one last
    test_queries: np.ndarray  # (m, 3)
    test_chances: np.ndarray  # (m, 3) that a person drawn at random calls each the odd one

    def answers(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """So many triplets, equally many from each person, and who gave them."""
        each = count // PEOPLE
        return self.triplets[:, :each].reshape(-1, 3), np.repeat(np.arange(PEOPLE), each)

    def share_of_ceiling(self, embeddings: np.ndarray) -> float:
        """Expected accuracy on fresh answers: 0 at chance, and 1 for always naming the likeliest answer."""
        distances = np.linalg.norm(opposite_differences(embeddings[self.test_queries.T]), axis=-1)
        predicted = self.test_chances[np.arange(TEST_QUERIES), distances.argmin(axis=0)]
        return float((predicted.mean() - 1 / 3) / (self.test_chances.max(axis=1).mean() - 1 / 3))


def simulate_crowd(judging, pool_size: int, seed: int) -> Crowd:
    rng = np.random.default_rng([seed, 3])
    test_queries, triplets, test_chances = random_queries(rng, pool_size, TEST_QUERIES, 3), [], []
    for _ in range(PEOPLE):
        dissimilarity, asked = judging(rng), random_queries(rng, pool_size, ANSWERS_EACH, 3)
        first, second, third = np.vstack([asked, test_queries]).T
        gaps = np.column_stack(
            [dissimilarity(*pair) for pair in [(second, third), (third, first), (first, second)]]
        )
        odds = np.exp(-SHARPNESS * (gaps - gaps.min(axis=1, keepdims=True)) / gaps.std())
        chances = (1 - LAPSE_RATE) * odds / odds.sum(axis=1, keepdims=True) + LAPSE_RATE / 3
        odd = rng.multinomial(1, chances[:ANSWERS_EACH].astype(np.float64) * (1 - 1e-6)).argmax(axis=1)
        triplets.append(np.take_along_axis(asked, (odd[:, None] + [1, 2, 3]) % 3, axis=1))
        test_chances.append(chances[ANSWERS_EACH:])
    return Crowd(np.array(triplets), test_queries, np.mean(test_chances, axis=0))
