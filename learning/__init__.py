"""Learn what people attend to in trajectories: arrays in, models and numbers out."""

from learning.encoders import fit_encoder, load_encoder
from learning.errors import SirlError
from learning.policies import fit_policy
from learning.rewards import fit_reward, fit_rewards, load_reward

__all__ = [
    "SirlError",
    "fit_encoder",
    "fit_policy",
    "fit_reward",
    "fit_rewards",
    "load_encoder",
    "load_reward",
]
