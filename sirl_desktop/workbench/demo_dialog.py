"""What the demo ends with: the robot moving the participant's way, and what to try next."""

from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QWidget

from sirl_desktop.results.inspection import Exhibit
from sirl_desktop.scene.keys import shortcut_key
from sirl_desktop.scene.player import Player
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.inspector.gallery import show_rows, study_aids
from sirl_desktop.workbench.inspector.plan_panel import planned_pool
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.layouts import column, row, size_window

_NEXT = (
    "Next, see which movements count as alike on the Inspector page, or add simulated people on the Sessions "
    "page and read their Findings. For a study of your own, choose File, New study."
)


class DemoDialog(QDialog):
    def __init__(self, model: OpenStudy, participant: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("What was learned")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._model, self.job = model, JobBar()
        self.headline, advice = label("Learning from your answers…", "title"), label(_NEXT)
        self.player = Player(model.stage_of(model.reading.pool))
        self.player.start_afresh(["camera"])
        last = row(advice, button("Go to the workbench", self.accept, "primary"), grows=advice)
        self.setLayout(column(self.headline, self.job, self.player, last, grows=self.player, margin=12))
        size_window(self, QSize(1100, 660))
        self.finished.connect(self.job.cancel)
        self.job.finished.connect(self._show)
        self.job.start("sirl_desktop.results.loop.demo:payoff", model.study.folder, participant)

    def _show(self, made: dict[str, Any]) -> None:
        self.headline.setText(made["headline"])
        panes = [
            Exhibit(0, "A guess at your way" if made["unclear"] else "Your way", "like"),
            Exhibit(1, "The plain way", "given"),
        ]
        show_rows(self.player.view, [panes], study_aids(self._model.study), planned_pool(self._model, made))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.player.handle_key(shortcut_key(event))
        super().keyPressEvent(event)
