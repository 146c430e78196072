"""The pages in the order of the work, and beneath them what to do on the one in view."""

from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget

from sirl_desktop.scene.widgets import button, label
from sirl_desktop.workbench.widgets.layouts import STRETCH, column


class Step(NamedTuple):
    page: str  # "module:class". It is imported when first opened, so that the window comes up at once
    manual: str  # where Help opens
    advice: str
    uses_answers: bool = True


PAGES = {
    "Stimuli": Step(
        "sirl_desktop.workbench.stimuli.page:StimuliPage",
        "stimuli.md",
        "Watch what participants will see, and leave out any that look wrong. Variety says what they could "
        "be found to attend to.",
        uses_answers=False,
    ),
    "Script": Step(
        "sirl_desktop.workbench.script_editor.page:ScriptPage",
        "script.md",
        "Put in the consent text that your ethics board approved. Then preview the session, and save.",
        uses_answers=False,
    ),
    "Dry run": Step(
        "sirl_desktop.workbench.pages.dry_run:DryRunPage",
        "results.md#dry-run",
        "Before you recruit, find out how many people you need.",
        uses_answers=False,
    ),
    "Sessions": Step(
        "sirl_desktop.workbench.pages.sessions:SessionsPage",
        "running-a-study.md",
        "Pilot the study yourself, then start a session for each participant. Look into any that is flagged.",
    ),
    "Trainer": Step(
        "sirl_desktop.workbench.pages.trainer:TrainerPage",
        "results.md#training",
        "It trains by itself after each session. Go back to Sessions for the next person, or on to what "
        "was found.",
    ),
    "Findings": Step(
        "sirl_desktop.workbench.pages.findings:FindingsPage",
        "findings.md",
        "Analyse once everyone has taken part, then write the report.",
    ),
    "Inspector": Step(
        "sirl_desktop.workbench.inspector.page:InspectorPage",
        "results.md#the-inspector",
        "Click a dot on the map to watch what counts as like it. File, Export gives you all the data.",
    ),
}


class Navigation(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("navigation")
        self.addItems(list(PAGES))
        self.setFixedWidth(150)
        self.advice = label(name="quiet")
        self.advice.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.next_button = button("", lambda: self.setCurrentRow(self.currentRow() + 1), "control")
        self.setLayout(column(STRETCH, self.advice, self.next_button, margin=12))

    @property
    def step(self) -> Step:
        return PAGES[self.currentItem().text()]

    def point_at(self, name: str) -> None:
        """Follows a page that has been turned to, without asking for it again."""
        names = list(PAGES)
        with QSignalBlocker(self):
            self.setCurrentRow(names.index(name))
        self.advice.setText(self.step.advice)
        self.next_button.setHidden(name == names[-1])
        self.next_button.setText(f"Next: {names[(self.currentRow() + 1) % len(names)]}")
