"""What the simulated people of an experiment answer. Every method of a seed meets the same people."""

import zlib
from functools import lru_cache
from itertools import product

import numpy as np

from learning.arrays import Ints
from learning.experiments.measurements import Source
from learning.experiments.worlds import Arena
from learning.people import SimulatedPerson
from learning.queries.uniform import draw_queries

TEST_PAIRS = 500  # for each test reward
STUDY_PREFERENCES = 100  # for each participant (6.1)


def seed_for(purpose: str, *numbers: int) -> int:
    """Each purpose has its own stream, so that no test reward or test pair can come from training's."""
    return int(np.random.SeedSequence([zlib.crc32(purpose.encode()), *numbers]).generate_state(1)[0])


def _queries(arena: Arena, width: int, count: int, purpose: str, *numbers: int) -> Ints:
    """All different. A smaller count gives the first of a larger one's."""
    rng = np.random.default_rng(seed_for(f"{purpose} queries", *numbers))
    return np.array(draw_queries(len(arena), width, count, rng), dtype=np.intp).reshape(count, width)


def _participant(arena: Arena, seed: int, number: int) -> SimulatedPerson:
    """Scenarios weigh each feature by -1, 0 or 1, and are dealt out in turn (6.1)."""
    scenarios = [each for each in product((-1, 0, 1), repeat=arena.features.shape[1]) if any(each)]
    weights = scenarios[(seed + number) % len(scenarios)]
    return SimulatedPerson(arena.features, arena.world.people, weights, seed_for("participant", seed, number))


def similarity_answers(arena: Arena, source: Source) -> tuple[Ints, Ints]:
    """Triplets (m, 3) and who answered (m,): the budget, less the share of whoever is left out."""
    triplets = _queries(arena, 3, source.budget, "similarity", source.seed)
    who = np.arange(source.budget) % arena.world.participants
    for number in np.unique(who).tolist():
        theirs = who == number
        triplets[theirs] = _participant(arena, source.seed, number).answer_similarity(triplets[theirs])
    kept = who != source.left_out
    return triplets[kept], who[kept]


def pretraining_preferences(arena: Arena, source: Source, people: int) -> tuple[Ints, Ints]:
    """Pairs (budget, 2) and who answered, shared equally. One person alone weighs all features equally."""
    pairs, who = (
        _queries(arena, 2, source.budget, "pretraining", source.seed),
        np.arange(source.budget) % people,
    )
    weights = np.ones(arena.features.shape[1]) if people == 1 else None
    for number in np.unique(who).tolist():
        seed = seed_for("pretraining", source.seed, number)
        person = SimulatedPerson(arena.features, arena.world.people, weights, seed)
        pairs[who == number] = person.answer_preference(pairs[who == number])
    return pairs, who


@lru_cache(maxsize=64)
def unseen_rewards(arena: Arena, seed: int, rewards: int, amount: int) -> tuple[Ints, Ints]:
    """Training pairs (rewards, amount, 2) and other pairs to test on (rewards, TEST_PAIRS, 2), noise-free."""
    pairs = np.array(
        [
            SimulatedPerson(arena.features, "exact", seed=seed_for("test", seed, number)).answer_preference(
                _queries(arena, 2, TEST_PAIRS + amount, "test", seed, number)
            )
            for number in range(rewards)
        ]
    )
    return pairs[:, TEST_PAIRS:], pairs[:, :TEST_PAIRS]


def participant_splits(arena: Arena, seed: int, number: int, splits: int, amount: int) -> tuple[Ints, Ints]:
    """A participant's own preferences, split at random into (splits, amount, 2) and the rest to test on."""
    queries = _queries(arena, 2, STUDY_PREFERENCES, "preference", seed, number)
    pairs = _participant(arena, seed, number).answer_preference(queries)
    rng = np.random.default_rng(seed_for("splits", seed, number))
    shuffled = np.array([rng.permutation(pairs) for _ in range(splits)])
    return shuffled[:, :amount], shuffled[:, amount:]
