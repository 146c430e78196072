"""The leading principal directions of a matrix."""

import numpy as np

from learning.arrays import Floats

SPARE_DIRECTIONS = 18
POWER_ITERATIONS = 4


def principal_directions(centred: Floats, count: int, rng: np.random.Generator) -> Floats:
    """(columns, count) orthonormal directions of most variance; zero columns beyond the matrix's size.

    Randomised subspace iteration (Halko, Martinsson and Tropp 2011), which is exact for narrow matrices.
    scikit-learn and SciPy have it too, but take longer to import than this takes to run.
    """
    basis: Floats = rng.standard_normal((centred.shape[1], count + SPARE_DIRECTIONS))
    for _ in range(POWER_ITERATIONS):
        image = (centred @ basis.astype(centred.dtype)).astype(np.float64)
        image /= np.abs(image).max() or 1
        basis = np.linalg.qr((image.T.astype(centred.dtype) @ centred).T.astype(np.float64)).Q
    image = (centred @ basis.astype(centred.dtype)).astype(np.float64)
    directions = basis @ np.linalg.eigh(image.T @ image).eigenvectors[:, ::-1][:, :count]
    return np.pad(directions, ((0, 0), (0, count - directions.shape[1])))


def leading_directions(centred: Floats, most: int, kept: float = 0.998) -> tuple[Floats, Floats]:
    """The variances (p,) and directions (p, rows) that hold the share `kept` of the variance of (rows, n).

    This is exact, and suits matrices of up to a few hundred rows.
    """
    variances, directions = np.linalg.eigh((centred @ centred.T).astype(np.float64) / centred.shape[1])
    variances, directions = variances[::-1].clip(min=0), directions.T[::-1]
    count = min(most, int(np.searchsorted(np.cumsum(variances), kept * variances.sum())) + 1)
    return variances[:count], directions[:count]
