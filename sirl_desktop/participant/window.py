"""The participant's window. It shows what the session says, and tells the session what was done."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QGuiApplication,
    QKeyEvent,
    QResizeEvent,
    QScreen,
)
from PySide6.QtWidgets import QApplication, QPushButton, QStackedLayout, QWidget
from wakepy import keep

from learning.worlds.pool import Pool
from sirl_desktop.jobs.priority import session_comes_first
from sirl_desktop.participant.choices import Choice
from sirl_desktop.participant.reading_page import ReadingPage
from sirl_desktop.participant.style import style_sheet
from sirl_desktop.participant.trial_page import TrialPage
from sirl_desktop.scene.keys import shortcut_key
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.widgets import button, label
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.screens import End, Page, Screen, Trial, Waiting

SCREEN_SAVER_WARNING = "This desktop would not hold its screen saver back. Turn that off in its settings."
RESEARCHER_SHORTCUT = "Ctrl+Shift+Q"
# On a Mac Qt's Ctrl is the Command key, with which this shortcut would log the user out.
_CTRL = Qt.KeyboardModifier.MetaModifier if sys.platform == "darwin" else Qt.KeyboardModifier.ControlModifier
_CTRL_SHIFT = _CTRL | Qt.KeyboardModifier.ShiftModifier
_ACTIVATION_MS, _WAITING_MS = 1000, 30
DOUBLE_PRESS_SECONDS = 0.4
# These are for the researcher, and so not among the script's words.
_ONCE_MENDED = (
    "Once that is mended, the button below saves the step and carries on. "
    f"Or press {RESEARCHER_SHORTCUT} to close this window, and start the same ID again later."
)
_UNPLUGGED = (
    "The participant’s monitor has been unplugged or switched off. Nothing is lost. "
    "Connect it again and this window goes back to it, or carry on here."
)


class ParticipantWindow(QWidget):
    advanced = Signal()  # to another screen
    ended = Signal()  # the closing screen is up, or the researcher has given up on a step that failed
    dismissed = Signal()  # the researcher has taken it down

    def __init__(self, session: Session, pool: Pool) -> None:
        super().__init__()
        self.session, self._words, self._stage = session, session.script.words, Stage(pool)
        self.setWindowTitle(session.script.title or "SIRL Desktop")
        self.setStyleSheet(style_sheet())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.resize(1280, 720)
        self.reading_page: ReadingPage | None = None
        self._shown: Screen | None = None
        self.leave_page: ReadingPage | None = None  # hides the page or query, which keeps what was entered
        self._monitor: str | None = None  # the participants' one, by name
        self._awake = ExitStack()
        self.screen_may_sleep = False  # the desktop was asked to keep it on, and would not
        self._dismissing, self._focused, self._last_enter = False, True, -math.inf

        self.trial_page = TrialPage(self._stage, self._words)
        self.trial_page.confirmed.connect(self._answer)
        self.trial_page.undo_requested.connect(partial(self._act, session.undo))
        self.trial_page.leave_requested.connect(self._ask_to_leave)
        self.trial_page.lull.connect(self._prepare_next, Qt.ConnectionType.QueuedConnection)
        self.trial_page.player.used.connect(session.count)
        self.trial_page.player.speed_changed.connect(self._change_speed)
        self.trial_page.player.view.frameSwapped.connect(self._frame_drawn)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.trial_page)
        self.focus_banner = label(self._words.focus_lost, "banner")
        self.focus_banner.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.focus_banner.setParent(self)
        self.focus_banner.hide()
        self._waiting = QTimer(self, interval=_WAITING_MS)
        self._waiting.timeout.connect(self._carry_on)
        self.ended.connect(self._let_screen_sleep)
        self.dismissed.connect(self._let_screen_sleep)
        self.follow_session()

    def present(self, screen: QScreen) -> None:
        """Fills `screen`, and keeps the screen saver and jobs out of the way until the session ends."""
        self._awake.enter_context(session_comes_first())
        self.screen_may_sleep = not self._awake.enter_context(keep.presenting(on_fail="pass")).active
        if self._monitor is None and isinstance(application := QApplication.instance(), QApplication):
            application.screenRemoved.connect(self._monitor_removed)
            application.screenAdded.connect(self._monitor_added)
        self._monitor = screen.name()
        self._fill(screen)

    def _let_screen_sleep(self) -> None:
        with suppress(RuntimeError):  # the screen saver has quit since, and its hold with it
            self._awake.close()

    def interrupt(self, problem: str) -> None:
        """Hides the query and stops the response clock until someone has read `problem`."""
        if not self.session.failed and not (self.leave_page and self.leave_page.note == problem):
            # With two buttons Enter does nothing, so someone who cannot see this does not pass it by.
            leave, stay = self._leave_or_stay()
            buttons = [stay] if isinstance(self.session.screen, End) else [leave, stay]
            self._cover_with(Page(self._words.failed_title, ""), buttons, problem)

    def _monitor_removed(self, screen: QScreen) -> None:
        if screen.name() == self._monitor and self.isVisible():
            if not isinstance(self.session.screen, End):
                self.interrupt(_UNPLUGGED)
            QTimer.singleShot(0, self, lambda: self._fill(QGuiApplication.primaryScreen()))

    def _monitor_added(self, screen: QScreen) -> None:
        if screen.name() == self._monitor and self.isVisible():
            self._fill(screen)

    def _fill(self, screen: QScreen) -> None:
        if self.isFullScreen():
            self.showNormal()  # a window manager does not move a window that fills a screen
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
        if self.session.screen is not self._shown:  # after an error, the last query may still be in view
            return
        if correction := self.trial_page.editor.correction:
            self._act(partial(self.session.correct, *correction))
        else:
            self._act(partial(self.session.answer, choice.outcome, choice.pane))

    def _prepare_next(self) -> None:
        if self.session.screen is self._shown and (trial := self.session.upcoming):
            self.trial_page.prepare(trial)

    def _carry_on(self) -> None:
        if isinstance(self.session.screen, Waiting) and not self.leave_page:
            self._act(self.session.carry_on)

    def _change_speed(self, speed: float) -> None:
        if self.session.screen is self._shown:
            self._act(partial(self.session.set_speed, speed))

    def _proceed(self) -> None:
        page = self.reading_page
        if page and not page.scroll_on() and (responses := page.responses()) is not None:
            ticked = [each.statement for each in page.tick_boxes if each.box.isChecked()]
            self._act(partial(self.session.proceed, responses, ticked))

    def _frame_drawn(self) -> None:
        if self._pages.currentWidget() is self.trial_page:
            self.session.stopwatch.start()

    def follow_session(self) -> None:
        screen, words = self.session.screen, self._words
        if isinstance(screen, End) and self.session.failed:
            self.focus_banner.hide()
            retry, note = button(words.stay, self._retry, "primary"), f"{screen.detail}\n\n{_ONCE_MENDED}"
            self._cover_with(Page(words.failed_title, words.failed_text), [retry], note)
            return
        if screen is self._shown:
            return
        self._uncover()
        self._waiting.stop()
        if self.reading_page:
            self.reading_page.deleteLater()
            self.reading_page = None
        if isinstance(screen, Trial):
            self.trial_page.show_trial(screen)
            self._shown = screen
            self._turn_to(self.trial_page)
            return
        buttons: list[QPushButton] = []
        if isinstance(screen, End):
            text = getattr(words, f"{screen.reason}_text")
            page = Page(getattr(words, f"{screen.reason}_title"), text)
        elif isinstance(screen, Waiting):
            page = Page(words.waiting_title, "")
            self._waiting.start()
        else:
            page = screen
            if page.consent:
                buttons.append(button(words.decline, partial(self._act, self.session.decline)))
            buttons.append(button(words.agree if page.consent else words.proceed, self._proceed, "primary"))
        self.reading_page = ReadingPage(page, buttons, words, self._stage)
        self._shown = screen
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
        if not (self.leave_page or isinstance(self.session.screen, End)):
            self._cover_with(Page(self._words.leave_title, self._words.leave_text), self._leave_or_stay())

    def _leave_or_stay(self) -> list[QPushButton]:
        return [
            button(self._words.leave, partial(self._act, self.session.leave)),
            button(self._words.stay, self._stay, "primary"),
        ]

    def _cover_with(self, page: Page, buttons: list[QPushButton], note: str = "") -> None:
        """Stops the response clock and hides the query behind `page`. A dialog would leave it in view."""
        self.session.stopwatch.pause()
        if self.leave_page:
            self.leave_page.deleteLater()
        self.leave_page = ReadingPage(page, buttons, self._words, self._stage, note)
        self._turn_to(self.leave_page)

    def _stay(self) -> None:
        if not self.session.failed:
            self._uncover()
            self.follow_session()

    def _uncover(self) -> None:
        if self.leave_page:
            self.leave_page.deleteLater()
            self.leave_page = None
            self._turn_to(self.reading_page or self.trial_page)
            self.trial_page.player.view.update()

    def _retry(self) -> None:
        self._act(self.session.retry)
        self._stay()
        self._follow_focus()

    def _dismiss(self) -> None:
        if isinstance(self.session.screen, End):
            self._dismissing = True
            if self.session.failed:
                self.session.close()
                self.ended.emit()
            self.dismissed.emit()
            self.close()
        else:
            self._stay()
            self._ask_to_leave()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page, key = self._pages.currentWidget(), shortcut_key(event)
        if event.isAutoRepeat():
            return
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if isinstance(page, ReadingPage) and time.monotonic() - self._last_enter < DOUBLE_PRESS_SECONDS:
                return  # a double press must not turn a page that nobody has read
            self._last_enter = time.monotonic()
        # A QShortcut would miss this on a layout without Latin letters.
        if key == Qt.Key.Key_Q and _CTRL_SHIFT in event.modifiers():
            self._dismiss()
        elif key == Qt.Key.Key_Escape and self.leave_page:
            self._stay()
        elif key == Qt.Key.Key_Escape:
            self._ask_to_leave()
        elif isinstance(page, ReadingPage | TrialPage):
            page.handle_key(key)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._dismissing)
        self._ask_to_leave()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self._follow_focus()

    def _follow_focus(self) -> None:
        focused = self.isActiveWindow()
        if not isinstance(self.session.screen, End):
            self.focus_banner.setHidden(focused)
            if focused != self._focused:
                self._focused = focused
                self._act(partial(self.session.set_focus, focused))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.focus_banner.setGeometry(0, 0, self.width(), 46)
