"""Robosuite as a task. Only `roll_out` needs the robosuite extra."""

import numpy as np

from learning.arrays import Floats
from learning.checks import as_matrix
from learning.errors import SirlError
from learning.progress import Progress, unreported
from learning.worlds.robosuite import arm, expert
from learning.worlds.robosuite.layout import CHANNELS, JOINTS, OBSERVED, STEP_SECONDS, STEPS
from learning.worlds.robosuite.reward import GOAL_TOLERANCE, goal_distance
from learning.worlds.robosuite.simulators import borrowed
from learning.worlds.task import Policy, Rollouts


class Reaching:
    channels, discrete, step_seconds = OBSERVED, False, STEP_SECONDS

    def starts(self, count: int, rng: np.random.Generator) -> Floats:
        return arm.starts(count, rng)

    def expert(self, states: Floats) -> Floats:
        return expert.actions(states)

    def roll_out(self, policy: Policy, starts: Floats, progress: Progress = unreported) -> Rollouts:
        """Runs all episodes together, so that the policy is called once a step. No episode ends early."""
        states = np.repeat(as_matrix(starts, "starts", len(CHANNELS))[:, None], STEPS + 1, axis=1)
        count = len(states)
        speeds: Floats = np.full((count, len(JOINTS)), np.nan)
        rewards = np.empty((count, STEPS))
        with borrowed() as simulator:
            for step in range(STEPS):
                actions = as_matrix(policy(states[:, step, :OBSERVED].copy()), "The policy's output", 3)
                if len(actions) != count:
                    raise SirlError(f"The policy gave {len(actions)} actions for {count} states.")
                states[:, step + 1], speeds, rewards[:, step] = simulator.step(
                    states[:, step], speeds, actions
                )
                progress((step + 1) / STEPS)
        return Rollouts(states, rewards, np.full(count, STEPS), goal_distance(states[:, -1]) < GOAL_TOLERANCE)


TASK = Reaching()
