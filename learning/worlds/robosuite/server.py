"""The simulator's process. It remembers nothing between steps, and ends when its caller's pipe closes."""

import os
import signal
import sys
from contextlib import suppress

import numpy as np

from learning.worlds.robosuite.layout import CHANNELS, JOINTS
from learning.worlds.robosuite.messages import receive, send


def serve() -> None:
    """Answers each row of (state, joint speeds, action) with (next state, joint speeds, reward)."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the caller's to handle
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the answers
    from learning.worlds.robosuite.environment import PastTheLaptop

    world = PastTheLaptop()
    while True:
        table = np.hsplit(receive(sys.stdin.buffer), [len(CHANNELS), len(CHANNELS) + len(JOINTS)])
        rows = []
        for state, speeds, action in zip(*table, strict=True):
            world.place(state, None if np.isnan(speeds[0]) else speeds)
            after, reward, _, _ = world.step(action)
            rows.append(np.concatenate([after, world.joint_speeds, [reward]]))
        send(answers, np.array(rows))


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        serve()
