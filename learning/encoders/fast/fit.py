"""From a training set to a fitted `sirl-fast` model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import PositiveInt
from threadpoolctl import threadpool_limits

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.library import Candidates
from learning.encoders.fast.features.motion import Motion, as_motion
from learning.encoders.fast.features.surface import Outputs, Source, with_their_sources
from learning.encoders.fast.inference.likelihood import Answers
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.inference.spare import doubts, mixing
from learning.encoders.fast.model.term_model import TermModel
from learning.encoders.fast.search.restarts import climbs
from learning.encoders.training_set import TrainingSet
from learning.errors import SirlError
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
    motion, answers = _seen(data, rng)
    # The matrices are too small to gain from threads, whose rounding could also turn the search.
    with threadpool_limits(1):
        candidates = Candidates(motion, answers, rng)
        posterior, *rivals = climbs(candidates, answers, settings.dimensions, progress)
        model = _model(posterior, rivals, candidates, settings.dimensions, data.pool)
    return model, settings.model_dump() | {
        "established_dimensions": model.established,
        "log_evidence_over_guessing": posterior.evidence + len(answers.people) * math.log(3),
        "lapse_rates": posterior.crowd.lapse_rates.tolist(),
        "dimension_weights": _personal_weights(posterior)[_by_size(posterior)].T.tolist(),
    }


def fit_shuffled(
    data: TrainingSet, given: Mapping[str, Any], rng: np.random.Generator, progress: Progress
) -> tuple[TermModel, dict[str, Any]]:
    """The control: the same queries, each with its odd one drawn at random."""
    guesses = rng.permuted(np.sort(data.triplets, axis=1), axis=1)
    return fit(replace(data, triplets=guesses), given, rng, progress)


def _seen(data: TrainingSet, rng: np.random.Generator) -> tuple[Motion, Answers]:
    """The trajectories to work on, and the answers as indices into them, person by person."""
    shown = np.unique(data.triplets)
    others = rng.permutation(np.setdiff1d(np.arange(len(data.pool)), shown))
    kept = np.union1d(shown, others[: max(0, FEWEST_TRAJECTORIES - len(shown))])
    order = np.argsort(data.people, kind="stable")
    triplets = np.ascontiguousarray(np.searchsorted(kept, data.triplets[order]).T)
    origin = data.pool.states[kept[0], 0].copy()
    return as_motion(data.pool.take(kept), origin), Answers(triplets, data.people[order])


def _scales(posterior: Posterior) -> Floats:
    """(dimensions,) factors that make a squared distance the mean of the participants' own."""
    return np.asarray(np.sqrt(np.exp(posterior.crowd.log_weights).mean(axis=1)))


def _personal_weights(posterior: Posterior) -> Floats:
    return np.exp(posterior.crowd.log_weights) / _scales(posterior)[:, None] ** 2


def _by_size(posterior: Posterior) -> Ints:
    return np.argsort(-_scales(posterior) * posterior.embedding.std(axis=1))


def _model(
    posterior: Posterior,
    rivals: Sequence[Posterior],
    candidates: Candidates,
    dimensions: int,
    pool: Trajectories,
) -> TermModel:
    scales, established = _scales(posterior), len(posterior.embedding)
    functions = [[part.scaled(scales[k]) for part in posterior.parts_of(k)] for k in _by_size(posterior)]
    if established < dimensions:
        functions += doubts(posterior, rivals, candidates)
    if not functions:
        raise SirlError("These trajectories differ too little for any embedding to tell them apart.")
    outputs = np.array([sum(part.output for part in parts) for parts in functions])
    weights = _term_weights(functions, mixing(outputs, established, dimensions))
    known = Outputs(candidates.motion)
    return TermModel(
        terms=list(weights),
        weights=np.hstack(list(weights.values())),
        means=known.of(weights).mean(axis=1),
        strengths=np.array([(each @ known.of([term])).std(axis=1) for term, each in weights.items()]).T,
        origin=candidates.motion.origin,
        channel_spreads=candidates.channels.spread,
        established=established,
        timed=pool.times is not None,
        step_s=_even_step(pool),
        single_states=pool.states.shape[1] == 1,
    )


def _term_weights(functions: Sequence[Sequence[Part]], shares: Floats) -> dict[Source, Floats]:
    """Each term's (dimensions, outputs) weights, given each function's `shares` in the dimensions."""
    weights: dict[Source, Floats] = {}
    for parts, share in zip(functions, shares.T, strict=True):
        for part in parts:
            for term, coefficients in part.block.readout(part.weights):
                weights[term] = weights.get(term, 0) + np.outer(share, coefficients)
    needed = with_their_sources(weights)
    return {term: weights.get(term, np.zeros((len(shares), term.outputs))) for term in needed}


def _even_step(pool: Trajectories) -> float | None:
    gaps = np.diff(pool.clock(), axis=1)
    gaps = gaps[gaps > 0]
    if gaps.size == 0:
        return 1.0
    return float(gaps.mean()) if np.ptp(gaps) < 1e-4 * gaps.mean() else None
