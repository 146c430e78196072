"""The script's parts as a list, and what a new part starts out as."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from sirl_desktop.study.script.model import Condition, Scenario, Script
from sirl_desktop.study.script.objects import Feature, SceneObject
from sirl_desktop.study.script.phases import Question
from sirl_desktop.study.script.reader import PHASES, Place
from sirl_desktop.study.script.words import Words

_QUESTION = {"kind": "likert", "text": "Your question"}
NEW_PARTS: dict[str, tuple[str, dict[str, Any]]] = {
    "Instructions": ("phase", {"kind": "instructions", "text": "Your instructions"}),
    "Similarity queries": ("phase", {"kind": "similarity", "queries": 100}),
    "Preference queries": ("phase", {"kind": "preference", "queries": 100}),
    "Break": ("phase", {"kind": "break"}),
    "Questionnaire": ("phase", {"kind": "questionnaire"}),
    "Question": ("question", _QUESTION),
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
_NOT_FOR_PHASE = {"similarity": ["allow_tie"], "preference": ["catch"]}
_NOT_FOR_QUESTION = {
    "likert": ["options"],
    "choice": ["points", "low", "high"],
    "text": ["options", "points", "low", "high"],
}


class OutlineEntry(NamedTuple):
    text: str
    place: Place
    model: type[BaseModel]
    values: dict[str, Any]

    @property
    def leave_out(self) -> list[str]:
        """Settings that have a place of their own in the outline, or do not apply to this part."""
        kind = str(self.values.get("kind"))
        if self.model is Script:
            return ["version", "words", "phase", *_LISTS]
        if self.model in (SceneObject, Feature):
            return []
        if self.model is Question:
            return _NOT_FOR_QUESTION.get(kind, [])
        return ["kind", "question", *_NOT_FOR_PHASE.get(kind, [])]


def tables(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = data.get(key)
    return found if isinstance(found, list) and all(isinstance(each, dict) for each in found) else []


def outline(data: dict[str, Any]) -> list[OutlineEntry]:
    """Lists the parts of the script's unchecked data, so that a script with a mistake can be mended too."""
    parts = [
        OutlineEntry("General and aids", (), Script, data),
        OutlineEntry("Words on buttons and pages", ("words",), Words, data.get("words", {})),
    ]
    for index, phase in enumerate(tables(data, "phase")):
        kind = str(phase.get("kind"))
        detail = f"{phase['queries']} queries" if "queries" in phase else phase.get("title", "")
        name = f"{kind.capitalize()} practice" if phase.get("practice") else kind.capitalize()
        text = f"{index + 1}. {name}: {detail}".removesuffix(": ")
        parts.append(OutlineEntry(text, ("phase", index), PHASES.get(kind, PHASES["break"]), phase))
        for number, question in enumerate(tables(phase, "question")):
            parts.append(
                OutlineEntry(
                    f"        {question.get('name', '')}",
                    ("phase", index, "question", number),
                    Question,
                    question,
                )
            )
    for key, model in _LISTS.items():
        parts += [
            OutlineEntry(f"{key.capitalize()}: {each.get('name', '')}", (key, index), model, each)
            for index, each in enumerate(tables(data, key))
        ]
    return parts
