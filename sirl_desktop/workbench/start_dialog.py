"""Asks who is about to sit down, and where."""

import re
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QFormLayout, QLineEdit, QWidget

from learning.errors import SirlError
from sirl_desktop.jobs.errors import explain
from sirl_desktop.participant.launch import participant_screen
from sirl_desktop.participant.window import RESEARCHER_SHORTCUT
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.start import resumable
from sirl_desktop.study.store.records import SessionKind
from sirl_desktop.study.templates import has_sample_consent
from sirl_desktop.study.workstation import change_settings, load_settings
from sirl_desktop.workbench.pages.page import set_notice
from sirl_desktop.workbench.widgets.layouts import STRETCH, column, row

_SAMPLE_CONSENT = (
    "The consent page still ends with the template’s text. Unless your ethics board has approved that, "
    "cancel and change it on the Script page."
)


def next_id(study: Study, kind: SessionKind) -> str:
    """The latest ID of this kind, counted on to the next free one."""
    earlier = study.store.sessions(kind)
    found = re.fullmatch(r"(.*?)(\d{1,9})", earlier[-1].participant) if earlier else None
    stem, digits = found.groups() if found else ("P" if kind == "real" else "pilot-", "00")
    # A withdrawn person's ID is forgotten, but it may be on paper, so its number is skipped.
    number = max(int(digits), len(earlier) + len(study.store.withdrawn())) + 1
    while study.store.session_of(name := f"{stem}{number:0{len(digits)}}"):
        number += 1
    return name


class StartDialog(QDialog):
    def __init__(self, study: Study, kind: SessionKind, participant: str, parent: QWidget) -> None:
        super().__init__(parent)
        self._study = study
        self.setWindowTitle(f"{'Resume' if participant else 'Start'} a {kind} session")
        self.participant = QLineEdit(participant or next_id(study, kind), readOnly=bool(participant))
        self.participant.selectAll()
        self._screens = QComboBox()
        for number, screen in enumerate(QGuiApplication.screens(), 1):
            self._screens.addItem(
                f"{number}: {screen.name()}, {screen.size().width()} × {screen.size().height()}",
                screen.name(),
            )
        self._screens.setCurrentIndex(QGuiApplication.screens().index(participant_screen()))
        self._backup = QLineEdit(
            str(load_settings().second_backup or ""), placeholderText="Optional, such as a USB drive"
        )
        self.problem = label(name="problem")
        self.problem.hide()
        self.start_button = button("Resume" if participant else "Start", self.accept, "primary")
        self.start_button.setDefault(True)

        form = QFormLayout()
        form.addRow("Participant ID", self.participant)
        form.addRow("Participant’s screen", self._screens)
        form.addRow(
            "Second backup folder", row(self._backup, button("Choose…", self._choose_backup, "control"))
        )
        self.consent = label(_SAMPLE_CONSENT, "problem")
        is_first = kind == "real" and not study.store.sessions(kind)
        self.consent.setHidden(not (is_first and has_sample_consent(study.read_script())))
        hint = label(
            f"The session ends on a closing screen. Press {RESEARCHER_SHORTCUT} there to come back here.",
            "notice",
        )
        self.setLayout(
            column(
                form,
                self.consent,
                hint,
                self.problem,
                row(STRETCH, button("Cancel", self.reject), self.start_button),
                margin=16,
            )
        )
        self.setMinimumWidth(560)

    @property
    def monitor(self) -> QScreen:
        for screen in QGuiApplication.screens():
            if screen.name() == self._screens.currentData():
                return screen
        raise SirlError("That screen has been unplugged. Connect it again, or choose another.")

    def _choose_backup(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "A second place for backups"):
            self._backup.setText(folder)

    def accept(self) -> None:
        backup = Path(text).expanduser().resolve() if (text := self._backup.text().strip()) else None
        try:
            resumable(self._study, self.participant.text())
            if backup and not backup.is_dir():
                raise SirlError(
                    f"{backup} is not a folder. Connect its drive, choose another or clear the field."
                )
            change_settings(screen=self.monitor.name(), second_backup=backup)
        except (SirlError, OSError) as error:
            set_notice(self.problem, explain(error))
        else:
            super().accept()
