"""Frames and waits in the participant's window."""

import subprocess
import sys
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from learning.worlds.jaco import load_pool
from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.session.start import start_session
from tests.benchmarks.application import now, show, wait_for

QUERIES = 'aids = { tilt = false }\n[[phase]]\nkind = "similarity"\nqueries = 1000\nplayback_seconds = 3\n'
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
    for _ in range(6):  # about a tenth of a second, which is quicker than most people confirm
        window.trial_page.player.view.update()
        wait_for(window.trial_page.player.view.frameSwapped)
    started = now()
    QTest.keyClick(window, Qt.Key.Key_Return)
    return wait_for(window.trial_page.player.view.frameSwapped) - started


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
