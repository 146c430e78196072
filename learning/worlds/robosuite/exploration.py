"""States met while SAC learns from random network distillation alone (thesis 4.2.1; Burda et al., 2019)."""

from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import SAC
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from torch import nn

from learning.arrays import Floats
from learning.progress import Progress, unreported
from learning.worlds.robosuite import arm, layout
from learning.worlds.robosuite.environment import PastTheLaptop

# Both networks see each channel centred, over roughly half its range: hand and goal alike, then velocity.
_CENTRE = np.array([0.05, 0, 0.2, *np.mean(layout.GOAL_BOX, axis=0), 0, 0, 0])
_SCALE = np.array([0.25] * 6 + [1.0] * 3)
_WIDTH, _OUTPUTS, _LEARNING_RATE = 128, 32, 1e-3


class Episodes(gymnasium.Env[Floats, Floats]):
    """Keeps each state in which an action is taken, and gives no reward."""

    def __init__(self, seed: int, steps: int, progress: Progress) -> None:
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (layout.OBSERVED,))
        self.action_space = gymnasium.spaces.Box(-1, 1, (3,))
        self.world, self.rng = PastTheLaptop(), np.random.default_rng(seed)
        self.steps, self.progress = steps, progress
        self.visited: list[Floats] = []

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Floats, dict[str, Any]]:
        self.state = self.world.place(arm.starts(1, self.rng)[0])
        return self._observation(), {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        self.visited.append(self.state)
        self.state = self.world.step(action)[0]
        self.progress(len(self.visited) / self.steps)
        return self._observation(), 0.0, False, len(self.visited) % layout.STEPS == 0, {}

    def _observation(self) -> Floats:
        observation: Floats = ((self.state[: layout.OBSERVED] - _CENTRE) / _SCALE).astype(np.float32)
        return observation


class Novelty:
    """The error of a network that learns to predict a fixed random one. It is large for unfamiliar states."""

    def __init__(self) -> None:
        self.target, self.predictor = _network().requires_grad_(False), _network()
        self.optimiser = torch.optim.Adam(self.predictor.parameters(), _LEARNING_RATE)

    def learn(self, observations: torch.Tensor) -> torch.Tensor:
        """One update on (n, 9) observations. Gives their (n, 1) errors before it, scaled to a mean of 1."""
        errors: torch.Tensor = (self.predictor(observations) - self.target(observations)).square()
        self.optimiser.zero_grad()
        errors.mean().backward()  # type: ignore[no-untyped-call]
        self.optimiser.step()
        return (errors.mean(dim=1, keepdim=True) / errors.mean()).detach()


def _network() -> nn.Module:
    layers = nn.Linear(layout.OBSERVED, _WIDTH), nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _OUTPUTS)
    for layer in layers:
        nn.init.orthogonal_(layer.weight, 2**0.5)  # as Burda et al. do
    return nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])


class NoveltyBuffer(ReplayBuffer):
    """Rewards a transition when it is replayed, so that SAC never learns from a bonus that has worn off."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.novelty = Novelty()

    def sample(self, batch_size: int, env: Any = None) -> ReplayBufferSamples:
        batch = super().sample(batch_size, env)
        return batch._replace(rewards=self.novelty.learn(batch.next_observations))


def explore(episodes: int, seed: int = 0, progress: Progress = unreported) -> tuple[Floats, SAC]:
    """(episodes, 50, 15) states, and the agent. SAC has its defaults: one update a step after 100 steps."""
    torch.set_num_threads(1)
    steps = episodes * layout.STEPS
    world = Episodes(seed, steps, progress)
    agent = SAC(
        "MlpPolicy", world, buffer_size=steps, replay_buffer_class=NoveltyBuffer, seed=seed, device="cpu"
    )
    agent.learn(steps)
    return np.reshape(world.visited, (episodes, layout.STEPS, -1)), agent
