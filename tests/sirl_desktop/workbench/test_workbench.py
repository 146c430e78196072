from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QWidget

from learning.people import SimulatedPerson
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.training import train
from sirl_desktop.study.answers import read_log, used_answers
from sirl_desktop.study.session.screens import End, Trial
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import simulate, trials
from sirl_desktop.study.store.copies import copies
from sirl_desktop.study.store.records import Response, SessionRecord
from sirl_desktop.study.templates import new_study
from sirl_desktop.study.workstation import demo_folder
from sirl_desktop.workbench.demo_dialog import DemoDialog
from sirl_desktop.workbench.pages.answer_viewer import AnswerViewer
from sirl_desktop.workbench.widgets.table_view import TableView
from sirl_desktop.workbench.window import Workbench
from tests.conftest import SHORT_SCRIPT
from tests.sirl_desktop.driving import (
    DISMISS,
    answer_by_keys,
    button_named,
    caught_up,
    click,
    coloured,
    in_next_dialog,
    on_screen,
    pixels,
    press,
    turn_page,
    turn_to,
    words_on,
)

Key = Qt.Key
WHOLE_STUDY = """
scenario = [{ name = "high", text = "Keep it high.", weights = { table_height = 1 } }]

[[phase]]
kind = "consent"
text = "May we?"

[[phase]]
kind = "questionnaire"
question = [
    { name = "hand", kind = "choice", text = "Hand?", options = ["Left", "Right"] },
    { name = "job", kind = "text", text = "Job?" },
]

[[phase]]
kind = "instructions"
text = "Look."
examples = [{ trajectory = 1, caption = "One" }]

[[phase]]
kind = "similarity"
queries = 1
practice = true

[[phase]]
kind = "similarity"
queries = 5

[[phase]]
kind = "break"

[[phase]]
kind = "preference"
text = "{scenario}"
queries = 6
"""


def seat(workbench, until):
    until(lambda: workbench.view and workbench.view.running)
    window = workbench.view.running.participant_window
    window.showNormal()
    window.resize(1000, 640)  # the test display is very large, and software drawing slow
    until(window.isActiveWindow)
    return window


def test_a_whole_study_by_clicks_and_keys_fills_the_trainer_panel(
    make_study, workbench, opened, qtbot, until
):
    study = make_study(WHOLE_STUDY)
    view = opened(study)
    in_next_dialog(lambda dialog: (QTest.keyClicks(dialog.participant, "Ada 1"), click(dialog.start_button)))
    click(view.pages["Sessions"].start_button)
    assert view.running.participant_window.isFullScreen()
    assert not workbench.isVisible()
    window, expected = seat(workbench, until), []
    click(button_named(window, "I agree"))
    hand, job = window.reading_page.fields
    QTest.mouseClick(hand.choices.button(1), Qt.MouseButton.LeftButton, pos=QPoint(8, 14))
    QTest.keyClicks(job.text_box, "baker 123")
    click(button_named(window, "Continue"))
    assert coloured(on_screen(qtbot, window.reading_page.player.view), 0).sum() > 200
    while not isinstance(screen := window.session.screen, End):
        if not isinstance(screen, Trial):
            turn_page(qtbot, window)
            continue
        assert f"query {screen.query.position + 1} of {screen.total}" in view.running.where.text()
        number, shown = screen.query.position % len(screen.query.shown), screen.query.shown
        order = ((0, 1, 2), (0, 2, 1), (1, 2, 0)) if len(shown) == 3 else ((0, 1), (1, 0))
        expected.append([shown[pane] for pane in order[number]])
        answer_by_keys(qtbot, window, Key(Key.Key_1 + number))

    until(lambda: not view.training.running)
    assert not workbench.isVisible()
    press(window, DISMISS)
    trainer = view.pages["Trainer"]
    until(lambda: len(trainer.results) == 4)
    used = used_answers(study.store, "real")
    assert [*used.triplets.tolist(), *used.pairs.tolist()] == expected[1:]
    assert [each.value for each in study.store.select(Response)] == ["Right", "baker 123"]
    assert all(0 <= each.fpe < 1 and 0 <= each.tpa <= 1 for each in trainer.results)
    assert "Real sessions: 1 participant, 5 similarity and 6 preference answers" in words_on(trainer)
    assert "Bayesian linear reward" in words_on(trainer)
    until(lambda: len(trainer.findChildren(pg.PlotWidget)) == 3)
    assert all(
        coloured(pixels(plot.grab().toImage()), 0).sum() > 40 for plot in trainer.findChildren(pg.PlotWidget)
    )
    assert len(copies(study.folder)) == 1


