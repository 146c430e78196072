"""The move that puts one tuned term in place of a dimension made of several.

Several terms, or a broad block, often stand in for one whose centre or axes no candidate had quite right.
Fitting a term to the embedding is far cheaper than fitting it to the answers, and can start further off.
"""

from collections.abc import Callable, Iterator

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.candidates.library import Library
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Linear, Tuned, is_curved, tuned
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.search.edits import Edit, best_rows
from learning.encoders.fast.search.site import Site
from learning.encoders.fast.settings import FastSettings


class Span:
    """All weighted sums of some functions (k, n) and a constant."""

    def __init__(self, functions: Floats, settings: FastSettings) -> None:
        self._settings = settings
        self._basis = np.linalg.qr((functions - functions.mean(axis=1, keepdims=True)).T).Q.T

    def share(self, function: Floats) -> float:
        """How much of the variance of `function` (n,) lies in the span."""
        return float(((self._basis @ function) ** 2).sum() / (len(function) * function.var() + 1e-12))

    def nearest(self, catalogue: Catalogue, eligible: Callable[[Term], bool]) -> list[Linear]:
        """The few terms that lie most within the span, each made of other channels or read another way."""
        overlaps = catalogue.values @ self._basis.T.astype(np.float32)
        shares = (overlaps**2).sum(axis=1) / self._basis.shape[1]
        scores = catalogue.log_priors / 10 - np.log(1.001 - shares.clip(max=1))
        rows: dict[tuple[object, ...], int] = {}
        for row in best_rows(np.where(shares > self._settings.promising, scores, -np.inf), 300):
            if isinstance(term := catalogue.sources[row], Term) and eligible(term):
                rows.setdefault((term.reading, term.signal.order, *term.signal.channels), row)
        return [catalogue.block(row) for row in list(rows.values())[: self._settings.imitations]]

    def imitated(self, block: Tuned) -> Part:
        """The block, tuned by Gauss-Newton steps to lie within the span."""
        best = Part(block, 0, np.eye(len(block.columns))[0], 1)
        for _ in range(self._settings.fitting_steps):
            columns = best.block.columns - best.block.columns.mean(axis=1, keepdims=True)
            gram, target = columns @ columns.T, self._basis @ best.output @ self._basis
            ridge = np.diag(1e-3 * gram[0, 0] * (np.arange(len(gram)) > 0) + 1e-9)
            step = np.linalg.solve(gram + ridge, columns @ target) - best.weights
            trials = (best.at(best.weights + length * step) for length in (1, 0.3))
            enough = self.share(best.output) + 1e-3
            better = next((trial for trial in trials if self.share(trial.output) > enough), None)
            if better is None:
                break
            best = better
        return best


def imitate(site: Site) -> Iterator[Edit]:
    """Put one tuned term in place of a composite dimension."""
    posterior = site.posterior
    composites = posterior.composite_dimensions()
    ways = [{k: posterior.embedding[k]} for k in composites]
    if len(composites) > 1:
        # Distances hardly change when two dimensions are rotated, so both may be mixes of two simple ones.
        one, other = posterior.embedding[composites[:2]] / np.sqrt(2)
        ways.append({composites[0]: one + other, composites[1]: one - other})
    for targets in ways:
        added = [part for k, target in targets.items() for part in _imitation(target, k, site.library)]
        if len(added) == len(targets):
            yield Edit(0, tuple(added), tuple(part for part in posterior.parts if part.dimension in targets))


def _imitation(target: Floats, dimension: int, library: Library) -> list[Part]:
    """The term most like `target` (n,), unless none is."""
    settings = library.settings
    span = Span(target[None], settings)
    blocks = (
        tuned(block, library.motion, settings.adjustment)
        for block in span.nearest(library.catalogue, is_curved)
    )
    parts = [span.imitated(block) for block in blocks if block]
    best = max(parts, key=lambda part: span.share(part.output), default=None)
    if best is None or span.share(best.output) < settings.alike:
        return []
    scale = np.cov(best.output, target)[0, 1] / best.output.var()
    return [Part.starting(best.block, dimension, scale * best.weights)]
