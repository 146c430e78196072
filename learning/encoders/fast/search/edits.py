"""Edits of a structure, and forecasts of what adding, dropping or swapping a block would gain.

Near the current fit the model is linear and Gaussian, so the evidence after each change has a closed
form (Tipping and Faul 2003). That forecast only ranks the changes; the search fits those it tries.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.inference.blocks import Block, Linear
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior


@dataclass(frozen=True)
class Edit:
    gain: float  # forecast change of the evidence
    added: tuple[Part, ...]
    dropped: tuple[Part, ...] = ()

    @property
    def key(self) -> Hashable:
        """A key that is equal for equal changes of structure, whatever their weights."""
        return tuple(
            tuple((part.dimension, part.block.key) for part in side) for side in (self.added, self.dropped)
        )

    def applied(self, posterior: Posterior) -> Posterior:
        return posterior.rebuilt([*(p for p in posterior.parts if p not in self.dropped), *self.added])


class Without:
    """What the linear-Gaussian approximation forecasts once some parts are dropped."""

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


def gains(information: Floats, gradient: Floats, variances: Floats) -> Floats:
    """(variances, p) evidence for each of p independent weights, under each prior variance."""
    shrunk = 1 + variances[:, None] * information.clip(min=0)
    return np.asarray((gradient**2 * variances[:, None] / shrunk - np.log(shrunk)) / 2)


def block_edit(posterior: Posterior, dimension: int, block: Block, options: Sequence[Without]) -> Edit:
    """The best way to bring a block of several weights into a dimension."""
    picture, edits = conditioned(posterior, dimension, block.columns), []
    variances = np.array(posterior.answers.settings.weight_variances)
    for option in options:
        information, gradient = option.adjust(*picture)
        spectrum, axes = np.linalg.eigh(information)
        totals = gains(spectrum, gradient @ axes, variances).sum(axis=1)
        variance = float(variances[totals.argmax()])
        weights = axes @ (gradient @ axes / (spectrum.clip(min=0) + 1 / variance))
        part = Part(block, dimension, weights, variance)
        edits.append(Edit(totals.max() + option.gain + block.log_prior, (part,), option.dropped))
    return max(edits, key=lambda edit: edit.gain)


def term_forecasts(
    posterior: Posterior, dimension: int, catalogue: Catalogue, rows: Ints, options: Sequence[Without]
) -> tuple[Floats, Floats, Floats]:
    """Gain, weight and the weight's variance, each (options, rows), of bringing in one term."""
    picture = conditioned(posterior, dimension, catalogue.values[rows])
    # A single term is not worth having at the smallest variances, which suit blocks of many weights.
    variances, found = np.array(posterior.answers.settings.weight_variances[-7:]), []
    for option in options:
        matrix, gradient = option.adjust(*picture)
        information = np.diag(matrix).clip(min=0)
        each = gains(information, gradient, variances)
        variance = 1 / (information + 1 / variances[each.argmax(axis=0)])
        found.append(
            (each.max(axis=0) + option.gain + catalogue.log_priors[rows], gradient * variance, variance)
        )
    gain, weight, variance = np.array(found).swapaxes(0, 1)
    return gain, weight, variance


def shortlist(posterior: Posterior, dimension: int, catalogue: Catalogue) -> Ints:
    """The rows most likely to improve a dimension, from one pass over the whole catalogue."""
    size = posterior.embedding.shape[1]
    outputs = np.array([part.output for part in posterior.parts_of(dimension)]).T
    basis = np.linalg.qr(outputs - outputs.mean(axis=0)).Q.T
    directions = np.vstack([posterior.choices.pull(dimension, size), basis]).astype(np.float32)
    pulls, *overlaps = (catalogue.values @ direction for direction in directions)
    # A term that the dimension nearly holds already is judged by the little that is new in it.
    new = (1 - np.square(overlaps).sum(axis=0) / size).clip(min=0) + 0.003
    information = posterior.choices.usual_information(dimension)
    promise = pulls**2 / (2 * information * new) - np.log(new) / 2 + catalogue.log_priors
    return best_rows(promise, posterior.answers.settings.shortlist)


def promising_blocks(posterior: Posterior, dimension: int, blocks: Sequence[Linear]) -> list[Linear]:
    """The few most likely to improve a dimension, of blocks whose columns are centred and uncorrelated."""
    if not blocks:
        return []
    choices, settings = posterior.choices, posterior.answers.settings
    pull = choices.pull(dimension, posterior.embedding.shape[1]).astype(np.float32)
    gradient = np.concatenate([block.columns @ pull for block in blocks])
    information = choices.usual_information(dimension) * np.concatenate([b.variances for b in blocks])
    starts = np.cumsum([0, *(len(block.columns) for block in blocks[:-1])])
    each = gains(information, gradient, np.array(settings.weight_variances))
    promise = np.add.reduceat(each, starts, axis=1).max(axis=0) + [block.log_prior for block in blocks]
    return [blocks[index] for index in best_rows(promise, settings.views_tried)]


def ranked(edits: Iterable[Edit]) -> list[Edit]:
    """The edits with the best forecast first."""
    return sorted(edits, key=lambda edit: -edit.gain)


def best_rows(scores: Floats, count: int) -> Ints:
    """Where the highest finite scores are, the best first."""
    rows = np.argsort(-scores, kind="stable")[:count]
    return rows[np.isfinite(scores[rows])]


def term_edits(
    posterior: Posterior, dimension: int, catalogue: Catalogue, rows: Ints, options: Sequence[Without]
) -> list[Edit]:
    """The best way to bring in one new term, from these rows and the full versions of their best signals."""
    first = term_forecasts(posterior, dimension, catalogue, rows, options)[0].max(axis=0)
    explored = posterior.answers.settings.explored_at_once
    kept = rows[best_rows(first, 2 * explored)]
    rows = np.concatenate([kept, catalogue.explore(kept[:explored])])
    gain, weight, variance = term_forecasts(posterior, dimension, catalogue, rows, options)
    for column in best_rows(gain.max(axis=0), len(rows)):
        block, option = catalogue.block(rows[column]), int(gain[:, column].argmax())
        if all(part.block is not block for part in posterior.parts_of(dimension)):
            at = option, column
            part = Part(block, dimension, weight[at][None], weight[at] ** 2 + variance[at])
            return [Edit(gain[at], (part,), options[option].dropped)]
    return []
