"""Results as they are stored and printed, each with a record of what it was made from."""

from typing import Any, Literal

from pydantic import BaseModel

from learning.encoders import ENCODERS
from learning.rewards import REWARDS
from sirl_desktop import __version__
from sirl_desktop.results.methods import Method
from sirl_desktop.results.request import Request
from sirl_desktop.results.statistics import CHANCE, Estimate
from sirl_desktop.results.views.wording import counted, listed, sentence_case

FEWEST_TESTED = 30  # held-out answers; with fewer, a pattern is neither claimed nor denied


def shows_pattern(accuracy: Estimate | None, tested: int) -> bool | None:
    """Whether held-out answers are predicted better than by chance; None where too few were tested."""
    return None if accuracy is None or tested < FEWEST_TESTED else accuracy.bounds[0] > CHANCE


class Origin(BaseModel):
    """What a result was made from. Only `cache.Cache` makes one, or judges whether one is current."""

    version: Literal[1, 2] = 2  # version 1 has no design, methods or reward
    app_version: str = __version__
    made_at: str
    request: Request
    answers: str  # this and the next two are the snapshot's fingerprints
    features: str
    design: str = ""
    candidates: str | None = None  # likewise, for an analysis alone
    methods: dict[str, Method] = {}
    reward: Method | None = None
    sessions: list[str]
    pooled: int = 0  # of those, how many hold votes that name no participant
    unfinished: int
    similarity_answers: int
    preference_answers: int
    other_answers: dict[str, int] = {}  # by kind

    @property
    def label(self) -> str:
        unfinished = f" ({self.unfinished} unfinished)" if self.unfinished else ""
        answers = {
            "similarity": self.similarity_answers,
            "preference": self.preference_answers,
        } | self.other_answers
        given = listed(f"{count:,} {kind}" for kind, count in answers.items() if count)
        return (
            f"{sentence_case(self.request.selection.label)}: {self.who()}"
            f"{unfinished}, {given} {'answer' if sum(answers.values()) == 1 else 'answers'}"
        )

    def who(self, noun: str = "participant") -> str:
        """Such as "10 participants", or "an unknown number of voters"."""
        people, crowd = counted(len(self.sessions) - self.pooled, noun), "an unknown number of voters"
        if self.pooled:
            return crowd if self.pooled == len(self.sessions) else f"{people} and {crowd}"
        return people

    def method(self, name: str) -> Method:
        """A method as it was when it ran. Version 1 has no such record, and knew only built-in ones."""
        row = ENCODERS.built_in.get(name)
        return self.methods.get(name) or Method(label=row.label if row else name, revision="")

    def label_of(self, name: str) -> str:
        label = self.method(name).label
        if self.method(name).imported:
            return f"{label}, imported"
        return f"{label}, unfrozen" if name in self.request.unfrozen else label

    @property
    def reward_label(self) -> str:
        known = self.reward or REWARDS.built_in.get(self.request.reward)
        return known.label if known else self.request.reward

    @property
    def splits(self) -> int:
        """How many splits of each person's preferences a TPA was averaged over."""
        return self.request.split_count


class Derived(BaseModel):
    origin: Origin


class Result(Derived):
    """One method under one reward model."""

    method: str
    reward: str
    settings: dict[str, Any]  # as the method used or chose them
    dimensions: list[str]  # what each responds to
    triplet_accuracy: float | None = None  # held out; none without similarity answers to test on
    triplet_accuracy_interval: tuple[float, float] | None = None  # 95%
    triplets_tested: int = 0
    triplet_accuracy_by_session: dict[str, float] = {}
    fpe: float | None  # none without true features
    fpe_of_mean: float | None
    r_squared: dict[str, float]  # by feature
    tpa: float | None  # none without enough preference answers
    tpa_by_session: dict[str, float]

    @property
    def label(self) -> str:
        return self.origin.label_of(self.method)

    @property
    def accuracy(self) -> Estimate | None:
        """The held-out triplet accuracy with its interval."""
        if self.triplet_accuracy is None:
            return None
        low, high = self.triplet_accuracy_interval or (None, None)
        return Estimate(value=self.triplet_accuracy, low=low, high=high)

    @property
    def shows_pattern(self) -> bool | None:
        return shows_pattern(self.accuracy, self.triplets_tested)
