"""A tour of every action in the workbench, in a process that has drawn nothing yet."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from unittest.mock import patch

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit

from sirl_desktop.workbench.manual.pages import CONTENTS
from sirl_desktop.workbench.navigation import PAGES
from sirl_desktop.workbench.start import open_window
from tests.benchmarks.application import wait_until
from tests.benchmarks.application.heartbeat import Heartbeat
from tests.benchmarks.application.studies import answered, own_trajectories
from tests.sirl_desktop.driving import DISMISS, button_named, in_next_dialog, press

SIZE = (1600, 900)


def shown_workbench():
    window = open_window()
    window.setGeometry(0, 0, *SIZE)
    wait_until(window.windowHandle().isExposed)
    return window


def answering(action, reply):
    """`action` opens a dialog, which `reply` fills in and closes once it has been drawn."""

    def run():
        in_next_dialog(lambda dialog: QTimer.singleShot(100, lambda: reply(dialog)))
        action()

    return run


def typing(text):
    return lambda dialog: (dialog.setTextValue(text), dialog.accept())


def clicking(text):
    return lambda dialog: button_named(dialog, text).click()


def menu(window, text):
    return next(each for each in window.findChildren(QAction) if text in each.text().replace("&", "")).trigger


def idle(job):
    def over():
        assert not job.problem.text(), job.problem.text()
        return not job.running

    return over


def workbench(scratch, size):
    # Made elsewhere, so that this process has loaded no more than the application would have.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other:
        folder = other.submit(answered, scratch, size).result()
        runs = other.submit(own_trajectories, folder, scratch).result()
    tour(scratch, folder, runs)


def tour(scratch, folder, runs):
    window = shown_workbench()
    time = Heartbeat(window).time
    time("Open the study", partial(window.open_study, folder), until=lambda: window.view)
    view = window.view
    stimuli(time, view)
    sessions(time, view)
    script(time, view)
    results(time, view)
    inspector(time, view, scratch)
    time("Each page again", *(partial(view.page, name) for name in PAGES))
    view.page("Trainer")
    time("Theme", *(partial(window.set_theme, theme) for theme in ("dark", "light")))
    view.page("Sessions")
    manual(time, window)
    files(time, window, scratch, runs)
    session(time, view)
    withdraw = answering(view.page("Sessions").withdraw_button.click, clicking("Erase"))
    time("Withdraw", withdraw)
    time("Close the study", window.close_study)
    window.close()


def stimuli(time, view):
    time(
        "Stimuli page, the first 3D view",
        partial(view.page, "Stimuli"),
        until=lambda: view.pages["Stimuli"].review,
    )
    page = view.pages["Stimuli"]
    time("Watch another trajectory", *(partial(page.browser.table.selectRow, row) for row in (20, 21)))
    time("Sort the pool", partial(page.browser.sort.setCurrentIndex, page.browser.sort.count() - 1))
    tabs = [tab for tab in reversed(range(page.tabs.count())) if page.tabs.isTabVisible(tab)]
    time("The Stimuli page's tabs", *(partial(page.tabs.setCurrentIndex, tab) for tab in tabs))

    def edit(name, action):
        earlier = page.review
        time(name, action, until=lambda: page.review is not earlier)

    edit("Leave one out", page.browser.leave_button.click)
    edit("Use this view", page.view_button.click)
    edit(
        "Add an object",
        next(each for each in page.objects.add_menu.actions() if each.text() == "Box").trigger,
    )
    edit("Revert", page.revert_button.click)


def manual(time, window):
    time("Open the manual", window.show_manual)
    pages = [page for group in CONTENTS.values() for page in group]
    time(
        "Each page of the manual",
        *(partial(window.manual.open_at, page) for page in pages),
        window.manual.close,
    )


def sessions(time, view):
    page = view.page("Sessions")
    time("Switch kind", *(partial(view.kinds.setCurrentIndex, index) for index in (1, 0)))
    time("Select a session", partial(page.table.selectRow, 0))
    time("View answers", page.view_button.click)
    viewer = QApplication.activeModalWidget()
    time("The next answer", button_named(viewer, "Next").click, viewer.close)
    time("Notes", answering(page.notes_button.click, typing("Left-handed")))
    time("Exclude", answering(page.exclude_button.click, typing("Asleep")), page.exclude_button.click)
    time("Mark as pilot", answering(page.kind_button.click, clicking("Move")))


def script(time, view):
    time("Script page", partial(view.page, "Script"))
    page = view.pages["Script"]
    first = [phase.kind for phase in page.draft.script().phase].index("similarity")
    time("Choose a part of the script", partial(page.go_to, ("phase", first)))
    time("Edit it", partial(QTest.keyClicks, page.form.findChild(QLineEdit, "prompt"), "?"))
    time("Save it", answering(page.save_button.click, clicking("Save anyway")))
    time("Preview the script", page.preview_button.click, lambda: page.preview.close())


def results(time, view):
    time("Trainer page", partial(view.page, "Trainer"))
    page = view.pages["Trainer"]
    time("Train, until four results", page.train_button.click, until=lambda: len(page.results) == 4)
    time("Cancel training", view.training.cancel)
    time("The trainer's tabs", *(partial(page.tabs.setCurrentIndex, tab) for tab in (1, 0)))
    time("Findings page", partial(view.page, "Findings"))
    page = view.pages["Findings"]
    time("Analyse, until drawn", page.run_button.click, until=idle(page.job))
    time("Methods compared", page.details_button.click)
    if page.analysis.findings.attended:
        time("Watch examples", page.watch_examples, lambda: QApplication.activeModalWidget().close())
    time("Dry run page", partial(view.page, "Dry run"))
    page = view.pages["Dry run"]
    page.participants.setText("1")
    page.queries.setText("10")
    time("Dry run, until drawn", page.run_button.click, until=idle(page.job))


def inspector(time, view, scratch):
    time("Inspector page", partial(view.page, "Inspector"))
    page = view.pages["Inspector"]
    click = partial(QTest.mouseClick, page.map, Qt.MouseButton.LeftButton)
    places = (page.map.rect().center() + QPoint(shift, shift) for shift in (-30, 0, 30))
    time("Click on the map", *(partial(click, pos=place) for place in places))
    time("Switch encoder", *(partial(page.encoder.setCurrentIndex, index) for index in (2, 0)))
    time("Two encoders side by side", *(partial(page.second.setCurrentIndex, index) for index in (2, 0)))
    time("Colour the map", partial(page.colouring.setCurrentIndex, page.colouring.count() - 1))
    time("Save a picture", partial(page.save, scratch / "picture.png"))
    for tab in range(1, page.tabs.count()):
        time(f"Tab: {page.tabs.tabText(tab)}", partial(page.tabs.setCurrentIndex, tab))
    if view.model.study.pool.task:
        time("Clone, until drawn", page.cloning.clone_button.click, until=idle(page.cloning.job))
    else:
        time("Plan, until drawn", page.planning.plan_button.click, until=idle(page.planning.job))


def files(time, window, scratch, runs):
    written, view, previewed = idle(window.view.writing), window.view, []
    with patch.object(QFileDialog, "getSaveFileName", return_value=(str(scratch / "report.html"), "")):
        time("Report", menu(window, "Write the report"), until=written)
    with patch.object(QFileDialog, "getExistingDirectory", return_value=str(scratch)):
        time("Export", menu(window, "Export…"), until=written)

    def import_export(dialog):
        dialog.path.setText(str(scratch / f"{view.model.study.folder.name}-real-export"))
        dialog.import_button.click()

    def preview(wizard):
        wizard.form.set_text("hand", "0:3")
        wizard.use([runs])
        wait_until(wizard.create_button.isEnabled)
        wizard.finished.connect(previewed.append)
        QTimer.singleShot(200, wizard.reject)

    time("Import answers", answering(menu(window, "Import answers"), import_export))
    time("New study dialog", answering(window.new_study, QDialog.reject))
    wizard = answering(window.import_trajectories, preview)
    time("Import wizard, until its preview", wizard, until=lambda: previewed)


def session(time, view):
    time("Start a session", answering(view.pages["Sessions"].start_button.click, QDialog.accept))
    participant = view.running.participant_window
    leave = partial(press, participant, Qt.Key.Key_Escape), lambda: participant.leave_page.buttons[0].click()
    time("End it", *leave, partial(press, participant, DISMISS))
    assert not view.running
    view.training.cancel()
