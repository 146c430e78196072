import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from learning.worlds.measures import traced_frames
from sirl_desktop.participant.launch import open_session
from sirl_desktop.participant.preview import PreviewWindow
from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.study.answers import read_log
from sirl_desktop.study.movements import read_movement
from sirl_desktop.study.session.screens import Trial, Waiting
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import play
from sirl_desktop.workbench.pages.answer_viewer import AnswerViewer
from tests.benchmarks.kills import Lab
from tests.sirl_desktop.driving import (
    answer_by_keys,
    button_named,
    click,
    coloured,
    drag,
    in_next_dialog,
    on_screen,
    press,
)
from tests.sirl_desktop.loop.sitting import frozen_clock, phase

Key = Qt.Key


def test_a_rating_is_given_by_a_key_or_a_click_and_the_widest_scale_fits(sit_down, qtbot, until):
    study, window = sit_down(phase("rating", 3, 'points = 9\nlow = "Scary"\nallow_skip = true'))
    page = window.trial_page
    assert page.prompt.text() == "How good is this movement?"
    assert window.minimumSizeHint().width() <= 1366
    answer_by_keys(qtbot, window, Key.Key_9)
    QTest.mouseClick(page.player.view, Qt.MouseButton.LeftButton, pos=QPoint(200, 200))  # chooses nothing
    click(button_named(page, "4"))
    until(page.confirm_button.isEnabled)
    click(page.confirm_button)
    answer_by_keys(qtbot, window, Key.Key_0)
    assert [each.answer.pane for each in read_log(study.store)] == [8, 3, None]


def test_a_dragged_dot_follows_the_pointer_and_what_is_shown_is_what_is_stored(sit_down, qtbot, small_pool):
    study, window = sit_down("controls = { camera = false }\n" + phase("correction", 2))
    page, view = window.trial_page, window.trial_page.player.view
    on_screen(qtbot, view)
    press(window, Key.Key_1)
    assert not page.confirm_button.isEnabled()  # nothing has been bent yet
    start, camera = page.editor.dot_positions()[2], view.camera
    x, y = start.round().astype(int).tolist()
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(x, y))
    QTest.mouseMove(view, QPoint(x, y - 40))
    on_screen(qtbot, view)
    assert coloured(on_screen(qtbot, view), 1)[[y, y - 40], x].tolist() == [False, True]
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(x, y - 40))
    shown = view.tracks[0].pool.trajectory(0)
    answer_by_keys(qtbot, window, Key.Key_1)
    [entry] = read_log(study.store)
    stored = read_movement(entry.correction.movement)
    assert np.array_equal(stored.states, shown.states)
    before, after = np.split(
        traced_frames(small_pool.holding([small_pool.trajectory(entry.query.a), stored])).position, 2
    )
    assert (after - before)[:, 2].max() == pytest.approx(entry.correction.metres, rel=0.25)
    assert (view.camera.azimuth, entry.answer.camera_moves) == (camera.azimuth, 0)

    on_screen(qtbot, view)
    start = page.editor.dot_positions()[1]
    drag(view, start, start - (0, 40))
    answer_by_keys(qtbot, window, Key.Key_2)  # it was good as it was, after all
    assert [(each.answer.outcome, each.correction) for each in read_log(study.store)[1:]] == [("tie", None)]

    viewer = AnswerViewer(study, read_log(study.store), window)
    viewer.show()
    qtbot.waitUntil(lambda: viewer.player.view.pane_count == 2)
    assert "Moved the path by up to" in viewer.verdict.text()
    assert np.array_equal(viewer.player.view.tracks[1].pool.trajectory(1).states, stored.states)
    viewer.close()


def test_the_window_waits_for_plans_and_then_shows_them_blind(make_study, qtbot, until):
    study = make_study(phase("similarity", 3) + phase("preference", 3) + phase("validation", 1))
    session = start_session(study, "P1", clock=frozen_clock)
    play(session, study.pool, "typical", 0)
    assert isinstance(session.screen, Waiting)
    window = ParticipantWindow(session, study.pool)
    window.show()
    until(lambda: isinstance(session.screen, Trial))
    view = window.trial_page.player.view
    assert (window.trial_page.prompt.text(), list(view.letters)) == (
        "Which movement do you prefer?",
        ["A", "B"],
    )
    answer_by_keys(qtbot, window, Key.Key_2)
    for track, proposal in zip(view.tracks, read_log(study.store)[-1].proposals, strict=True):
        assert np.array_equal(
            track.pool.trajectory(track.trajectory).states, read_movement(proposal.movement).states
        )
    window.hide()
    window.deleteLater()


def test_a_validation_can_be_previewed(make_study, qtbot):
    study = make_study(phase("preference", 3) + phase("validation", 2, 'ask = "rating"'))
    window = PreviewWindow(study.read_script(), study.pool, 1)
    assert (window.session.screen.total, window.session.screen.scale.points) == (4, 5)
    window.close()


def test_a_finished_id_is_offered_its_next_visit(make_study, qtbot):
    study = make_study(phase("preference", 1) + phase("visit", settings='title = "Day two"'))
    start_session(study, "P1").answer("choice", 0)
    in_next_dialog(lambda box: click(button_named(box, "Begin the next visit")))
    session = open_session(study, "P1", "real")
    assert session.screen.title == "Day two"
    session.leave()


def test_a_kill_in_a_rating_a_correction_and_a_validation_loses_and_changes_nothing(
    tmp_path, small_pool, qapp
):
    """The real command is killed just after an answer of each kind, and then starts again."""
    lab = Lab(tmp_path, small_pool, seed=1)
    for kind in ("rating", "correction", "validation", "validation"):
        lab.loop(kind)
        assert lab.sittings["loop"].given[-1][0] == kind
    assert lab.total["loop"] == 4
    assert lab.total["queries shown again, and the same"] >= 1
