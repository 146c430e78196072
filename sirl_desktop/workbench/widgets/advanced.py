"""The button behind which stands what few researchers need."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton


def advanced_button(show: Callable[[bool], object], text: str = "Advanced") -> QPushButton:
    """It starts switched off, and tells `show` so at once."""
    switch = QPushButton(text)
    switch.setCheckable(True)
    switch.toggled.connect(show)
    show(False)
    return switch
