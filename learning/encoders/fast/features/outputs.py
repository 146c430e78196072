"""Working out sources, such as terms and descriptors, on some trajectories, and mixes of their outputs."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cache, lru_cache

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.coincidences import Coincidence, Cue
from learning.encoders.fast.features.descriptors import SUMMARIES, Descriptor, Series
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.surface import Source, Surface
from learning.encoders.fast.features.threshold import Threshold
from learning.encoders.fast.features.tracks import Path, Subject

Mix = dict[Source, Floats]  # k numbers for each trajectory, as each source's (k, outputs) share in them


class Outputs:
    """Works out each source once for one motion."""

    def __init__(self, motion: Motion) -> None:
        self.motion = motion
        self._known: dict[Source, Floats] = {}

        # Paths and tracks take far more memory than their summaries, so only the latest is kept.
        @lru_cache(maxsize=1)
        def path(subject: Subject) -> Path:
            return Path(subject, motion)

        @lru_cache(maxsize=1)
        def series(subject: Subject, track: str) -> Series:
            return Series(path(subject), track)

        @cache
        def levels(cue: Cue) -> Floats:
            return cue.levels(series(cue.subject, cue.track).values[0])

        self._series, self._levels = series, levels

    def fork(self) -> "Outputs":
        """One that starts with what this one knows, and keeps to itself what it works out."""
        other = copy(self)
        other._known = dict(self._known)
        return other

    def track(self, subject: Subject, track: str) -> Floats:
        """(rows, steps, n)."""
        return self._series(subject, track).values

    def of(self, sources: Iterable[Source]) -> Floats:
        """(outputs of all, n)."""
        return np.concatenate([self.one(source) for source in sources], dtype=np.float64)

    def mixed(self, mix: Mix) -> Floats:
        """(k, n)."""
        return np.hstack(list(mix.values())) @ self.of(mix)

    def one(self, source: Source) -> Floats:
        """(outputs, n)."""
        if source not in self._known:
            self._known[source] = self._evaluated(source)
        return self._known[source]

    def _evaluated(self, source: Source) -> Floats:
        if isinstance(source, Surface):
            return source.at(source.matrix @ self.of(source.sources))
        if isinstance(source, Threshold):
            return source.at(self.one(source.source))
        if isinstance(source, Coincidence):
            first, second = self._levels(source.first), self._levels(source.second)
            return np.asarray(np.einsum("tn,tn->n", first, second)[None] / len(first))
        if isinstance(source, Descriptor):
            return SUMMARIES[source.summary].formula(self._series(source.subject, source.track))
        return source.evaluate(self.motion)


def mapped(matrix: Floats, mix: Mix) -> Mix:
    """The mix's k numbers through `matrix` (rows, k)."""
    return {source: matrix @ share for source, share in mix.items()}


def scaled(factor: float, mix: Mix) -> Mix:
    return {source: factor * share for source, share in mix.items()}


def summed(mixes: Iterable[Mix]) -> Mix:
    """The sum of mixes of equally many numbers."""
    total: Mix = {}
    for mix in mixes:
        for source, share in mix.items():
            total[source] = total.get(source, 0) + share
    return total


def combined(matrix: Floats, mixes: Sequence[Mix]) -> Mix:
    """The numbers of all the mixes, one after another, through `matrix` (rows, their count)."""
    shares = np.split(matrix, np.cumsum([size_of(mix) for mix in mixes])[:-1], axis=1)
    return summed(map(mapped, shares, mixes))


def stacked(mixes: Sequence[Mix]) -> Mix:
    """The numbers of all the mixes, one after another."""
    return combined(np.eye(sum(map(size_of, mixes))), mixes)


def size_of(mix: Mix) -> int:
    return len(next(iter(mix.values())))
