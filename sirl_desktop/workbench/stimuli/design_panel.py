"""The script's [generate] table as a form."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from learning.worlds.generating.design import MOST_TRAJECTORIES, Design
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.script.reader import Place
from sirl_desktop.workbench.stimuli.numbers import Numbers
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, scrolling

_GRIPS = {"side": "Level", "above": "Pointing down"}
_REGIONS = {"start": "Start (green)", "goal": "Goal (pink)"}
# For each range: its label, what it means, then its fields' least and greatest value, step and decimals.
_RANGES: dict[str, tuple[str, str, tuple[float, float, float, int]]] = {
    "arc": ("Arc, m", "Above the straight line, halfway", (-100, 100, 0.01, 3)),
    "side": ("Side, m", "To the left of the straight line, halfway", (-100, 100, 0.01, 3)),
    "approach_degrees": ("Approach, °", "0 arrives level, and 90 from straight above", (-90, 90, 5, 0)),
    "turn_degrees": ("Turn on arrival, °", "To the left of the straight line", (-90, 90, 5, 0)),
    "wobble": ("Wobble, m", "How far the hand weaves to either side", (0, 100, 0.005, 3)),
    "tilt_degrees": ("Tilt, °", "From upright, to either side", (0, 180, 5, 0)),
    "seconds": ("Duration, s", "With the pauses", (0.1, 60, 0.5, 1)),
    "pace": ("Pace", "−1 is fast and then slow, and 1 is slow and then fast", (-1, 1, 0.1, 2)),
    "pauses": ("Pauses", "How often the hand stops on its way", (0, 3, 1, 0)),
    "pause_seconds": ("Each pause, s", "Together they take at most half of the duration", (0.1, 60, 0.1, 1)),
}


class DesignPanel(QWidget):
    edited = Signal()
    generate_requested = Signal()

    def __init__(self, draft: ScriptDraft) -> None:
        super().__init__()
        self._draft, self.numbers, form = draft, dict[Place, Numbers](), QFormLayout()
        form.setVerticalSpacing(4)
        form.setContentsMargins(0, 0, 6, 0)

        def add(text: str, place: Place, numbers: Numbers) -> None:
            self.numbers[place] = numbers
            numbers.edited.connect(partial(self._set, place))
            form.addRow(text, numbers)

        add("Trajectories", ("count",), Numbers(["How many"], 3, MOST_TRAJECTORIES, 100, 0))
        self.grip = QComboBox()
        self.grip.addItems(list(_GRIPS.values()))
        self.grip.activated.connect(lambda index: self._set(("grip",), list(_GRIPS)[index]))
        form.addRow("Hand", self.grip)
        for name, text in _REGIONS.items():
            add(f"{text}, m", (name, "position"), Numbers("xyz", -100, 100, 0.01, 3))
            add(
                "    its size, m", (name, "size"), Numbers(("along x", "along y", "along z"), 0, 100, 0.01, 3)
            )
        form.addRow(label("Each is drawn between these two values:", "quiet"))
        for name, (text, meaning, limits) in _RANGES.items():
            add(text, (name,), Numbers((f"{meaning}: lowest", f"{meaning}: highest"), *limits))
        self.generate_button = button("Generate", self.generate_requested.emit, "primary")
        fields = scrolling(column(form, STRETCH))
        self.setLayout(column(fields, self.generate_button, grows=fields, margin=6))

    def show_design(self, design: Design, has_sessions: bool) -> None:
        for place, numbers in self.numbers.items():
            value: Any = design
            for key in place:
                value = getattr(value, str(key))
            numbers.show_values([value] if place == ("count",) else value)
        self.grip.setCurrentText(_GRIPS[design.grip])
        self.generate_button.setText("Generate into a new study…" if has_sessions else "Save and generate")
        self.generate_button.setToolTip("This pool has answers, so it cannot change." if has_sessions else "")

    def _set(self, place: Place, value: Any) -> None:
        self._draft.set(("generate", *place), value[0] if place == ("count",) else value)
        self.edited.emit()
