"""Fill the dimensions that the answers did not claim with what they leave open.

With few answers, several descriptions fit about as well. The embedding that loses least in expectation
holds the best fit and then the main directions in which the posterior varies around it. Those are scaled
by their posterior spread, so they hardly change distances once the answers are clear.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.blocks import Linear
from learning.encoders.fast.catalogue import Catalogue
from learning.encoders.fast.edits import best_rows, removals, shortlists, term_forecasts
from learning.encoders.fast.openings import Slot
from learning.encoders.fast.posterior import Part, Posterior

MOST_TERMS = 40
BROAD_DIRECTIONS = 8
UNSEEN_SHARE = 0.1  # variance that a broad block may still hold, for a study of 100 answers


def doubts(posterior: Posterior, catalogue: Catalogue, broad: Sequence[Linear]) -> list[list[Part]]:
    """Functions, each a sum of parts, whose outer products add up to the posterior's spread."""
    variances = _term_variances(posterior, catalogue)
    found = [
        [Part(catalogue.block(row), 0, np.sqrt(variances[row])[None], 1)]
        for row in best_rows(np.where(variances > 0, variances, -np.inf), MOST_TERMS)
    ]
    size = np.sqrt(UNSEEN_SHARE * 100 / (100 + len(posterior.answers.people)))
    for block in broad[:2]:
        found += [[Part(block, 0, size * unit, 1)] for unit in np.eye(len(block.columns))[:BROAD_DIRECTIONS]]
    return found + list(_weight_doubts(posterior))


def _term_variances(posterior: Posterior, catalogue: Catalogue) -> Floats:
    """(terms,) posterior mean of each term's squared weight, as a dimension of its own or within one."""
    found = []
    for dimension in range(len(posterior.embedding) + 1):
        slot = Slot(posterior, dimension)
        rows, scores = slot.candidates(catalogue)
        # The slot's present content, which may be nothing, competes with the candidates.
        occam = sum(part.block.log_prior - len(part.weights) ** 0.5 for part in slot.dropped)
        chances = np.exp(scores - np.logaddexp(np.logaddexp.reduce(scores, axis=None), occam))
        found.append((rows, chances.sum(axis=0) * 4))
    for dimension, rows in enumerate(shortlists(posterior, catalogue)):
        gain, weight, variance = term_forecasts(
            posterior, dimension, catalogue, rows, removals(posterior, dimension)
        )
        chances = np.exp(gain - np.logaddexp(np.logaddexp.reduce(gain, axis=None), 0))
        found.append((rows, (chances * (weight**2 + variance)).sum(axis=0)))
    variances = np.zeros(len(catalogue.terms))
    for rows, values in found:
        variances[rows] += values
    return np.where(np.isfinite(catalogue.log_priors), variances, 0)


def _weight_doubts(posterior: Posterior) -> Iterator[list[Part]]:
    """Each dimension with its weights moved one standard deviation along their least certain directions."""
    for dimension in range(len(posterior.embedding)):
        parts = posterior.parts_of(dimension)
        at = posterior.places_of(parts)
        root = np.linalg.cholesky(posterior.covariance[np.ix_(at, at)])
        effects = root.T @ np.concatenate([part.block.columns for part in parts])
        effects -= effects.mean(axis=1, keepdims=True)
        for axis in np.linalg.eigh(effects @ effects.T).eigenvectors.T[::-1][:3]:
            moved = np.split(
                posterior.weights[at] + root @ axis, np.cumsum([len(p.weights) for p in parts])[:-1]
            )
            yield [Part(p.block.at(weights), 0, weights, 1) for p, weights in zip(parts, moved, strict=True)]


def mixing(outputs: Floats, claimed: int, dimensions: int) -> Floats:
    """(dimensions, functions) for `outputs` (functions, n), of which the first `claimed` are the fit."""
    centred = outputs - outputs.mean(axis=1, keepdims=True)
    explained = np.linalg.lstsq(centred[:claimed].T, centred[claimed:].T, rcond=1e-8)[0].T
    residual = np.hstack([-explained, np.eye(len(explained))])
    rest = residual @ centred
    spectrum, axes = np.linalg.eigh(rest @ rest.T / rest.shape[1])
    spare = axes.T[spectrum > 1e-8][::-1] @ residual
    rows = np.vstack([np.eye(claimed, len(outputs)), spare])[:dimensions]
    return np.pad(rows, ((0, dimensions - len(rows)), (0, 0)))
