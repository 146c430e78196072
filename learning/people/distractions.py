"""What novices notice although nobody asked them to: where a path starts and ends, and how it bends."""

import numpy as np

from learning.arrays import Floats


def distractions(start: Floats, middle: Floats, end: Floats) -> Floats:
    """(n, 3) from (n, 3) points of each path: its start, its end and its bend, each along its main axis."""

    def along_main_axis(points: Floats) -> Floats:
        centred = points - points.mean(axis=0)
        return np.asarray(centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1])

    return np.column_stack([along_main_axis(each) for each in (start, end, middle - (start + end) / 2)])
