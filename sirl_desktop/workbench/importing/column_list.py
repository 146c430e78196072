"""The files' columns with their ranges and roles. Selected ones can be given a role with a click."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QTreeWidget, QTreeWidgetItem, QWidget

from sirl_desktop.exchange.tables.names import natural
from sirl_desktop.exchange.trajectories.columns.choosing import described, numbered
from sirl_desktop.exchange.trajectories.columns.pose_names import stem_and_axis
from sirl_desktop.exchange.trajectories.importer import Survey
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, row

_ROLES = {
    "joints": "Joints",
    "hand": "Hand",
    "markers": "Markers",
    "base": "Base",
    "object": "Object",
    "channels": "Other",
    "episode": "Episode",
    "time": "Time",
}


class ColumnList(QWidget):
    assigned = Signal(str, str)  # an option, and the columns as they would be typed

    def __init__(self) -> None:
        super().__init__()
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setHeaderLabels(["Column", "Lowest", "Highest", "Role"])
        self.tree.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.tree.itemSelectionChanged.connect(self._enable)
        self.buttons = {
            option: button(text, partial(self._assign, option), "control") for option, text in _ROLES.items()
        }
        for each in self.buttons.values():
            each.setMinimumWidth(56)  # so that all fit a small screen beside the account
        actions = row(label("Use as:", wrap=False), *self.buttons.values(), STRETCH)
        self.setLayout(column(self.tree, actions))
        self._enable()

    def show_survey(self, survey: Survey | None) -> None:
        self.tree.clear()
        for name in dict.fromkeys([*survey.sample.episode, *survey.sample.columns]) if survey else ():
            span = survey.ranges.get(name) if survey else None
            QTreeWidgetItem(self.tree, [name, *(f"{each:.5g}" for each in span or ())])
        self.tree.resizeColumnToContents(0)
        self.tree.setColumnWidth(0, max(160, self.tree.columnWidth(0) + 16))

    def show_roles(self, roles: dict[str, str]) -> None:
        for index in range(self.tree.topLevelItemCount()):
            if item := self.tree.topLevelItem(index):
                item.setText(3, roles.get(item.text(0), ""))

    def _enable(self) -> None:
        for each in self.buttons.values():
            each.setEnabled(bool(self.tree.selectedItems()))

    def _assign(self, option: str) -> None:
        items = sorted(self.tree.selectedItems(), key=self.tree.indexOfTopLevelItem)
        names = [item.text(0) for item in items]
        # Where the names show the order, the file's own order must not be taken for a wish.
        if numbered(names) or all(stem_and_axis(name)[1] for name in names):
            names.sort(key=natural)
        self.assigned.emit(option, described(names, len(names)))
        self.tree.clearSelection()
