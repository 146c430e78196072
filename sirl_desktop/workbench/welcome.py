"""The first screen, and the dialog for a new study."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QDialog,
    QFileDialog,
    QListWidget,
    QListWidgetItem,
    QRadioButton,
    QSpinBox,
    QWidget,
)

from learning.worlds.generating.design import MOST_TRAJECTORIES
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.templates import DEFAULT_TEMPLATE, TEMPLATES
from sirl_desktop.study.workstation import load_settings
from sirl_desktop.workbench.importing.destination import Destination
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
            "and learn what they attend to.",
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


class NewStudyDialog(QDialog):
    """Accepted once the study exists, in `folder`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("New study")
        self.setMinimumWidth(640)
        self._destination = form = Destination(self)
        self.name, self.location = form.name, form.location
        self.job, self._templates = JobBar(), QButtonGroup(self)
        for number, (name, template) in enumerate(TEMPLATES.items()):
            self._templates.addButton(choice := QRadioButton(f"{name}: {template.summary}"), number)
            choice.setChecked(name == DEFAULT_TEMPLATE)
            form.addRow("" if number else "Start from", choice)
        self.generated = QRadioButton("Movements generated for your own arm, with no recordings")
        self._templates.addButton(self.generated, len(TEMPLATES))
        form.addRow("", self.generated)
        self.robot, self.count = (
            QComboBox(editable=True),
            QSpinBox(minimum=3, maximum=MOST_TRAJECTORIES, value=500),
        )
        self.robot.addItems(["jaco", "panda", "kuka"])
        choose = button("File…", self._choose_robot, "control")
        self._arm = panel(
            row(self.robot, choose, self.count, label("trajectories", wrap=False), grows=self.robot)
        )
        self._arm.setEnabled(False)
        self._templates.idToggled.connect(lambda: self._arm.setEnabled(self._is_generated))
        form.addRow("Arm", self._arm)
        self.account: list[str] = []  # of how the pool was generated
        self.create_button = button("Create", self._create, "primary")
        self.create_button.setDefault(True)
        self.job.finished.connect(self._created)
        self.job.running_changed.connect(self.create_button.setDisabled)
        self.rejected.connect(self.job.cancel)
        form.tidy_after(self.job)
        self.setLayout(
            column(form, self.job, row(STRETCH, button("Cancel", self.reject), self.create_button), margin=16)
        )

    @property
    def folder(self) -> Path:
        return self._destination.folder

    @property
    def _template(self) -> str:
        return [*TEMPLATES, ""][self._templates.checkedId()]

    @property
    def _is_generated(self) -> bool:
        return not self._template or TEMPLATES[self._template].is_generated

    def _choose_robot(self) -> None:
        kinds = "URDF, xacro or MJCF (*.urdf *.xacro *.xml *.mjcf)"
        if file := QFileDialog.getOpenFileName(self, "The robot’s model", "", kinds)[0]:
            self.robot.setCurrentText(file)

    def _create(self) -> None:
        if self._is_generated:
            request = self.robot.currentText().strip(), self.count.value(), self._template
            self.job.start("sirl_desktop.study.generating:new_generated_study", self.folder, *request)
        else:
            self.job.start("sirl_desktop.study.templates:new_study", self.folder, self._template)

    def _created(self, result: Path | list[str]) -> None:
        self.account = result if isinstance(result, list) else []
        self.accept()
