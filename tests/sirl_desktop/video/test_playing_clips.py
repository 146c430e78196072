"""The real windows, judged by which frame of which clip is on the display."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLabel, QPushButton

from learning.errors import SirlError
from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.study.answers import read_log
from sirl_desktop.study.pool.files import read_pool
from sirl_desktop.study.session.start import start_session
from sirl_desktop.workbench.importing.wizard import ImportWizard
from sirl_desktop.workbench.pages.answer_viewer import AnswerViewer
from tests.sirl_desktop.driving import (
    PATIENCE_MS,
    answer_by_keys,
    button_named,
    click,
    on_screen,
    pixels,
    press,
)
from tests.sirl_desktop.video.filming import lab_files, read_picture

LAST_FRAMES = (29, 44, 14, 23)


@pytest.fixture
def seat(qtbot, study):
    windows = []

    def sit(script=""):
        if script:
            study.script_path.write_text(script)
        windows.append(window := ParticipantWindow(start_session(study, "P1"), study.pool))
        with qtbot.waitActive(window, timeout=PATIENCE_MS):
            window.show()
            window.activateWindow()
        return window

    yield sit
    for window in windows:
        window.session.leave()
        window.hide()
        window.deleteLater()


def shown(qtbot, view, seconds=None):
    """The clip and the frame in each pane. The clips are 16:9, and fill their panes' width."""
    if seconds is not None:
        view.playback.seek(seconds)
    picture, found = on_screen(qtbot, view), []
    for rect in view.pane_rects(view.devicePixelRatio()):
        top, height = (rect.height() - rect.width() * 9 // 16) // 2, rect.width() * 9 // 16
        found.append(read_picture(picture[top : top + height, rect.left() : rect.right()]))
    return found


def test_clips_of_unequal_length_play_on_one_clock_and_hold_their_last_frame(qtbot, seat, until):
    window = seat()
    view, asked = window.trial_page.player.view, window.session.screen.query.shown
    until(lambda: view.playback.watched)  # nothing but the view's own timer drives it there
    assert view.playback.duration == (max(LAST_FRAMES[each] for each in asked) + 1) / 30
    assert shown(qtbot, view) == [(each, LAST_FRAMES[each]) for each in asked]
    for frame in (20, 3, 0, 15):
        assert shown(qtbot, view, (frame + 0.5) / 30) == [(n, min(frame, LAST_FRAMES[n])) for n in asked]
    answer_by_keys(qtbot, window, Qt.Key.Key_1)
    assert shown(qtbot, view, 0) == [(each, 0) for each in window.session.screen.query.shown]


def test_a_fixed_playback_time_stretches_every_clip_over_it(qtbot, seat):
    window = seat('[[phase]]\nkind = "preference"\nqueries = 2\nplayback_seconds = 3')
    view = window.trial_page.player.view
    window.resize(1000, 720)
    asked = window.session.screen.query.shown
    assert shown(qtbot, view, 2.01) == [(each, (LAST_FRAMES[each] + 1) * 2 // 3) for each in asked]


def test_there_is_no_camera_and_no_overlay_and_panes_can_be_clicked(qtbot, seat, study):
    window = seat()
    page, view = window.trial_page, window.trial_page.player.view
    offered = [each.text() for each in page.player.findChildren(QPushButton) if each.isVisible()]
    assert [text.split()[0] for text in offered] in (
        ["Replay", first, "Speed"] for first in ("Pause", "Play")
    )
    assert not any("Drag" in each.text() for each in page.findChildren(QLabel))
    before = shown(qtbot, view, 0.21)
    press(window, Qt.Key.Key_O, Qt.Key.Key_R)
    for pane in (0, 2):  # the pointer slips during the click, which in 3D would be a drag
        place = view.pane_rects()[pane].center()
        QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=place)
        QTest.mouseMove(view, place + QPoint(30, 0))
        QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=place + QPoint(30, 0))
    assert shown(qtbot, view) == before
    click(page.confirm_button)
    [entry] = read_log(study.store)
    assert (entry.answer.pane, entry.answer.camera_moves, entry.answer.overlay_switches) == (1, 0, 0)


def test_a_clip_that_vanishes_during_a_session_cannot_be_answered_until_it_is_back(qtbot, seat, study, until):
    window = seat()
    page, folder = window.trial_page, study.folder / "pool" / "clips"
    shown(qtbot, page.player.view, 0)
    aside = folder.rename(folder.with_name("aside"))
    with qtbot.captureExceptions() as raised:
        answer_by_keys(qtbot, window, Qt.Key.Key_1)
        press(window, Qt.Key.Key_1)
        until(lambda: raised)
        assert not page.confirm_button.isEnabled()
        aside.rename(folder)
    assert {(kind, "is missing" in str(error)) for kind, error, _ in raised} == {(SirlError, True)}
    assert shown(qtbot, page.player.view, 0) == [(each, 0) for each in window.session.screen.query.shown]
    assert page.confirm_button.isEnabled()


def test_the_instructions_examples_are_clips(qtbot, seat):
    examples = ", ".join(f'{{ trajectory = {each}, caption = "Look" }}' for each in (3, 1, 0))
    window = seat(
        f'[[phase]]\nkind = "instructions"\ntext = "See"\nexamples = [{examples}]\n'
        '[[phase]]\nkind = "similarity"\nqueries = 2'
    )
    player = window.reading_page.player
    assert shown(qtbot, player.view, 0.21) == [(3, 6), (1, 6), (0, 6)]
    assert not player.view_buttons["top"].isVisible()


def test_the_answer_viewer_plays_the_clips_that_were_shown(qtbot, seat, study, until):
    window = seat()
    for _ in range(2):
        answer_by_keys(qtbot, window, Qt.Key.Key_2)
    log = read_log(study.store)
    viewer = AnswerViewer(study, log, window)
    viewer.show()
    until(lambda: viewer.player.view.pane_count)
    click(button_named(viewer, "Next"))
    assert shown(qtbot, viewer.player.view, 0.31) == [(each, 9) for each in log[1].query.shown]
    assert not viewer.player.overlay_button.isVisible()
    viewer.close()


def stimuli_page(workbench, study, until):
    workbench.open_study(study.folder)
    until(lambda: workbench.view)
    page = workbench.view.page("Stimuli")
    until(lambda: page.review)
    return page


def test_the_stimuli_page_plays_the_clips_and_offers_no_scene(qtbot, workbench, study, until):
    page = stimuli_page(workbench, study, until)
    page.browser.chosen.emit([3, 1])
    assert shown(qtbot, page.live.view, 0.11) == [(3, 3), (1, 3)]
    assert not page.view_button.isVisible()
    assert not page.tabs.isTabVisible(page.tabs.indexOf(page.objects))


def test_the_stimuli_page_opens_with_a_missing_clip_and_names_it(workbench, study, until):
    (study.folder / "pool" / "clips" / "000001.mp4").unlink()
    page = stimuli_page(workbench, study, until)
    assert "the clip of trajectory 1, is missing" in page.notice.text()
    assert page.live.view.tracks


def test_the_wizard_shows_each_clip_over_its_trajectory_and_makes_the_study(
    workbench, until, tmp_path, monkeypatch
):
    table, wizard = lab_files(tmp_path, [6] * 4), ImportWizard(workbench)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "clips"))
    wizard.show()
    for option, text in (("length_unit", "m"), ("time_unit", "s")):
        wizard.form.set_text(option, text)
    click(button_named(wizard, "Folder…"))
    wizard.use([table])
    until(wizard.create_button.isEnabled)
    click(button_named(wizard, "Show others"))
    assert wizard.preview.still_row.isVisible()
    assert [read_picture(pixels(each)) for each in wizard.preview.still_row.images] == [
        (3, 0),
        (0, 0),
        (1, 0),
    ]
    wizard.destination.location.setText(str(tmp_path))
    click(wizard.create_button)
    until(lambda: not wizard.isVisible())
    assert [clip.frames for clip in read_pool(tmp_path / "my-study" / "pool").clips] == [6] * 4
