"""The script's parts as a list, and what a new part starts out as."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from sirl_desktop.study.script.model import Condition, Scenario, Script
from sirl_desktop.study.script.objects import Feature, SceneObject
from sirl_desktop.study.script.questionnaire import KIND_SETTINGS, SETTINGS_OF_KIND, Question
from sirl_desktop.study.script.reader import PHASES, Place
from sirl_desktop.study.script.words import Words

# The tabs above the list, and where in the script the parts of each are.
SECTIONS: dict[str, Place] = {"Phases": ("phase",), "Scenarios": ("scenario",), "Settings": ()}
NEW_QUESTION_TEXT = "Your question"
NEW_PARTS: dict[str, tuple[str, dict[str, Any]]] = {
    "Instructions": ("phase", {"kind": "instructions", "text": "Your instructions"}),
    "Similarity queries": ("phase", {"kind": "similarity", "queries": 100}),
    "Preference queries": ("phase", {"kind": "preference", "queries": 100}),
    "Ratings": ("phase", {"kind": "rating", "queries": 40}),
    "Corrections": ("phase", {"kind": "correction", "queries": 15}),
    "Validation": ("phase", {"kind": "validation", "queries": 8}),
    "Further visit": ("phase", {"kind": "visit"}),
    "Break": ("phase", {"kind": "break"}),
    "Questionnaire": ("phase", {"kind": "questionnaire"}),
    "Question": ("question", {"kind": "likert", "text": NEW_QUESTION_TEXT}),
    "Consent": ("phase", {"kind": "consent", "text": "Your consent form"}),
    "Scenario": ("scenario", {"text": "What the participant should want"}),
    "Condition": ("condition", {}),
    "Object": ("object", {"shape": "box", "size": [0.1, 0.1, 0.1], "position": [0.5, 0, 0.05]}),
    "True feature": ("feature", {"kind": "height"}),
}
_LISTS: dict[str, type[BaseModel]] = {
    "condition": Condition,
    "scenario": Scenario,
    "object": SceneObject,
    "feature": Feature,
}
# The settings that do not apply, by kind.
_NOT_FOR_PHASE = {
    "similarity": ["allow_tie"],
    "preference": ["catch"],
    "rating": ["allow_tie", "catch"],
    "correction": ["allow_tie", "catch"],
    "validation": ["practice"],
}


class OutlineEntry(NamedTuple):
    text: str
    detail: str  # a second line
    place: Place
    model: type[BaseModel]
    values: dict[str, Any]

    @property
    def section(self) -> str:
        return next((name for name, key in SECTIONS.items() if self.place[:1] == key), "Settings")

    @property
    def is_question(self) -> bool:
        return self.model is Question

    @property
    def leave_out(self) -> list[str]:
        """Settings that have a place of their own in the outline, or do not apply to this part."""
        kind = str(self.values.get("kind"))
        if self.model is Script:
            return ["version", "words", "phase", "camera", "leave_out", "generate", *_LISTS]
        if self.model in (SceneObject, Feature):
            return []
        if self.model is Question:
            return [name for name in KIND_SETTINGS if name not in SETTINGS_OF_KIND.get(kind, ())]
        return ["kind", "question", *_NOT_FOR_PHASE.get(kind, [])]


def tables(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = data.get(key)
    return found if isinstance(found, list) and all(isinstance(each, dict) for each in found) else []


def _one_line(value: object) -> str:
    return " ".join(str(value).replace("**", "").split())


def _phase_entry(index: int, phase: dict[str, Any]) -> OutlineEntry:
    kind = str(phase.get("kind"))
    name = f"{kind.capitalize()} practice" if phase.get("practice") else kind.capitalize()
    detail = f"{phase['queries']} queries" if "queries" in phase else _one_line(phase.get("title", ""))
    return OutlineEntry(name, detail, ("phase", index), PHASES.get(kind, PHASES["break"]), phase)


def outline(data: dict[str, Any]) -> list[OutlineEntry]:
    """Lists the parts of the script's unchecked data, so that a script with a mistake can be mended too."""
    parts = [
        OutlineEntry("General", "Title, design, aids and controls", (), Script, data),
        OutlineEntry("Words", "On buttons and fixed pages", ("words",), Words, data.get("words", {})),
    ]
    for index, phase in enumerate(tables(data, "phase")):
        parts.append(_phase_entry(index, phase))
        for number, question in enumerate(tables(phase, "question")):
            place = ("phase", index, "question", number)
            parts.append(OutlineEntry(_one_line(question.get("name", "")), "", place, Question, question))
    for key, model in _LISTS.items():
        for index, each in enumerate(tables(data, key)):
            detail = _one_line(each.get("text", key.capitalize()))
            parts.append(OutlineEntry(_one_line(each.get("name", "")), detail, (key, index), model, each))
    return parts
