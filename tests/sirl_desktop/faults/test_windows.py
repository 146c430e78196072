import shutil
import sys
import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from sirl_desktop.jobs.home import home
from sirl_desktop.scene.application import show_unhandled_errors
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.answers import read_log
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.store.records import Response
from tests.sirl_desktop.driving import (
    DISMISS,
    PATIENCE_MS,
    answer_by_keys,
    button_named,
    click,
    in_next_dialog,
    on_screen,
    press,
)
from tests.sirl_desktop.faults.conftest import moved, unplugged
from tests.sirl_desktop.faults.test_errors import SECRET, logged, look_up

Key = Qt.Key
THREE = '[[phase]]\nkind = "similarity"\nqueries = 3\n'
FORM = '[[phase]]\nkind = "questionnaire"\nquestion = [{ name = "why", kind = "text", text = "?" }]\n'


@pytest.fixture
def sit_down(sit_down, qapp):
    """On a monitor of its own, which can be unplugged."""

    def present(window):
        window.present(qapp.primaryScreen())
        window.resize(1280, 720)

    return lambda script: sit_down(script, present)


def messages():
    return [
        each for each in QApplication.topLevelWidgets() if isinstance(each, QMessageBox) and each.isVisible()
    ]


def test_the_participant_carries_on_once_the_drive_is_back_and_what_they_typed_is_kept(sit_down, qtbot):
    study, window = sit_down(FORM + THREE)
    window.reading_page.fields[0].text_box.setPlainText("A long story")
    with qtbot.assertNotEmitted(window.ended):
        for step in (
            lambda: window.session.set_focus(False) or window.follow_session(),
            lambda: click(button_named(window, "Continue")),
            lambda: answer_by_keys(qtbot, window, Key.Key_1),
        ):
            with unplugged(study.folder):
                step()
                press(window, Key.Key_Escape)
                click(button_named(window, "Carry on"))
                assert "could not be saved" in window.leave_page.body.text()
                assert f"{study.folder} is not there" in window.leave_page.note
            click(button_named(window, "Carry on"))
    assert window.trial_page.progress.text() == "Question 2 of 3"
    assert [each.value for each in study.store.select(Response)] == ["A long story"]
    assert [each.answer.pane for each in read_log(study.store)] == [2]


def test_an_unplugged_monitor_hides_the_query_and_stops_its_clock(sit_down, qtbot, qapp):
    _, window = sit_down(THREE)
    on_screen(qtbot, window.trial_page.player.view)
    qapp.screenRemoved.emit(window.screen())
    seconds = window.session.stopwatch.seconds
    press(window, Key.Key_1, Key.Key_Return)
    assert "unplugged" in window.leave_page.note
    assert not window.trial_page.isVisible()
    qtbot.wait(20)
    assert window.session.stopwatch.seconds == seconds > 0
    click(button_named(window, "Carry on"))
    on_screen(qtbot, window.trial_page.player.view)
    assert window.session.stopwatch.seconds > seconds


def test_a_query_that_could_not_be_put_up_is_never_answered_by_the_last_ones_pictures(
    sit_down, qtbot, monkeypatch
):
    study, window = sit_down(THREE)
    view = window.trial_page.player.view
    with monkeypatch.context() as patch, qtbot.captureExceptions() as caught:
        patch.setattr(view, "show_trajectories", lambda *_: look_up(SECRET))
        answer_by_keys(qtbot, window, Key.Key_1)
        answer_by_keys(qtbot, window, Key.Key_2)
    assert (len(caught), len(read_log(study.store))) == (1, 1)
    window.interrupt("Something unexpected")
    click(button_named(window, "Carry on"))
    assert tuple(track.trajectory for track in view.tracks) == window.session.screen.query.shown


def test_errors_in_slots_threads_and_reads_are_told_once_and_logged(workbench, until, monkeypatch):
    for owner, hook in ((sys, "excepthook"), (sys, "unraisablehook"), (threading, "excepthook")):
        monkeypatch.setattr(owner, hook, getattr(owner, hook))  # so that they are put back
    monkeypatch.setattr("faulthandler.enable", lambda file: file.close())  # pytest has its own
    told = []
    show_unhandled_errors(workbench, lambda text: told.append(workbench.show_problem(text)))
    QTimer.singleShot(0, lambda: look_up(SECRET))
    threading.Thread(target=look_up, args=[SECRET]).start()
    workbench.reader.run(lambda: look_up(SECRET), print)
    until(lambda: len(told) == 3)
    [box] = messages()
    assert box.text().startswith("Something unexpected went wrong")
    assert str(home()) in box.text()
    assert logged().count("SIRL Desktop") == 3
    box.close()


def test_the_workbench_explains_a_session_that_was_given_up_and_follows_the_folder_back(
    workbench, make_study, qtbot, until
):
    study = make_study(THREE)
    workbench.open_study(study.folder)
    until(lambda: workbench.view)
    view = workbench.view
    view.run_session(start_session(view.model.study, "P1"), workbench.screen())
    window = view.running.participant_window
    window.resize(1280, 720)
    until(window.isActiveWindow)
    workbench.show_problem("Something unexpected")
    assert (window.leave_page.note, messages()) == ("Something unexpected", [])
    click(button_named(window, "Carry on"))
    answer_by_keys(qtbot, window, Key.Key_1)
    with moved(study.folder):
        answer_by_keys(qtbot, window, Key.Key_1)
        with qtbot.waitSignal(view.model.reader.failed, timeout=PATIENCE_MS):
            pass
        press(window, DISMISS)
        until(lambda: not view.model.reader.busy)  # the backup fails too, and says so
        assert sum("can be resumed" in box.text() for box in messages()) == 1
        for box in messages():
            assert "put it back" in box.text()
            box.close()
    until(lambda: len(view.model.reading.overview.log) == 1)


def test_the_workbench_offers_to_bring_people_back_when_the_open_store_is_put_back(
    workbench, make_study, until, tmp_path
):
    study = make_study(THREE)
    older = shutil.copy(study.store.path, tmp_path / "older")
    start_session(study, "P1").answer("choice", 0)
    secure_answers(study.folder)
    workbench.open_study(study.folder)
    until(lambda: workbench.view)
    in_next_dialog(lambda dialog: click(button_named(dialog, "Restore")))
    older.replace(study.store.path)
    until(lambda: any("brought back from the backups: 1, of P1" in box.text() for box in messages()))
    assert len(workbench.view.model.reading.overview.log) == 1
    [box] = messages()
    box.close()


def test_the_workbench_offers_to_restore_a_damaged_store(workbench, make_study, until):
    study = make_study(THREE)
    start_session(study, "P1").answer("choice", 0)
    secure_answers(study.folder)
    study.store.path.write_bytes(study.store.path.read_bytes()[:9000])
    in_next_dialog(lambda dialog: click(button_named(dialog, "Restore")))
    workbench.open_study(study.folder)
    until(lambda: workbench.view)
    [box] = messages()
    assert "Restored answers-00001" in box.text()
    assert len(workbench.view.model.reading.overview.log) == 1
    box.close()
