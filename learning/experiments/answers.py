"""What the simulated people of an experiment answer. Every method of a seed meets the same people."""

import zlib
from functools import lru_cache
from itertools import product

import numpy as np

from learning.arrays import Ints
from learning.experiments.measurements import EncoderSpec
from learning.experiments.worlds import Dataset
from learning.people import SimulatedPerson
from learning.queries.uniform import draw_queries

TEST_PAIRS = 500  # for each test reward
STUDY_PREFERENCES = 100  # for each participant (6.1)


def seed_for(purpose: str, *numbers: int) -> int:
    """Gives each purpose its own random stream, so that test data never repeats training data."""
    return int(np.random.SeedSequence([zlib.crc32(purpose.encode()), *numbers]).generate_state(1)[0])


def _queries(dataset: Dataset, width: int, count: int, purpose: str, *numbers: int) -> Ints:
    """Draws `count` different queries. A smaller count gives the first ones of a larger count."""
    rng = np.random.default_rng(seed_for(f"{purpose} queries", *numbers))
    return np.array(draw_queries(len(dataset), width, count, rng), dtype=np.intp).reshape(count, width)


def _participant(dataset: Dataset, seed: int, number: int) -> SimulatedPerson:
    """Makes a participant. Scenarios weigh each feature by -1, 0 or 1, and are dealt in turn (6.1)."""
    scenarios = [each for each in product((-1, 0, 1), repeat=dataset.features.shape[1]) if any(each)]
    weights = scenarios[(seed + number) % len(scenarios)]
    own_seed = seed_for("participant", seed, number)
    return SimulatedPerson(dataset.features, dataset.world.people, weights, own_seed)


def similarity_answers(dataset: Dataset, spec: EncoderSpec) -> tuple[Ints, Ints]:
    """Returns triplets (m, 3) and who answered (m,). A held-out participant's share is dropped."""
    triplets = _queries(dataset, 3, spec.budget, "similarity", spec.seed)
    who = np.arange(spec.budget) % dataset.world.participants
    for number in np.unique(who).tolist():
        theirs = who == number
        triplets[theirs] = _participant(dataset, spec.seed, number).answer_similarity(triplets[theirs])
    kept = who != spec.left_out
    return triplets[kept], who[kept]


def pretraining_preferences(dataset: Dataset, spec: EncoderSpec, people: int) -> tuple[Ints, Ints]:
    """Returns pairs (budget, 2) and who answered. A single person weighs all features equally."""
    pairs = _queries(dataset, 2, spec.budget, "pretraining", spec.seed)
    who = np.arange(spec.budget) % people
    weights = np.ones(dataset.features.shape[1]) if people == 1 else None
    for number in np.unique(who).tolist():
        seed = seed_for("pretraining", spec.seed, number)
        person = SimulatedPerson(dataset.features, dataset.world.people, weights, seed)
        pairs[who == number] = person.answer_preference(pairs[who == number])
    return pairs, who


@lru_cache(maxsize=64)
def unseen_rewards(dataset: Dataset, seed: int, rewards: int, amount: int) -> tuple[Ints, Ints]:
    """Returns noise-free pairs to train on (rewards, amount, 2) and to test on (rewards, TEST_PAIRS, 2)."""
    pairs = np.array(
        [
            SimulatedPerson(dataset.features, "exact", seed=seed_for("test", seed, number)).answer_preference(
                _queries(dataset, 2, TEST_PAIRS + amount, "test", seed, number)
            )
            for number in range(rewards)
        ]
    )
    return pairs[:, TEST_PAIRS:], pairs[:, :TEST_PAIRS]


def participant_splits(
    dataset: Dataset, seed: int, number: int, splits: int, amount: int
) -> tuple[Ints, Ints]:
    """Splits a participant's preferences at random into training pairs (splits, amount, 2) and the rest."""
    queries = _queries(dataset, 2, STUDY_PREFERENCES, "preference", seed, number)
    pairs = _participant(dataset, seed, number).answer_preference(queries)
    rng = np.random.default_rng(seed_for("splits", seed, number))
    shuffled = np.array([rng.permutation(pairs) for _ in range(splits)])
    return shuffled[:, :amount], shuffled[:, amount:]