def test_the_demo_starts_from_the_first_screen_and_can_be_resumed(workbench, qtbot, until):
    click(workbench.welcome.demo_button)
    window = seat(workbench, until)
    turn_page(qtbot, window)
    turn_page(qtbot, window)
    answer_by_keys(qtbot, window, Key.Key_1)
    waiting = window.session.screen.query
    press(window, Key.Key_Escape)
    click(button_named(window, "Leave"))
    press(window, DISMISS)
    view = workbench.view
    until(lambda: view.kinds.currentText() == "Pilot sessions (1)")
    click(view.training.cancel_button)
    assert not view.training.running

    in_next_dialog(lambda dialog: click(dialog.start_button))
    click(turn_to(view, "Sessions").resume_button)
    window = seat(workbench, until)
    assert "most alike" in window.reading_page.body.text()
    press(window, Key.Key_Return)
    assert window.session.screen.query == waiting
    window.hide()


def test_the_demo_ends_with_the_robot_moving_the_participants_way(workbench, qtbot, until, monkeypatch):
    monkeypatch.setattr("secrets.randbelow", lambda _: 1)  # the script's seed
    new_study(demo_folder(), "demo")
    click(workbench.welcome.demo_button)
    window = seat(workbench, until)
    session, heights = window.session, workbench.view.model.study.pool.features[:, :1]
    person = SimulatedPerson(heights, "exact", [1])
    for trial in trials(session):
        choose = person.odd_position if trial.query.kind == "similarity" else person.preferred_position
        session.answer("choice", choose(trial.query.shown))
    window.follow_session()
    press(window, DISMISS)
    dialog = workbench.view.findChild(DemoDialog)
    until(lambda: dialog.player.view.tracks)
    assert dialog.headline.text() == "You mostly went by height. Here is a new movement, made your way."
    own, plain = (track.path[:, 2].mean() for track in dialog.player.view.tracks)
    assert own > plain + 0.1
    click(button_named(dialog, "Go to the workbench"))
    assert not dialog.isVisible()


def test_a_new_study_is_made_from_the_dialog(workbench, tmp_path, until):
    def fill_in(dialog):
        dialog.location.setText(str(tmp_path))
        click(dialog.create_button)

    in_next_dialog(fill_in)
    click(button_named(workbench, "New study"))
    until(lambda: workbench.view)
    assert len(workbench.view.model.study.pool) == 10_000
    for name, advice in (
        ("Sessions", "Start a pilot"),
        ("Trainer", "Run or simulate"),
        ("Findings", "Run or simulate"),
        ("Dry run", "press Estimate"),
    ):
        assert advice in words_on(turn_to(workbench.view, name))
    inspector = turn_to(workbench.view, "Inspector")
    until(lambda: inspector.rows)
    assert workbench.minimumSizeHint().width() <= 1366
    assert workbench.minimumSizeHint().height() <= 700
    workbench.close_study()
    assert "my-study" in workbench.welcome.recent.item(0).text()


def test_a_script_mistake_is_shown_before_anyone_sits_down(make_study, opened):
    study = make_study()
    study.script_path.write_text(SHORT_SCRIPT.replace("catch", "cach"))
    view = opened(study)
    click(view.pages["Sessions"].start_button)
    assert "write catch" in QApplication.activeModalWidget().text()
    QApplication.activeModalWidget().close()
    assert "write catch" in turn_to(view, "Script").problem.text()


