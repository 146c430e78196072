"""The nearest and farthest rows of an embedding."""

import numpy as np

from learning.arrays import Floats, Ints


def distances_from(embeddings: Floats, index: int) -> Floats:
    """(n,) from row `index` of `embeddings` (n, dimensions) to every row."""
    offsets = embeddings - embeddings[index]
    return np.asarray(np.sqrt(np.einsum("nd,nd->n", offsets, offsets)))


def nearest_and_farthest(embeddings: Floats, index: int, count: int) -> tuple[list[int], list[int]]:
    """`count` other rows on each side, the most extreme first."""
    distances, others = distances_from(embeddings, index), np.delete(np.arange(len(embeddings)), index)
    return least(distances, others, count), least(-distances, others, count)


def least(values: Floats, among: Ints, count: int) -> list[int]:
    """The `count` indices in `among` with the least `values`, the least first."""
    if count < len(among):
        among = among[np.argpartition(values[among], count)[:count]]
    return list(map(int, among[np.lexsort((among, values[among]))]))
