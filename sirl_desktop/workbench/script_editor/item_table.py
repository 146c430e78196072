"""The items of a grid as a table, into which many can be pasted at once."""

from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from learning.errors import SirlError
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.script.pasted_items import free_name, read_items
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import column, row

Items = list[dict[str, Any]]
_COLUMNS = {
    "text": "Statement",
    "low": "Low end",
    "high": "High end",
    "subscale": "Subscale",
    "reverse": "Reverse",
    "name": "Name in exports",
}
_HOW = (
    "For several items on this scale, type them below, or paste them one a line.\n"
    "A line is “statement”, “low | high” or “statement | low | high”.\n"
    "“(R)” in a line reverses that item, and a line “# Name” starts a subscale."
)


class ItemTable(QWidget):
    """Its last row is blank, and typing there adds an item."""

    def __init__(self, items: Items, taken: Collection[str], change: Callable[[Items | None], None]) -> None:
        """`taken` holds the names that the rest of the questionnaire uses."""
        super().__init__()
        self._items, self._taken, self._change = [dict(each) for each in items], taken, change
        self.table = _Table(self)
        self.table.setHorizontalHeaderLabels(list(_COLUMNS.values()))
        self.table.horizontalHeader().setDefaultSectionSize(118)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(list(_COLUMNS).index("reverse"), 68)
        self.table.verticalHeader().setDefaultSectionSize(24)
        self.table.setWordWrap(False)
        self.table.setMinimumHeight(170)
        self.table.itemChanged.connect(self._edit)
        self.paste_button = button("Paste items", self.paste, "control")
        self.remove_button = button("Remove rows", self.remove_selected, "control")
        how = label(_HOW, "quiet")
        self.setLayout(column(row(how, self.paste_button, self.remove_button, grows=how), self.table))
        self._show_items()

    def paste(self) -> None:
        with explaining(self):
            pasted = read_items(QApplication.clipboard().text(), "item", self._names())
            if not pasted:
                raise SirlError("The clipboard holds no items. Copy them first, one a line.")
            self._items += pasted
            self._save()

    def remove_selected(self) -> None:
        rows = {index.row() for index in self.table.selectedIndexes()}
        self._items = [each for number, each in enumerate(self._items) if number not in rows]
        self.table.clearSelection()
        self._save()

    def _names(self) -> list[str]:
        return [*self._taken, *(str(each.get("name")) for each in self._items)]

    def _edit(self, cell: QTableWidgetItem) -> None:
        key = list(_COLUMNS)[cell.column()]
        value = cell.checkState() == Qt.CheckState.Checked if key == "reverse" else cell.text().strip()
        if cell.row() == len(self._items):
            self._items.append({"name": free_name("item", self._names())})
        edited = self._items[cell.row()] | {key: value}
        self._items[cell.row()] = {name: each for name, each in edited.items() if each}
        self._save()

    def _save(self) -> None:
        self._show_items()
        self._change(self._items or None)

    def _show_items(self) -> None:
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(self._items) + 1)
            for number, item in enumerate([*self._items, {}]):
                for place, key in enumerate(_COLUMNS):
                    if (cell := self.table.item(number, place)) is None:
                        self.table.setItem(number, place, cell := QTableWidgetItem())
                    if key == "reverse":
                        cell.setFlags(cell.flags() & ~Qt.ItemFlag.ItemIsEditable)
                        cell.setCheckState(
                            Qt.CheckState.Checked if item.get(key) else Qt.CheckState.Unchecked
                        )
                    else:
                        cell.setText(str(item.get(key, "")))


class _Table(QTableWidget):
    def __init__(self, owner: ItemTable) -> None:
        super().__init__(0, len(_COLUMNS))
        self._owner = owner

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._owner.paste()
        else:
            super().keyPressEvent(event)
