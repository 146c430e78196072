"""Example trajectories, from low to high, for each descriptor that people attended to."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QTabBar, QWidget

from sirl_desktop.results.findings.attention import AttendedDescriptor
from sirl_desktop.results.inspection import Exhibit
from sirl_desktop.results.views.findings import example_caption
from sirl_desktop.results.views.wording import sentence_case
from sirl_desktop.scene.keys import shortcut_key
from sirl_desktop.scene.player import Player
from sirl_desktop.scene.widgets import label, literal
from sirl_desktop.workbench.inspector.gallery import show_rows, study_aids
from sirl_desktop.workbench.open_study import OpenStudy
from sirl_desktop.workbench.widgets.layouts import column, size_window


class ExamplesDialog(QDialog):
    def __init__(self, model: OpenStudy, descriptors: Sequence[AttendedDescriptor], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examples, from low to high")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._descriptors, self._aids = descriptors, study_aids(model.study)
        self.tabs, self.caption = QTabBar(drawBase=False, expanding=False), label()
        for each in descriptors:
            self.tabs.addTab(literal(sentence_case(each.name)))
        self.player = Player(model.stage_of(model.reading.pool))
        self.player.start_afresh(("speed", "scrub", "camera"))
        self.setLayout(column(self.tabs, self.caption, self.player, grows=self.player, margin=12))
        size_window(self, QSize(1200, 600))
        self.tabs.currentChanged.connect(self._show)
        self._show(0)

    def _show(self, number: int) -> None:
        descriptor = self._descriptors[number]
        self.caption.setText(
            f"{sentence_case(descriptor.measure)}, with the other descriptors near their middle."
        )
        exhibits = [
            Exhibit(example.trajectory, example_caption(descriptor, place), "given")
            for place, example in enumerate(descriptor.examples)
        ]
        show_rows(self.player.view, [exhibits], self._aids)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.player.handle_key(shortcut_key(event))
        super().keyPressEvent(event)
