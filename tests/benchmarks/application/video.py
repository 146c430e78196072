"""Three 720p clips in the participant's window: frames a second, the next query, a jump, and the import."""

import time
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter

from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.study.folder import Study
from sirl_desktop.study.pool.clips import require_playable_clips
from sirl_desktop.study.session.start import start_session
from tests.benchmarks.application import now, show, wait_for
from tests.benchmarks.application.frames import next_query
from tests.sirl_desktop.video.filming import encode, imported, write_table

CLIPS, FRAMES, WIDTH, HEIGHT = 4, 150, 1280, 720
SCRIPT = '[[phase]]\nkind = "similarity"\nqueries = 4\nrepeats = 0\n' * 8


def camera_pictures(seed):
    """Pictures as from a hand-held camera: detail at every scale, all of it moving, and a sensor's noise."""
    random, shape = np.random.default_rng(seed), (HEIGHT + 100, WIDTH + 100, 3)
    layers = (gaussian_filter(random.normal(size=shape), (blur, blur, 0)) * blur for blur in (1, 4, 20))
    scene = (125 + 70 * sum(layers)).clip(5, 245).astype(np.uint8)
    noise = random.integers(0, 8, shape, np.uint8)
    for step in range(FRAMES):
        top, left = (round(50 + 45 * np.sin(step / period + seed)) for period in (23, 31))
        down, across = random.integers(0, 100, 2)
        yield scene[top:, left:][:HEIGHT, :WIDTH] + noise[down:, across:][:HEIGHT, :WIDTH]


def timed(action):
    """Seconds on the clock, and of all processors together."""
    started, spent = now(), time.process_time()
    action()
    return now() - started, time.process_time() - spent


def quickly(container, stream):
    stream.options = {"preset": "superfast", "crf": "18"}


def video(scratch):
    for clip in range(CLIPS):
        encode(scratch / "clips" / f"{clip}.mp4", list(camera_pictures(clip)), set_up=quickly)
    table, folder = write_table(scratch / "runs.csv", [FRAMES] * CLIPS), scratch / "study"
    minutes = CLIPS * FRAMES / 30 / 60
    clock, processor = timed(lambda: imported(folder, table, scratch / "clips"))
    show("Importing a minute of 720p", clock / minutes, "s")
    show("  processor time", processor / minutes, "s")
    megabytes = sum(each.stat().st_size for each in (folder / "pool" / "clips").iterdir()) / 1e6
    show("  its size in the study", megabytes / minutes, "MB")

    study = Study(folder)
    study.script_path.write_text(SCRIPT)
    for name in ("first", "later"):
        clock, _ = timed(lambda: require_playable_clips(study.stored_pool))
        show(f"Checking {megabytes:.0f} MB of clips before the {name} session", 1000 * clock, "ms")
    window = ParticipantWindow(start_session(study, "P1"), study.pool)
    window.setGeometry(0, 0, 1920, 1080)
    window.show()
    window.activateWindow()
    view = window.trial_page.player.view
    wait_for(view.frameSwapped)
    for speed in (1, 2):
        play(window, view, speed)

    waits, spent = [], time.process_time()
    for _ in range(20):
        waits.append(next_query(window))
    show("The next query, from Enter to its first frame, median", 1000 * np.median(waits), "ms")
    show("  the slowest of 20", 1000 * max(waits), "ms")
    show("  processor time, with the choosing", 1000 * (time.process_time() - spent) / 20, "ms")

    def jump(seconds):
        view.playback.seek(seconds)
        view.update()
        wait_for(view.frameSwapped)

    jumps = [timed(lambda to=to: jump(to)) for to in np.random.default_rng(0).uniform(0, FRAMES / 30, 20)]
    show("A jump with the slider, median", 1000 * np.median(jumps, axis=0)[0], "ms")
    show("  processor time", 1000 * np.median(jumps, axis=0)[1], "ms")
    window.session.leave()


def play(window, view, speed):
    """Only a drawing that shows a new frame of the clips counts."""
    gaps, spent = [], 0.0
    for _ in range(3):
        next_query(window)
        view.playback.speed, swaps, started = speed, {}, time.process_time()
        while view.playback.playing:
            moment = wait_for(view.frameSwapped)
            swaps.setdefault(min(int(view.playback.position * 30), FRAMES - 1) // speed, moment)
        spent += time.process_time() - started
        gaps += [later - earlier for earlier, later in pairwise(swaps.values())]
    show(f"Three 720p clips at speed {speed}, window 1920 × 1080", 1 / np.mean(gaps), "frames/s")
    show("  a frame, 99th percentile", 1000 * np.percentile(gaps, 99), "ms")
    show("  processor time for a frame", 1000 * spent / len(gaps), "ms")
