"""Simulators in child processes, each lent to one thread at a time and kept for the next."""

import atexit
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.extras import installed, missing_extra
from learning.worlds.robosuite.layout import CHANNELS
from learning.worlds.robosuite.messages import receive, send

_ROWS_AT_ONCE = 500  # a simulator notices between messages that its parent has died
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Simulator:
    def __init__(self) -> None:
        if not (installed("robosuite") and installed("mujoco")):
            raise missing_extra("robosuite", "Running the UR5e")
        with ExitStack() as resources:
            self._printed = resources.enter_context(tempfile.TemporaryFile())
            # With -P and this path the child imports what we would, and nothing from the working folder.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "learning.worlds.robosuite.server"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._printed,
                env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            self._resources = resources.pop_all()

    def step(self, states: Floats, speeds: Floats, actions: Floats) -> tuple[Floats, Floats, Floats]:
        """(n, 15) states, (n, 6) joint speeds in rad/s and (n,) rewards, one step after those given.

        Speeds that are NaN are worked out from the hand's velocity.
        """
        table = np.hstack([states, speeds, actions])
        parts = np.split(table, range(_ROWS_AT_ONCE, len(table), _ROWS_AT_ONCE))
        after = np.vstack([self._exchange(part) for part in parts])
        return after[:, : len(CHANNELS)], after[:, len(CHANNELS) : -1], after[:, -1]

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def close(self) -> None:
        self.process.kill()
        with self._resources, suppress(OSError), self.process:
            pass  # leaving these closes the pipes and waits for the process

    def _exchange(self, table: Floats) -> Floats:
        assert self.process.stdin
        assert self.process.stdout
        try:
            send(self.process.stdin, table)
            return receive(self.process.stdout)
        except BaseException as error:
            # Even after Ctrl+C, or its late answer would go to the next question.
            self.process.kill()
            self.process.wait()
            if not isinstance(error, EOFError | OSError):
                raise
            self._printed.seek(0)
            last = self._printed.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise SirlError(f"The simulator stopped: {last or 'it may have run out of memory.'}") from error


_idle: list[Simulator] = []  # append and pop are atomic, so threads need no lock


@contextmanager
def borrowed() -> Iterator[Simulator]:
    """An idle simulator, or a new one if all are in use."""
    simulator = _take()
    try:
        yield simulator
    finally:
        _idle.append(simulator)


def _take() -> Simulator:
    with suppress(IndexError):
        while not (simulator := _idle.pop()).alive:
            simulator.close()
        return simulator
    return Simulator()


@atexit.register
def close_idle() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)  # two processes must not talk to one simulator
