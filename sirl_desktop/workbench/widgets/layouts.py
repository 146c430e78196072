"""Rows and columns in one expression, and the size of a window."""

from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

STRETCH = None
Item = QWidget | QLayout | None
Box = TypeVar("Box", bound=QBoxLayout)


def _filled(box: Box, items: tuple[Item, ...], grows: Item, margin: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(8)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, item is grows)
        else:
            box.addWidget(item, item is grows)
    return box


def row(*items: Item, grows: Item = None, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, grows, margin)


def column(*items: Item, grows: Item = None, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, grows, margin)


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def size_window(window: QWidget, wanted: QSize) -> None:
    """On a smaller screen it is maximised, since only the desktop knows how much room its frame takes."""
    available = window.screen().availableSize()
    window.resize(available.boundedTo(wanted))
    if available.height() <= wanted.height():
        window.setWindowState(Qt.WindowState.WindowMaximized)


def scrolling(layout: QLayout | None = None) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    if layout is not None:
        area.setWidget(panel(layout))
    return area
