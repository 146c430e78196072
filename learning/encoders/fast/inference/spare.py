"""Fill the dimensions that the answers did not establish with what they leave open.

With few answers, several descriptions fit about as well. The embedding that loses least in expectation
holds the best fit and then the main directions in which the posterior varies around it. Those are scaled
roughly by their posterior spread, so they hardly change distances once the answers are clear.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.candidates.broad import leading
from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.candidates.library import Candidates
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.inference.sampling import sampled_directions
from learning.encoders.fast.search.edits import best_rows, removals, shortlists, term_forecasts
from learning.encoders.fast.search.openings import USUAL_SIZE, Slot

MOST_TERMS = 60
WEIGHT_DIRECTIONS = 3
BROAD_CHANCE = 0.08  # that a missing dimension is a broad mix, where all those found are single terms
TEMPERATURE = 20.0  # nats; two peaks of an imperfect model differ in evidence more than in worth
SHRINKAGE = 0.5  # spare dimensions hold estimation noise as well, which should not decide who is near whom

Function = list[Part]  # their sum


def doubts(posterior: Posterior, rivals: Sequence[Posterior], candidates: Candidates) -> list[Function]:
    """Functions whose outer products add up to about the posterior's spread."""
    variances = _term_variances(posterior, candidates.catalogue)
    found = [
        [Part(candidates.catalogue.block(row), 0, np.sqrt(variances[row])[None], 1)]
        for row in best_rows(np.where(variances > 1e-6, variances, -np.inf), MOST_TERMS)
    ]
    # Pools that needed mixes of channels for the dimensions found are likely to need them for the rest.
    mixed = {part.dimension for part in posterior.parts if part.is_broad and part.terms}
    chance = BROAD_CHANCE + len(mixed) / (1 + len(posterior.embedding)) if candidates.catalogue.terms else 1
    for block in candidates.broad[:1]:
        directions = sampled_directions(Slot(posterior, len(posterior.embedding)), block, candidates.rng)
        found += [[Part(block, 0, np.sqrt(chance) * weights, 1)] for weights in directions]
    for dimension in range(len(posterior.embedding)):
        found += _weight_doubts(posterior, dimension)
    for rival in rivals:
        odds = np.exp((rival.evidence - posterior.evidence) / TEMPERATURE)
        for dimension in range(len(rival.embedding)) if odds > 0.02 else ():
            found.append([part.scaled(np.sqrt(odds / 2)) for part in rival.parts_of(dimension)])
    return found


def _term_variances(posterior: Posterior, catalogue: Catalogue) -> Floats:
    """(terms,) posterior mean of each term's squared weight, as a dimension of its own or within one."""
    found = []
    for dimension in range(len(posterior.embedding) + 1):
        slot = Slot(posterior, dimension)
        rows, scores = slot.candidates(catalogue)
        # The slot's present content, which may be nothing, competes with the candidates.
        present = sum(part.block.log_prior - len(part.weights) ** 0.5 for part in slot.dropped)
        found.append((rows, _chances(scores, present).sum(axis=0) * USUAL_SIZE**2))
    for dimension, rows in enumerate(shortlists(posterior, catalogue)):
        options = removals(posterior, dimension)
        gain, weight, variance = term_forecasts(posterior, dimension, catalogue, rows, options)
        found.append((rows, (_chances(gain, 0) * (weight**2 + variance)).sum(axis=0)))
    variances = np.zeros(len(catalogue.terms))
    for rows, values in found:
        variances[rows] += values
    return np.where(np.isfinite(catalogue.log_priors), variances, 0)


def _chances(scores: Floats, rival: float) -> Floats:
    return np.asarray(np.exp(scores - np.logaddexp.reduce(np.append(scores, rival))))


def _weight_doubts(posterior: Posterior, dimension: int) -> Iterator[Function]:
    """The dimension with its weights moved one standard deviation along their least certain directions."""
    parts = posterior.parts_of(dimension)
    at, edges = posterior.places_of(parts), np.cumsum([len(part.weights) for part in parts])[:-1]
    variances, axes = np.linalg.eigh(posterior.covariance[np.ix_(at, at)])
    root = (axes * np.sqrt(variances.clip(min=0))).T
    effects = root @ np.concatenate([part.block.columns for part in parts])
    for shift in leading(effects - effects.mean(axis=1, keepdims=True), WEIGHT_DIRECTIONS)[1] @ root:
        moved = np.split(posterior.weights[at] + shift, edges)
        yield [part.at(weights) for part, weights in zip(parts, moved, strict=True)]


def mixing(outputs: Floats, established: int, dimensions: int) -> Floats:
    """(dimensions, functions) from `outputs` (functions, n): those established, then what the rest add."""
    centred = outputs - outputs.mean(axis=1, keepdims=True)
    explained = np.linalg.lstsq(centred[:established].T, centred[established:].T, rcond=1e-8)[0].T
    residual = np.hstack([-explained, np.eye(len(explained))])
    rest = residual @ centred
    spectrum, axes = np.linalg.eigh(rest @ rest.T / rest.shape[1])
    spare = SHRINKAGE * axes.T[spectrum > 1e-8][::-1] @ residual
    rows = np.vstack([np.eye(established, len(outputs)), spare])[:dimensions]
    return np.pad(rows, ((0, dimensions - len(rows)), (0, 0)))
