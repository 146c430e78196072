"""One person's preferences, ratings and corrections, all as the pairs that reward models learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from learning.arrays import Bools, Floats, Ints
from learning.encoders import Encoder
from learning.rewards.ratings import rating_pairs
from learning.worlds.pool import Pool, Trajectory
from sirl_desktop.study.answers import AnswerSet
from sirl_desktop.study.movements import read_movement
from sirl_desktop.study.store.records import QueryKind

FEEDBACK: tuple[QueryKind, ...] = ("preference", "rating", "correction")
# From the (k,) trajectories that were corrected and what they became, to the (2 k, dimensions) embeddings of
# the corrected movements and then of their opposites.
Embed = Callable[[Ints, Sequence[Trajectory]], Floats]


class Comparisons(NamedTuple):
    embeddings: Floats  # (n + 2 k, dimensions): the pool, the corrected movements, and their opposites
    pairs: Ints  # (m, 2) rows of those, the preferred one first
    ties: Bools  # (m,)
    scorable: Bools  # (m,) true only for preference queries that were drawn at random


@dataclass(frozen=True, eq=False)
class Feedback:
    pairs: Ints  # (m, 2): the preferences, then what the ratings imply
    ties: Bools  # (m,)
    scorable: Bools  # (m,)
    originals: Ints  # (k,) the trajectories that were corrected
    corrected: Sequence[Trajectory]

    @classmethod
    def of(cls, own: AnswerSet) -> Self:
        pairs, ties = [own.pairs], [own.ties]
        # Two phases may have different scales, so their ratings are not compared.
        for _, entries in groupby(own.of("rating"), lambda entry: entry.query.phase):
            implied = rating_pairs(*np.array([(each.query.a, each.answer.pane) for each in entries]).T)
            pairs.append(implied[0])
            ties.append(implied[1])
        made = [(each.query.a, each.correction.movement) for each in own.entries if each.correction]
        return cls(
            np.vstack(pairs),
            np.concatenate(ties),
            np.pad(own.scorable("preference"), (0, sum(map(len, ties[1:])))),
            np.array([original for original, _ in made], np.int64),
            [read_movement(text) for _, text in made],
        )

    def __len__(self) -> int:
        return len(self.pairs) + len(self.corrected)

    def on(self, embeddings: Floats, embed: Embed | None) -> Comparisons:
        """`embeddings` (n, dimensions) are the pool's. Without `embed`, corrections are left out.

        A corrected movement counts as preferred to its opposite: the original, bent as far the other way.
        Nearly any bend makes a path longer, so comparing it with the original would teach a love of detours.
        """
        if not (embed and self.corrected):
            return Comparisons(embeddings, self.pairs, self.ties, self.scorable)
        count = len(self.corrected)
        rows = len(embeddings) + np.arange(2 * count).reshape(2, count)
        return Comparisons(
            np.vstack([embeddings, embed(self.originals, self.corrected)]),
            np.vstack([self.pairs, rows.T]),
            np.pad(self.ties, (0, count)),
            np.pad(self.scorable, (0, count)),
        )


def embedding_by(encoder: Encoder | None, pool: Pool) -> Embed | None:
    return partial(_embed, encoder, pool) if encoder else None


def _embed(encoder: Encoder, pool: Pool, originals: Ints, corrected: Sequence[Trajectory]) -> Floats:
    opposites = [
        each._replace(states=2 * pool.trajectory(original).states - each.states)
        for original, each in zip(originals, corrected, strict=True)
    ]
    others = pool.holding([*corrected, *opposites])
    return encoder.embed(others.trajectories, others.times)
