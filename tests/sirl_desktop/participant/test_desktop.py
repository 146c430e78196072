"""What the window asks of the desktop: its kind of OpenGL, and a screen that stays on."""

import subprocess
import sys

import pytest
from PySide6.QtGui import QSurfaceFormat

# It prints the name of each call, as the screen saver of a desktop would get it.
SCREEN_SAVER = """
from jeepney import HeaderFields, MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

bus = open_dbus_connection()
bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.ScreenSaver"))
print("ready", flush=True)
while True:
    call = bus.receive()
    if call.header.message_type == MessageType.method_call:
        name = call.header.fields[HeaderFields.member]
        print(name, flush=True)
        bus.send(new_method_return(call, "u", (7,)) if name == "Inhibit" else new_method_return(call))
"""
BUS = """<busconfig><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""


def test_desktop_opengl_is_asked_for_by_name(qapp):
    assert QSurfaceFormat.defaultFormat().renderableType() == QSurfaceFormat.RenderableType.OpenGL


@pytest.fixture
def screen_saver(tmp_path, monkeypatch):
    """Runs on a bus of its own, and yields a function that stops it and returns the calls that it got."""
    (tmp_path / "bus.conf").write_text(BUS)
    daemon = ["dbus-daemon", f"--config-file={tmp_path / 'bus.conf'}", "--print-address"]
    with subprocess.Popen(daemon, stdout=subprocess.PIPE, text=True) as bus:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        with subprocess.Popen(
            [sys.executable, "-c", SCREEN_SAVER], stdout=subprocess.PIPE, text=True
        ) as saver:
            saver.stdout.readline()
            yield lambda: saver.kill() or saver.stdout.read().split()
            saver.kill()
        bus.terminate()


@pytest.mark.parametrize(("ends", "calls"), [(False, ["Inhibit"]), (True, ["Inhibit", "UnInhibit"])])
def test_the_screen_saver_is_held_back_until_the_session_ends(screen_saver, sit_down, qapp, ends, calls):
    _, window = sit_down('[[phase]]\nkind = "break"', lambda window: window.present(qapp.primaryScreen()))
    assert not window.screen_may_sleep
    if ends:
        window.reading_page.buttons[0].click()
    assert screen_saver() == calls
    window.dismissed.emit()
