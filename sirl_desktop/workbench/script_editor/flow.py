"""The list of a script's parts. Phases are drawn as numbered steps on a line, each with its minutes."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTabBar, QWidget

from sirl_desktop.study.script.reader import Place
from sirl_desktop.workbench.script_editor.outline import SECTIONS, OutlineEntry
from sirl_desktop.workbench.widgets.layouts import column

_Index = QModelIndex | QPersistentModelIndex
_LINE_X, _RADIUS, _MINUTES_WIDTH = 20, 11, 56  # logical pixels


def minutes(seconds: float) -> str:
    return "< 1 min" if seconds < 45 else f"{seconds / 60:.0f} min"


class _Rows(QListWidget):
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Dragging selects nothing, since a click that folds a questionnaire moves rows under the pointer."""


class PartList(QWidget):
    """Shows the section that holds the selected part. Only the selected questionnaire shows its questions."""

    chosen = Signal(object)  # the place of a part that the researcher picked, or of an empty section

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[OutlineEntry] = []  # one for each row
        self.seconds: Sequence[float] = ()  # of each phase; empty while the script has a mistake
        self._parts: Sequence[OutlineEntry] = ()
        self.tabs, self.rows = QTabBar(), _Rows()
        for section in SECTIONS:
            self.tabs.addTab(section)
        self.rows.setItemDelegate(_RowPainter(self))
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.tabs.currentChanged.connect(self._open_section)
        self.rows.currentRowChanged.connect(lambda row: self.chosen.emit(self.entries[row].place))
        self.setLayout(column(self.tabs, self.rows))

    def show_parts(self, parts: Sequence[OutlineEntry], selected: Place, seconds: Sequence[float]) -> None:
        self._parts, self.seconds = parts, seconds
        section = next((each.section for each in parts if each.place == selected), None)
        with QSignalBlocker(self.tabs), QSignalBlocker(self.rows):
            if section:
                self.tabs.setCurrentIndex(list(SECTIONS).index(section))
            scrolled = self.rows.verticalScrollBar().value()
            self.rows.clear()  # first, because the old rows are measured by the old entries as they go
            self.entries = [
                each for each in self._section() if not each.is_question or each.place[:2] == selected[:2]
            ]
            self.rows.addItems([each.text for each in self.entries])
            self.rows.doItemsLayout()
            self.rows.verticalScrollBar().setValue(scrolled)
            for row, each in enumerate(self.entries):
                if each.place == selected:
                    self.rows.setCurrentRow(row)

    def _section(self) -> list[OutlineEntry]:
        return [each for each in self._parts if each.section == self.tabs.tabText(self.tabs.currentIndex())]

    def _open_section(self, index: int) -> None:
        entries = self._section()
        self.chosen.emit(entries[0].place if entries else SECTIONS[self.tabs.tabText(index)])


class _RowPainter(QStyledItemDelegate):
    def __init__(self, parts: PartList) -> None:
        super().__init__(parts)
        self._list = parts

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        lines = 2 if self._list.entries[index.row()].detail else 1
        return QSize(0, lines * option.fontMetrics.height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        entry, rect, palette = self._list.entries[index.row()], option.rect, option.palette
        strong, quiet = palette.text().color(), palette.placeholderText().color()
        painter.save()
        if QStyle.StateFlag.State_Selected in option.state:
            painter.fillRect(rect, palette.highlight())
            strong = quiet = palette.highlightedText().color()
        space = rect.adjusted(10, 7, -10, -7)
        if entry.place[:1] == ("phase",):
            painter.setPen(quiet)
            self._draw_step(painter, option, index.row())
            if not entry.is_question and self._list.seconds:
                length = minutes(self._list.seconds[int(entry.place[1])])
                painter.drawText(space, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, length)
            space.adjust(2 * _LINE_X + (6 if entry.is_question else -8), 0, -_MINUTES_WIDTH, 0)
        for text, colour, side in (
            (entry.text, strong, Qt.AlignmentFlag.AlignTop),
            (entry.detail, quiet, Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setPen(colour)
            painter.drawText(
                space, side, option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, space.width())
            )
        painter.restore()

    def _draw_step(self, painter: QPainter, option: QStyleOptionViewItem, row: int) -> None:
        """Draws the line through a row, and the phase's number on it. Query phases have a filled disc."""
        entry, rect, palette = self._list.entries[row], option.rect, option.palette
        centre = QPoint(rect.left() + _LINE_X, rect.center().y())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(palette.mid().color(), 2))
        top = centre.y() if row == 0 else rect.top()
        bottom = centre.y() if row == len(self._list.entries) - 1 else rect.bottom() + 1
        painter.drawLine(centre.x(), top, centre.x(), bottom)
        if not entry.is_question:
            asks = "queries" in entry.values
            painter.setBrush(palette.highlight() if asks else palette.base())
            painter.drawEllipse(centre, _RADIUS, _RADIUS)
            font = QFont(option.font)
            font.setBold(True)
            painter.setFont(font)
            painter.setPen((palette.highlightedText() if asks else palette.text()).color())
            disc = QRect(centre.x() - _RADIUS, centre.y() - _RADIUS, 2 * _RADIUS, 2 * _RADIUS)
            painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(int(entry.place[1]) + 1))
        painter.restore()