def test_forms_write_the_script_and_a_preview_records_nothing(make_study, opened, qtbot, until):
    study = make_study("# Keep me\n" + SHORT_SCRIPT)
    start_session(study, "P1")
    page = turn_to(opened(study), "Script")
    page.go_to(("phase", 1))
    queries = page.form.findChild(QWidget, "queries")
    queries.selectAll()
    QTest.keyClicks(queries, "12")
    QTest.keyClicks(page.form.findChild(QLineEdit, "prompt"), "Welche?")
    click(page.up_button)
    next(each for each in page.add_menu.actions() if each.text() == "Questionnaire").trigger()
    page.go_to(("phase", 0))

    click(page.preview_button)
    page.preview.showNormal()
    page.preview.resize(1000, 640)
    assert page.preview.trial_page.prompt.text() == "Welche?"
    answer_by_keys(qtbot, page.preview, Key.Key_1)
    press(page.preview, Key.Key_Escape)
    assert not page.preview.isVisible()
    assert (read_log(study.store), len(study.store.select(SessionRecord))) == ([], 1)

    said = []
    in_next_dialog(lambda dialog: (said.append(dialog.text()), click(button_named(dialog, "Save anyway"))))
    click(page.save_button)
    assert "keep their own script" in said[0]
    phases = study.read_script().phase
    assert ([each.kind for each in phases], phases[0].queries) == (
        ["preference", "questionnaire", "similarity"],
        12,
    )
    assert study.script_path.read_text().startswith("# Keep me\n")


def test_sessions_are_excluded_marked_viewed_and_withdrawn(make_study, opened, qtbot, until):
    study = make_study()
    for name in ("P1", "<i>P2</i>"):
        session = start_session(study, name)
        session.answer("choice", 0)
        session.answer("choice", 2)
    view = opened(study)
    page = view.pages["Sessions"]
    assert page.table.item(1, 0).text().strip() == "<i>P2</i>"

    click(page.view_button)
    viewer = page.findChild(AnswerViewer)
    click(button_named(viewer, "Next"))
    assert viewer.verdict.text() == "2 of 2: A and B are most alike"
    assert (
        tuple(track.trajectory for track in viewer.player.view.tracks) == read_log(study.store)[1].query.shown
    )
    viewer.close()

    in_next_dialog(lambda dialog: (dialog.setTextValue("asleep"), dialog.accept()))
    click(page.exclude_button)
    until(lambda: page.table.item(1, 1).text().strip() == "excluded")
    in_next_dialog(lambda dialog: click(button_named(dialog, "Erase for good")))
    click(page.withdraw_button)
    until(lambda: page.table.rowCount() == 1)
    assert "out of reach" in QApplication.activeModalWidget().text()
    QApplication.activeModalWidget().close()
    in_next_dialog(lambda dialog: click(button_named(dialog, "Move")))
    click(page.kind_button)
    assert [(each.participant, each.kind) for each in study.store.select(SessionRecord)] == [("P1", "pilot")]


def test_another_programs_answers_appear_and_make_results_stale(make_study, opened, until):
    study = make_study()
    simulate(study.folder, 1)
    train(study.folder, Request(selection=Selection(kind="simulated"), methods=("pca",)))
    view = opened(study)
    trainer = turn_to(view, "Trainer")
    assert (view.simulated.isVisible(), trainer.notice.isVisible()) == (True, False)
    simulate(study.folder, 1)
    until(trainer.notice.isVisible)
    click(trainer.train_button)
    until(lambda: not view.training.running and "Would more participants help? " in words_on(trainer))
    assert not trainer.notice.isVisible()
    trainer.tabs.setCurrentIndex(1)
    until(lambda: "On people outside the training set" in words_on(trainer))

    analysis = turn_to(view, "Findings")
    click(analysis.run_button)
    until(lambda: "Too few participants" in analysis.notice.text())


