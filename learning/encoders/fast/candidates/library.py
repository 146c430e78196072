"""Everything that the search may put into a dimension, built once for a pool and its answers."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from learning.arrays import Ints
from learning.encoders.fast.candidates.broad import broad_blocks, curved, standardised
from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.candidates.channels import survey
from learning.encoders.fast.candidates.learned_signals import Mixture, main_directions
from learning.encoders.fast.candidates.signals import Lead, leads
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.inference.blocks import Inputs, Linear, Tuned
from learning.encoders.fast.inference.likelihood import Answers
from learning.encoders.fast.inference.parts import Part
from learning.errors import SirlError

SCOUTED_STATES = 12_000
CHEAP_VALUES = 150_000
MOST_LOCAL_CHANNELS = 8
JOINED_AT_ONCE = 6


class Candidates:
    def __init__(self, motion: Motion, answers: Answers, rng: np.random.Generator) -> None:
        self.motion, self.rng = motion, rng
        self.cheap = motion.values.size <= CHEAP_VALUES  # so the search can afford to be more thorough
        self._rough = motion.thinned(max(5, SCOUTED_STATES // len(motion)))
        self.channels = survey(motion)
        if not self.channels.spread.any():
            raise SirlError("Every channel is constant, so nothing tells these trajectories apart.")
        self.catalogue = Catalogue(leads(self._rough, self.channels, rng), motion, self._rough, answers)
        self.broad = broad_blocks(motion, self.channels, rng)
        self._joined: set[Hashable] = set()
        self._local: dict[tuple[int, ...], list[Linear]] = {}

    @cached_property
    def mixtures(self) -> list[Mixture]:
        """Of the states, and of their rates if anything moves."""
        if self.channels.item[self.channels.spread > 0].all():
            return []
        signals = [standardised(np.flatnonzero(self.channels.spread), self.channels)]
        if self.channels.moving.any():
            moving = standardised(np.flatnonzero(self.channels.moving), self.channels)
            signals.append(replace(moving, order=1, offset=np.zeros_like(moving.offset)))
        mapped = (main_directions(signal, self._rough) for signal in signals)
        return [Mixture(Inputs.of(signal, self.motion)) for signal in mapped if signal]

    def joined(self, parts: Sequence[Part], rows: Ints) -> Ints:
        """New catalogue rows for lengths in these parts, each extended by the signal of a promising row.

        This builds up points whose coordinates are not neighbours, and lengths over many channels.
        """
        own = [
            (term.signal, part.block.log_prior)
            for part in parts
            if isinstance(part.block, Linear | Tuned)
            for term in part.terms
            if term.reading == "length"
        ]
        terms, log_priors = self.catalogue.terms, self.catalogue.log_priors
        others = [(terms[row].signal, log_priors[row]) for row in rows if terms[row].reading == "length"]
        added: list[Ints] = [np.zeros(0, np.intp)]
        for (one, first), (other, second) in product(own, own + others[:JOINED_AT_ONCE]):
            key = frozenset([(*one.channels, one.order), (*other.channels, other.order)])
            apart = not np.isin(one.channels, other.channels).any()
            if apart and one.order == other.order and key not in self._joined and np.isfinite(second):
                self._joined.add(key)
                # The second half is no fresh guess: it had to suit the first.
                prior = np.exp(min(first, second) + max(first, second) / 4)
                added.append(self.catalogue.scout(Lead(one.stacked(other), "length", prior)))
        return np.concatenate(added)

    def few_channels(self, parts: Sequence[Part]) -> tuple[int, ...]:
        """Those that the simple terms in these parts use, or none if they are many."""
        signals = [term.signal for part in parts for term in part.terms if len(term.signal.channels) <= 6]
        used = {int(each) for signal in signals for each in signal.channels if self.channels.spread[each]}
        return tuple(sorted(used)) if len(used) <= MOST_LOCAL_CHANNELS else ()

    def local(self, parts: Sequence[Part]) -> list[Linear]:
        """Smooth functions of the few channels that these parts already use."""
        key = self.few_channels(parts)
        if key and key not in self._local:
            signal = standardised(np.array(key), self.channels)
            self._local[key] = curved(signal, self.motion, -3.0, self.rng)
        return self._local.get(key, [])
