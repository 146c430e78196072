"""What the application's benchmarks share: the clock, waiting in Qt's loop, and printing."""

import subprocess
import sys
import time

from PySide6.QtCore import QEventLoop, QTimer

now = time.perf_counter


def show(what, value, unit, cpu=None):
    """`cpu` is the processor's time in the same unit, which says more on a computer that is shared.

    It leaves out a job's workers, which nobody waits for.
    """

    def figure(number):
        return f"{number:>9{'.3g' if number < 999 else '.0f'}} {unit}"

    print(f"{what:<66}  {figure(value)}", *([] if cpu is None else [figure(cpu), "of CPU"]), flush=True)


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
