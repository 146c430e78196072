"""Everything that a fit may use to explain its answers, built once for a pool and those answers."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.broad import broad_blocks, standardised
from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.candidates.channels import survey
from learning.encoders.fast.candidates.descriptors import descriptors
from learning.encoders.fast.candidates.learned_signals import Mixture, principal_signal
from learning.encoders.fast.candidates.signals import CandidateSignal, candidate_signals
from learning.encoders.fast.candidates.views import View, first_guess, view_of
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.outputs import Outputs
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Inputs, Learned
from learning.encoders.fast.inference.likelihood import Answers
from learning.encoders.fast.inference.parts import Part
from learning.encoders.landmarks import Landmarks
from learning.errors import SirlError


class Library:
    def __init__(
        self, motion: Motion, answers: Answers, landmarks: Landmarks, rng: np.random.Generator
    ) -> None:
        self.motion, self.answers, self.rng = motion, answers, rng
        self.settings = settings = answers.settings
        self.outputs, self.channels = Outputs(motion), survey(motion, landmarks)
        if not self.channels.spread.any():
            raise SirlError("Every channel is constant, so nothing tells these trajectories apart.")
        self.guesses_points = not landmarks.points
        self._rough = motion.thinned(max(5, settings.scouted_states // len(motion)))
        self._joined: set[Hashable] = set()

        described = list(descriptors(landmarks, self.channels, min(motion.steps, settings.track_steps)))
        share = settings.descriptor_share if described else 0
        signals = candidate_signals(self._rough, self.channels, landmarks, settings, rng)
        self.catalogue = Catalogue(self.outputs, self._rough, answers, 4 * len(signals) + len(described))
        self._wide: list[tuple[View, float]] = []  # the views of several numbers, with their priors
        # A descriptor that overflows, such as the jerk of huge values, is left out.
        with np.errstate(over="ignore", invalid="ignore"):
            for descriptor, prior in described:
                if descriptor.outputs == 1:
                    self.catalogue.add_descriptor(descriptor, share * prior)
                elif view := view_of(descriptor, self.outputs, settings.view_columns):
                    self._wide.append((view, share * prior))
        for signal in signals:
            self.catalogue.scout(replace(signal, prior=(1 - share) * signal.prior))
        self._wide.insert(
            0, (first_guess(self.outputs, self.channels, landmarks, settings), settings.guess_prior)
        )
        self.broad = broad_blocks(motion, self.channels, settings, rng)

    def view_squares(self) -> tuple[Floats, Floats]:
        """Every view's squared distances (views, 3, m) within the queries, and its log prior (views,).

        The first guess comes first, then the other wide views, then the rows of the catalogue.
        """
        wide = [
            (self.answers.differences(view.values.astype(np.float32)) ** 2).sum(axis=1)
            for view, _ in self._wide
        ]
        log_priors = np.append(np.log([prior for _, prior in self._wide]), self.catalogue.log_priors)
        return np.concatenate([wide, self.catalogue.squares]), log_priors

    def view(self, index: int) -> View:
        """One of those of `view_squares`."""
        if index < len(self._wide):
            return self._wide[index][0]
        block = self.catalogue.block(index - len(self._wide))
        return View(block.mix, block.columns - block.columns.mean())

    @cached_property
    def mixtures(self) -> list[Mixture]:
        """What learned signals are made of: the states and their rates. Named points make them needless."""
        channels = self.channels
        if not self.guesses_points or channels.item[channels.spread > 0].all():
            return []
        signals = [standardised(np.flatnonzero(channels.spread), channels)]
        if channels.moving.any():
            moving = standardised(np.flatnonzero(channels.moving), channels)
            signals.append(replace(moving, order=1, offset=np.zeros_like(moving.offset)))
        reduced = (principal_signal(signal, self._rough, self.settings.learned_inputs) for signal in signals)
        return [Mixture(Inputs.of(signal, self.motion), self.settings) for signal in reduced if signal]

    def joined(self, parts: Sequence[Part], rows: Ints) -> Ints:
        """New catalogue rows: each length in these parts, extended by the signal of a promising row.

        Where no points are named, this builds up points whose coordinates are not neighbours.
        """
        added: list[Ints] = [np.zeros(0, np.intp)]
        if not self.guesses_points:
            return added[0]
        own = [
            (term.signal, part.block.log_prior)
            for part in parts
            for term in part.terms
            if term.reading == "length" and not isinstance(part.block, Learned)
        ]
        others = [
            (term.signal, self.catalogue.log_priors[row])
            for row in rows
            if isinstance(term := self.catalogue.sources[row], Term) and term.reading == "length"
        ]
        for (one, first), (other, second) in product(own, own + others[: self.settings.most_joined]):
            key = frozenset([(*one.channels, one.order), (*other.channels, other.order)])
            apart = not np.isin(one.channels, other.channels).any()
            if apart and one.order == other.order and key not in self._joined and np.isfinite(second):
                self._joined.add(key)
                # The second half had to suit the first, so it costs less than a fresh guess.
                prior = np.exp(min(first, second) + max(first, second) / 4)
                added.append(self.catalogue.scout(CandidateSignal(one.stacked(other), "length", prior)))
        return np.concatenate(added)

    def few_channels(self, parts: Sequence[Part]) -> tuple[int, ...]:
        """The channels of the terms in these parts that read two points at most, or none if they are many."""
        signals = [term.signal for part in parts for term in part.terms if len(term.signal.channels) <= 6]
        used = {int(each) for signal in signals for each in signal.channels if self.channels.spread[each]}
        return tuple(sorted(used)) if len(used) <= self.settings.correction_channels else ()
