"""The real `sirl` command, with a participant who presses keys as fast as queries are drawn.

It prints each step before taking it, and `seen` once the screen that follows is up. Whoever reads that
knows what the participant was shown as saved, whatever happens to the process.
"""

import json
import random


def main():
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from sirl_desktop.cli.main import main as sirl
    from sirl_desktop.participant.window import ParticipantWindow
    from sirl_desktop.scene.application import start_application
    from sirl_desktop.study.session.screens import Page, Trial

    def say(*step):
        print(json.dumps(step), flush=True)

    def act():
        if dialog := QApplication.activeModalWidget():
            dialog.defaultButton().click()  # Resume
        for window in QApplication.topLevelWidgets():
            if isinstance(window, ParticipantWindow) and window.isVisible():
                step(window, window.session.screen, window.trial_page)

    def step(window, screen, page):
        if window.leave_page:
            say("interrupted", window.leave_page.note)
        elif isinstance(screen, Page):
            say("seen")
            window.reading_page.buttons[-1].click()
        elif isinstance(screen, Trial):
            pane = chance.randrange(3)
            QTest.keyClick(window, Qt.Key(Qt.Key.Key_3 - pane))
            if page.confirm_button.isEnabled():  # only once the query has been drawn
                say("seen")
                undoing = screen.can_undo and chance.random() < 0.1
                say(*["undo"] if undoing else ["answer", screen.query.shown, pane])
                QTest.keyClick(window, Qt.Key.Key_Backspace if undoing else Qt.Key.Key_Return)
        else:
            say("seen")
            held = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
            QTest.keyClick(window.windowHandle(), Qt.Key.Key_Q, held)

    start_application()
    chance, timer = random.Random(0), QTimer(interval=1)
    timer.timeout.connect(act)
    timer.start()
    sirl()


if __name__ == "__main__":
    main()
