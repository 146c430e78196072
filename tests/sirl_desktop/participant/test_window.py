import re

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from sirl_desktop.participant.launch import open_session
from sirl_desktop.scene.camera import project
from sirl_desktop.study.answers import read_log, used_answers
from sirl_desktop.study.script.words import PLACEHOLDER, Words
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.store.records import Event, Query, Response
from tests.sirl_desktop.driving import (
    DISMISS,
    answer_by_keys,
    button_named,
    click,
    coloured,
    in_next_dialog,
    on_screen,
    press,
)

Key = Qt.Key
SIMILARITY = '[[phase]]\nkind = "similarity"\nqueries = 4\n'


def test_the_trajectory_under_each_letter_is_the_one_recorded(sit_down, qtbot):
    study, window = sit_down("aids = { height_lines = false }\n" + SIMILARITY)
    view, grip = window.trial_page.player.view, study.pool.trajectories[:, :, 88:91]
    for _ in range(2):
        picture, matrix = on_screen(qtbot, view), view.matrix
        answer_by_keys(qtbot, window, Key.Key_2)
        entry = read_log(study.store)[-1]
        assert entry.ordered == tuple(entry.query.shown[pane] for pane in (0, 2, 1))
        for pane, rect in enumerate(view.pane_rects(view.devicePixelRatio())):
            mask = coloured(picture[::-1, rect.left() : rect.right() + 1], pane)
            # Of the whole pool, the recorded trajectory's path is the one that lies on the coloured pixels.
            x, y = (
                (project(matrix, grip.reshape(-1, 3)).clip(0, 0.999) * (rect.width(), rect.height()))
                .astype(int)
                .T
            )
            assert np.argmax(mask[y, x].reshape(len(grip), -1).sum(axis=1)) == entry.query.shown[pane]
            assert mask[-60:, :60].mean() > 0.2  # its letter's disc, in the same colour


def test_a_query_that_was_made_ready_ahead_is_not_stored_early_and_looks_the_same(sit_down, qtbot, until):
    study, window = sit_down(SIMILARITY + "playback_seconds = 600\n")
    view = window.trial_page.player.view
    with qtbot.waitSignal(window.trial_page.lull):
        press(window, Key.Key_1)
    on_screen(qtbot, view)
    upcoming, prepared = window.session.upcoming.query.shown, view._prepared.tracks
    assert len(study.store.select(Query)) == 1
    view.look("side")  # after it was drawn
    answer_by_keys(qtbot, window, Key.Key_1)
    assert (window.session.screen.query.shown, view.tracks) == (upcoming, prepared)
    for _ in range(2):  # the second is shown just as it was drawn ahead
        view.playback.seek(0)
        ahead, trial = on_screen(qtbot, view), window.session.screen
        window.trial_page.show_trial(trial)
        view.playback.seek(0)
        assert np.array_equal(on_screen(qtbot, view), ahead)
        until(lambda: view._prepared)
        answer_by_keys(qtbot, window, Key.Key_1)


def test_clicking_two_panes_chooses_them_and_lights_them_up(sit_down, qtbot):
    study, window = sit_down(SIMILARITY)
    page, view = window.trial_page, window.trial_page.player.view
    for pane in (0, 1, 2):
        assert page.confirm_button.isEnabled() == (pane == 2)
        QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.pane_rects()[pane].center())
        picture = on_screen(qtbot, view)
    edges = [picture[-2, rect.center().x()][None] for rect in view.pane_rects(view.devicePixelRatio())]
    assert [coloured(edge, pane).all() for pane, edge in enumerate(edges)] == [False, True, True]
    assert read_log(study.store) == []
    click(page.confirm_button)
    [entry] = read_log(study.store)
    assert entry.answer.pane == 0
    assert entry.answer.response_seconds > 0


def test_held_keys_and_enter_alone_answer_nothing(sit_down, qtbot):
    study, window = sit_down(SIMILARITY)
    answer_by_keys(qtbot, window, Key.Key_1)
    for key in [Key.Key_1, Key.Key_Return] * 3:
        on_screen(qtbot, window.trial_page.player.view)
        QApplication.sendEvent(
            window, QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier, autorep=True)
        )
    press(window, Key.Key_Return)
    assert len(read_log(study.store)) == 1


def test_confirming_waits_for_one_full_playback(sit_down, qtbot):
    study, window = sit_down(SIMILARITY + "require_playback = true\nplayback_seconds = 0.6")
    player = window.trial_page.player
    QTest.mouseClick(player.scrubber, Qt.MouseButton.LeftButton, pos=QPoint(player.scrubber.width() - 1, 5))
    on_screen(qtbot, player.view)
    press(window, Key.Key_1, Key.Key_Return)
    assert (read_log(study.store), window.trial_page.hint.text()) == ([], Words().watch_hint)
    press(window, Key.Key_Space)
    click(player.view_buttons["top"])
    click(player.overlay_button)
    answer_by_keys(qtbot, window, Key.Key_1)
    answer = read_log(study.store)[0].answer
    assert (answer.replays, answer.scrubs, answer.camera_moves, answer.overlay_switches) == (1, 1, 1, 1)
    assert answer.response_seconds >= 0.6


