"""The inspector's controls for cloning a policy, and what they have made."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop.results.cloning import DEMONSTRATIONS, MOST_DEMONSTRATIONS, Comparison, Lesson
from sirl_desktop.results.inspection import Exhibit
from sirl_desktop.results.records import Origin
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, row

_EPISODES = 10  # enough to leaf through; a real simulator takes a while over each


class ClonePanel(QWidget):
    changed = Signal()

    def __init__(self, model: OpenStudy) -> None:
        super().__init__()
        self._model, self.job = model, JobBar()
        self._lesson = Lesson(model.selection)
        self._origin: Origin | None = None
        self.comparison: Comparison | None = None
        self.demonstrations = QSpinBox(minimum=5, maximum=MOST_DEMONSTRATIONS, value=DEMONSTRATIONS)
        self.demonstrations.setSingleStep(100)
        self.dagger = QCheckBox("The expert corrects the learner (DAgger)")
        self.clone_button = button("Clone and roll out", self._start, "primary")
        self.episode = QSpinBox(minimum=1, maximum=_EPISODES)
        self.episode.valueChanged.connect(self.changed)
        self.job.finished.connect(self._take)
        controls = row(
            label("Demonstrated pairs", wrap=False),
            self.demonstrations,
            self.dagger,
            self.clone_button,
            STRETCH,
            label("Episode", wrap=False),
            self.episode,
        )
        self.setLayout(column(controls, self.job))

    def aim(self, method: str, origin: Origin | None, state: int) -> None:
        """Sets what the next clone is made from. No rollout stays on show under another encoder's name."""
        if (method, origin) != (self._lesson.method, self._origin):
            self.job.cancel()
            self.comparison, self._origin = None, origin
        self._lesson = Lesson(self._model.reading.selection, method, rollouts=_EPISODES, first_state=state)

    def exhibit(self) -> tuple[str, list[Exhibit], Pool]:
        """A caption, the two panes, and the pool that their trajectories are in."""
        self.episode.setEnabled(self.comparison is not None)
        if (found := self.comparison) is None:
            raise SirlError(
                "Clone the expert on this encoder, to watch both start from the chosen state "
                f"and from {_EPISODES - 1} others."
            )
        number, panes = self.episode.value() - 1, []
        for index, (name, rollouts) in enumerate((("Clone", found.clone), ("Expert", found.expert))):
            outcome = "at the goal" if rollouts.reached[number] else "not at the goal"
            caption = f"{name}: reward {rollouts.rewards[number].sum():.4g}, {outcome}"
            panes.append(Exhibit(index, caption, "like" if index else "given"))
        clone, expert = found.figures().values()
        caption = (
            f"{found.label}. Episode 1 starts at state {found.lesson.first_state}. Over all {_EPISODES}, "
            f"the clone earns {clone['arr']:.4g} and the expert {expert['arr']:.4g}."
        )
        return caption, panes, found.episode(number, self._model.reading.pool)

    def _start(self) -> None:
        lesson = replace(
            self._lesson, demonstrations=self.demonstrations.value(), dagger=self.dagger.isChecked()
        )
        self.job.start("sirl_desktop.results.cloning:clone_expert", self._model.study.folder, lesson)

    def _take(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.episode.setValue(1)
        self.changed.emit()
