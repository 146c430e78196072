"""The kinds of step that a script can have. Questionnaires have a module of their own."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, StringConstraints, model_validator

from learning.encoders import DEFAULT_ENCODER
from learning.queries import DEFAULT_BELIEF
from sirl_desktop.study.script.method_names import BeliefName, PairChoice, TripletChoice

MAX_QUERIES = 10_000  # a phase; about a day of answering
MAX_ROUNDS = 100
UNLEARNED = (
    "unlearned"  # in a validation: the tested method, with each of the person's answers left to a coin
)
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Count = Annotated[int, Field(ge=0, le=MAX_QUERIES)]
Seconds = Annotated[float, Field(ge=0.1, le=600)]


class ScriptSection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def added_setting(default: Any) -> Any:
    """Declares a setting that earlier releases lack. While it has its default, it is not stored.

    Sessions know their script by a hash of what is stored, so a new setting would otherwise make every
    unedited script look changed. For the same reason, such a default must never change.
    """
    return Field(default, exclude_if=lambda value: value == default)


def require_distinct(names: Iterable[str], what: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(f"the {what} {name!r} is used twice; change one of them")
        seen.add(name)


Aid = Literal["path", "direction", "shadow", "height_lines", "tilt"]
Aids = dict[Aid, bool]  # an aid that is not named keeps its setting from the wider scope
Control = Literal["speed", "scrub", "overlay", "camera"]
Controls = dict[Control, bool]  # likewise


class Presentation(ScriptSection):
    """How a query is put. A condition can override any of these."""

    prompt: Text | None = None
    playback_seconds: Seconds | None = None  # by default the pool's own durations, or 4 s
    require_playback: bool = False
    allow_skip: bool = False
    allow_tie: bool = False
    aids: Aids = {}
    controls: Controls = added_setting({})


class QueryPhase(Presentation):
    queries: Annotated[Count, Field(ge=1)]
    practice: bool = False
    title: str = ""
    text: str = ""  # Markdown, shown before the first query and again on resuming

    @property
    def total(self) -> int:
        """How many screens of trajectories it has."""
        return self.queries

    @property
    def offers_ties(self) -> bool:
        return False

    @model_validator(mode="after")
    def _ties_are_possible(self) -> Self:
        if self.allow_tie and not self.offers_ties:
            raise ValueError("allow_tie is for preference phases; use allow_skip to offer “Can’t tell”")
        return self


class DrawnPhase(QueryPhase):
    """Its queries are drawn from the pool."""

    width: ClassVar[int]

    preselected: tuple[tuple[NonNegativeInt, ...], ...] = ()  # the first queries, in this order
    shared: Count = 0  # how many of the queries are the same for everyone
    repeats: Count = 0
    catch: Count = 0
    break_every: Count = 0

    @property
    def total(self) -> int:
        return self.queries + self.repeats + self.catch

    @model_validator(mode="after")
    def _counts_fit(self) -> Self:
        for query in self.preselected:
            if len(query) != self.width or len(set(query)) != self.width:
                wanted = f"{self.width} different trajectories" if self.width > 1 else "one trajectory"
                raise ValueError(f"preselected has {list(query)}; give {wanted}")
        if len(self.preselected) + self.shared > self.queries:
            raise ValueError(
                f"preselected and shared count towards the {self.queries} queries; raise queries"
            )
        if self.repeats > self.queries:
            raise ValueError(f"{self.repeats} repeats need as many queries; lower repeats or raise queries")
        if self.catch and self.width < 3:
            raise ValueError("catch trials are for similarity phases; remove catch")
        return self


class ComparisonPhase(DrawnPhase):
    """Its queries compare trajectories, and can be chosen live."""

    choose: str = "random"
    random_share: Annotated[float, Field(gt=0, le=1)] = 0.3  # of active queries; shared ones count too
    encoder: str = (
        DEFAULT_ENCODER  # whose embedding chooses; checked by the reader, since it may be a plug-in
    )

    @property
    def active_count(self) -> int:
        """How many of the queries are chosen live. At least one stays random."""
        drawn = self.queries - len(self.preselected)
        at_random = max(round(self.random_share * drawn), self.shared, 1)
        return 0 if self.choose == "random" else max(0, drawn - at_random)

    @model_validator(mode="after")
    def _practice_is_random(self) -> Self:
        if self.practice and self.choose != "random":
            raise ValueError("nothing is learned from practice, so its queries are not chosen; remove choose")
        return self


class SimilarityPhase(ComparisonPhase):
    width = 3
    kind: Literal["similarity"]
    choose: TripletChoice = "random"


class Demonstrations(ScriptSection):
    trajectories: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]
    scenario: str = ""  # in which they are good; by default in all


class PreferencePhase(ComparisonPhase):
    width = 2
    kind: Literal["preference"]
    choose: PairChoice = "random"
    belief: BeliefName = DEFAULT_BELIEF
    fallback: Literal["pca", "random"] = "pca"  # until the encoder has been trained
    stop_below_bits: Annotated[float, Field(ge=0, lt=1)] = 0  # 0 never stops early
    demonstrations: tuple[Demonstrations, ...] = ()

    @property
    def offers_ties(self) -> bool:
        return True

    def demonstrated(self, scenario: str | None) -> list[int]:
        marked = (each for each in self.demonstrations if each.scenario in ("", scenario))
        return [trajectory for each in marked for trajectory in each.trajectories]

    @model_validator(mode="after")
    def _choice_is_complete(self) -> Self:
        if self.choose == "random" and (self.stop_below_bits or self.belief != DEFAULT_BELIEF):
            raise ValueError(
                'belief and stop_below_bits are for active queries; add choose = "mutual-information"'
            )
        if self.belief == "max-entropy-prior" and not self.demonstrations:
            raise ValueError(
                "this belief starts from demonstrations; add demonstrations = [{ trajectories = [...] }]"
            )
        return self


class Scale(ScriptSection):
    """An ordinal scale from worst to best. Without words of its own, its ends have those of `[words]`."""

    points: Annotated[int, Field(ge=2, le=9)] = 5  # each has a number key
    low: str = ""
    high: str = ""


class RatingPhase(Scale, DrawnPhase):
    width = 1
    kind: Literal["rating"]


class CorrectionPhase(DrawnPhase):
    width = 1
    kind: Literal["correction"]


class ValidationPhase(Scale, QueryPhase):
    """Each of its `queries` is a round: one start and goal, and a movement of each method in it."""

    kind: Literal["validation"]
    queries: Annotated[int, Field(ge=1, le=MAX_ROUNDS)]
    methods: tuple[str, ...] = (DEFAULT_ENCODER, UNLEARNED)  # the first is put against each of the others
    ask: Literal["choice", "rating"] = "choice"

    @property
    def screens_a_round(self) -> int:
        return 1 if self.ask == "choice" else len(self.methods)

    @property
    def total(self) -> int:
        return self.queries * self.screens_a_round

    @property
    def offers_ties(self) -> bool:
        return self.ask == "choice"

    @model_validator(mode="after")
    def _compares_something(self) -> Self:
        require_distinct(self.methods, "method")
        if len(self.methods) < 2 or self.methods[0] == UNLEARNED:
            raise ValueError(
                "methods needs the method to test, and then its rivals, "
                f'such as ["{DEFAULT_ENCODER}", "{UNLEARNED}"]'
            )
        if self.ask == "choice" and self.queries < len(self.methods) - 1:
            raise ValueError(f"{len(self.methods) - 1} rivals need as many queries; raise queries")
        if self.practice:
            raise ValueError("a validation cannot be practice; remove practice")
        return self


Drawn = SimilarityPhase | PreferencePhase | RatingPhase | CorrectionPhase
Querying = Drawn | ValidationPhase
FeedbackPhase = PreferencePhase | RatingPhase | CorrectionPhase  # what a person's reward is learned from


class ConsentPhase(ScriptSection):
    kind: Literal["consent"]
    title: str = ""
    text: Text
    tick_boxes: tuple[Text, ...] = added_setting(())  # statements, all of which must be ticked


class Example(ScriptSection):
    trajectory: NonNegativeInt
    caption: str = ""


class InstructionsPhase(ScriptSection):
    kind: Literal["instructions"]
    title: str = ""
    text: Text
    examples: Annotated[tuple[Example, ...], Field(max_length=3)] = ()
    playback_seconds: Seconds | None = None
    aids: Aids = {}
    controls: Controls = added_setting({})


class VisitPhase(ScriptSection):
    """The page that opens a further visit. The visit before it ends just ahead of it."""

    kind: Literal["visit"]
    title: str = ""
    text: str = ""


class BreakPhase(ScriptSection):
    kind: Literal["break"]
    title: str = ""
    text: str = ""
