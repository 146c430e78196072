"""What `sirl-fast` has learned: a weighted sum of terms for each dimension."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.motion import as_motion
from learning.encoders.fast.signal import Signal
from learning.encoders.fast.terms import Term
from learning.encoders.fast.wording import Ingredient, describe_dimension
from learning.errors import SirlError
from learning.trajectories import Trajectories


@dataclass(frozen=True)
class TermModel:
    terms: Sequence[Term]
    weights: Floats  # (dimensions, outputs of all terms)
    means: Floats  # (outputs,) over the training trajectories
    spreads: Floats  # (outputs,) likewise
    origin: Floats  # (channels,) see `Motion`
    channel_spreads: Floats  # (channels,)
    established: int  # how many dimensions, from the first, the answers established
    timed: bool  # trained with times, so rates are per second and not per step
    step_s: float | None  # the time step of the training trajectories, if they all had the same
    kind = "terms"

    def embed(self, trajectories: Trajectories) -> Floats:
        motion = as_motion(self._on_training_clock(trajectories), self.origin)
        outputs = np.concatenate([term.evaluate(motion) for term in self.terms])
        return (outputs.T - self.means) @ self.weights.T

    def _on_training_clock(self, trajectories: Trajectories) -> Trajectories:
        if not self.timed:
            return replace(trajectories, times=None)
        if trajectories.times is not None:
            return trajectories
        if self.step_s is None:
            raise SirlError("This encoder was trained on uneven times, so embed needs the times too.")
        return replace(trajectories, times=trajectories.clock() * self.step_s)

    def describe(self, channel_names: Sequence[str]) -> list[str]:
        edges = np.cumsum([term.outputs for term in self.terms])[:-1]
        lines = []
        for index, weights in enumerate(self.weights):
            pieces = zip(self.terms, np.split(weights, edges), np.split(self.spreads, edges), strict=True)
            text = describe_dimension(
                [Ingredient(*piece) for piece in pieces], channel_names, self.channel_spreads
            )
            lines.append(text if index < self.established else f"not established by the answers: {text}")
        return lines

    def stored(self) -> tuple[dict[str, Any], Mapping[str, Floats]]:
        arrays = {name: getattr(self, name) for name in ARRAYS}
        terms = []
        for index, term in enumerate(self.terms):
            arrays |= {f"matrix.{index}": term.signal.matrix, f"offset.{index}": term.signal.offset}
            terms.append(
                {"channels": term.signal.channels.tolist(), "order": term.signal.order}
                | {name: getattr(term, name) for name in TERM_FIELDS}
            )
        return {"terms": terms} | {key: getattr(self, name) for name, key in FIELDS.items()}, arrays


ARRAYS = ("weights", "means", "spreads", "origin", "channel_spreads")
FIELDS = {"established": "claimed", "timed": "timed", "step_s": "step_s"}  # and their names in the file
TERM_FIELDS = ("reading", "summary", "profile", "reach")


def restore(layout: Mapping[str, Any], arrays: Mapping[str, Floats]) -> TermModel:
    terms = []
    for index, entry in enumerate(layout["terms"]):
        matrix, offset = arrays[f"matrix.{index}"], arrays[f"offset.{index}"]
        signal = Signal(np.array(entry["channels"]), matrix, offset, entry["order"])
        terms.append(Term(signal, **{name: entry[name] for name in TERM_FIELDS}))
    fields: dict[str, Any] = {name: arrays[name] for name in ARRAYS} | {
        name: layout[key] for name, key in FIELDS.items()
    }
    return TermModel(terms, **fields)
