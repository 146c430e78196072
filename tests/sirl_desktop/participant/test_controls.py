"""Playback speed, and the controls that a script can turn off."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from sirl_desktop.study.answers import read_log
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.reader import parse_script
from sirl_desktop.study.session.speeds import AnswerSpeeds
from sirl_desktop.study.store.records import Event
from sirl_desktop.study.store.store import script_key
from tests.sirl_desktop.driving import answer_by_keys, click, press

Key = Qt.Key
SIMILARITY = '[[phase]]\nkind = "similarity"\nqueries = 4\n'


def drag_and_zoom(view):
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(50, 50))
    QTest.mouseMove(view, QPoint(150, 90))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(150, 90))
    QTest.wheelEvent(view, QPoint(50, 50), QPoint(0, 120))


def test_each_query_starts_at_true_speed_and_each_answer_has_its_speed(sit_down, qtbot):
    study, window = sit_down(SIMILARITY)
    player = window.trial_page.player
    click(player.speed_button)
    click(player.overlay_button)
    answer_by_keys(qtbot, window, Key.Key_1)
    assert (player.view.playback.speed, player.speed_button.text()) == (1, "Speed 1×")
    assert not player.view.overlaid
    answer_by_keys(qtbot, window, Key.Key_1)
    click(window.trial_page.undo_button)
    click(player.speed_button)
    click(player.speed_button)
    answer_by_keys(qtbot, window, Key.Key_2)

    events = study.store.select(Event)
    changes = [json.loads(each.text) for each in events if each.kind == "speed_changed"]
    assert [(each["position"], each["speed"]) for each in changes] == [(0, 2), (1, 2), (1, 0.5)]
    speeds = AnswerSpeeds(events)
    assert [speeds.of(each.query, each.answer) for each in read_log(study.store)] == [2, 1, 0.5]


def test_controls_that_are_turned_off_are_gone_and_their_keys_and_drags_do_nothing(sit_down, qtbot):
    study, window = sit_down(
        'controls = { speed = false }\n[[condition]]\nname = "c"\ncontrols = { overlay = false }\n'
        '[[phase]]\nkind = "similarity"\nqueries = 1\n'
        f"{SIMILARITY}controls = {{ scrub = false, camera = false, speed = true }}"
    )
    player = window.trial_page.player
    controls = (player.speed_button, player.scrubber, player.overlay_button, player.view_buttons["top"])
    own_view = player.view.camera
    assert [each.isVisible() for each in controls] == [False, True, False, True]
    drag_and_zoom(player.view)
    assert player.view.camera != own_view
    answer_by_keys(qtbot, window, Key.Key_1)

    assert [each.isVisible() for each in controls] == [True, False, False, False]
    drag_and_zoom(player.view)
    press(window, Key.Key_Right, Key.Key_O, Key.Key_R)
    assert (player.view.camera, player.view.overlaid) == (own_view, False)
    answer_by_keys(qtbot, window, Key.Key_1)
    answer = read_log(study.store)[1].answer
    assert (answer.scrubs, answer.camera_moves, answer.overlay_switches) == (0, 0, 0)


def test_settings_added_since_do_not_make_an_unedited_script_look_changed():
    """If this fails, declare the new setting with `added_setting`."""
    stored = Path(__file__).parents[2] / "stored" / "version-1" / "study"
    with closing(sqlite3.connect(f"{(stored / 'answers.sqlite').as_uri()}?immutable=1", uri=True)) as store:
        [(key, text)] = store.execute("SELECT hash, json FROM scripts")
    script = parse_script((stored / "study.toml").read_text(encoding="utf-8"))
    assert (script_key(script), script) == (key, Script.model_validate_json(text))
    assert script_key(parse_script(EVERY_TABLE)) == "8df9d8197a9835a8"  # as release 0.2.0 had it


EVERY_TABLE = """
condition = [{ name = "c" }]
scenario = [{ name = "s", text = "t" }]
object = [{ name = "o" }]
feature = [{ name = "f", kind = "height" }]
phase = [
    { kind = "consent", text = "t" },
    { kind = "instructions", text = "t", examples = [{ trajectory = 0 }] },
    { kind = "similarity", queries = 1 },
    { kind = "break" },
    { kind = "preference", queries = 1, demonstrations = [{ trajectories = [0] }] },
    { kind = "questionnaire", question = [{ name = "q", kind = "likert", text = "t" }] },
]
"""
