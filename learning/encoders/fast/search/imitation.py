"""One tuned term in place of a patchwork.

Several terms, or a broad block, often stand in for one whose centre or axes no candidate had quite right.
Fitting a term to the embedding is far cheaper than fitting it to the answers, and can start further off.
"""

from collections.abc import Callable, Iterator

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.candidates.library import Candidates
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Linear, Tuned, is_curved, tuned
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.edits import Edit, best_rows

TRIED = 3
STEPS = 8
# Shares of variance.
PROMISING = 0.4
ALIKE = 0.6


class Span:
    """All weighted sums of some functions (k, n) and a constant."""

    def __init__(self, functions: Floats) -> None:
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
        for row in best_rows(np.where(shares > PROMISING, scores, -np.inf), 300):
            if eligible(term := catalogue.terms[row]):
                rows.setdefault((term.reading, term.signal.order, *term.signal.channels), row)
        return [catalogue.block(row) for row in list(rows.values())[:TRIED]]

    def imitated(self, block: Tuned) -> Part:
        """The block, tuned by Gauss-Newton steps to lie within the span."""
        best = Part(block, 0, np.eye(len(block.columns))[0], 1)
        for _ in range(STEPS):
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


def imitations(posterior: Posterior, candidates: Candidates) -> Iterator[Edit]:
    patchworks = posterior.patchworks()
    ways = [{k: posterior.embedding[k]} for k in patchworks]
    if len(patchworks) > 1:
        # Distances hardly show how the dimensions are turned, and a turned pair is a patchwork twice over.
        one, other = posterior.embedding[patchworks[:2]] / np.sqrt(2)
        ways.append({patchworks[0]: one + other, patchworks[1]: one - other})
    for targets in ways:
        added = [part for k, target in targets.items() for part in _imitation(target, k, candidates)]
        if len(added) == len(targets):
            yield Edit(0, tuple(added), tuple(part for part in posterior.parts if part.dimension in targets))


def _imitation(target: Floats, dimension: int, candidates: Candidates) -> list[Part]:
    """The term most like `target` (n,), unless none is."""
    span = Span(target[None])
    blocks = (tuned(block, candidates.motion) for block in span.nearest(candidates.catalogue, is_curved))
    parts = [span.imitated(block) for block in blocks if block]
    best = max(parts, key=lambda part: span.share(part.output), default=None)
    if best is None or span.share(best.output) < ALIKE:
        return []
    scale = np.cov(best.output, target)[0, 1] / best.output.var()
    return [Part.starting(best.block, dimension, scale * best.weights)]
