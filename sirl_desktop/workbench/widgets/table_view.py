"""Shows a `Table`."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QTableWidget, QTableWidgetItem, QWidget

from sirl_desktop.results.views.tables import Table
from sirl_desktop.scene.widgets import label
from sirl_desktop.workbench.widgets.layouts import column, panel


class TableView(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def show_table(self, table: Table) -> None:
        self.setRowCount(len(table.rows))
        self.setColumnCount(len(table.header))
        self.setHorizontalHeaderLabels([f"{name}   " for name in table.header])
        for y, cells in enumerate(table.rows):
            for x, cell in enumerate(cells):
                self.setItem(y, x, QTableWidgetItem(f"{cell}  "))
        for x in range(len(table.header) - 1):  # the last one stretches
            self.resizeColumnToContents(x)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText("\t".join(item.text().strip() for item in self.selectedItems()))
        else:
            super().keyPressEvent(event)


def titled_table(table: Table) -> QWidget:
    """The whole table at its full height, for a page that scrolls."""
    view = TableView()
    view.show_table(table)
    view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.setFixedHeight(view.verticalHeader().length() + view.fontMetrics().height() + 30)
    return panel(column(label(table.title, "heading"), view, label(table.note, "quiet")))
