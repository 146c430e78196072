"""Using windows as a person would, and looking at the screen."""

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from sirl_desktop.scene.track import PANE_COLOURS, rgb

PATIENCE_MS = 120_000  # only a failing test waits this long


def pixels(image):
    """(height, width, 3) from the top left."""
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return (
        np.frombuffer(image.constBits(), np.uint8)
        .reshape(image.height(), image.width(), 4)[..., :3]
        .astype(int)
    )


def on_screen(qtbot, view):
    """What the display itself holds after the view's next frame."""
    with qtbot.waitSignal(view.frameSwapped, timeout=PATIENCE_MS):
        view.update()
    return pixels(view.screen().grabWindow(view.winId()).toImage())


def coloured(picture, pane):
    """Where the picture has that pane's colour, however it is lit."""
    hue = rgb(PANE_COLOURS[pane]) / np.linalg.norm(rgb(PANE_COLOURS[pane]))
    return picture @ hue > 0.985 * np.maximum(np.linalg.norm(picture, axis=-1), 60)


def click(widget):
    assert widget.isVisible()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def drag(view, start, end):
    """From and to (x, y) in the view."""
    start, end = (QPoint(round(x), round(y)) for x, y in (start, end))
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(view, (start + end) / 2)
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=end)


def press(window, *keys):
    """Through the window system's route, so that focus and shortcuts act as they would."""
    for key in keys:
        QTest.keyClick(window.windowHandle(), *(key if isinstance(key, tuple) else (key,)))


def button_named(parent, text):
    [found] = [each for each in parent.findChildren(QPushButton) if each.isVisible() and text in each.text()]
    return found


def choose_item(items, text):
    [item] = items.findItems(text, Qt.MatchFlag.MatchExactly)
    QTest.mouseClick(items.viewport(), Qt.MouseButton.LeftButton, pos=items.visualItemRect(item).center())
    QApplication.processEvents()


def turn_to(view, name):
    choose_item(view.navigation, name)
    return view.pages[name]


def caught_up(qtbot, model):
    """Waits for all that a page is reading in the background."""
    qtbot.waitUntil(lambda: not model.reader.busy, timeout=PATIENCE_MS)


def words_on(widget):
    return "\n".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())


def in_next_dialog(action):
    """Runs `action(dialog)` as soon as a modal dialog is up. The dialog is closed even if that fails."""

    def attempt():
        if (dialog := QApplication.activeModalWidget()) is None:
            QTimer.singleShot(10, attempt)
            return
        try:
            action(dialog)
        except BaseException:
            dialog.close()
            raise

    QTimer.singleShot(0, attempt)


def answer_by_keys(qtbot, window, key):
    press(window, key)
    qtbot.waitUntil(window.trial_page.confirm_button.isEnabled, timeout=PATIENCE_MS)
    press(window, Qt.Key.Key_Return)


DISMISS = (Qt.Key.Key_Q, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)


def turn_page(qtbot, window):
    page = window.session.screen
    qtbot.waitUntil(
        lambda: press(window, Qt.Key.Key_Return) or window.session.screen is not page, timeout=PATIENCE_MS
    )
