"""Choosing a query on a pool of 10,000, alone and from confirming in the participant's window."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from learning.people import SimulatedPerson
from learning.people.demonstrator import demonstrate
from learning.queries import BELIEFS
from learning.queries.preference import choose_pair
from learning.queries.similarity import choose_triplet
from learning.worlds.jaco import load_pool
from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.scene.application import start_application
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.session.start import start_session
from tests.benchmarks.application import wait_for
from tests.benchmarks.feedback.setting import ask_actively, embeddings
from tests.benchmarks.learner.tables import table

RUNS = 100
ACTIVE = 'choose = "mutual-information"\nrandom_share = 0.01\n'
PHASES = {
    "random": "",
    "mutual information": ACTIVE,
    "mutual information, GP": ACTIVE + 'belief = "gaussian-process"',
}


def row(name, seconds, cpu_seconds):
    return [
        name,
        *(f"{1000 * each:.1f}" for each in (*np.percentile(seconds, (50, 99)), cpu_seconds / len(seconds))),
    ]


def timed(name, runs, work, *arguments, **options):
    seconds, started = [], time.process_time()
    for seed in range(runs):
        before = time.perf_counter()
        work(*arguments, seed=seed, **options)
        seconds.append(time.perf_counter() - before)
    return row(name, seconds, time.process_time() - started)


def confirm(window):
    """Seconds and CPU seconds from Enter until the next query is drawn, the commit included."""
    drawn = window.trial_page.player.view.frameSwapped
    QTest.keyClick(window, Qt.Key.Key_1)
    wait_for(drawn)
    started, cpu_started = time.perf_counter(), time.process_time()
    QTest.keyClick(window, Qt.Key.Key_Return)
    wait_for(drawn)
    return time.perf_counter() - started, time.process_time() - cpu_started


def in_window(name, runs, folder):
    script = f'[[phase]]\nkind = "preference"\nqueries = {runs + 1}\n{PHASES[name]}'
    with Study(create_study(folder, script, load_pool("jaco-study"))) as study:
        window = ParticipantWindow(start_session(study, "P1"), study.pool)
        window.setGeometry(0, 0, 1600, 900)
        window.show()
        window.activateWindow()
        wait_for(window.trial_page.player.view.frameSwapped)
        seconds, cpu_seconds = np.transpose([confirm(window) for _ in range(runs)])
        window.hide()
        return row(f"Confirm to next query drawn, {name}", seconds, cpu_seconds.sum())


def report(runs):
    features, points = (embeddings("jaco-study")[name] for name in ("true", "learned"))
    person, rows = SimulatedPerson(features), []
    for belief in BELIEFS:
        marked = demonstrate(person, 5, np.random.default_rng(0)) if belief == "max-entropy-prior" else None
        options = {"belief": belief, "demonstrations": marked}
        pairs = ask_actively(person, points, 100, 0, **options)[0]
        for count in (35, 100):
            name = f"Update and choose, {belief}, {count} answers"
            rows.append(timed(name, runs, choose_pair, points, pairs[:count], **options))
    rows.append(timed("Choose a triplet", runs, choose_triplet, points))
    start_application()
    with TemporaryDirectory() as scratch:
        rows += [in_window(name, runs, Path(scratch) / name) for name in PHASES]
    return table(["", "Median, ms", "99th percentile", "Mean CPU time"], rows)
