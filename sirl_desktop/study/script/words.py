"""Every fixed word that a participant reads. A script's `[words]` table replaces any of them."""

import re

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator

from sirl_desktop.study.script.phases import added_setting

PLACEHOLDER = re.compile(r"\{(\w+)\}")


def fill(text: str, **values: object) -> str:
    """Replaces each `{name}` that is given. Other braces are the author's own text and stay."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)


class Words(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    letters: tuple[str, str, str] = ("A", "B", "C")
    similarity_prompt: str = "Which two movements are most alike?"
    preference_prompt: str = "Which movement do you prefer?"
    pair: str = "{first} and {second}"
    prefer: str = "{letter} is better"
    tie: str = "About equal"
    skip: str = "Can’t tell"
    confirm: str = "Confirm"
    confirm_key: str = "Enter"
    undo: str = "Undo last answer"
    choose_hint: str = "Click a button or the pictures, or press the number shown."
    watch_hint: str = "Watch it all once, then confirm. Replay starts from the beginning."
    confirm_hint: str = "Confirm your choice, or pick another."
    camera_hint: str = "Drag to look around, scroll to zoom"
    progress: str = "Question {number} of {total}"
    practice: str = "Practice"
    scenario: str = "Your situation"

    rating_prompt: str = added_setting("How good is this movement?")
    rating_low: str = added_setting("Very bad")
    rating_high: str = added_setting("Very good")
    rating_hint: str = added_setting("Click a number, or press it.")
    correction_prompt: str = added_setting("Make this movement better.")
    correction_hint: str = added_setting("Drag a dot to bend the path. Drag anywhere else to look around.")
    corrected: str = added_setting("Like this")
    uncorrected: str = added_setting("It was good as it was")
    start_again: str = added_setting("Start again")
    waiting_title: str = added_setting("One moment")
    visit_text: str = added_setting("Thank you for coming again.")

    play: str = "Play"
    pause: str = "Pause"
    replay: str = "Replay"
    replay_key: str = "Space"
    speed: str = "Speed {factor}×"
    view_reset: str = "Reset view"
    view_front: str = "Front"
    view_side: str = "Side"
    view_top: str = "Top"
    overlay: str = "Overlay"

    proceed: str = "Continue"
    agree: str = "I agree to take part"
    decline: str = "I do not want to take part"
    optional: str = "optional"
    unanswered: str = "Please answer the marked questions."
    break_title: str = "Time for a break?"
    break_text: str = "Rest your eyes, stretch, or carry straight on. Breaks are not timed."
    resume_title: str = "Welcome back"
    resume_text: str = "Your earlier answers are saved. You will carry on where you stopped."

    leave: str = "Leave"
    leave_title: str = "Leave the study?"
    leave_text: str = "Your answers so far are saved. The researcher can let you carry on later."
    stay: str = "Carry on"
    focus_lost: str = "The keyboard is not reaching this window. Click here to carry on."

    finished_title: str = "Thank you!"
    finished_text: str = "That was the last step, and your answers are saved. Please tell the researcher."
    left_title: str = "The session has stopped"
    left_text: str = "Thank you for your time. Please tell the researcher."
    declined_title: str = "Thank you for your time"
    declined_text: str = "Nothing about you has been stored. Please tell the researcher."
    failed_title: str = "Please call the researcher"
    failed_text: str = (
        "Your last step could not be saved, so the session has stopped. Earlier answers are safe."
    )

    @field_validator("*")
    @classmethod
    def _known_placeholders(cls, text: object, info: ValidationInfo) -> object:
        known = PLACEHOLDER.findall(str(cls.model_fields[str(info.field_name)].default))
        for name in PLACEHOLDER.findall(str(text)):
            if name not in known:
                allowed = ", ".join(f"{{{each}}}" for each in known) or "no placeholder"
                raise ValueError(f"{{{name}}} means nothing here; use {allowed}")
        return text
