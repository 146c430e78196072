"""From the terms that the search found and the average over views to one embedding of a few dimensions."""

from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats
from learning.components import leading_directions
from learning.encoders.fast.candidates.library import Library
from learning.encoders.fast.candidates.views import View, main_directions, side_by_side
from learning.encoders.fast.features.gaussian_process import gaussian_process
from learning.encoders.fast.features.outputs import scaled
from learning.encoders.fast.inference.averaging import Sampler
from learning.encoders.fast.inference.likelihood import Answers, Crowd, SharedChoices
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.inference.sampling import sampled_directions
from learning.encoders.fast.inference.warp import warp_weights
from learning.encoders.fast.search.edits import best_rows
from learning.probability import logistic


def found_dimensions(posterior: Posterior) -> list[View]:
    """The dimensions that the search found, scaled so that a squared distance is the people's mean."""
    centred = posterior.embedding - posterior.embedding.mean(axis=1, keepdims=True)
    return [
        View(scaled(scale, posterior.mix(k)), scale * centred[k][None])
        for k, scale in enumerate(posterior.crowd.scales)
    ]


@dataclass(frozen=True)
class Blend:
    """How much each of three models counts: the first guess alone, the average over views, and the terms."""

    view_weights: Floats  # (views,) of the first two models together
    term_share: float
    evidence: float  # of the best of the three, over guessing


def blend_models(library: Library, posterior: Posterior) -> Blend:
    settings, answers = library.settings, library.answers
    choices = SharedChoices(answers, posterior.crowd.lapse_rates)
    sampler, guessing = (
        Sampler(library.gaps, library.view_log_priors, choices),
        -len(answers.people) * np.log(3),
    )
    guess = sampler.guess_alone()
    average = guess if "average" in settings.without else sampler.average(library.rng)
    # The average gives everyone the same weights, so the terms are judged likewise. People who differ
    # are noisier together than each is alone, so the terms may shrink.
    squares = (answers.differences(posterior.crowd.scales[:, None] * posterior.embedding) ** 2).sum(axis=1)
    fit = max(choices.log_likelihoods(squares / 2**halvings) for halvings in range(12))
    terms = float(fit) - posterior.complexity - guessing
    term_share = _chance((terms - average.evidence) / _temperature(answers)) if posterior.parts else 0.0
    moved = _chance(
        (max(terms, average.evidence) - guess.evidence - settings.guess_lead) / settings.guess_temperature
    )
    return Blend(
        view_weights=(1 - moved) * guess.weights + moved * (1 - term_share) * average.weights,
        term_share=moved * term_share,
        evidence=float(max(guess.evidence, average.evidence, posterior.evidence - guessing)),
    )


def _temperature(answers: Answers) -> float:
    """All models are imperfect and they err in different ways, so their odds are tempered."""
    return float(answers.settings.blend_temperature * np.sqrt(len(answers.people)))


def _chance(log_odds: float) -> float:
    return float(logistic(np.array(log_odds)))


def weighted_views(blend: Blend, library: Library) -> list[tuple[View, float]]:
    """The weightiest views, each with its weight in the squared distance."""
    weights = blend.view_weights.copy()
    # A trace of the first guess always stays, so that every dimension holds something sensible.
    weights[0] += library.settings.least_guess
    rows = best_rows(np.where(weights > 0, weights, -np.inf), library.settings.most_views)
    return [(library.view(row), weights[row]) for row in rows]


def weighted_terms(blend: Blend, first: Posterior, second: Posterior | None) -> list[tuple[View, float]]:
    """The dimensions of one search or of two, which divide the terms' share by their tempered odds."""
    shares = {first: 1.0}
    if second:
        chance = _chance((first.evidence - second.evidence) / _temperature(first.answers))
        shares = {first: chance, second: 1 - chance}
    return [(view, blend.term_share * shares[each]) for each in shares for view in found_dimensions(each)]


def missed_dimensions(posterior: Posterior, library: Library) -> list[tuple[View, float]]:
    """Where the found dimensions are mixes of channels or items, further ones are likely to be too."""
    mixed = {part.dimension for part in posterior.parts if part.is_broad and part.terms}
    stock = library.stock
    if not (mixed and stock.guesses_points and stock.broad) or "sampling" in library.settings.without:
        return []
    block, chance = stock.broad[0], len(mixed) / len(posterior.embedding)
    directions = sampled_directions(posterior, block.columns, library.rng)
    return [(View(block.mix, block.columns).through(directions), chance * library.settings.sampled_weight)]


def warped(weighted: list[tuple[View, float]], posterior: Posterior, library: Library) -> View:
    """The main directions of the weighted views, moved by a Gaussian process over them."""
    settings = library.settings
    inputs = main_directions(weighted, max(settings.warp_inputs, settings.dimensions))
    start = inputs.first(settings.dimensions)
    if "warp" in settings.without:
        return start
    mix, columns = gaussian_process(
        scaled(1 / inputs.size, inputs.mix), library.outputs, settings.warp_knots, library.rng
    )
    people = len(posterior.crowd.lapse_rates)
    crowd = Crowd(np.zeros((len(start.values), people)), posterior.crowd.lapse_rates)
    weights = warp_weights(start.values, columns, crowd, posterior.answers)
    return side_by_side([start, View(mix, columns)]).through(np.hstack([np.eye(len(weights)), weights]))


def keeping_exact(embedding: View, found: list[View], most_loss: float) -> tuple[View, int]:
    """Nearly the same distances, in a space that holds as many of the `found` dimensions as it can.

    A reward that is linear in those dimensions can then be learned exactly. The result is turned so that
    its first dimensions follow them. Also returns how many it holds.
    """
    width = len(embedding.values)
    for count in range(min(len(found), width), 0, -1):
        exact = side_by_side(found[:count])
        both = side_by_side([exact, embedding])
        slopes = _regression(embedding.values, exact.values)
        rest = both.through(np.hstack([-slopes, np.eye(width)]))
        spare = leading_directions(rest.values, width - count, kept=1)[1]
        kept = both.through(np.hstack([slopes - spare.T @ spare @ slopes, spare.T @ spare]))
        if kept.size**2 >= (1 - most_loss) * embedding.size**2:
            return kept.through(_turn_towards(kept.values, exact.values)), count
    return embedding, 0


def _regression(targets: Floats, inputs: Floats) -> Floats:
    """(targets, inputs) least-squares slopes between rows that have mean 0."""
    return np.asarray(np.linalg.lstsq(inputs.T, targets.T, rcond=1e-6)[0].T)


def _turn_towards(values: Floats, targets: Floats) -> Floats:
    """The rotation (k, k) after which the first rows of `values` (k, n) best match `targets` (Procrustes)."""
    left, _, right = np.linalg.svd(targets @ values.T)
    return np.vstack([left @ right[: len(targets)], right[len(targets) :]])
