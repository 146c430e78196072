"""The script, `study.toml`, as checked data."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from learning.worlds.generating.design import Design
from sirl_desktop.study.script.objects import PoolAdditions
from sirl_desktop.study.script.phases import (
    Aid,
    Aids,
    BreakPhase,
    ConsentPhase,
    Control,
    Controls,
    CorrectionPhase,
    InstructionsPhase,
    PreferencePhase,
    Presentation,
    QueryPhase,
    RatingPhase,
    ScriptSection,
    Seconds,
    SimilarityPhase,
    Text,
    ValidationPhase,
    VisitPhase,
    added_setting,
    require_distinct,
)
from sirl_desktop.study.script.questionnaire import QuestionnairePhase
from sirl_desktop.study.script.words import Words

SCRIPT_VERSION = 1
Phase = Annotated[
    ConsentPhase
    | InstructionsPhase
    | SimilarityPhase
    | PreferencePhase
    | RatingPhase
    | CorrectionPhase
    | ValidationPhase
    | BreakPhase
    | QuestionnairePhase
    | VisitPhase,
    Field(discriminator="kind"),
]


class Scenario(ScriptSection):
    name: Text
    text: Text
    weights: dict[str, float] = {}  # by true feature; for simulating and scoring, never for training

    def vector(self, feature_names: Sequence[str]) -> list[float]:
        return [self.weights.get(name, 0.0) for name in feature_names]


class Condition(ScriptSection):
    """Settings that replace those of the query phases. One left out stays as the phase has it."""

    name: Text
    prompt: Text | None = None
    playback_seconds: Seconds | None = None
    require_playback: bool | None = None
    allow_skip: bool | None = None
    allow_tie: bool | None = None
    aids: Aids = {}
    controls: Controls = added_setting({})


class Script(PoolAdditions):
    version: PositiveInt = SCRIPT_VERSION
    title: str = ""
    seed: NonNegativeInt = 0
    pilot_only: bool = False
    planned_participants: PositiveInt | None = None
    design: Literal["between", "within"] = "between"
    aids: Aids = {}
    controls: Controls = added_setting({})
    words: Words = Words()
    leave_out: tuple[NonNegativeInt, ...] = added_setting(())  # trajectories that no query shows
    generate: Design | None = added_setting(None)
    condition: tuple[Condition, ...] = ()
    scenario: tuple[Scenario, ...] = ()
    phase: Annotated[tuple[Phase, ...], Field(min_length=1)]

    @field_validator("version")
    @classmethod
    def _readable(cls, version: int) -> int:
        if version > SCRIPT_VERSION:
            raise ValueError("the script is from a newer release; upgrade SIRL Desktop to open it")
        return version

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        require_distinct((scenario.name for scenario in self.scenario), "scenario name")
        require_distinct((condition.name for condition in self.condition), "condition name")
        for number, phase in enumerate(self.phase, 1):
            if phase.kind == "consent" and any(
                each.kind != "instructions" for each in self.phase[: number - 1]
            ):
                raise ValueError(
                    f"phase {number} asks for consent too late; have one consent phase, "
                    "with nothing but instructions before it"
                )
            if phase.kind == "visit" and number == 1:
                raise ValueError("phase 1 begins a further visit; put the first visit's phases before it")
            if "{scenario}" in phase.text and not self.scenario:
                raise ValueError(f"phase {number} shows {{scenario}}, but there is none; add a [[scenario]]")
        return self

    @property
    def additions(self) -> PoolAdditions:
        return PoolAdditions(object=self.object, feature=self.feature, camera=self.camera)

    @property
    def visit_starts(self) -> list[int]:
        """The index of the first phase of each visit."""
        return [0, *(index for index, phase in enumerate(self.phase) if phase.kind == "visit")]

    def first_visits(self, count: int) -> Self:
        """The script without the phases of later visits."""
        later = self.visit_starts[count:]
        return self.model_copy(update={"phase": self.phase[: later[0]]}) if later else self

    def continues(self, earlier: "Script") -> bool:
        """Whether it has the phases of `earlier`, and then further visits."""
        return self.phase != earlier.phase == self.first_visits(len(earlier.visit_starts)).phase

    def shown_trajectories(self, pool_size: int) -> list[int]:
        """The numbers of those that are not left out, in order."""
        left_out = set(self.leave_out)
        return [index for index in range(pool_size) if index not in left_out]

    def scenario_named(self, name: str | None) -> Scenario | None:
        return next((scenario for scenario in self.scenario if scenario.name == name), None)

    def aids_on(self, *overrides: Aids) -> frozenset[Aid]:
        """The aids that are drawn: all, less those that the script or a later override turns off."""
        settings = {aid: on for scope in (self.aids, *overrides) for aid, on in scope.items()}
        return frozenset(aid for aid in get_args(Aid) if settings.get(aid, True))

    def controls_on(self, override: Controls) -> frozenset[Control]:
        """The controls that are offered: all, less those that the script or `override` turns off."""
        settings = self.controls | override
        return frozenset(control for control in get_args(Control) if settings.get(control, True))

    def presentation(self, phase: QueryPhase, condition: str | None) -> Presentation:
        """Returns the phase's settings, with those of the condition laid over them."""
        settings = phase.model_dump(include=set(Presentation.model_fields))
        for each in self.condition:
            if each.name == condition:
                settings |= each.model_dump(exclude={"name"}, exclude_none=True)
                settings |= {"aids": phase.aids | each.aids, "controls": phase.controls | each.controls}
        settings["allow_tie"] &= phase.offers_ties
        return Presentation(**settings)