def test_findings_are_shown_with_examples_kept_on_cancelling_and_reported(
    make_study, opened, until, tmp_path, monkeypatch
):
    study = make_study(SHORT_SCRIPT.replace("queries = 40", "queries = 80", 1))
    simulate(study.folder, 2, preset="exact")
    view = opened(study)
    page = turn_to(view, "Findings")
    assert not page.options.seed.isVisible()
    click(page.run_button)
    until(lambda: "People went by" in words_on(page))
    assert sorted(page.analysis.findings.attended) == ["closeness to laptop", "height"]
    assert "Responds to" not in [
        each.horizontalHeaderItem(1).text().strip() for each in page.findChildren(TableView)
    ]

    click(button_named(page, "Watch examples"))
    dialog = QApplication.activeModalWidget()
    dialog.tabs.setCurrentIndex(page.analysis.findings.attended.index("height"))
    low, middle, high = (study.pool.features[track.trajectory, 0] for track in dialog.player.view.tracks)
    assert low < 0.25 < middle < 0.7 < high
    dialog.close()

    click(page.run_button)
    click(page.job.cancel_button)
    until(page.run_button.isEnabled)
    assert "People went by" in words_on(page)

    shown = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "report"), ""))
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: shown.append(url.toLocalFile()))
    click(page.report_button)
    until(QApplication.activeModalWidget)
    click(button_named(QApplication.activeModalWidget(), "Open"))
    assert "People went by" in Path(*shown).read_text(encoding="utf-8")


def test_the_inspector_shows_the_neighbours_of_a_clicked_dot(make_study, opened, qtbot, until, tmp_path):
    study = make_study()
    simulate(study.folder, 2)
    train(study.folder, Request(selection=Selection(kind="simulated"), methods=("pca",)))
    page, features = turn_to(opened(study), "Inspector"), study.pool.features
    caught_up(qtbot, page.model)
    page.encoder.setCurrentText("True features")
    caught_up(qtbot, page.model)
    highest = int(np.argmax(features[:, 0]))
    x, y = page.map.places()
    QTest.mouseClick(page.map, Qt.MouseButton.LeftButton, pos=QPoint(round(x[highest]), round(y[highest])))
    order = np.argsort(np.linalg.norm(features - features[highest], axis=1))
    assert [track.trajectory for track in page.player.view.tracks] == [
        *order[:3],
        highest,
        order[-1],
        order[-2],
    ]
    picture = on_screen(qtbot, page.player.view)
    top, bottom = np.array_split(picture, 2)
    assert (coloured(top, 2).any(), coloured(top, 1).any(), coloured(bottom, 1).any()) == (True, False, True)

    until(lambda: page.describer)
    assert page.map.axis_names == ("higher", "closer to laptop")
    assert f"{order[-1]}: lower (0." in page.differences.text()

    page.second.setCurrentText("PCA")
    caught_up(qtbot, page.model)
    assert len(page.player.view.tracks) == 10
    for tab, panes in ((1, 6), (2, 6), (3, 3)):
        page.tabs.setCurrentIndex(tab)
        assert len(page.player.view.tracks) == panes
    for name, frames in (("still.png", 1), ("clip.gif", 40)):
        page.save(tmp_path / name)
        until((tmp_path / name).exists)
        with Image.open(tmp_path / name) as image:
            assert image.n_frames == frames
            assert coloured(np.asarray(image.convert("RGB"), int), 2).any()


def test_the_inspector_picks_no_trajectory_that_is_left_out(make_study, opened, qtbot):
    kept = set(range(300, 400))
    study = make_study(f"leave_out = {list(range(300))}\n{SHORT_SCRIPT}")
    simulate(study.folder, 1)
    page = turn_to(opened(study), "Inspector")
    caught_up(qtbot, page.model)
    for tab in range(3):
        page.tabs.setCurrentIndex(tab)
        assert len(page.player.view.tracks) == 6
        assert {track.trajectory for track in page.player.view.tracks} <= kept
    x, y = page.map.places()
    QTest.mouseClick(page.map, Qt.MouseButton.LeftButton, pos=QPoint(round(x[5]), round(y[5])))
    assert page.trajectory.value() in kept - {300}


def test_the_dark_theme_is_dark_and_remembered(workbench):
    for theme, dark in (("dark", True), ("light", False)):
        workbench.set_theme(theme)
        again = Workbench()
        assert (pixels(again.grab().toImage()).mean() < 100) == dark
        again.close()
