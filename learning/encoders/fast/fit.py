"""From a training set to a fitted `sirl-fast` model."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from learning.arrays import Ints
from learning.checks import look_up
from learning.encoders.fast.candidates.channels import survey
from learning.encoders.fast.candidates.library import Library
from learning.encoders.fast.candidates.stock import Stock
from learning.encoders.fast.candidates.views import first_guess
from learning.encoders.fast.features.motion import Motion, as_motion
from learning.encoders.fast.features.outputs import Mix, Outputs
from learning.encoders.fast.inference.likelihood import Answers
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.model.blend import (
    Blend,
    blend_models,
    found_dimensions,
    keeping_exact,
    missed_dimensions,
    warped,
    weighted_terms,
    weighted_views,
)
from learning.encoders.fast.model.established import established_mix
from learning.encoders.fast.model.term_model import TermModel, term_model
from learning.encoders.fast.search.climb import search, search_again
from learning.encoders.fast.search.moves import MOVES
from learning.encoders.fast.settings import FastSettings
from learning.encoders.training_set import TrainingSet
from learning.progress import Progress
from learning.settings import read_settings

# Besides the moves, these can be left out.
STAGES = ("terms", "average", "sampling", "warp", "coincidences", "thresholds", "second search")


def fit(
    data: TrainingSet, given: Mapping[str, Any], rng: np.random.Generator, progress: Progress
) -> tuple[TermModel, dict[str, Any]]:
    settings = read_settings(FastSettings, given)
    for name in settings.without:
        look_up(dict.fromkeys([*STAGES, *MOVES]), name, "part of sirl-fast called")
    # The matrices are too small to gain from threads, whose rounding could also turn the search.
    with threadpool_limits(1):
        library = _library(data, settings, rng)
        posterior = search(library, lambda done: progress(0.8 * done))
        model, chosen = _model(data, library, posterior)
    return model, settings.model_dump(mode="json") | chosen


def _model(data: TrainingSet, library: Library, posterior: Posterior) -> tuple[TermModel, dict[str, Any]]:
    """The embedding that blends the terms with the average over views, and what the answers chose."""
    settings, crowd, blend = library.settings, posterior.crowd, blend_models(library, posterior)
    if blend.evidence < settings.least_pattern:
        model = data.memo.recall("first guess", settings, lambda: _answer_free_model(data, settings))
        established: dict[int, Mix] = {}
    else:
        embedding, established = _embedding(library, posterior, blend)
        model = term_model(
            embedding, [*established.values()], library.outputs, library.channels, data, settings
        )
    personal_weights = np.exp(crowd.log_weights) / crowd.scales[:, None] ** 2
    return model, {
        "established_dimensions": len(established),
        "log_evidence_over_guessing": blend.evidence,
        "share_of_terms": blend.term_share,
        "lapse_rates": crowd.lapse_rates.tolist(),
        "dimension_weights": personal_weights[list(established)].T.tolist(),
    }


def _embedding(library: Library, posterior: Posterior, blend: Blend) -> tuple[Mix, dict[int, Mix]]:
    """The embedding, and what is established of its first dimensions, by their numbers in `posterior`."""
    settings, found = library.settings, found_dimensions(posterior)
    # With a small share, the terms only stand in for something that the views describe better.
    has_terms = blend.term_share >= settings.least_share
    named = [established_mix(posterior, k, library.catalogue) for k in range(len(found)) if has_terms]
    weighted = weighted_views(blend, library) + missed_dimensions(posterior, library)
    weighted += weighted_terms(blend, posterior, search_again(library, posterior) if has_terms else None)
    embedding = warped(weighted, posterior, library)
    if not has_terms:
        return embedding.mix, {}
    order = sorted(range(len(found)), key=lambda k: (not named[k], -found[k].size))
    embedding, exact = keeping_exact(embedding, [found[k] for k in order], settings.exactness_cost)
    return embedding.mix, {k: named[k] for k in order[:exact] if named[k]}


def _answer_free_model(data: TrainingSet, settings: FastSettings) -> TermModel:
    """The first guess, which depends on the pool alone."""
    outputs = Outputs(_motion(data, _spread_over_pool(data, settings), settings))
    channels = survey(outputs.motion, data.landmarks)
    guess = first_guess(outputs, channels, data.landmarks, settings).first(settings.dimensions)
    return term_model(guess.mix, [], outputs, channels, data, settings)


def fit_shuffled(
    data: TrainingSet, given: Mapping[str, Any], rng: np.random.Generator, progress: Progress
) -> tuple[TermModel, dict[str, Any]]:
    """The control: the same queries, each with its odd one drawn at random."""
    guesses = rng.permuted(np.sort(data.triplets, axis=1), axis=1)
    return fit(replace(data, triplets=guesses), given, rng, progress)


def _library(data: TrainingSet, settings: FastSettings, rng: np.random.Generator) -> Library:
    """The candidates on the trajectories that people saw, with the answers sorted by person."""
    shown = np.unique(data.triplets)
    others = np.setdiff1d(_spread_over_pool(data, settings), shown)
    kept = np.union1d(shown, rng.permutation(others)[: max(0, settings.fewest_trajectories - len(shown))])
    order = np.argsort(data.people, kind="stable")
    triplets = np.ascontiguousarray(np.searchsorted(kept, data.triplets[order]).T)
    answers = Answers(triplets, data.people[order], settings)
    # The candidates draw from a copy, so that the rest of the fit is the same if they are recalled.
    stock = data.memo.recall(
        "candidates",
        (settings, rng.bit_generator.state, kept.tobytes()),
        lambda: Stock(_motion(data, kept, settings), data.landmarks, settings, deepcopy(rng)),
    )
    return Library(stock, answers, rng)


def _spread_over_pool(data: TrainingSet, settings: FastSettings) -> Ints:
    """A sample of the pool that is the same whatever the answers and the seed."""
    return np.sort(np.random.default_rng(0).permutation(len(data.pool))[: settings.fewest_trajectories])


def _motion(data: TrainingSet, indices: Ints, settings: FastSettings) -> Motion:
    return as_motion(data.pool.take(indices).thinned(settings.most_steps), data.pool.runs[0][0].copy())
