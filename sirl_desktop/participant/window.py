"""The participant's window. It shows what the session says, and tells the session what was done."""

import math
import sys
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QResizeEvent, QScreen, QShortcut
from PySide6.QtWidgets import QPushButton, QStackedLayout, QWidget

from learning.resources import resource
from learning.worlds.pool import Pool
from sirl_desktop.participant.choices import Choice
from sirl_desktop.participant.reading_page import ReadingPage
from sirl_desktop.participant.trial_page import TrialPage
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.screens import End, Page, Screen, Trial
from sirl_desktop.study.session import Session

RESEARCHER_SHORTCUT = "Ctrl+Shift+Q"
# On a Mac Qt's Ctrl is the Command key, with which this shortcut would log the user out.
_SHORTCUT_KEYS = RESEARCHER_SHORTCUT.replace("Ctrl", "Meta" if sys.platform == "darwin" else "Ctrl")
_ACTIVATION_MS = 1000
DOUBLE_PRESS_SECONDS = 0.4


class ParticipantWindow(QWidget):
    advanced = Signal()  # to another screen
    ended = Signal()  # the closing screen is up
    dismissed = Signal()  # the researcher has taken it down

    def __init__(self, session: Session, pool: Pool) -> None:
        super().__init__()
        self.session, self._words, self._stage = session, session.script.words, Stage(pool)
        self.setWindowTitle(session.script.title or "SIRL Desktop")
        self.setStyleSheet(resource("participant.qss").read_text(encoding="utf-8"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.resize(1280, 720)
        self.reading_page: ReadingPage | None = None
        self._shown: Screen | None = None
        self.leave_page: ReadingPage | None = None
        self._dismissing, self._last_enter = False, -math.inf

        self.trial_page = TrialPage(self._stage, self._words)
        self.trial_page.confirmed.connect(self._answer)
        self.trial_page.undo_requested.connect(partial(self._act, session.undo))
        self.trial_page.leave_requested.connect(self._ask_to_leave)
        self.trial_page.player.used.connect(session.count)
        self.trial_page.player.view.frameSwapped.connect(self._frame_drawn)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.trial_page)
        self.focus_banner = label(self._words.focus_lost, "banner")
        self.focus_banner.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.focus_banner.setParent(self)
        self.focus_banner.hide()
        QShortcut(QKeySequence(_SHORTCUT_KEYS), self, self._dismiss)
        self.follow_session()

    def present(self, screen: QScreen) -> None:
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self.showFullScreen()
        self.activateWindow()
        QTimer.singleShot(_ACTIVATION_MS, self, self._follow_focus)  # the desktop may refuse, without a word

    def _act(self, action: Callable[[], None]) -> None:
        action()
        self.follow_session()
        self.advanced.emit()

    def _answer(self, choice: Choice) -> None:
        self._act(partial(self.session.answer, choice.outcome, choice.pane))

    def _proceed(self) -> None:
        page = self.reading_page
        if page and not page.scroll_on() and (responses := page.responses()) is not None:
            self._act(partial(self.session.proceed, responses))

    def _frame_drawn(self) -> None:
        if self._pages.currentWidget() is self.trial_page:
            self.session.stopwatch.start()

    def follow_session(self) -> None:
        screen, words = self.session.screen, self._words
        if screen is self._shown:
            return
        self._shown = screen
        self._stay()
        if self.reading_page:
            self.reading_page.deleteLater()
            self.reading_page = None
        if isinstance(screen, Trial):
            self.trial_page.show_trial(screen)
            self._turn_to(self.trial_page)
            return
        buttons: list[QPushButton] = []
        if isinstance(screen, End):
            text = getattr(words, f"{screen.reason}_text")
            page = Page(getattr(words, f"{screen.reason}_title"), text)
        else:
            page = screen
            if page.consent:
                buttons.append(button(words.decline, partial(self._act, self.session.decline)))
            buttons.append(button(words.agree if page.consent else words.proceed, self._proceed, "primary"))
        self.reading_page = ReadingPage(page, buttons, words, self._stage)
        if len(buttons) == 1:
            self.reading_page.add_way_out(button(words.leave, self._ask_to_leave, "control"))
        self._turn_to(self.reading_page)
        if isinstance(screen, End):
            self.focus_banner.hide()
            self.ended.emit()

    def _turn_to(self, page: QWidget) -> None:
        if self._pages.indexOf(page) < 0:
            self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)
        self.focus_banner.raise_()
        self.setFocus()

    def _ask_to_leave(self) -> None:
        """A page rather than a dialog: it hides the query while the response clock is stopped."""
        if self.leave_page or isinstance(self.session.screen, End):
            return
        words = self._words
        self.session.stopwatch.pause()
        buttons = [
            button(words.leave, partial(self._act, self.session.leave)),
            button(words.stay, self._stay, "primary"),
        ]
        self.leave_page = ReadingPage(Page(words.leave_title, words.leave_text), buttons, words, self._stage)
        self._turn_to(self.leave_page)

    def _stay(self) -> None:
        if self.leave_page:
            self.leave_page.deleteLater()
            self.leave_page = None
            self._turn_to(self.reading_page or self.trial_page)
            self.trial_page.player.view.update()

    def _dismiss(self) -> None:
        if isinstance(self.session.screen, End):
            self._dismissing = True
            self.dismissed.emit()
            self.close()
        else:
            self._ask_to_leave()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page = self._pages.currentWidget()
        if event.isAutoRepeat():
            return
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            since, self._last_enter = time.monotonic() - self._last_enter, time.monotonic()
            if isinstance(page, ReadingPage) and since < DOUBLE_PRESS_SECONDS:
                self._last_enter -= since
                return  # a double press must not turn a page that nobody has read
        if event.key() == Qt.Key.Key_Escape:
            (self._stay if self.leave_page else self._ask_to_leave)()
        elif isinstance(page, ReadingPage | TrialPage):
            page.handle_key(event.key())

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._dismissing)
        self._ask_to_leave()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self._follow_focus()

    def _follow_focus(self) -> None:
        lost = not self.isActiveWindow()
        if lost == self.focus_banner.isHidden():
            self.focus_banner.setVisible(lost and not isinstance(self.session.screen, End))
            self._act(partial(self.session.set_focus, not lost))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.focus_banner.setGeometry(0, 0, self.width(), 46)
