"""Putting a session in front of a participant, from the command line or the workbench."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QMessageBox, QWidget

from learning.errors import SirlError
from sirl_desktop.scene.application import require_opengl
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.start import resumable, resume_session, start_session
from sirl_desktop.study.store.records import SessionKind, SessionRecord
from sirl_desktop.study.workstation import load_settings


def participant_screen(number: int | None = None) -> QScreen:
    """Returns monitor `number`, from 1. The default is the one chosen last time, or else the main one."""
    screens = QGuiApplication.screens()
    if number is None:
        remembered = load_settings().screen
        return next((each for each in screens if each.name() == remembered), QGuiApplication.primaryScreen())
    if not 1 <= number <= len(screens):
        known = ", ".join(f"{index} ({each.name()})" for index, each in enumerate(screens, 1))
        raise SirlError(f"There is no screen {number}. Choose from: {known}.")
    return screens[number - 1]


def open_session(
    study: Study, participant: str, kind: SessionKind, parent: QWidget | None = None
) -> Session | None:
    """Starts a session, or offers to resume the one that the ID has. Returns None if that is cancelled."""
    require_opengl()
    earlier = resumable(study, participant)
    if earlier is None:
        return start_session(study, participant, kind)
    if earlier.kind == "simulated":
        raise SirlError(f"{earlier.participant} is a simulated participant. Use another ID.")
    return resume_session(study, participant) if _wants_to_resume(earlier, parent) else None


def _wants_to_resume(earlier: SessionRecord, parent: QWidget | None) -> bool:
    box = QMessageBox(QMessageBox.Icon.Question, "This ID has been used", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    if earlier.finished_at:
        state = f"finished a {earlier.kind} session on {earlier.finished_at[:10]}"
        advice, action = "begin their next visit", "Begin the next visit"
    else:
        state = f"has an unfinished {earlier.kind} session from {earlier.started_at[:10]}"
        advice, action = "resume it", f"Resume {earlier.kind} session"
    box.setText(
        f"{earlier.participant} {state}.\n\n"
        f"If this is the same person, {advice}. If not, cancel and use another ID."
    )
    resume = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(resume)
    box.exec()
    return box.clickedButton() is resume
