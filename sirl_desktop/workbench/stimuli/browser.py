"""The pool as a list to sort, watch and prune, and to pick examples and first queries from."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QComboBox, QMenu, QTableView, QWidget

from learning.attention.descriptors import Measure
from sirl_desktop.results.stimuli import PoolReview
from sirl_desktop.results.views.wording import sentence_case, with_unit
from sirl_desktop.scene.widgets import button, label, literal
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.script.phases import DrawnPhase, InstructionsPhase
from sirl_desktop.workbench.widgets.dialogs import explaining
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, row

_Index = QModelIndex | QPersistentModelIndex
_NUMBER, _ODD = "Number", "Odd ones first"
MOST_PANES = 3


class _Rows(QAbstractTableModel):
    """Cells are made as they come into view, since a pool may have tens of thousands of rows."""

    def __init__(self) -> None:
        super().__init__()
        self.order: list[int] = []  # trajectories, from the top
        self.sources: tuple[str, ...] = ()
        self.measure: Measure | None = None
        self.remarks: dict[int, str] = {}
        self.left_out: set[int] = set()

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: _Index | None = None) -> int:
        return 3

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        middle = sentence_case(self.measure.descriptor) if self.measure else "Source"
        return ("No.", middle, "Remark")[section % 3] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: _Index, role: int = 0) -> Any:
        number, measure = self.order[index.row()], self.measure
        if role == Qt.ItemDataRole.ForegroundRole and number in self.left_out:
            return QColor("#8a94a3")
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        middle = with_unit(measure.values[number], measure.unit) if measure else self.sources[number]
        return (str(number), middle, self.remarks.get(number, ""))[index.column()]


class Browser(QWidget):
    edited = Signal()
    chosen = Signal(list)  # the trajectories to watch

    def __init__(self, draft: ScriptDraft) -> None:
        super().__init__()
        self._draft, self.rows = draft, _Rows()
        self._review: PoolReview | None = None
        self.sort, self.reverse = QComboBox(), QCheckBox("Highest first")
        self.sort.currentIndexChanged.connect(self._sort)
        self.reverse.toggled.connect(self._sort)
        self.table = table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setModel(self.rows)
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.setColumnWidth(0, 52)
        table.setColumnWidth(1, 125)
        table.selectionModel().selectionChanged.connect(self._selection_changed)
        self.leave_button = button("Leave out", self._leave_out, "control")
        self.use_menu, self.use_button = QMenu(self), button("Use as", lambda: None, "control")
        self.use_menu.aboutToShow.connect(self._offer_uses)
        self.use_button.setMenu(self.use_menu)
        self.summary = label("Measuring the pool…", "quiet")
        top = row(label("Sort by", wrap=False), self.sort, self.reverse, grows=self.sort)
        actions = row(self.leave_button, self.use_button, STRETCH)
        self.setLayout(column(top, table, actions, self.summary, grows=table, margin=6))
        self._enable()

    @property
    def selection(self) -> list[int]:
        return [self.rows.order[index.row()] for index in self.table.selectionModel().selectedRows()]

    def show_review(self, review: PoolReview) -> None:
        self._review, rows = review, self.rows
        rows.sources, rows.left_out = review.pool.source_ids, set(review.script.leave_out)
        rows.remarks = {
            index: sentence_case(text.removeprefix("is ")) for index, text in review.oddities.items()
        }
        for phase in review.script.phase:
            if isinstance(phase, InstructionsPhase):
                rows.remarks |= {each.trajectory: "Example" for each in phase.examples}
            elif isinstance(phase, DrawnPhase):
                rows.remarks |= {index: "In a first query" for query in phase.preselected for index in query}
        rows.remarks |= dict.fromkeys(rows.left_out, "Left out")
        odd = len(review.oddities.keys() - rows.left_out)
        self.summary.setText(
            f"{len(review.kept):,} shown, {len(rows.left_out):,} left out, {odd:,} odd. Ctrl+click compares."
        )
        orders = [_NUMBER, *([_ODD] if review.oddities else []), *map(sentence_case, review.measures)]
        if orders != [self.sort.itemText(each) for each in range(self.sort.count())]:
            with QSignalBlocker(self.sort):
                current = self.sort.currentText() or (_ODD if odd else _NUMBER)
                self.sort.clear()
                self.sort.addItems(orders)
                self.sort.setCurrentText(current)
            self._sort()
        self.table.viewport().update()
        self._enable()

    def _sort(self) -> None:
        if (review := self._review) is None:
            return
        by, numbers = self.sort.currentText(), np.arange(len(review.pool))
        measure = {sentence_case(name): each for name, each in review.measures.items()}.get(by)
        keys: Any = measure.values if measure else numbers
        if by == _ODD:
            keys = ~np.isin(numbers, list(review.oddities))
        self.rows.beginResetModel()
        self.rows.measure, self.rows.order = measure, np.argsort(keys, kind="stable").tolist()
        if self.reverse.isChecked():
            self.rows.order.reverse()
        self.rows.endResetModel()
        only_numbered = all(name.rpartition("/")[2] == str(n) for n, name in enumerate(self.rows.sources))
        self.table.setColumnHidden(1, only_numbered and measure is None)
        self.table.selectRow(0)

    def _selection_changed(self) -> None:
        self._enable()
        if self.selection:
            self.chosen.emit(self.selection[:MOST_PANES])

    def _enable(self) -> None:
        selection = set(self.selection)
        self.leave_button.setEnabled(bool(selection))
        self.leave_button.setText(
            "Put back" if selection and selection <= self.rows.left_out else "Leave out"
        )
        self.use_button.setEnabled(0 < len(selection) <= MOST_PANES and not selection & self.rows.left_out)

    def _leave_out(self) -> None:
        with explaining(self):
            back = set(self.selection) <= self.rows.left_out
            self._draft.leave_out(() if back else self.selection, self.selection if back else ())
            self.edited.emit()

    def _offer_uses(self) -> None:
        self.use_menu.clear()
        selection, phases = self.selection, self._review.script.phase if self._review else ()

        def offer(text: str, action: Any, enabled: bool = True) -> None:
            self.use_menu.addAction(literal(text), partial(self._edit, action)).setEnabled(enabled)

        examples = [{"trajectory": each} for each in selection]
        for index, phase in enumerate(phases):
            name = f"phase {index + 1} ({phase.title[:40] or phase.kind})"
            if isinstance(phase, InstructionsPhase):
                offer(f"The examples of {name}", partial(self._set_examples, index, phase, selection))
            elif isinstance(phase, DrawnPhase):
                place, queries = ("phase", index, "preselected"), [list(each) for each in phase.preselected]
                if rest := [query for query in queries if set(query) == set(selection)]:
                    queries.remove(rest[0])
                    offer(
                        f"No longer a first query of {name}", partial(self._draft.set, place, queries or None)
                    )
                else:
                    text = f"A first query of {name}, from {phase.width}"
                    offer(
                        text,
                        partial(self._draft.set, place, [*queries, selection]),
                        len(selection) == phase.width,
                    )
        first = next(
            (index for index, each in enumerate(phases) if isinstance(each, DrawnPhase)), len(phases)
        )
        page = {"kind": "instructions", "text": "Here is what you will see.", "examples": examples}
        offer(
            "The examples of a new page, before the queries",
            partial(self._draft.insert, ("phase", first), page),
        )

    def _set_examples(self, index: int, phase: InstructionsPhase, trajectories: list[int]) -> None:
        """One that was an example already keeps its caption."""
        known = {each.trajectory: each.model_dump(exclude_defaults=True) for each in phase.examples}
        self._draft.set(
            ("phase", index, "examples"), [known.get(each, {"trajectory": each}) for each in trajectories]
        )

    def _edit(self, action: Any) -> None:
        with explaining(self):
            action()
            self.edited.emit()
