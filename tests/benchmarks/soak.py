"""5,000 queries in the real window, then frames with and without training in the background.

`make benchmark ONLY=soak`, or on a display `python -m tests.benchmarks.soak [QUERIES]`.
"""

import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from sirl_desktop.jobs.job import Failed, Job
from sirl_desktop.jobs.priority import session_comes_first
from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.scene.application import start_application
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.session.screens import Page
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import simulate
from sirl_desktop.study.templates import new_study
from tests.benchmarks.application import now, wait_for
from tests.benchmarks.application.frames import next_query

SCRIPT = """
[[phase]]
kind = "instructions"
text = "Look."
examples = [{{ trajectory = 1 }}]

[[phase]]
kind = "similarity"
queries = {}
break_every = 50
playback_seconds = 3
"""
BLOCKS = 10


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def answer(window):
    """Seconds from confirming to the next query drawn; None where a break came between."""
    view, query = window.trial_page.player.view, window.session.screen.query
    if (query.position + 1) % 50:
        return next_query(window)
    window.session.answer("choice", 0)
    window.follow_session()
    turn_page(window)
    wait_for(view.frameSwapped)
    return None


def turn_page(window):
    while isinstance(window.session.screen, Page):
        QApplication.processEvents()
        window.reading_page.buttons[-1].click()


def frames(window, count):
    view = window.trial_page.player.view
    view.playback.replay()
    view.update()
    swaps = [wait_for(view.frameSwapped)]
    while len(swaps) <= count and view.playback.playing:
        swaps.append(wait_for(view.frameSwapped))
    return [later - earlier for earlier, later in pairwise(swaps)]


def soak(window, queries):
    print("Medians in ms. CPU is this process's, which other load on the machine changes little.")
    print("Queries   Memory, MB   Open files   Frame   Confirm to drawn   CPU a query")
    for block in range(BLOCKS):
        gaps, waits, costs = [], [], []
        for number in range(queries // BLOCKS):
            gaps += frames(window, 5) if number % 10 == 0 else []
            started = time.process_time()
            waits.append(answer(window))
            costs.append(time.process_time() - started)
        frame, wait, cost = (1000 * np.median(list(filter(None, each))) for each in (gaps, waits, costs))
        files = len(list(Path("/proc/self/fd").iterdir()))
        done = (block + 1) * queries // BLOCKS
        print(
            f"{done:>7}{resident_megabytes():>13.1f}{files:>13}{frame:>8.1f}{wait:>19.1f}{cost:>14.1f}",
            flush=True,
        )


@session_comes_first()  # as the window would see to, if it filled the screen
def beside_training(window, folder):
    """In turns, so that other load falls on both alike. The job is the one that follows every session."""
    measured = {"Alone": ([], []), "Beside training": ([], [])}
    for turn in range(6):
        request = Request(selection=Selection(kind="simulated"), seed=turn)
        job = Job("sirl_desktop.results.curve:train_with_curve", folder, request) if turn % 2 else None
        gaps, waits = measured["Beside training" if job else "Alone"]
        began = now()
        while now() - began < 15 and (job is None or job.running):
            gaps += frames(window, 20)
            waits += filter(None, [answer(window)])
            assert not any(isinstance(each, Failed) for each in (job.messages() if job else ()))
        if job:
            job.cancel()
    print("\nms                 Frame   99th percentile   Confirm to drawn   Slowest")
    for name, (gaps, waits) in measured.items():
        frame, late, wait, slowest = 1000 * np.r_[np.percentile(gaps, [50, 99]), np.median(waits), max(waits)]
        print(f"{name:<16}{frame:>8.1f}{late:>18.1f}{wait:>19.1f}{slowest:>10.1f}")


def main(scratch, queries):
    simulate(trained := new_study(scratch / "template"), 10)
    with Study(trained) as template:
        folder = create_study(scratch / "soak", SCRIPT.format(queries + 2000), template.pool)
    (folder / "answers.sqlite").write_bytes((trained / "answers.sqlite").read_bytes())
    with Study(folder) as study:
        window = ParticipantWindow(start_session(study, "P1"), study.pool)
        window.setGeometry(0, 0, 1600, 900)
        window.show()
        window.activateWindow()
        turn_page(window)
        soak(window, queries)
        beside_training(window, folder)
        window.session.leave()
        window.hide()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["SIRL_HOME"] = temporary
        start_application().setQuitOnLastWindowClosed(False)
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 5000)
