"""What `sirl-fast` has learned: each dimension is a weighted sum of the outputs of sources, such as terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.candidates.channels import Channels
from learning.encoders.fast.features.descriptors import Descriptor
from learning.encoders.fast.features.motion import as_motion
from learning.encoders.fast.features.outputs import Mix, Outputs, size_of
from learning.encoders.fast.features.surface import Source, with_their_sources
from learning.encoders.fast.model.describe import Ingredient, Wording
from learning.encoders.fast.model.sources import restored_sources, stored_sources
from learning.encoders.fast.settings import FastSettings
from learning.encoders.shapes import require_shape
from learning.encoders.training_set import TrainingSet
from learning.errors import SirlError
from learning.trajectories import Trajectories

STATES_AT_ONCE = 50_000  # Tracks of so many states fit the processor's cache.


@dataclass(frozen=True)
class TermModel:
    sources: Sequence[Source]  # Each comes after those that it is made of.
    weights: Floats  # (dimensions, outputs of all sources)
    means: Floats  # (outputs,) over the training trajectories
    origin: Floats  # (channels,) see `Motion`
    timed: bool  # It was trained with times, so its rates are per second and not per step.
    most_steps: int | None  # Longer trajectories are thinned to this.
    wording: Wording
    established: Sequence[Sequence[Ingredient]]  # what `describe` names, a line each
    kind = "terms"

    def embed(self, trajectories: Trajectories) -> Floats:
        if not self.timed:
            trajectories = Trajectories(trajectories.runs)
        elif not trajectories.timed and trajectories.lengths.max() > 1:
            raise SirlError(
                "This encoder was trained with times, so embed needs the times too. "
                "Without them, speeds and durations would be wrong."
            )
        if self.most_steps:
            trajectories = trajectories.thinned(self.most_steps)
        motion = as_motion(trajectories, self.origin)
        pieces = motion.pieces(max(1, STATES_AT_ONCE // motion.steps))
        return np.vstack(
            [(Outputs(each).of(self.sources).T - self.means) @ self.weights.T for each in pieces]
        )

    def describe(self, channel_names: Sequence[str]) -> list[str]:
        return [self.wording.line(ingredients, channel_names) for ingredients in self.established]

    def stored(self) -> tuple[dict[str, Any], Mapping[str, Floats]]:
        entries, arrays = stored_sources(self.sources)
        established = [
            [(self.sources.index(each.source), each.weights.tolist(), each.strength) for each in line]
            for line in self.established
        ]
        layout = {
            "terms": entries,
            "established": established,
            "timed": self.timed,
            "most_steps": self.most_steps,
        }
        layout |= {"single_states": self.wording.single_states, "landmarks": self.wording.landmarks}
        arrays |= {"weights": self.weights, "means": self.means, "origin": self.origin}
        return layout, arrays | {"channel_spreads": self.wording.spreads}


def term_model(
    embedding: Mix,
    established: Sequence[Mix],
    outputs: Outputs,
    channels: Channels,
    data: TrainingSet,
    settings: FastSettings,
) -> TermModel:
    """The model that embeds by a mix, and whose description has a line for each `established` mix."""
    needed = dict.fromkeys(with_their_sources(source for mix in (embedding, *established) for source in mix))
    sources = sorted(needed, key=_evaluation_order)
    learned_dimensions = size_of(embedding)
    weights = np.hstack(
        [embedding.get(source, np.zeros((learned_dimensions, source.outputs))) for source in sources]
    )
    ingredients = [
        [
            Ingredient(source, source_weights[0], float(outputs.mixed({source: source_weights}).std()))
            for source, source_weights in mix.items()
        ]
        for mix in established
    ]
    return TermModel(
        sources,
        weights=np.pad(weights, ((0, settings.dimensions - learned_dimensions), (0, 0))),
        means=outputs.of(sources).mean(axis=1),
        origin=outputs.motion.origin,
        timed=data.pool.timed,
        most_steps=settings.most_steps,
        wording=Wording(channels.spread, outputs.motion.steps == 1, data.landmarks.named()),
        established=ingredients,
    )


def _evaluation_order(source: Source) -> tuple[Any, ...]:
    """Descriptors come first, grouped so that each track is worked out once. The rest keep their order."""
    if isinstance(source, Descriptor):
        return 0, source.subject.points, source.subject.reference, source.track
    return (1,)


def restore(layout: Mapping[str, Any], arrays: Mapping[str, Floats]) -> TermModel:
    sources = restored_sources(layout["terms"], arrays)
    weights, outputs = arrays["weights"], sum(source.outputs for source in sources)
    require_shape(weights, len(weights), outputs)
    require_shape(arrays["means"], outputs)
    require_shape(arrays["origin"], arrays["channel_spreads"].size)
    if "established" in layout:
        established = [
            [
                Ingredient(sources[index], np.array(source_weights), float(strength))
                for index, source_weights, strength in line
            ]
            for line in layout["established"]
        ]
    else:
        established = _established_before_format_3(sources, layout["claimed"], arrays)
    landmarks = {name: tuple(group) for name, group in layout.get("landmarks", {}).items()}
    wording = Wording(arrays["channel_spreads"], layout.get("single_states", False), landmarks)
    return TermModel(
        sources,
        weights,
        arrays["means"],
        arrays["origin"],
        layout["timed"],
        layout.get("most_steps"),
        wording,
        established,
    )


def _established_before_format_3(
    sources: Sequence[Source], established_count: int, arrays: Mapping[str, Floats]
) -> list[list[Ingredient]]:
    """Those files say how many dimensions, from the first, were established."""
    source_starts = np.cumsum([source.outputs for source in sources])[:-1]
    if "strengths" in arrays:
        strengths = arrays["strengths"]
    else:  # Format 1 has the spread of each output instead.
        require_shape(arrays["spreads"], arrays["means"].size)
        contributions = np.split(arrays["weights"] * arrays["spreads"], source_starts, axis=1)
        strengths = np.array([np.linalg.norm(each, axis=1) for each in contributions]).T
    require_shape(strengths, len(arrays["weights"]), len(sources))
    return [
        [
            Ingredient(*each)
            for each in zip(
                sources, np.split(arrays["weights"][k], source_starts), strengths[k].tolist(), strict=True
            )
        ]
        for k in range(established_count)
    ]
