"""The candidates of one set of trajectories. They do not depend on the answers, so fits can share them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from learning.encoders.fast.candidates.broad import broad_blocks, standardised
from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.candidates.channels import survey
from learning.encoders.fast.candidates.coincidences import coincidences
from learning.encoders.fast.candidates.descriptors import descriptors
from learning.encoders.fast.candidates.learned_signals import Mixture, principal_signal
from learning.encoders.fast.candidates.signals import candidate_signals
from learning.encoders.fast.candidates.views import first_guess, view_of
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.outputs import Outputs
from learning.encoders.fast.inference.blocks import Inputs, Linear
from learning.encoders.fast.settings import FastSettings
from learning.encoders.landmarks import Landmarks
from learning.errors import SirlError


class Stock:
    def __init__(
        self, motion: Motion, landmarks: Landmarks, settings: FastSettings, rng: np.random.Generator
    ) -> None:
        self.motion, self.settings, self.guesses_points = motion, settings, not landmarks.points
        self.outputs, self.channels = outputs, channels = Outputs(motion), survey(motion, landmarks)
        if not channels.spread.any():
            raise SirlError("Every channel is constant, so nothing tells these trajectories apart.")
        self._rough = motion.thinned(max(5, settings.scouted_states // len(motion)))
        signals = candidate_signals(self._rough, channels, landmarks, settings, rng)
        self.broad = broad_blocks(motion, channels, settings, rng)
        # The views of several numbers, with their priors. The first guess comes first.
        self.wide = [(first_guess(outputs, channels, landmarks, settings), settings.guess_prior)]

        # A measure that overflows, such as the jerk of huge values, is left out.
        with np.errstate(over="ignore", invalid="ignore"):
            described = list(descriptors(landmarks, channels, min(motion.steps, settings.track_steps)))
            paired = coincidences(outputs, landmarks, channels, settings)
            rows = 4 * len(signals) + len(described) + len(paired)
            has_thresholds = not (self.guesses_points or "thresholds" in settings.without)
            self.catalogue = Catalogue(outputs, self._rough, settings, rows, has_thresholds)
            share = settings.descriptor_share if described else 0
            for descriptor, prior in described:
                if descriptor.outputs == 1:
                    self.catalogue.add(descriptor, share * prior)
                elif view := view_of(descriptor, outputs, settings.view_columns):
                    self.wide.append((view, share * prior))
            for coincidence in paired:
                self.catalogue.add(coincidence, settings.coincidence_prior / len(paired))
        for signal in signals:
            self.catalogue.scout(replace(signal, prior=(1 - share) * signal.prior))

    @cached_property
    def wide_blocks(self) -> list[Linear]:
        """Each wide view with a weight for each of its numbers. Without points the broad blocks serve."""
        wide = [] if self.guesses_points else self.wide
        return [
            Linear(view.values, np.log(prior) + self.settings.view_log_prior, view.mix)
            for view, prior in wide
        ]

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
