"""Choosing methods and a reward model and, behind "Advanced", splits, a seed and settings."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QPushButton, QSpinBox, QWidget

from learning.encoders import ENCODERS
from learning.rewards import REWARDS
from sirl_desktop.results.methods import imported_names, method_names
from sirl_desktop.results.request import DEFAULT_METHODS, Request, parse_settings
from sirl_desktop.scene.widgets import label, literal
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.widgets.advanced import advanced_button
from sirl_desktop.workbench.widgets.layouts import panel, row


class RequestBar(QWidget):
    """The page puts `advanced_button` in its own top row, and this bar below it."""

    reward_changed = Signal()

    def __init__(self, model: OpenStudy, *more: QWidget) -> None:
        """`more` are further buttons that only a few researchers need."""
        super().__init__()
        self._model, self._menu = model, QMenu(self)
        self._chosen = dict.fromkeys(DEFAULT_METHODS, True)  # where the researcher has not said otherwise
        self._menu.aboutToShow.connect(self._list_methods)
        methods = QPushButton("Methods")
        methods.setMenu(self._menu)
        self.rewards = QComboBox()
        for name, reward in REWARDS.items():
            self.rewards.addItem(reward.label, name)
        self.rewards.currentIndexChanged.connect(self.reward_changed)
        self.seed, self.splits = QSpinBox(maximum=999_999), QSpinBox(minimum=1, maximum=1000)
        self.splits.setValue(REWARDS[self.reward].splits)
        self.reward_changed.connect(lambda: self.splits.setValue(REWARDS[self.reward].splits))
        self.settings = QLineEdit(placeholderText="Settings, such as sirl.margin=0.5")
        splits, seed = (
            panel(row(label(text, wrap=False), box))
            for text, box in (("Splits", self.splits), ("Seed", self.seed))
        )
        self.setLayout(row(methods, self.rewards, splits, seed, self.settings, *more, grows=self.settings))
        self.advanced_button = advanced_button(self.setVisible)

    @property
    def methods(self) -> dict[str, bool]:
        """Whether each method that can run is chosen. An imported embedding starts out chosen."""
        folder = self._model.study.folder
        imported = imported_names(folder)
        return {name: self._chosen.get(name, name in imported) for name in method_names(folder)}

    def choose(self, method: str, chosen: bool) -> None:
        self._chosen[method] = chosen

    def _list_methods(self) -> None:
        self._menu.clear()
        for name, chosen in self.methods.items():
            action = self._menu.addAction(
                literal(ENCODERS[name].label if name in ENCODERS else f"{name}, imported")
            )
            action.setCheckable(True)
            action.setChecked(chosen)
            action.toggled.connect(lambda on, name=name: self.choose(name, on))

    @property
    def reward(self) -> str:
        return str(self.rewards.currentData())

    def show_reward(self, reward: str) -> None:
        self.rewards.setCurrentIndex(self.rewards.findData(reward))

    def request(self, **changes: object) -> Request:
        request = Request(
            selection=self._model.selection,
            methods=tuple(name for name, chosen in self.methods.items() if chosen),
            reward=self.reward,
            splits=self.splits.value(),
            seed=self.seed.value(),
            settings=parse_settings(self.settings.text().replace(",", " ").split()),
        ).model_copy(update=changes)
        request.check()
        return request
