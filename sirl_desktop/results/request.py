"""What to train on, and with what."""

import hashlib
import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from learning.checks import look_up, seeded
from learning.encoders import ENCODERS
from learning.errors import SirlError
from learning.rewards import DEFAULT_REWARD, REWARDS
from sirl_desktop.study.answers import AnswerSet, Entry
from sirl_desktop.study.store.records import SessionKind

# The default learner, the control that shows what the answers add, and two baselines that use none.
DEFAULT_METHODS = ("sirl-fast", "sirl-fast-shuffled", "random", "pca")
# Chapter 6: frozen SIRL against a Random network that goes on learning under the reward network.
THESIS_COMPARISON = {"methods": ("sirl", "random"), "reward": "network", "unfrozen": ("random",)}


class Selection(BaseModel):
    """Which answers. Kinds are never mixed."""

    model_config = ConfigDict(frozen=True)

    kind: SessionKind = "real"
    condition: str | None = None
    with_excluded: bool = False  # only to show what the exclusions change

    @property
    def folder_name(self) -> str:
        condition = f"-{hashlib.sha256(self.condition.encode()).hexdigest()[:8]}" if self.condition else ""
        excluded = "-with-excluded" if self.with_excluded else ""
        return f"{self.kind}{condition}{excluded}"

    @property
    def label(self) -> str:
        condition = f", condition {self.condition}" if self.condition else ""
        excluded = ", excluded ones too" if self.with_excluded else ""
        return f"{self.kind} sessions{condition}{excluded}"

    def among(self, log: Iterable[Entry]) -> AnswerSet:
        """The selected answers, from the log of this kind of session."""
        counted = (entry for entry in log if (entry.counts if self.with_excluded else entry.used))
        return AnswerSet([entry for entry in counted if self.condition in (None, entry.query.condition)])


class Request(BaseModel):
    model_config = ConfigDict(frozen=True)

    selection: Selection = Selection()
    methods: tuple[str, ...] = DEFAULT_METHODS
    reward: str = DEFAULT_REWARD
    unfrozen: tuple[str, ...] = ()  # methods whose network is trained on with the reward network
    splits: PositiveInt | None = None  # of each person's preferences; by default the reward model's number
    seed: int = 0
    # Of the similarity answers, to test whether they help. Fewer than 19 could never give p = 0.05.
    shuffles: Annotated[int, Field(ge=19, le=9999)] = 19
    settings: dict[str, dict[str, Any]] = {}  # by method or reward model

    @property
    def split_count(self) -> int:
        return self.splits or REWARDS[self.reward].splits

    @property
    def is_thesis_comparison(self) -> bool:
        return all(getattr(self, name) == value for name, value in THESIS_COMPARISON.items())

    def trains_like(self, other: "Request") -> bool:
        """Whether both give the same scores. The number of shuffles matters only to the findings."""
        return self.model_dump(exclude={"shuffles"}) == other.model_dump(exclude={"shuffles"})

    def check(self) -> None:
        """Checks all but the methods' names, which depend on the study."""
        if not self.methods:
            raise SirlError("Choose at least one method.")
        look_up(REWARDS, self.reward, "reward model")
        seeded(self.seed)
        if self.unfrozen and self.reward != "network":
            raise SirlError("An encoder can be unfrozen only under the reward model `network`.")
        if stray := set(self.unfrozen) - {name for name in self.methods if name in ENCODERS}:
            raise SirlError(f"Only an encoder that is being trained can be unfrozen, unlike {min(stray)}.")
        if unused := self.settings.keys() - {*self.methods, self.reward}:
            raise SirlError(
                f"There are settings for {', '.join(sorted(unused))}, which is not being trained."
            )


def parse_settings(assignments: Iterable[str]) -> dict[str, dict[str, Any]]:
    """From texts such as `sirl.margin=0.5`. Each method converts and checks its own values."""
    settings: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        if not (found := re.fullmatch(r"\s*([\w-]+)\.(\w+)\s*=\s*(\S+)\s*", assignment)):
            raise SirlError(
                f"Write a setting as METHOD.NAME=VALUE, such as sirl.margin=0.5, not {assignment!r}."
            )
        settings.setdefault(found[1], {})[found[2]] = found[3]
    return settings
