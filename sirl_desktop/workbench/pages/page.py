"""What the workbench's pages have in common."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from sirl_desktop.scene.widgets import label
from sirl_desktop.workbench.open_study import OpenStudy

STALE = "Stale: the answers, the script or a method have changed since"


class Page(QWidget):
    """A view of the open study. It is redrawn when the study or the theme changes, but only while in view."""

    def __init__(self, model: OpenStudy) -> None:
        super().__init__()
        self.model, self._outdated = model, True
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._catch_up)
        model.changed.connect(self.invalidate)
        model.results_changed.connect(self.invalidate)

    def redraw(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._outdated = True
        self._soon.start()

    def _catch_up(self) -> None:
        if self._outdated and self.isVisible():
            self._outdated = False
            self.redraw()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.invalidate()


def empty_state(text: str) -> QLabel:
    widget = label(text, "empty")
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


def set_notice(notice: QLabel, text: str) -> None:
    notice.setText(text)
    notice.setHidden(not text)


def no_answers(model: OpenStudy) -> str:
    """What to do next, when the selection has no answers or they cannot be used."""
    reading = model.reading
    if reading.problem:
        return f"There are no results until this is mended:\n\n{reading.problem}"
    others = [
        kind
        for kind, count in reading.overview.sessions_by_kind.items()
        if count and kind != reading.selection.kind
    ]
    switch = f"\nTo see the {' or '.join(others)} sessions, choose them at the top right." if others else ""
    return (
        f"There are no recorded answers from {reading.selection.label} yet.\nRun or simulate a "
        f"session on the Sessions page.{switch}"
    )
