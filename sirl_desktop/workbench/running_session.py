"""A session in progress, seen from the workbench."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QMenuBar, QProgressBar, QWidget

from sirl_desktop.participant.window import RESEARCHER_SHORTCUT, SCREEN_SAVER_WARNING, ParticipantWindow
from sirl_desktop.scene.widgets import label
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.phases import QueryPhase
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.screens import End, Page, Trial
from sirl_desktop.workbench.pages.page import set_notice
from sirl_desktop.workbench.widgets.layouts import STRETCH, column


class RunningSession(QWidget):
    """Owns the participant's window and shows its progress, without reading the store."""

    ended = Signal()
    dismissed = Signal()

    def __init__(self, study: Study, session: Session) -> None:
        super().__init__()
        self.session = session
        self.participant_window = ParticipantWindow(session, study.pool_for(session.script))
        self.participant_window.advanced.connect(self._follow)
        self.participant_window.ended.connect(self.ended)
        self.participant_window.dismissed.connect(self._restore_workbench)
        self.where, self._notice, self._bar = label(name="title"), label(name="notice"), QProgressBar()
        record = session.record
        scenario = f", scenario {record.scenario}" if record.scenario else ""
        who = label(f"{record.participant}, {record.kind} session{scenario}", "hero")
        hint = label(
            "This window stays out of the way, and takes no keys or clicks until the session is over.",
            "quiet",
        )
        self.setLayout(
            column(STRETCH, who, self.where, self._bar, self._notice, hint, STRETCH, STRETCH, margin=60)
        )
        self._follow()

    def begin(self, screen: QScreen) -> None:
        workbench = self.window()
        self._refuse_focus(True)
        self.participant_window.present(screen)
        self._follow()
        if screen is workbench.screen():
            workbench.hide()  # or switching windows would show it to the participant

    def _refuse_focus(self, refuse: bool) -> None:
        for menus in self.window().findChildren(QMenuBar):
            menus.setDisabled(refuse)
        self.window().windowHandle().setFlag(Qt.WindowType.WindowDoesNotAcceptFocus, refuse)

    def _restore_workbench(self) -> None:
        self._refuse_focus(False)
        self.window().show()
        self.window().activateWindow()
        self.participant_window.deleteLater()
        self.dismissed.emit()

    def _follow(self) -> None:
        screen, phases, index = self.session.screen, self.session.script.phase, self.session.phase_index
        sizes = [phase.total if isinstance(phase, QueryPhase) else 1 for phase in phases]
        self._bar.setMaximum(sum(sizes))
        if isinstance(screen, End):
            self.where.setText(screen.detail or f"Over ({screen.reason}).")
            self._bar.setValue(sum(sizes) if screen.reason == "finished" else self._bar.value())
            mend = f"Once that is mended, click “{self.session.script.words.stay}”, or to give up, press"
            press = mend if self.session.failed else "Press"
            set_notice(self._notice, f"{press} {RESEARCHER_SHORTCUT} on the participant’s screen.")
            return
        step = (
            f"query {screen.query.position + 1} of {screen.total}"
            if isinstance(screen, Trial)
            else screen.title
            if isinstance(screen, Page)
            else "planning"
        )
        self.where.setText(f"Phase {index + 1} of {len(phases)} ({phases[index].kind}): {step}")
        done = sum(sizes[:index]) + (screen.query.position if isinstance(screen, Trial) else 0)
        self._bar.setValue(max(self._bar.value(), done))
        notice = ""
        if not self.participant_window.focus_banner.isHidden():
            notice = "The participant’s window has lost the keyboard."
        elif self.participant_window.screen_may_sleep:
            notice = SCREEN_SAVER_WARNING
        set_notice(self._notice, notice)
