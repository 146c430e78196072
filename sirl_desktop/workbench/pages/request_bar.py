"""Choosing methods, a reward model, a seed and settings."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QPushButton, QSpinBox, QWidget

from learning.encoders import ENCODERS
from learning.rewards import REWARDS
from sirl_desktop.results.request import DEFAULT_METHODS, Request, Selection, parse_settings
from sirl_desktop.scene.widgets import label
from sirl_desktop.workbench.widgets.layouts import row


class RequestBar(QWidget):
    reward_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        menu = QMenu(self)
        self.methods = {name: menu.addAction(method.label) for name, method in ENCODERS.items()}
        for name, action in self.methods.items():
            action.setCheckable(True)
            action.setChecked(name in DEFAULT_METHODS)
        methods = QPushButton("Methods")
        methods.setMenu(menu)
        self.rewards = QComboBox()
        for name, reward in REWARDS.items():
            self.rewards.addItem(reward.label, name)
        self.rewards.currentIndexChanged.connect(self.reward_changed)
        self.seed, self.splits = QSpinBox(maximum=999_999), QSpinBox(minimum=1, maximum=1000)
        self.splits.setValue(REWARDS[self.reward].splits)
        self.reward_changed.connect(lambda: self.splits.setValue(REWARDS[self.reward].splits))
        self.settings = QLineEdit(placeholderText="Settings, such as sirl.margin=0.5")
        self.setLayout(
            row(
                methods,
                self.rewards,
                label("Splits", wrap=False),
                self.splits,
                label("Seed", wrap=False),
                self.seed,
                self.settings,
                grows=self.settings,
            )
        )

    @property
    def reward(self) -> str:
        return str(self.rewards.currentData())

    def show_reward(self, reward: str) -> None:
        self.rewards.setCurrentIndex(self.rewards.findData(reward))

    def request(self, selection: Selection, **changes: object) -> Request:
        request = Request(
            selection=selection,
            methods=tuple(name for name, action in self.methods.items() if action.isChecked()),
            reward=self.reward,
            splits=self.splits.value(),
            seed=self.seed.value(),
            settings=parse_settings(self.settings.text().replace(",", " ").split()),
        ).model_copy(update=changes)
        request.check()
        return request
