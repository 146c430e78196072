"""The figures of Robosuite in docs/pools.md.

    python -m tests.benchmarks.robosuite_world [expert] [coverage] [speed] [physics]

All four take a little over three minutes of one core.
"""

import sys
import time
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from learning.worlds.robosuite import TASK, load_pool
from learning.worlds.robosuite.environment import PastTheLaptop, mujoco
from learning.worlds.robosuite.layout import GOAL, HAND, MAX_DELTA, STEPS, VELOCITY
from learning.worlds.robosuite.reward import GOAL_TOLERANCE, PROXIMITY, goal_distance, reward, true_features
from learning.worlds.solids.meshes import unit

SEED = 20_270  # not used while the expert was being adjusted
VOXEL = 0.05  # m


class Watched(PastTheLaptop):
    """At every step of the physics, asks MuJoCo how near any part of the arm is to the laptop."""

    clearance, contacts = np.inf, 0

    def _reset_internal(self):
        super()._reset_internal()
        model = self._model
        roots = model.body_rootid[model.geom_bodyid]
        self.laptop = set(np.flatnonzero(roots == model.body("laptop").id))
        self.pairs = list(product(np.flatnonzero(roots == model.body("robot0_base").id), self.laptop))

    def _pre_action(self, action, policy_step=False):
        super()._pre_action(action, policy_step)
        distances = (mujoco.mj_geomDistance(self._model, self._data, *pair, 0.2, None) for pair in self.pairs)
        # MuJoCo now and then gives exactly 0 for solids that are far apart. An overlap is negative.
        self.clearance = min(self.clearance, *filter(None, distances))
        self.contacts += sum(not self.laptop.isdisjoint(pair) for pair in self._data.contact.geom)


def episodes_in(world, policy, starts):
    """(n, 51, 15), one episode after another."""
    visited = []
    for start in starts:
        visited.append(world.place(start))
        for _ in range(STEPS):
            visited.append(world.step(policy(visited[-1][None])[0])[0])
    return np.reshape(visited, (len(starts), STEPS + 1, -1))


def straight(states):
    way = (states[:, GOAL] - states[:, HAND]) / MAX_DELTA
    return unit(way) * np.minimum(np.linalg.norm(way, axis=1, keepdims=True), 1)


def watch(policy, starts):
    world, states, contacts, clearances = Watched(), [], [], []
    for start in starts:
        world.clearance, world.contacts = np.inf, 0
        states.append(episodes_in(world, policy, [start])[0])
        contacts.append(world.contacts)
        clearances.append(world.clearance)
    near = goal_distance(np.array(states)) < GOAL_TOLERANCE
    return {
        "episodes": len(starts),
        "reached": int(near[:, -1].sum()),
        "most steps to the goal": int(near.argmax(axis=1).max()),
        "mean return": round(float(reward(np.array(states)[:, 1:]).sum(axis=1).mean()), 2),
        "least clearance, m": round(min(clearances), 4),
        "contacts": sum(contacts),
        "episodes with a contact": int(np.count_nonzero(contacts)),
    }


def expert():
    rng = np.random.default_rng(SEED)
    starts, pooled = TASK.starts(1000, rng), rng.choice(load_pool("robosuite").states, 1000, replace=False)
    lines = np.linspace(starts[:, HAND], starts[:, GOAL], 200)
    print(
        f"straight lines through the zone: {(np.linalg.norm(lines, axis=2).min(axis=0) < PROXIMITY).mean()}"
    )
    outside = np.linalg.norm(pooled[:, HAND], axis=1) > PROXIMITY
    print("expert, new starts:", watch(TASK.expert, starts))
    print("expert, pool states outside the zone:", watch(TASK.expert, pooled[outside]))
    print("expert, pool states inside the zone:", watch(TASK.expert, pooled[~outside]))
    print("straight at the goal:", watch(straight, starts[:100]))
    print("standing still:", watch(lambda states: np.zeros((1, 3)), starts[:100]))
    states = load_pool("robosuite").states.astype(float)
    nudged = states.copy()
    nudged[:, HAND] += 0.001 * unit(rng.normal(size=(len(states), 3)))
    change = np.linalg.norm(TASK.expert(nudged) - TASK.expert(states), axis=1)
    print("change of action for 1 mm; median, 99%, most:", np.percentile(change, [50, 99, 100]).round(4))


def coverage():
    rng = np.random.default_rng(0)
    explored = load_pool("robosuite").states
    starts = TASK.starts(len(explored) // STEPS, rng)  # the same as SAC had
    random = TASK.roll_out(lambda states: rng.uniform(-1, 1, (len(states), 3)), starts).states[:, :-1]
    for name, states in (("SAC with RND", explored), ("random actions", random.reshape(len(explored), -1))):
        _, visits = np.unique(np.floor(states[:, HAND] / VOXEL), axis=0, return_counts=True)
        shares = visits / visits.sum()
        print(
            f"{name}: {len(visits)} voxels, as even as {np.exp(-shares @ np.log(shares)):.0f} would be;",
            f"right of the laptop's middle {(states[:, 1] > 0).mean():.1%};",
            f"within 15 cm of the goal {(goal_distance(states) < 0.15).mean():.1%};",
            f"mean speed {np.linalg.norm(states[:, VELOCITY], axis=1).mean():.2f} m/s;",
            f"features' deviations {true_features(states).std(axis=0).round(3)}",
        )


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def speed():
    starts, states = TASK.starts(100, np.random.default_rng(SEED)), load_pool("robosuite").states[::5]
    TASK.roll_out(straight, starts[:1])
    rolling = np.median([seconds(lambda: TASK.roll_out(TASK.expert, starts)) for _ in range(5)])
    print(f"100 rollouts of the expert: {rolling:.2f} s, {100 * STEPS / rolling:.0f} steps/s")
    print(f"expert on {len(states)} states: {seconds(lambda: TASK.expert(states)):.2f} s")
    one = np.median([seconds(lambda: TASK.expert(states[:1])) for _ in range(99)])
    print(f"expert on one: {1000 * one:.2f} ms")
    print(f"load_pool: {seconds(lambda: load_pool('robosuite')):.2f} s")


def physics():
    starts = TASK.starts(20, np.random.default_rng(SEED))
    ours, default = (episodes_in(world, TASK.expert, starts) for world in map(PastTheLaptop, (0.01, 0.002)))
    apart = np.linalg.norm(ours[..., HAND] - default[..., HAND], axis=2).max()
    returns = [round(float(reward(each[:, 1:]).sum(axis=1).mean()), 2) for each in (ours, default)]
    print(f"physics every 10 ms and every 2 ms: hands at most {apart:.4f} m apart, returns {returns}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (expert, coverage, speed, physics)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
