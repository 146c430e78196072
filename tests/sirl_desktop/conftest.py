import pytest

from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.workstation import change_settings
from sirl_desktop.workbench.window import Workbench
from tests.sirl_desktop.driving import PATIENCE_MS


def _activate(window):
    window.show()
    window.activateWindow()


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)


@pytest.fixture
def workbench(qtbot):
    window = Workbench()
    window.resize(1366, 730)
    with qtbot.waitActive(window, timeout=PATIENCE_MS):
        _activate(window)
    yield window
    if window.view:
        window.view.shut()
    window.reader.stop()
    window.hide()
    window.deleteLater()


@pytest.fixture
def opened(workbench, until):
    """Opens a study in the workbench, and returns its view."""

    def open_study(study):
        workbench.open_study(study.folder)
        until(lambda: workbench.view)
        return workbench.view

    return open_study


@pytest.fixture
def sit_down(qtbot, make_study):
    """Starts a session of a script in a participant's window, which `show` brings up."""
    windows = []

    def sit(script, show=_activate):
        study = make_study(script)
        windows.append(window := ParticipantWindow(start_session(study, "P1"), study.pool))
        with qtbot.waitActive(window, timeout=PATIENCE_MS):
            show(window)
        return study, window

    yield sit
    for window in windows:
        window.session.leave()
        window.hide()
        window.deleteLater()


@pytest.fixture
def drive(tmp_path):
    """The second place for backups."""
    (tmp_path / "drive").mkdir()
    change_settings(second_backup=tmp_path / "drive")
    return tmp_path / "drive"
