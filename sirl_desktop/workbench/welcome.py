"""The first screen."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.workstation import load_settings
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row


class Welcome(QWidget):
    def __init__(
        self,
        demo: Callable[[], None],
        new: Callable[[], None],
        own: Callable[[], None],
        browse: Callable[[], None],
        open_study: Callable[[Path], None],
    ) -> None:
        super().__init__()
        self.demo_button, self.job = button("Try the three-minute demo", demo, "primary"), JobBar()
        self.recent, self._heading = QListWidget(), label("Recent studies", "heading")
        self.recent.setObjectName("recent")
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent.setMaximumHeight(260)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: open_study(Path(item.data(Qt.ItemDataRole.UserRole))))
        about = label(
            "Ask people which robot movements are alike and which they prefer, "
            "and learn what they attend to. New here? Press F1 for a walk through a first study.",
            "quiet",
        )
        actions = row(
            self.demo_button,
            button("New study…", new),
            button("Use your own trajectories…", own),
            button("Open a study…", browse),
            STRETCH,
        )
        middle = column(
            STRETCH,
            label("SIRL Desktop", "hero"),
            about,
            actions,
            self.job,
            self._heading,
            self.recent,
            STRETCH,
            STRETCH,
        )
        middle.setSpacing(16)
        centre = panel(middle)
        centre.setFixedWidth(720)
        self.setLayout(row(STRETCH, centre, STRETCH))
        self.list_recent()

    def list_recent(self) -> None:
        self.recent.clear()
        for folder in load_settings().recent:
            QListWidgetItem(f"{folder.name}    ({folder.parent})", self.recent).setData(
                Qt.ItemDataRole.UserRole, str(folder)
            )
        for widget in (self._heading, self.recent):
            widget.setHidden(not self.recent.count())
