"""Everything that the search may put into a dimension, built once for a pool and its answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from learning.encoders.fast.blocks import Linear
from learning.encoders.fast.broad import broad_blocks, curved, standardised
from learning.encoders.fast.catalogue import Catalogue
from learning.encoders.fast.choices import Answers
from learning.encoders.fast.free import Mixture
from learning.encoders.fast.motion import Motion
from learning.encoders.fast.posterior import Part
from learning.encoders.fast.signals import leads, survey
from learning.errors import SirlError

SCOUTED_STATES = 12_000
MOST_LOCAL_CHANNELS = 8


class Candidates:
    def __init__(self, motion: Motion, answers: Answers, rng: np.random.Generator) -> None:
        self.motion, self._rng = motion, rng
        self._rough = motion.thinned(max(5, SCOUTED_STATES // len(motion)))
        self.channels = survey(motion)
        if not self.channels.spread.any():
            raise SirlError("Every channel is constant, so nothing tells these trajectories apart.")
        self.catalogue = Catalogue(leads(self._rough, self.channels, rng), motion, self._rough, answers)
        self.broad = broad_blocks(motion, self.channels, rng)
        self._local: dict[tuple[int, ...], list[Linear]] = {}

    @cached_property
    def mixtures(self) -> list[Mixture]:
        """Of the states, and of their rates if anything moves."""
        signals = [standardised(np.flatnonzero(self.channels.spread), self.channels)]
        if self.channels.moving.any():
            moving = standardised(np.flatnonzero(self.channels.moving), self.channels)
            signals.append(replace(moving, order=1, offset=np.zeros_like(moving.offset)))
        return [Mixture(signal, self.motion, self._rough) for signal in signals]

    def local(self, parts: Sequence[Part]) -> list[Linear]:
        """Smooth functions of the few channels that these parts already use."""
        used = {
            int(channel)
            for part in parts
            for term, _ in part.block.readout(part.weights)
            if len(term.signal.channels) <= 6
            for channel in term.signal.channels
            if self.channels.spread[channel]
        }
        key = tuple(sorted(used))
        if 0 < len(key) <= MOST_LOCAL_CHANNELS and key not in self._local:
            signal = standardised(np.array(key), self.channels)
            self._local[key] = curved(signal, self.motion, 1.0, -3.0, self._rng)
        return self._local.get(key, [])
