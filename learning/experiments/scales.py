"""How large the experiments are in each world, and the settings that follow from that."""

import math
from typing import Annotated, Any

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from learning.batches import Precision, best_device
from learning.policies.network import PolicySettings
from learning.policies.teaching import DAGGER_ROUNDS
from learning.settings import Settings

Counts = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]


def fastest_precision() -> Precision:
    """Picks bfloat16 only where the hardware has it: it is several times faster there, and slow elsewhere."""
    if best_device() == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return "bfloat16" if native and best_device() == "cpu" else "float32"


class Scale(Settings):
    """The size of the experiments in one world. Defaults are the thesis's Jaco (4.1.2, 5.1.2, 6.1, A.2)."""

    # These settings say which points are measured.
    seeds: PositiveInt = 3
    budgets: Counts = tuple(range(100, 1001, 100))  # N of FPE
    tpa_budgets: Counts = (100, 500, 1000)  # N of TPA; the largest is also the ablation's and the study's
    preferences: Counts = tuple(range(10, 191, 20))  # M
    ablation_preferences: Counts = (10, 90, 190)
    demonstrations: Counts = (25, 50, 100, 200, 400, 800)  # M of ARR
    # These affect the value at a point.
    pool_size: Annotated[int, Field(ge=100)] | None = None  # by default all of it
    rewards: PositiveInt = 20
    splits: PositiveInt = 50  # random 70/30 splits of a participant's preferences
    hidden_units: PositiveInt = 1024
    step_share: PositiveFloat = 1.0  # every network trains for this share of the thesis's steps
    reward_epochs: PositiveInt = 1000
    l2_weight: NonNegativeFloat = 1.0
    preference_learning_rate: PositiveFloat = 0.001
    vae_learning_rate: PositiveFloat = 0.01
    precision: Precision = Field(default_factory=fastest_precision)
    encoders: dict[str, dict[str, Any]] = {}  # by method: its settings where the thesis gives none
    # These apply only in worlds where a policy acts.
    rollouts: PositiveInt | None = None
    dagger_rounds: PositiveInt = DAGGER_ROUNDS

    def result_settings(self) -> dict[str, Any]:
        """Returns the settings, besides the encoder's, that must match for a stored result to be reused."""
        acting = self.model_dump(include={"rollouts", "dagger_rounds", "step_share"}) if self.rollouts else {}
        return self.model_dump(include={"pool_size", "rewards", "splits"}) | self.reward_settings() | acting

    def steps(self, in_thesis: int) -> int:
        return math.ceil(self.step_share * in_thesis)

    def policy_settings(self) -> dict[str, Any]:
        return {"epochs": self.steps(PolicySettings().epochs)}

    def reward_settings(self) -> dict[str, Any]:
        shared = self.model_dump(include={"hidden_units", "l2_weight", "precision"})
        return shared | {"epochs": self.steps(self.reward_epochs)}


_GRID = {"hidden_units": 128, "reward_epochs": 500, "l2_weight": 10.0, "preference_learning_rate": 0.01}
# The VAE reconstructs both worlds better at this rate than at the thesis's.
_TUNED = {"hidden_units": 128, "vae_learning_rate": 0.001}
_FEW_POINTS = {
    "seeds": 2,
    "budgets": (100, 500, 1000),
    "preferences": (10, 90, 190),
    "ablation_preferences": (90,),
}
_QUICK_GRID = _TUNED | _FEW_POINTS | {"rewards": 10, "step_share": 0.5}
_QUICK_JACO = _TUNED | _FEW_POINTS | {"hidden_units": 64, "step_share": 0.2, "pool_size": 2000, "splits": 1}

Fields = dict[str, Any]


def _reward_worlds(grid: Fields, jaco: Fields, rewards: int) -> dict[str, Fields]:
    return {
        "gridrobot-simple": _GRID | grid,
        "gridrobot": _GRID | grid,
        "jaco": jaco | {"rewards": rewards},
        "jaco-study": jaco | {"rewards": 10},
    }


_STATES = {"hidden_units": 512, "rollouts": 100}  # 4.2.2
_FEW_ROLLOUTS = _FEW_POINTS | {"demonstrations": (50, 200, 800), "rollouts": 20}
_QUICK_STATES = _FEW_ROLLOUTS | {"hidden_units": 64, "step_share": 0.2, "pool_size": 3000}
# The thesis gives no training settings for these worlds. tests/benchmarks/policy_baselines.py chose these.
_STANDARDISED: Fields = {"input_scaling": "standardise"}
_GRIDWORLD = {
    "sirl": _STANDARDISED | {"margin": 100.0, "learning_rate": 0.004, "epochs": 600},
    "bc": {"learning_rate": 0.004},
    "vae": {"vae_learning_rate": 0.001},
    "random": _STANDARDISED,
}
_ROBOSUITE = {
    "sirl": _STANDARDISED | {"margin": 10.0, "learning_rate": 0.0003, "epochs": 200},
    "bc": _STANDARDISED,
}


def _policy_worlds(gridworld: Fields, robosuite: Fields) -> dict[str, Fields]:
    return {
        "gridworld": _STATES | gridworld | {"encoders": _GRIDWORLD},
        "robosuite": _STATES | robosuite | {"encoders": _ROBOSUITE},
    }


# For each world, the fields of its Scale.
PRESETS = {
    "quick": _reward_worlds(_QUICK_GRID, _QUICK_JACO, rewards=4)
    | _policy_worlds(_QUICK_STATES, _QUICK_STATES | {"rollouts": 5}),
    "standard": _reward_worlds(_TUNED, _TUNED | _FEW_POINTS | {"splits": 2}, rewards=5)
    | _policy_worlds(_FEW_POINTS | {"seeds": 3}, _FEW_ROLLOUTS),
    "thesis": _reward_worlds({}, {}, rewards=20) | _policy_worlds({}, {}),
}
