"""The dialog for a new study, whose template is chosen by its picture."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFileDialog,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from learning.resources import resource
from learning.worlds.generating.design import MOST_TRAJECTORIES
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.templates import DEFAULT_TEMPLATE, TEMPLATES
from sirl_desktop.workbench.importing.destination import Destination
from sirl_desktop.workbench.widgets.background import JobBar
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, panel, row

_PICTURE = QSize(240, 150)
_OWN_ARM = "generated"  # the name of its script and its picture
_CHOICES = {name: (each.title, each.summary) for name, each in TEMPLATES.items() if name != "demo"} | {
    _OWN_ARM: ("Your own arm", "Movements generated from your robot’s model, with no recordings")
}


def _gallery() -> QListWidget:
    gallery = QListWidget()
    gallery.setViewMode(QListWidget.ViewMode.IconMode)
    gallery.setMovement(QListWidget.Movement.Static)
    gallery.setObjectName("templates")
    gallery.setIconSize(_PICTURE)
    gallery.setGridSize(cell := _PICTURE + QSize(20, 26 + gallery.fontMetrics().height()))
    gallery.setFixedSize(4 * cell.width() + 24, 2 * cell.height() + 8)
    for name, (title, _) in _CHOICES.items():
        picture = QPixmap(resource(f"pictures/{name}.jpg"))
        icon = QIcon(picture)
        icon.addPixmap(picture, QIcon.Mode.Selected)  # or Qt would tint it
        QListWidgetItem(icon, title, gallery)
    return gallery


class NewStudyDialog(QDialog):
    """Accepted once the study exists, in `folder`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("New study")
        self._destination = form = Destination(self)
        self.name, self.location = form.name, form.location
        self.job, self.templates, self.summary = JobBar(), _gallery(), label()
        self.robot, self.count = (
            QComboBox(editable=True, minimumContentsLength=18),
            QSpinBox(minimum=3, maximum=MOST_TRAJECTORIES, value=500),
        )
        self.robot.addItems(["jaco", "panda", "kuka"])
        choose = button("File…", self._choose_robot, "control")
        self._arm = panel(
            row(label("Arm", wrap=False), self.robot, choose, self.count, label("trajectories", wrap=False))
        )
        self.summary.setMinimumHeight(self._arm.sizeHint().height())  # so that nothing moves when it appears
        self.account: list[str] = []  # of how the pool was generated
        self.create_button = button("Create", self._create, "primary")
        self.create_button.setDefault(True)
        self.job.finished.connect(self._created)
        self.job.running_changed.connect(self.create_button.setDisabled)
        self.rejected.connect(self.job.cancel)
        form.tidy_after(self.job)
        about = row(self.summary, self._arm, grows=self.summary)
        actions = row(STRETCH, button("Cancel", self.reject), self.create_button)
        self.setLayout(column(self.templates, about, form, self.job, actions, margin=16))
        self.templates.currentRowChanged.connect(self._show_choice)
        self.templates.setCurrentRow(list(_CHOICES).index(DEFAULT_TEMPLATE))
        self.name.setFocus()

    @property
    def folder(self) -> Path:
        return self._destination.folder

    @property
    def _template(self) -> str:
        return list(_CHOICES)[self.templates.currentRow()]

    @property
    def _is_generated(self) -> bool:
        return self._template == _OWN_ARM or TEMPLATES[self._template].is_generated

    def _show_choice(self) -> None:
        self.summary.setText(_CHOICES[self._template][1])
        self._arm.setVisible(self._is_generated)

    def _choose_robot(self) -> None:
        kinds = "URDF, xacro or MJCF (*.urdf *.xacro *.xml *.mjcf)"
        if file := QFileDialog.getOpenFileName(self, "The robot’s model", "", kinds)[0]:
            self.robot.setCurrentText(file)

    def _create(self) -> None:
        if self._is_generated:
            template = "" if self._template == _OWN_ARM else self._template
            request = self.robot.currentText().strip(), self.count.value(), template
            self.job.start("sirl_desktop.study.generating:new_generated_study", self.folder, *request)
        else:
            self.job.start("sirl_desktop.study.templates:new_study", self.folder, self._template)

    def _created(self, result: Path | list[str]) -> None:
        self.account = result if isinstance(result, list) else []
        self.accept()