def test_preference_keys_ties_skips_and_undo(sit_down, qtbot):
    script = 'scenario = [{ name = "s", text = "Stay **low** <img src=x>" }]\n'
    script += '[[phase]]\nkind = "preference"\nqueries = 4\n'
    study, window = sit_down(script + "allow_tie = true\nallow_skip = true")
    assert "<strong>low</strong> &lt;img" in window.trial_page.scenario.text()
    answer_by_keys(qtbot, window, Key.Key_1)
    click(window.trial_page.undo_button)
    for key in (Key.Key_2, Key.Key_3, Key.Key_4):
        answer_by_keys(qtbot, window, key)
    assert [(each.answer.outcome, each.answer.pane) for each in read_log(study.store)] == [
        ("choice", 0),
        ("choice", 1),
        ("tie", None),
        ("skip", None),
    ]
    used = used_answers(study.store, "real")
    assert (used.pairs[0].tolist(), used.ties.tolist()) == (
        list(used.entries[0].query.shown[::-1]),
        [False, True],
    )


def test_leaving_asks_first_and_only_the_researcher_dismisses_the_closing_screen(sit_down, qtbot):
    _, window = sit_down(SIMILARITY)
    press(window, Key.Key_Escape, Key.Key_1, Key.Key_Return)
    click(button_named(window, "Carry on"))
    assert isinstance(window.session.screen, Trial)
    assert not window.close()
    with qtbot.waitSignal(window.ended):
        click(button_named(window, "Leave"))
    press(window, Key.Key_Escape, Key.Key_Return, Key.Key_Q)
    assert not window.close()
    with qtbot.waitSignal(window.dismissed):
        press(window, DISMISS)
    assert not window.isVisible()


def test_lost_focus_is_shown_and_recorded(sit_down, qtbot):
    study, window = sit_down(SIMILARITY)
    qtbot.addWidget(thief := QWidget())
    thief.show()
    for active, shown in ((thief, True), (window, False)):
        with qtbot.waitActive(active):
            active.activateWindow()
        assert window.focus_banner.isVisible() == shown
    answer_by_keys(qtbot, window, Key.Key_1)
    assert [each.kind for each in study.store.select(Event)][:2] == ["focus_lost", "focus_regained"]
    assert read_log(study.store)[0].answer.focus_losses == 1


def test_enter_does_not_consent_and_a_long_form_is_seen_to_its_end(sit_down):
    questions = "".join(
        f'[[phase.question]]\nname = "q{n}"\nkind = "likert"\ntext = "?"\nrequired = {str(n == 0).lower()}\n'
        for n in range(9)
    )
    study, window = sit_down(
        f'[[phase]]\nkind = "consent"\ntext = "May we?"\n[[phase]]\nkind = "questionnaire"\n{questions}'
    )
    press(window, Key.Key_Return, Key.Key_Space)
    assert window.session.screen.consent
    click(button_named(window, "I agree"))
    for _ in range(4):
        click(button_named(window, "Continue"))
    assert window.reading_page.fields[0].findChild(QLabel).property("missing")
    click(window.reading_page.fields[0].choices.button(5))
    click(button_named(window, "Continue"))
    assert [(each.question, each.value) for each in study.store.select(Response)] == [("q0", "6")]


def test_every_word_on_screen_can_be_translated(sit_down, qtbot):
    def translate(text):
        return "言葉" + "".join(f"{{{name}}}" for name in PLACEHOLDER.findall(text))

    words = "".join(f'{name} = "{translate(text)}"\n' for name, text in Words() if name != "letters")
    _, window = sit_down(
        f'scenario = [{{ name = "s", text = "言葉" }}]\n[words]\nletters = ["甲", "乙", "丙"]\n{words}'
        '[[phase]]\nkind = "consent"\ntext = "言葉"\n[[phase]]\nkind = "break"\n'
        '[[phase]]\nkind = "preference"\nqueries = 1\npractice = true\nallow_tie = true\nallow_skip = true'
    )
    seen = []
    for step in (
        lambda: click(window.reading_page.buttons[-1]),
        lambda: press(window, Key.Key_Return),
        lambda: press(window, Key.Key_Escape),
        lambda: press(window, Key.Key_Escape),
        lambda: answer_by_keys(qtbot, window, Key.Key_1),
        lambda: None,
    ):
        seen += [each.text() for kind in (QLabel, QAbstractButton) for each in window.findChildren(kind)]
        step()
    assert window.session.screen.reason == "finished"
    assert re.findall("[A-Za-z]+", re.sub(r"<style>.*?</style>|<[^>]*>", "", " ".join(seen))) == []


@pytest.mark.parametrize("choice", ["Resume", "Cancel"])
def test_a_used_id_offers_resume_or_cancel(qapp, make_study, choice):
    study = make_study(SIMILARITY)
    first = start_session(study, "P1")
    in_next_dialog(lambda dialog: click(button_named(dialog, choice)))
    session = open_session(study, " p1 ", "real")
    assert (session and session.record) == (first.record if choice == "Resume" else None)


def test_a_double_enter_does_not_skip_the_next_page(sit_down, monkeypatch):
    monkeypatch.setattr("sirl_desktop.participant.window.DOUBLE_PRESS_SECONDS", 3600)
    _, window = sit_down('[[phase]]\nkind = "break"\n[[phase]]\nkind = "instructions"\ntext = "Read me"')
    press(window, Key.Key_Return, Key.Key_Return)
    assert window.session.screen.text == "Read me"
