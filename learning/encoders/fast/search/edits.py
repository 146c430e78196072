"""Changes within a dimension: add a block, drop one, or swap one for another.

Near the current fit the model is linear and Gaussian, so the evidence after each change has a closed
form (Tipping and Faul 2003). That forecast only ranks the changes; the search fits those it tries.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.inference.blocks import Block
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior

SHORTLIST = 24
EXPLORED_AT_ONCE = 4
VARIANCES = np.array([0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 1000])


@dataclass(frozen=True)
class Edit:
    gain: float  # forecast change of the evidence
    added: tuple[Part, ...]
    dropped: tuple[Part, ...] = ()

    @property
    def key(self) -> Hashable:
        """The same for the same change of structure, whatever the weights."""
        return tuple(
            tuple((part.dimension, part.block.key) for part in side) for side in (self.added, self.dropped)
        )

    def applied(self, posterior: Posterior) -> Posterior:
        return posterior.rebuilt([*(p for p in posterior.parts if p not in self.dropped), *self.added])


class Without:
    """The linear-Gaussian picture with some parts taken out."""

    def __init__(self, posterior: Posterior, dropped: Sequence[Part]) -> None:
        self.dropped, self._at = tuple(dropped), posterior.places_of(dropped)
        covariance = posterior.covariance[np.ix_(self._at, self._at)]
        self._precision = np.linalg.inv(covariance)
        self._pull = self._precision @ posterior.weights[self._at]
        occam = np.log(posterior.variances[self._at]).sum() - np.linalg.slogdet(covariance).logabsdet
        prior = sum(part.block.log_prior for part in dropped)
        self.gain = float((occam - self._pull @ posterior.weights[self._at]) / 2 - prior)

    def adjust(self, information: Floats, gradient: Floats, overlap: Floats) -> tuple[Floats, Floats]:
        """What new columns have to explain once the dropped parts no longer do."""
        shared = overlap[:, self._at]
        return information + shared @ self._precision @ shared.T, gradient + shared @ self._pull


def conditioned(posterior: Posterior, dimension: int, columns: Floats) -> tuple[Floats, Floats, Floats]:
    """Information (p, p) and gradient (p,) of new columns given the present ones, and their overlap."""
    design = posterior.choices.design(dimension, columns)
    cross = design @ posterior.design.T
    overlap = cross @ posterior.covariance
    gradient = posterior.choices.gradient(design) - overlap @ posterior.gradient
    return design @ design.T - overlap @ cross.T, gradient, overlap


def gains(information: Floats, gradient: Floats) -> Floats:
    """(variances, p) evidence for each of p independent weights, under each prior variance."""
    shrunk = 1 + VARIANCES[:, None] * information.clip(min=0)
    return np.asarray((gradient**2 * VARIANCES[:, None] / shrunk - np.log(shrunk)) / 2)


def removals(posterior: Posterior, dimension: int) -> list[Without]:
    parts = posterior.parts_of(dimension)
    groups = [[], *([part] for part in parts), *([parts] if len(parts) > 1 else [])]
    return [Without(posterior, group) for group in groups]


def block_edit(posterior: Posterior, dimension: int, block: Block, options: Sequence[Without]) -> Edit:
    """The best way to bring a block of several weights into a dimension."""
    picture, edits = conditioned(posterior, dimension, block.columns), []
    for option in options:
        information, gradient = option.adjust(*picture)
        spectrum, axes = np.linalg.eigh(information)
        totals = gains(spectrum, gradient @ axes).sum(axis=1)
        variance = float(VARIANCES[totals.argmax()])
        weights = axes @ (gradient @ axes / (spectrum.clip(min=0) + 1 / variance))
        part = Part(block, dimension, weights, variance)
        edits.append(Edit(totals.max() + option.gain + block.log_prior, (part,), option.dropped))
    return max(edits, key=lambda edit: edit.gain)


def term_forecasts(
    posterior: Posterior, dimension: int, catalogue: Catalogue, rows: Ints, options: Sequence[Without]
) -> tuple[Floats, Floats, Floats]:
    """Gain, weight and the weight's variance, each (options, rows), of bringing in one term."""
    picture = conditioned(posterior, dimension, catalogue.values[rows])
    found = []
    for option in options:
        matrix, gradient = option.adjust(*picture)
        information = np.diag(matrix).clip(min=0)
        each = gains(information, gradient)[2:]
        variance = 1 / (information + 1 / VARIANCES[2:][each.argmax(axis=0)])
        found.append(
            (each.max(axis=0) + option.gain + catalogue.log_priors[rows], gradient * variance, variance)
        )
    gain, weight, variance = np.array(found).swapaxes(0, 1)
    return gain, weight, variance


def shortlists(posterior: Posterior, catalogue: Catalogue) -> list[Ints]:
    """For each dimension, the rows most likely to improve it, from one pass over the whole catalogue."""
    if not posterior.parts:
        return []
    size, bases = posterior.embedding.shape[1], []
    for dimension in range(len(posterior.embedding)):
        outputs = np.array([part.output for part in posterior.parts_of(dimension)]).T
        bases.append(np.linalg.qr(outputs - outputs.mean(axis=0)).Q.T)
    pulls = [posterior.choices.pull(dimension, size) for dimension in range(len(bases))]
    products = np.vstack([*pulls, *bases]).astype(np.float32) @ catalogue.values.T
    lists = []
    for dimension, overlaps in enumerate(np.split(products, np.cumsum([len(bases), *map(len, bases)]))[1:-1]):
        # A term that a dimension nearly holds already is judged by the little that is new in it.
        new = (1 - (overlaps**2).sum(axis=0) / size).clip(min=0) + 0.003
        information = 2 * (posterior.choices.by_difference[:, :, dimension] ** 2).sum() + 1e-9
        promise = products[dimension] ** 2 / (2 * information * new) - np.log(new) / 2 + catalogue.log_priors
        lists.append(best_rows(promise, SHORTLIST))
    return lists


def best_rows(scores: Floats, count: int) -> Ints:
    rows = np.argsort(-scores, kind="stable")[:count]
    return rows[np.isfinite(scores[rows])]


def term_edits(
    posterior: Posterior, dimension: int, catalogue: Catalogue, rows: Ints, options: Sequence[Without]
) -> list[Edit]:
    """The best way to bring in one new term, from these rows and the full versions of their best signals."""
    first = term_forecasts(posterior, dimension, catalogue, rows, options)[0].max(axis=0)
    kept = rows[best_rows(first, 2 * EXPLORED_AT_ONCE)]
    rows = np.concatenate([kept, catalogue.explore(kept[:EXPLORED_AT_ONCE])])
    gain, weight, variance = term_forecasts(posterior, dimension, catalogue, rows, options)
    for column in best_rows(gain.max(axis=0), len(rows)):
        block, option = catalogue.block(rows[column]), int(gain[:, column].argmax())
        if all(part.block is not block for part in posterior.parts_of(dimension)):
            at = option, column
            part = Part(block, dimension, weight[at][None], weight[at] ** 2 + variance[at])
            return [Edit(gain[at], (part,), options[option].dropped)]
    return []
