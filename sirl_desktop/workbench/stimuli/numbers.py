"""A row of number fields for one setting, such as a position or a range."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox, QSizePolicy, QWidget

from sirl_desktop.workbench.widgets.layouts import row


class _Field(QDoubleSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling down a form must not change what it passes over


class Numbers(QWidget):
    edited = Signal(list)

    def __init__(self, names: Sequence[str], least: float, most: float, step: float, decimals: int) -> None:
        """There is a field for each of `names`, which screen readers and tooltips give."""
        super().__init__()
        self._values: list[float] = [0.0] * len(names)
        self.fields = [_Field(decimals=decimals, minimum=least, maximum=most, singleStep=step) for _ in names]
        for place, (name, field) in enumerate(zip(names, self.fields, strict=True)):
            field.setKeyboardTracking(False)
            field.setAccessibleName(name)
            field.setToolTip(name)
            field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            field.valueChanged.connect(lambda value, place=place: self._take(place, value))
        self.setLayout(row(*self.fields))

    def show_values(self, values: Sequence[float]) -> None:
        self._values = list(values)
        for field, value in zip(self.fields, values, strict=True):
            with QSignalBlocker(field):
                field.setValue(value)

    def _take(self, place: int, value: float) -> None:
        """The other values are passed on as they were given, not as their fields round them."""
        self._values[place] = value
        self.edited.emit([int(each) if each == int(each) else round(each, 6) for each in self._values])
