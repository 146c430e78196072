"""Real keys on real layouts: the X server gets the layout, and each key is pressed by its place."""

import os
import subprocess

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent

from sirl_desktop.scene.keys import shortcut_key
from sirl_desktop.study.answers import read_log
from sirl_desktop.study.session.screens import Trial

Key = Qt.Key
# X key codes, named as on a US keyboard.
ONE, TWO, THREE, FOUR, SEVEN, Q, A, R, O_KEY, APOSTROPHE = 10, 11, 12, 13, 16, 24, 38, 27, 32, 48
ENTER, CTRL, SHIFT = 36, 37, 50
SCRIPT = """
[[phase]]
kind = "similarity"
queries = 1
allow_skip = true
[[phase]]
kind = "questionnaire"
question = [{ name = "why", kind = "text", text = "Why?" }]
"""


@pytest.fixture
def set_layout(qapp, tmp_path):
    display, saved = os.environ["DISPLAY"], tmp_path / "layout.xkb"
    subprocess.run(["xkbcomp", "-w", "0", display, saved], check=True)
    yield lambda name: subprocess.run(["setxkbmap", name], check=True)
    subprocess.run(["xkbcomp", "-w", "0", saved, display], check=True)


def hit(*codes):
    """Holds the keys down in order, and lets them go."""
    down = [word for code in codes for word in ("keydown", str(code))]
    up = [word for code in reversed(codes) for word in ("keyup", str(code))]
    subprocess.run(["xdotool", *down, *up], check=True)


@pytest.mark.parametrize("layout", ["us", "gb", "fr", "de", "ru", "il"])
def test_keys_do_the_same_on_every_layout(set_layout, sit_down, qtbot, layout):
    set_layout(layout)
    study, window = sit_down(SCRIPT)
    page = window.trial_page

    def chosen_after(*codes):
        overlaid = page.player.view.overlaid
        hit(*codes)
        hit(O_KEY)  # once this has had its effect, the keys before it have had theirs
        qtbot.waitUntil(lambda: page.player.view.overlaid != overlaid)
        return [number for number, each in enumerate(page.choice_buttons, 1) if each.isChecked()]

    assert chosen_after(APOSTROPHE) == chosen_after(SHIFT, APOSTROPHE) == chosen_after(SHIFT, SEVEN) == []
    assert [chosen_after(code) for code in (ONE, TWO, THREE, FOUR)] == [[1], [2], [3], [4]]
    assert [chosen_after(SHIFT, code) for code in (ONE, THREE, FOUR, TWO)] == [[1], [3], [4], [2]]
    assert chosen_after(R) == [2]
    hit(ENTER)
    qtbot.waitUntil(lambda: not isinstance(window.session.screen, Trial))
    [entry] = read_log(study.store)
    assert (entry.answer.pane, entry.answer.camera_moves) == (1, 1)

    key_marked_q = A if layout == "fr" else Q
    window.reading_page.fields[0].text_box.setFocus()
    hit(CTRL, SHIFT, key_marked_q)
    qtbot.waitUntil(lambda: window.leave_page is not None)
    window.leave_page.buttons[0].click()
    with qtbot.waitSignal(window.dismissed):
        hit(CTRL, SHIFT, key_marked_q)


@pytest.mark.parametrize(
    ("platform", "typed", "scan_code", "virtual_key", "meant"),
    [
        ("win32", ord("Щ"), 0x18, 0x4F, Key.Key_O),
        ("win32", Key.Key_Eacute, 0x03, 0x32, Key.Key_2),
        ("win32", Key.Key_Apostrophe, 0x28, 0xDE, Key.Key_Apostrophe),
        ("win32", Key.Key_MediaPrevious, 0x10, 0xB1, Key.Key_MediaPrevious),
        ("darwin", ord("Й"), 0, 0x0C, Key.Key_Q),
        ("darwin", Key.Key_Apostrophe, 0, 0x15, Key.Key_4),
        ("linux", Key.Key_L, 33, 0, Key.Key_L),  # Dvorak has its L where others have P
    ],
)
def test_each_system_names_the_place_of_a_key_its_own_way(platform, typed, scan_code, virtual_key, meant):
    event = QKeyEvent(QEvent.Type.KeyPress, typed, Qt.KeyboardModifier.NoModifier, scan_code, virtual_key, 0)
    assert shortcut_key(event, platform) == meant
