"""The real `sirl` command, with a participant who presses keys as fast as queries are drawn.

It prints each step before taking it, and `seen` once the screen that follows is up. Whoever reads that
knows what the participant was shown as saved, whatever happens to the process.
"""

import json
import random
import sys
import zlib


def checksum(trajectory):
    return zlib.crc32(trajectory.states.astype("<f4").tobytes())


def main():
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from sirl_desktop.cli.main import main as sirl
    from sirl_desktop.participant.window import ParticipantWindow
    from sirl_desktop.scene.application import start_application
    from sirl_desktop.study.session.screens import End, Page, Trial

    def say(*step):
        print(json.dumps(step), flush=True)

    def act():
        if dialog := QApplication.activeModalWidget():
            dialog.defaultButton().click()  # Resume
        for window in QApplication.topLevelWidgets():
            if isinstance(window, ParticipantWindow) and window.isVisible():
                step(window, window.session.screen, window.trial_page)

    def choose(window, trial, page):
        """Returns the pane or the point that is chosen, or the checksum of a corrected movement."""
        if trial.query.kind == "correction":
            from tests.sirl_desktop.driving import drag  # only here, since a plain install has no tests

            dot = page.editor.dot_positions()[chance.randrange(5)]
            drag(page.player.view, dot, dot - (chance.uniform(-30, 30), 30))
            if page.editor.correction:
                return checksum(page.editor.correction[0])
            QTest.keyClick(window, Qt.Key.Key_2)
            return None
        pane = chance.randrange(trial.scale.points if trial.scale else len(trial.query.shown))
        QTest.keyClick(
            window, Qt.Key(Qt.Key.Key_3 - pane if trial.query.c is not None else Qt.Key.Key_1 + pane)
        )
        return pane

    def step(window, screen, page):
        assert sys.modules.keys().isdisjoint({"mujoco", "pybullet", "torch"})
        if window.leave_page:
            say("interrupted", window.leave_page.note)
        elif isinstance(screen, Page):
            say("seen")
            window.reading_page.buttons[-1].click()
        elif isinstance(screen, Trial):
            if not page.is_drawn:
                return
            query = screen.query
            shown = [*query.shown, *map(checksum, screen.planned)]
            say("seen", [query.phase, query.position], shown)
            if screen.can_undo and chance.random() < 0.1:
                say("undo")
                QTest.keyClick(window, Qt.Key.Key_Backspace)
            else:
                say("answer", query.kind, shown, choose(window, screen, page))
                QTest.keyClick(window, Qt.Key.Key_Return)
        elif isinstance(screen, End):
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
