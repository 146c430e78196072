"""What `sirl-fast` has learned: a weighted sum of terms for each dimension."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.motion import as_motion
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.surface import Outputs, Source, Surface
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.model.describe import Ingredient, Wording
from learning.encoders.shapes import require_shape
from learning.errors import SirlError
from learning.trajectories import Trajectories

ARRAYS = ("weights", "means", "strengths", "origin", "channel_spreads")
# The model's other fields, each with its name in the file.
FIELDS = {"established": "claimed", "timed": "timed", "step_s": "step_s", "single_states": "single_states"}
TERM_FIELDS = ("reading", "summary", "profile", "reach")
MOST_NESTED = 100_000  # terms within surfaces, with repeats; each level of surfaces can double their number


@dataclass(frozen=True)
class TermModel:
    terms: Sequence[Source]  # a surface comes after its sources
    weights: Floats  # (dimensions, outputs of all terms)
    means: Floats  # (outputs,) over the training trajectories
    strengths: Floats  # (dimensions, terms) the spread of what each term adds to each dimension
    origin: Floats  # (channels,) see `Motion`
    channel_spreads: Floats  # (channels,)
    established: int  # how many dimensions, from the first, the answers established
    timed: bool  # trained with times, so rates are per second and not per step
    step_s: float | None  # the time step of the training trajectories, if they all had the same
    single_states: bool  # trained on trajectories of one step
    kind = "terms"

    def embed(self, trajectories: Trajectories) -> Floats:
        motion = as_motion(self._on_training_clock(trajectories), self.origin)
        return (Outputs(motion).of(self.terms).T - self.means) @ self.weights.T

    def _on_training_clock(self, trajectories: Trajectories) -> Trajectories:
        if not self.timed:
            return replace(trajectories, times=None)
        if trajectories.times is not None:
            return trajectories
        if self.step_s is None:
            raise SirlError("This encoder was trained on uneven times, so embed needs the times too.")
        return replace(trajectories, times=trajectories.clock() * self.step_s)

    def describe(self, channel_names: Sequence[str]) -> list[str]:
        wording, lines = Wording(channel_names, self.channel_spreads, self.single_states), []
        for index, (weights, strengths) in enumerate(zip(self.weights, self.strengths, strict=True)):
            pieces = zip(self.terms, _by_term(weights, self.terms), strengths, strict=True)
            text = wording.dimension([Ingredient(*piece) for piece in pieces])
            lines.append(text if index < self.established else f"not established by the answers: {text}")
        return lines

    def stored(self) -> tuple[dict[str, Any], Mapping[str, Floats]]:
        arrays = {name: getattr(self, name) for name in ARRAYS}
        terms: list[dict[str, Any]] = []
        for index, term in enumerate(self.terms):
            if isinstance(term, Surface):
                arrays |= {f"matrix.{index}": term.matrix, f"knots.{index}": term.knots}
                terms.append({"sources": [self.terms.index(source) for source in term.sources]})
            else:
                arrays |= {f"matrix.{index}": term.signal.matrix, f"offset.{index}": term.signal.offset}
                terms.append(
                    {"channels": term.signal.channels.tolist(), "order": term.signal.order}
                    | {name: getattr(term, name) for name in TERM_FIELDS}
                )
        return {"terms": terms} | {key: getattr(self, name) for name, key in FIELDS.items()}, arrays


def _by_term(values: Floats, terms: Sequence[Source]) -> list[Floats]:
    """(..., outputs of all terms) in pieces."""
    return np.split(values, np.cumsum([term.outputs for term in terms])[:-1], axis=-1)


def restore(layout: Mapping[str, Any], arrays: Mapping[str, Floats]) -> TermModel:
    terms: list[Source] = []
    for index, entry in enumerate(layout["terms"]):
        matrix = arrays[f"matrix.{index}"]
        if "sources" in entry:
            sources = tuple(terms[earlier] for earlier in entry["sources"])
            terms.append(Surface(sources, matrix, arrays[f"knots.{index}"]))
        else:
            signal = Signal(np.array(entry["channels"]), matrix, arrays[f"offset.{index}"], entry["order"])
            terms.append(Term(signal, **{name: entry[name] for name in TERM_FIELDS}))
    _require_sound(terms)
    dimensions, outputs = len(arrays["weights"]), sum(term.outputs for term in terms)
    require_shape(arrays["weights"], dimensions, outputs)
    require_shape(arrays["means"], outputs)
    require_shape(arrays["origin"], arrays["channel_spreads"].size)
    if "strengths" not in arrays:  # format 1
        require_shape(arrays["spreads"], outputs)
        sizes = _by_term(arrays["weights"] * arrays["spreads"], terms)
        arrays = {**arrays, "strengths": np.array([np.linalg.norm(each, axis=1) for each in sizes]).T}
        layout = {**layout, "single_states": False}
    require_shape(arrays["strengths"], dimensions, len(terms))
    fields: dict[str, Any] = {name: arrays[name] for name in ARRAYS}
    fields |= {name: layout[key] for name, key in FIELDS.items()}
    return TermModel(terms, **fields)


def _require_sound(terms: Sequence[Source]) -> None:
    nested: dict[Source, int] = {}
    for term in terms:
        if isinstance(term, Surface):
            require_shape(term.matrix, len(term.matrix), sum(source.outputs for source in term.sources))
            require_shape(term.knots, len(term.knots), len(term.matrix))
            nested[term] = sum(1 + nested.get(source, 0) for source in term.sources)
        else:
            signal = term.signal
            require_shape(signal.matrix, signal.offset.size, signal.channels.size)
            require_shape(signal.offset, signal.offset.size)
            require_shape(signal.channels, signal.channels.size)
            if signal.order not in (0, 1, 2) or not isinstance(term.reach, int | float):
                raise ValueError("a term's order is 0, 1 or 2, and its reach is one number")
    if sum(nested.values()) > MOST_NESTED:
        raise ValueError("surfaces are nested too deeply")
