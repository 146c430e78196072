"""Starting Qt, and finding out before a participant sits down whether this computer can draw."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from PySide6.QtGui import QIcon, QOffscreenSurface, QOpenGLContext, QSurfaceFormat
from PySide6.QtWidgets import QApplication

from learning.errors import SirlError
from learning.resources import resource
from sirl_desktop.jobs.errors import catch_unhandled, log_crashes

_PROBE = "from PySide6.QtGui import QGuiApplication; QGuiApplication([])"
_DRIVER_FIX = {
    "linux": "Install Mesa (on Debian or Ubuntu: sudo apt install libgl1 libegl1 libgl1-mesa-dri).",
    "win32": "Install the graphics card's driver, and sit at the computer rather than using Remote Desktop.",
}


def start_application() -> QApplication:
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    if sys.platform == "linux":
        _require_display()
    # Qt would swallow a KeyboardInterrupt. Ending at once is safe: every answer is already committed.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Qt otherwise idles 5 ms before each frame, a third of a frame on software OpenGL.
    os.environ.setdefault("QT_QPA_UPDATE_IDLE_TIME", "0")
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    # Without a driver, Qt on Windows would draw with a library of its own, which PyOpenGL does not call.
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_UseDesktopOpenGL)
    # Left to choose, Qt takes OpenGL ES on Wayland with NVIDIA's driver, and the shaders do not run on that.
    surface_format = QSurfaceFormat.defaultFormat()
    surface_format.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    QSurfaceFormat.setDefaultFormat(surface_format)
    application = QApplication(["sirl"])
    application.setApplicationName("SIRL Desktop")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(resource("icon.svg"))))
    return application


class _Relay(QObject):
    """Carries a message from any thread to the thread of the windows."""

    happened = Signal(str)


def show_unhandled_errors(window: QObject, show: Callable[[str], object]) -> None:
    """Gives `show` each error that no code has caught, on the windows' thread and outside any drawing."""
    relay = _Relay(window)
    relay.happened.connect(show, Qt.ConnectionType.QueuedConnection)
    catch_unhandled(relay.happened.emit)
    log_crashes()


def _require_display() -> None:
    """Tries the display in a child process, since Qt aborts with a misleading hint if it cannot reach one."""
    probe = [sys.executable, "-P", "-c", _PROBE]  # -P: no imports from the working directory
    if subprocess.run(probe, capture_output=True, check=False).returncode == 0:
        return
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not display:
        raise SirlError(
            "There is no display to open a window on. Run this from the desktop, or use `ssh -X`."
        )
    raise SirlError(
        f"Cannot open a window on display {display}. Check that it is running. If it is, Qt lacks a library: "
        "`make run` installs them, or on Debian or Ubuntu: sudo apt install libxcb-cursor0 "
        "libxkbcommon-x11-0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
    )


def require_opengl() -> None:
    """Without a driver a 3D view is black and raises nothing, so this asks for a context first."""
    surface, context = QOffscreenSurface(), QOpenGLContext()
    surface.create()
    usable = context.create() and context.makeCurrent(surface)
    if usable:
        context.doneCurrent()
    found = context.format()
    if QApplication.platformName() == "offscreen":
        raise SirlError("Qt's offscreen platform cannot draw in 3D. Unset QT_QPA_PLATFORM and use a display.")
    if not usable or context.isOpenGLES() or (found.majorVersion(), found.minorVersion()) < (2, 1):
        fix = _DRIVER_FIX.get(sys.platform, "Update the graphics driver.")
        raise SirlError(f"The 3D view needs OpenGL 2.1 or later, which is not available here. {fix}")
