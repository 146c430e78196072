"""Gridworld's speed, and what Robosuite's features allow a clone: `python -m tests.benchmarks.policies`."""

import time

import numpy as np

import learning
from learning.encoders import Encoder
from learning.encoders.registry import FunctionModel
from learning.evaluation import rollout_rewards
from learning.experiments.answers import seed_for
from learning.people import SimulatedPerson
from learning.policies.teaching import teach
from learning.queries.uniform import draw_queries
from learning.worlds import gridworld, robosuite
from learning.worlds.robosuite.reward import goal_distance, true_features


def timed(what, work):
    started = time.perf_counter()
    value = work()
    print(f"{what}: {time.perf_counter() - started:.3f} s")
    return value


def gridworld_speed():
    task, rng = gridworld.TASK, np.random.default_rng(1)
    pool = timed("The pool with its optimal directions", lambda: gridworld.load_pool("gridworld"))
    triplets = SimulatedPerson(pool.features, "exact").answer_similarity(
        draw_queries(len(pool), 3, 1000, rng)
    )
    for method in ("sirl-fast", "random"):  # the second is as slow to apply as any of the thesis's networks
        policy = teach(task, learning.fit_encoder(pool.trajectories, triplets, method=method), 800)
        timed(f"100 rollouts of a clone on {method}", lambda policy=policy: rollout_rewards(task, policy))
    print(
        "The expert reaches", task.roll_out(task.expert, task.starts(10_000, rng)).reached.sum(), "of 10,000"
    )


def robosuite_oracles():
    """With the demonstrations and starts of Fig. 5.5 at M = 800."""
    task = robosuite.TASK
    for name, embed in {
        "the true features": lambda states: true_features(states[:, 0]),
        "those and the distance to the goal": lambda states: np.column_stack(
            [true_features(states[:, 0]), goal_distance(states[:, 0])]
        ),
    }.items():
        encoder = Encoder(name, {}, ("",) * task.channels, FunctionModel(embed))
        policies = [teach(task, encoder, 800, seed=seed_for("teaching", seed)) for seed in range(3)]
        rewards = [
            rollout_rewards(task, each, seed=seed_for("rollouts", n)) for n, each in enumerate(policies)
        ]
        print(f"Robosuite, ARR on {name}: {np.mean(rewards):.1f}")


if __name__ == "__main__":
    gridworld_speed()
    robosuite_oracles()
