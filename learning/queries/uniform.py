"""Queries drawn uniformly from the pool, as in the thesis."""

from collections.abc import Iterable, Sequence
from math import comb

import numpy as np


def draw_queries(
    among: int | Sequence[int],
    width: int,
    count: int,
    random: np.random.Generator,
    avoid: Iterable[tuple[int, ...]] = (),
) -> list[tuple[int, ...]]:
    """Draws `count` sets of `width` trajectories. No set comes twice until the pool has no new one.

    `among` is the pool's size, or the numbers of the trajectories that may be shown.
    """
    candidates = np.arange(among) if isinstance(among, int | np.integer) else np.asarray(among)
    seen = {frozenset(query) for query in avoid}
    queries: list[tuple[int, ...]] = []
    while len(queries) < count:
        if len(seen) >= comb(len(candidates), width):
            seen.clear()
        query = tuple(random.choice(candidates, width, replace=False).tolist())
        if frozenset(query) not in seen:
            seen.add(frozenset(query))
            queries.append(query)
    return queries
