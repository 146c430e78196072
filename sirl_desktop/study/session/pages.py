"""The pages that a script's phases show."""

from sirl_desktop.study.script.model import Scenario, Script
from sirl_desktop.study.script.phases import ConsentPhase, InstructionsPhase, Querying
from sirl_desktop.study.script.questionnaire import QuestionnairePhase
from sirl_desktop.study.script.words import fill
from sirl_desktop.study.session.screens import Page


def page_of(script: Script, index: int, scenario: Scenario | None) -> Page:
    phase, words = script.phase[index], script.words
    text = fill(phase.text, scenario=scenario.text if scenario else "")
    if phase.kind == "break":
        return Page(phase.title or words.break_title, text or words.break_text)
    if phase.kind == "visit":
        return Page(phase.title or words.resume_title, text or words.visit_text)
    if isinstance(phase, InstructionsPhase):
        return Page(
            phase.title,
            text,
            examples=phase.examples,
            aids=script.aids_on(phase.aids),
            controls=script.controls_on(phase.controls),
            playback_seconds=phase.playback_seconds,
        )
    if isinstance(phase, ConsentPhase):
        return Page(phase.title, text, consent=True, tick_boxes=phase.tick_boxes)
    return Page(phase.title, text, form=phase.question if isinstance(phase, QuestionnairePhase) else ())


def reminder(script: Script, index: int, scenario: Scenario | None) -> Page:
    """The instructions that led up to a query phase with no text, to show on resuming it."""
    for number in reversed(range(index)):
        earlier = script.phase[number]
        if isinstance(earlier, Querying) and earlier.kind != script.phase[index].kind:
            break
        if isinstance(earlier, InstructionsPhase | Querying) and earlier.text:
            return page_of(script, number, scenario)
    return Page(script.words.resume_title, script.words.resume_text)
