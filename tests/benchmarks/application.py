"""Times the application through its windows and its command: `make benchmark [ONLY="frames start"]`."""

import dataclasses
import importlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from learning.people import SimulatedPerson
from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.scene.application import start_application
from sirl_desktop.study.enrolment import start_session
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.records import SessionRecord
from sirl_desktop.study.screens import Trial
from sirl_desktop.study.templates import new_study, template_script
from sirl_desktop.workbench.window import Workbench

now = time.perf_counter
QUERIES = 'aids = { tilt = false }\n[[phase]]\nkind = "similarity"\nqueries = 1000\nplayback_seconds = 3\n'

# The real command, with one line printed when its first window has been painted.
FIRST_PAINT = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from sirl_desktop.cli.main import main
from sirl_desktop.scene import application

class Watcher(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False

def start(start=application.start_application, watcher=Watcher()):
    start().installEventFilter(watcher)
    return start()

application.start_application = start
main()
"""
PYBULLET_FRAMES = """
import sys, time
import numpy as np
from learning.worlds.jaco import load_pool
from learning.worlds.jaco.simulator import Simulator
pool, (matrix, width, height) = load_pool("jaco-study"), eval(sys.argv[1])
simulator, times = Simulator(pool.scene), []
draw = simulator.client.getCameraImage
for step in range(21):
    started = time.perf_counter()
    for trajectory in range(3):
        simulator.pose(pool.trajectories[trajectory, step, :7].astype(float))
        view, projection = matrix
        seen = draw(width, height, view, projection, shadow=1, lightDirection=[0, 0, 5])[4]
    times.append(time.perf_counter() - started)
print(np.median(times), (np.asarray(seen) >= 0).mean())
"""


def show(what, value, unit):
    print(f"{what:<68}{value:>9.3g} {unit}", flush=True)


def wait_for(signal):
    loop = QEventLoop()
    signal.connect(loop.quit)
    loop.exec()
    signal.disconnect(loop.quit)
    return now()


def wait_until(condition):
    loop, timer = QEventLoop(), QTimer(interval=5)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    return now()


def timed(*words, code=None):
    started = now()
    program = ["-c", code] if code else ["-m", "sirl_desktop"]
    subprocess.run([sys.executable, *program, *map(str, words)], check=True, capture_output=True)
    return now() - started


def load_pool(name):
    """Imported late, because the windows never load its libraries and their memory is measured."""
    return importlib.import_module("learning.worlds.jaco").load_pool(name)


def participant_window(folder):
    study = Study(create_study(folder, QUERIES, load_pool("jaco-study")))
    window = ParticipantWindow(start_session(study, "P1"), study.pool)
    window.setGeometry(0, 0, 1600, 900)
    window.show()
    window.activateWindow()
    wait_for(window.trial_page.player.view.frameSwapped)
    return window, window.trial_page.player.view


def next_query(window):
    QTest.keyClick(window, Qt.Key.Key_1)
    wait_for(window.trial_page.player.view.frameSwapped)
    started = now()
    QTest.keyClick(window, Qt.Key.Key_Return)
    return wait_for(window.trial_page.player.view.frameSwapped) - started


def start(scratch):
    show("sirl --help", np.median([timed("--help") for _ in range(5)]), "s")
    show("sirl new", np.median([timed("new", scratch / f"new-{run}") for run in range(5)]), "s")
    show("sirl, until the workbench is painted", np.median([timed(code=FIRST_PAINT) for _ in range(5)]), "s")
    runs = [timed("run", scratch / "new-0", "--participant", run, code=FIRST_PAINT) for run in range(5)]
    show("sirl run, until the participant's window is painted", np.median(runs), "s")


def frames(scratch):
    window, view = participant_window(scratch / "frames")
    gaps = []
    for _ in range(6):
        next_query(window)
        swaps = [now()]
        while view.playback.playing:
            swaps.append(wait_for(view.frameSwapped))
        gaps += [later - earlier for earlier, later in pairwise(swaps)]
    show("Three moving panes, window 1600 × 900", 1 / np.mean(gaps), "frames/s")
    show("  a frame, 99th percentile", 1000 * np.percentile(gaps, 99), "ms")

    pane, matrix = view.pane_rects()[0], view.matrix
    # pybullet takes the matrix in two parts; the bottom row of ours is minus the camera's backward axis.
    scales = np.linalg.norm(matrix[:2, :3], axis=1)
    look = np.vstack([matrix[:2] / scales[:, None], -matrix[3], [0, 0, 0, 1]])
    parts = [each.T.ravel().tolist() for each in (look, matrix @ np.linalg.inv(look))]
    command = [sys.executable, "-c", PYBULLET_FRAMES, repr((parts, pane.width(), pane.height()))]
    seconds, covered = map(
        float, subprocess.run(command, capture_output=True, check=True).stdout.split()[-2:]
    )
    show(
        f"pybullet's renderer, same models and camera ({covered:.0%} of a pane), no aids",
        1 / seconds,
        "frames/s",
    )
    show("  ours is faster by", seconds / np.mean(gaps), "times")

    view.playback.replay()
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(100, 300))
    started, swaps = now(), []
    view.frameSwapped.connect(lambda: swaps.append(now()))
    for step in range(1, 61):
        QTest.mouseMove(view, QPoint(100 + 8 * step, 300), 0)
        view.update()
        wait_for(view.frameSwapped)
    show("While the camera is dragged", len(swaps) / (now() - started), "frames/s")
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton)
    view.look("reset")

    waits = [next_query(window) for _ in range(300)]
    show("Confirm to next query drawn, commit included: median of 300", 1000 * np.median(waits), "ms")
    show("  99th percentile", 1000 * np.percentile(waits, 99), "ms")
    window.hide()


def workbench_on(folder):
    window = Workbench()
    window.setGeometry(0, 0, 1600, 900)
    window.show()
    started = now()
    window.open_study(folder)
    seconds = wait_until(lambda: window.view and window.view.pages["Sessions"].table.rowCount()) - started
    return window, seconds


def after_session(scratch):
    timed("new", folder := scratch / "ten")
    timed("simulate", folder, "--participants", 9)
    with Study(folder) as study:  # so that the nine count with the tenth, who answers in the window
        for each in study.store.select(SessionRecord):
            study.store.update(SessionRecord, each.uuid, kind="pilot")
    window, _ = workbench_on(folder)
    view = window.view
    session = start_session(view.model.study, "tenth", "pilot")
    view.run_session(session, window.screen())
    participant = view.running.participant_window
    participant.showNormal()
    participant.setGeometry(0, 0, 1600, 900)
    person = SimulatedPerson(view.model.study.pool.features)
    while session.phase_index < len(session.script.phase) - 1:
        if not isinstance(session.screen, Trial):
            session.proceed()
        elif len(shown := session.screen.query.shown) == 3:
            session.answer("choice", person.odd_position(shown))
        else:
            session.answer("choice", person.preferred_position(shown))
        if (
            getattr(session.screen, "examples", None) or session.phase_index == 4
        ):  # draw some, as a session would
            participant.follow_session()
            if isinstance(session.screen, Trial) or getattr(session.screen, "examples", None):
                wait_for((participant.reading_page or participant.trial_page).player.view.frameSwapped)
    wait_until(participant.isActiveWindow)
    started = now()
    QTest.keyClick(participant, Qt.Key.Key_Escape)
    participant.leave_page.buttons[0].click()
    QTest.keyClick(
        participant.windowHandle(),
        Qt.Key.Key_Q,
        Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier,
    )
    for count, what in ((1, "the default learner's"), (4, "all four methods'")):
        seconds = wait_until(lambda count=count: len(view.pages["Trainer"].results) >= count) - started
        show(f"End of the tenth session to {what} FPE and TPA on screen", seconds, "s")
    show(
        "  and the curves by number of participants",
        wait_until(lambda: not view.training.running) - started,
        "s",
    )
    wait_for(view.page("Inspector").player.view.frameSwapped)
    show(
        "Peak memory of the windows' process: session, trainer and inspector",
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "MB",
    )
    window.close()


def commands(scratch):
    folder, kind = new_study(scratch / "commands"), ("--kind", "simulated")
    show("sirl simulate, 10 participants", timed("simulate", folder, "--participants", 10), "s")
    show("sirl status", timed("status", folder, *kind), "s")
    show("sirl analyse, from no results", timed("analyse", folder, *kind), "s")
    show("sirl report, after that", timed("report", folder, scratch / "report.html", *kind), "s")
    show("sirl export", timed("export", folder, scratch / "export", *kind), "s")
    show("sirl neighbors", timed("neighbors", folder, 0, *kind), "s")
    show("sirl dry-run", timed("dry-run", folder), "s")


def large(scratch):
    pool, random = load_pool("jaco-study"), np.random.default_rng(0)
    states = np.tile(pool.states, (10, 1))
    states[:, :7] += random.normal(0, 0.01, (100_000, 7)).repeat(21, axis=0).astype(np.float32)
    pool = dataclasses.replace(
        pool,
        states=states,
        starts=np.arange(100_001) * 21,
        source_ids=tuple(map(str, range(100_000))),
        features=np.tile(pool.features, (10, 1)),
    )
    folder, kind = (
        create_study(scratch / "large", template_script("jaco-study"), pool),
        ("--kind", "simulated"),
    )
    print("100,000 trajectories and 100 participants:")
    show("  sirl simulate", timed("simulate", folder, "--participants", 100), "s")
    show("  sirl status", timed("status", folder, *kind), "s")
    show("  sirl train", timed("train", folder, *kind), "s")
    show("  sirl export", timed("export", folder, scratch / "large-export", *kind), "s")
    window, seconds = workbench_on(folder)
    show("  opening it in the workbench", seconds, "s")
    page = window.view.page("Inspector")
    wait_for(page.player.view.frameSwapped)
    waits = []
    for _ in range(40):
        started = now()
        QTest.mouseClick(
            page.map,
            Qt.MouseButton.LeftButton,
            pos=page.map.rect().center() + QPoint(*random.integers(-80, 80, 2)),
        )
        waits.append(wait_for(page.player.view.frameSwapped) - started)
    show("  a click on the map to its neighbours drawn: median of 40", 1000 * np.median(waits), "ms")
    show("    slowest", 1000 * max(waits), "ms")
    started = now()
    for _ in range(60):
        page.map.repaint()
    show("  redrawing the map", 1000 * (now() - started) / 60, "ms")
    window.close()


BENCHMARKS = {each.__name__: each for each in (start, frames, after_session, commands, large)}

if __name__ == "__main__" and len(sys.argv) != 2:
    for name in sys.argv[1:] or BENCHMARKS:  # each in a fresh process
        subprocess.run([sys.executable, "-m", __spec__.name, name], check=True)
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["SIRL_HOME"] = temporary
        application = start_application()
        application.setQuitOnLastWindowClosed(False)
        BENCHMARKS[sys.argv[1]](Path(temporary))
