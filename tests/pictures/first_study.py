"""The pictures of docs/first-study.md, taken while going through its steps in the real window."""

import os
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication

from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.session.start import start_session
from sirl_desktop.workbench.start import open_window
from sirl_desktop.workbench.widgets.background import JobBar, Reader
from tests.benchmarks.application import now, wait_until
from tests.sirl_desktop.driving import choose_item, click, in_next_dialog, pixels, turn_to

FOLDER = Path(__file__).parents[2] / "docs" / "first-study"
SIZE = (1280, 720)


def settle(window):
    """Waits until nothing has been at work for a second."""
    idle_since = now()

    def settled():
        nonlocal idle_since
        at_work = [each.running for each in window.findChildren(JobBar)]
        if any(at_work + [each.busy for each in window.findChildren(Reader)]):
            idle_since = now()
        return now() - idle_since > 1

    wait_until(settled)


def photograph(window, name):
    """From the screen, since a widget's own picture lacks its 3D views."""
    settle(window)
    shot = QApplication.primaryScreen().grabWindow(0, *window.geometry().getRect())
    picture = Image.fromarray(pixels(shot.toImage()).astype("uint8"))
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(FOLDER / f"{name}.png", optimize=True)


def choose_template(dialog):
    choose_item(dialog.templates, "Handover")
    dialog.location.setText("~/studies")
    photograph(dialog, "new-study")
    click(dialog.create_button)


def first_query(study):
    session = start_session(study, "pilot-01", "pilot")
    while not isinstance(page := session.screen, Trial):
        session.proceed({}, page.tick_boxes)
    window = ParticipantWindow(session, study.pool_for(session.script))
    window.setGeometry(0, 0, *SIZE)
    window.show()
    window.activateWindow()
    photograph(window, "query")
    session.leave()
    window.hide()


def first_study(scratch):
    FOLDER.mkdir(exist_ok=True)
    os.environ["HOME"] = str(scratch)
    window = open_window()
    window.set_theme("light")
    window.setGeometry(0, 0, *SIZE)
    in_next_dialog(choose_template)
    window.new_study()
    wait_until(lambda: window.view)
    view = window.view
    settle(window)
    if account := QApplication.activeModalWidget():
        account.close()
    photograph(window, "stimuli")
    turn_to(view, "Script")
    photograph(window, "script")
    in_next_dialog(lambda dialog: dialog.accept())
    click(turn_to(view, "Sessions").simulate_button)
    settle(window)
    turn_to(view, "Sessions")
    photograph(window, "sessions")
    click(turn_to(view, "Findings").run_button)
    photograph(window, "findings")
    first_query(view.model.study)
    window.close()
