"""From a training set to a fitted `sirl-fast` model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import PositiveInt

from learning.arrays import Floats
from learning.encoders.fast.candidates import Candidates
from learning.encoders.fast.choices import Answers
from learning.encoders.fast.model import TermModel
from learning.encoders.fast.motion import as_motion
from learning.encoders.fast.posterior import Part
from learning.encoders.fast.search import search
from learning.encoders.fast.spare import doubts, mixing
from learning.encoders.fast.terms import Term
from learning.encoders.training_set import TrainingSet
from learning.progress import Progress
from learning.settings import Settings, read_settings
from learning.trajectories import Trajectories

FEWEST_TRAJECTORIES = 600  # few answers show too little of the pool to standardise by, so more is drawn


class FastSettings(Settings):
    dimensions: PositiveInt = 6


def fit(
    data: TrainingSet, given: Mapping[str, Any], rng: np.random.Generator, progress: Progress
) -> tuple[TermModel, dict[str, Any]]:
    settings = read_settings(FastSettings, given)
    seen, answers = _seen(data, rng)
    motion = as_motion(seen, seen.states[0, 0].astype(np.float64))
    candidates = Candidates(motion, answers, rng)
    posterior = search(candidates, answers, settings.dimensions, progress)
    functions = [posterior.parts_of(index) for index in np.argsort(-posterior.embedding.std(axis=1))]
    claimed = len(functions)
    if claimed < settings.dimensions:
        functions += doubts(posterior, candidates.catalogue, candidates.broad)
    outputs = np.array([sum(part.output for part in parts) for parts in functions])
    weights = _term_weights(functions, mixing(outputs, claimed, settings.dimensions))
    values = np.concatenate([term.evaluate(motion) for term in weights], dtype=np.float64)
    model = TermModel(
        terms=list(weights),
        weights=np.hstack(list(weights.values())),
        means=values.mean(axis=1),
        spreads=values.std(axis=1),
        origin=motion.origin,
        channel_spreads=candidates.channels.spread,
        claimed=claimed,
        timed=data.pool.times is not None,
        step_s=_even_step(data.pool),
    )
    chosen = {"established_dimensions": claimed, "lapse_rates": posterior.crowd.lapse_rates.tolist()}
    return model, settings.model_dump() | chosen


def fit_shuffled(
    data: TrainingSet, given: Mapping[str, Any], rng: np.random.Generator, progress: Progress
) -> tuple[TermModel, dict[str, Any]]:
    """The control: the same queries, each with its odd one drawn at random."""
    guesses = rng.permuted(np.sort(data.triplets, axis=1), axis=1)
    return fit(replace(data, triplets=guesses), given, rng, progress)


def _seen(data: TrainingSet, rng: np.random.Generator) -> tuple[Trajectories, Answers]:
    """The trajectories to work on, and the answers as indices into them, person by person."""
    shown = np.unique(data.triplets)
    others = rng.permutation(np.setdiff1d(np.arange(len(data.pool)), shown))
    kept = np.union1d(shown, others[: max(0, FEWEST_TRAJECTORIES - len(shown))])
    order = np.argsort(data.people, kind="stable")
    triplets = np.ascontiguousarray(np.searchsorted(kept, data.triplets[order]).T)
    return data.pool.take(kept), Answers(triplets, data.people[order])


def _term_weights(functions: Sequence[Sequence[Part]], shares: Floats) -> dict[Term, Floats]:
    """Each term's (dimensions, outputs) weights, given each function's `shares` in the dimensions."""
    weights: dict[Term, Floats] = {}
    for parts, share in zip(functions, shares.T, strict=True):
        for part in parts:
            for term, coefficients in part.block.readout(part.weights):
                weights[term] = weights.get(term, 0) + np.outer(share, coefficients)
    return weights


def _even_step(pool: Trajectories) -> float | None:
    gaps = np.diff(pool.clock(), axis=1)
    gaps = gaps[gaps > 0]
    if gaps.size == 0:
        return 1.0
    return float(gaps.mean()) if np.ptp(gaps) < 1e-4 * gaps.mean() else None
