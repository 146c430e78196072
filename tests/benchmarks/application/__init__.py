"""What the application's benchmarks share: the clock, waiting in Qt's loop, and printing."""

import subprocess
import sys
import time

from PySide6.QtCore import QEventLoop, QTimer

now = time.perf_counter


def show(what, value, unit):
    print(f"{what:<68}{value:>9{'.3g' if value < 999 else '.0f'}} {unit}", flush=True)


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
