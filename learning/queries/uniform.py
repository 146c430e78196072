"""Queries drawn uniformly from the pool, as in the thesis."""

from collections.abc import Iterable
from math import comb

import numpy as np


def draw_queries(
    pool_size: int, width: int, count: int, random: np.random.Generator, avoid: Iterable[tuple[int, ...]] = ()
) -> list[tuple[int, ...]]:
    """Draws `count` sets of `width` trajectories. No set comes twice until the pool has no new one."""
    seen = {frozenset(query) for query in avoid}
    queries: list[tuple[int, ...]] = []
    while len(queries) < count:
        if len(seen) >= comb(pool_size, width):
            seen.clear()
        query = tuple(random.choice(pool_size, width, replace=False).tolist())
        if frozenset(query) not in seen:
            seen.add(frozenset(query))
            queries.append(query)
    return queries
