"""Gridworld as a task: each step costs the steps that are still needed after it.

The thesis gives no reward here. This is its Robosuite one, the distance to the goal, around obstacles.
"""

import numpy as np

from learning.arrays import Bools, Floats
from learning.progress import Progress, unreported
from learning.worlds.gridworld.layout import CELLS, CHANNELS, FREE, LEAST_DISTANCE, MOVES
from learning.worlds.gridworld.routes import best_move, cell_numbers, optimal_moves, steps_between, successors
from learning.worlds.task import Policy, Rollouts

HORIZON = 100  # steps; the longest shortest path has 76
_DRAWN_AT_ONCE = 4096  # whatever the count, so that a smaller one gives the first of a larger one's


class Walking:
    channels, discrete, step_seconds = len(CHANNELS), True, 0.1

    def starts(self, count: int, rng: np.random.Generator) -> Floats:
        kept = np.empty((0, len(CHANNELS)), np.float32)
        while len(kept) < count:
            pairs = rng.choice(CELLS[FREE], (_DRAWN_AT_ONCE, 2))
            far = np.linalg.norm(pairs[:, 0] - pairs[:, 1], axis=1) >= LEAST_DISTANCE
            kept = np.concatenate([kept, pairs[far].reshape(-1, len(CHANNELS))], dtype=np.float32)
        return kept[:count]

    def expert(self, states: Floats) -> Floats:
        return np.eye(len(MOVES))[best_move(*cell_numbers(states))]

    def optimal(self, states: Floats) -> Bools:
        return optimal_moves(*cell_numbers(states))

    def roll_out(self, policy: Policy, starts: Floats, progress: Progress = unreported) -> Rollouts:
        agent, goal = cell_numbers(starts)
        states = np.repeat(starts[:, None], HORIZON + 1, axis=1)
        rewards, lengths = np.zeros((len(starts), HORIZON)), np.zeros(len(starts), np.intp)
        for step in range(HORIZON):
            going = agent != goal
            if going.any():
                agent[going] = successors()[agent[going], policy(states[going, step]).argmax(axis=1)]
            states[:, step + 1, :2] = CELLS[agent]
            rewards[:, step] -= steps_between()[agent, goal]
            lengths += going
            progress((step + 1) / HORIZON)
        return Rollouts(states, rewards, lengths, agent == goal)


TASK = Walking()
