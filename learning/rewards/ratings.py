"""Ratings as preferences, which every reward model can learn from."""

import numpy as np
from numpy.typing import ArrayLike

from learning.arrays import Bools, Ints
from learning.checks import as_numbers
from learning.errors import SirlError

_LAGS = (1, 2)


def rating_pairs(rated: ArrayLike, ratings: ArrayLike) -> tuple[Ints, Bools]:
    """The (k, 2) pairs and (k,) ties that one person's (m,) `ratings` of the (m,) trajectories `rated` imply.

    Each rating is compared with the two before it. So only the order of the scale's points counts, and a
    person's use of the scale may drift. All pairs would count m answers as m² / 2.
    """
    items, points = as_numbers(rated, "rated").astype(np.int64), as_numbers(ratings, "ratings")
    if items.ndim != 1 or items.shape != points.shape or not np.isfinite(points).all():
        raise SirlError("Give one rating for each rated trajectory, as two lists of equal length.")
    places = np.array(
        [(later - lag, later) for later in range(len(items)) for lag in _LAGS if later >= lag], np.int64
    ).reshape(-1, 2)
    places = places[items[places[:, 0]] != items[places[:, 1]]]
    lead = points[places[:, 0]] - points[places[:, 1]]
    return items[np.where(lead[:, None] < 0, places[:, ::-1], places)], lead == 0
