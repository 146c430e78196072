"""The inspector's control for planning a movement, and what it has made."""

from typing import Any, Literal, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop.results.inspection import Exhibit
from sirl_desktop.results.records import Origin
from sirl_desktop.results.views.wording import listed
from sirl_desktop.scene.widgets import button
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, row

_PARTS: tuple[Literal["given", "like", "unlike"], ...] = ("like", "given", "unlike")


class Wanted(NamedTuple):
    people: tuple[str, ...]
    trajectory: int
    method: str
    origin: Origin | None
    answers: str  # their fingerprint


def planned_pool(model: OpenStudy, made: dict[str, Any]) -> Pool:
    """The movements that `plans_beside_plain` has made, in the study's scene."""
    return model.reading.pool.holding(made["trajectories"])


class PlanPanel(QWidget):
    changed = Signal()

    def __init__(self, model: OpenStudy) -> None:
        super().__init__()
        self._model, self.job = model, JobBar()
        self._wanted: Wanted | None = None
        self._made: dict[str, Any] | None = None
        self.plan_button = button("Plan", self._start, "primary")
        self.job.finished.connect(self._take)
        self.setLayout(column(row(self.plan_button, STRETCH), self.job))

    def exhibit(self, wanted: Wanted) -> tuple[str, list[Exhibit], Pool]:
        """A caption, the panes, and the pool that they are in. No plan stays on show under another's name."""
        if wanted != self._wanted:
            self.job.cancel()
            self._wanted, self._made = wanted, None
        self.plan_button.setEnabled(bool(wanted.people))
        if not wanted.people:
            raise SirlError("Nobody has given preference answers yet.")
        if (made := self._made) is None:
            raise SirlError(
                f"Plan a new movement between the start and the goal of trajectory {wanted.trajectory}, "
                f"as {wanted.people[0]} wants it."
            )
        names = [f"For {wanted.people[0]}", "Plain", *(f"For {each}" for each in wanted.people[1:])]
        panes = [
            Exhibit(index, f"{name}: {score:+.1f}", part)
            for index, (name, score, part) in enumerate(zip(names, made["scores"], _PARTS, strict=False))
        ]
        caption = (
            f"The numbers are the reward of {wanted.people[0]}. The plain path is straight in the joints."
        )
        if made["unclear"]:
            caption += f" The preferences of {listed(made['unclear'])} cannot be told from guesses."
        return (
            f"{caption} A plan is no safety check for a real robot.",
            panes,
            planned_pool(self._model, made),
        )

    def _start(self) -> None:
        if wanted := self._wanted:
            self.job.start(
                "sirl_desktop.results.planning:compare_plans", self._model.study.folder, *wanted[:3]
            )

    def _take(self, made: dict[str, Any]) -> None:
        self._made = made
        self.changed.emit()
