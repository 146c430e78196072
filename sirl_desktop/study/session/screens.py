"""What a session asks to have shown. Plain data: a window, a simulated person or a test acts on it."""

from dataclasses import dataclass, field
from typing import Literal

from learning.worlds.pool import Trajectory
from sirl_desktop.study.script.phases import Aid, Control, Example, Presentation, Scale
from sirl_desktop.study.script.questionnaire import Question
from sirl_desktop.study.store.records import Query


@dataclass(frozen=True)
class Page:
    """Something to read. With `consent` it is agreed to or declined; with a `form`, filled in."""

    title: str
    text: str  # Markdown
    consent: bool = False
    tick_boxes: tuple[str, ...] = ()
    form: tuple[Question, ...] = ()  # as the script has them, with a grid as one
    examples: tuple[Example, ...] = ()
    aids: frozenset[Aid] = frozenset()
    controls: frozenset[Control] = frozenset()
    playback_seconds: float | None = None

    @property
    def questions(self) -> list[Question]:
        """One question for each reply that the page takes."""
        return [each for question in self.form for each in question.asked]


@dataclass(frozen=True)
class Trial:
    query: Query
    presentation: Presentation
    aids: frozenset[Aid]
    controls: frozenset[Control]
    scenario: str  # the text to keep in view, or nothing
    total: int  # queries in this phase
    can_undo: bool
    scale: Scale | None = None  # where the answer is a rating
    planned: tuple[Trajectory, ...] = field(default=(), compare=False)  # shown in place of the pool's


@dataclass(frozen=True)
class Waiting:
    """A validation's next movements are being made. `Session.carry_on` leaves it."""


@dataclass(frozen=True)
class End:
    reason: Literal["finished", "left", "declined", "failed"]
    detail: str = ""  # for the researcher


Screen = Page | Trial | Waiting | End
