"""Ways to start a dimension. The gradient of an empty one is zero, so candidates are tried outright."""

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.inference.blocks import Block, Linear
from learning.encoders.fast.inference.likelihood import SOFTENING, pair_chances, with_lapses
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.edits import Edit, best_rows

USUAL_SIZE = 2.5  # spread of a dimension, in logits, for people of ordinary consistency
SIZES = np.array([0.25, 0.45, 0.75, 1.2])  # tried for a new dimension, relative to the largest so far
TRIALS = 60_000  # candidates times answers that get the full set of sizes


class Slot:
    """A dimension to be filled: a new one, or one of the present ones emptied."""

    def __init__(self, posterior: Posterior, dimension: int) -> None:
        self.posterior, self.dimension = posterior, dimension
        self.dropped = tuple(posterior.parts_of(dimension))
        choices = posterior.choices
        self._others = choices.squares[:, np.arange(len(posterior.embedding)) != dimension].sum(axis=1)
        self._weights = choices.weights[dimension] if self.dropped else np.ones(len(choices.lapse_rates))
        self.sizes = SIZES * max([USUAL_SIZE, *posterior.embedding.std(axis=1)])

    def log_likelihoods(self, squares: Floats, size: float) -> Floats:
        """(candidates,) against the present fit, with `squares` (candidates, 3, m) in the slot."""
        choices = self.posterior.choices
        others, weights, lapse_rates = (
            array.astype(np.float32) for array in (self._others, size**2 * self._weights, choices.lapse_rates)
        )
        pieces = np.array_split(squares, 1 + squares.size // 60_000)  # each fits the cache
        chosen = (pair_chances(others + weights * piece)[:, 2] for piece in pieces)
        totals = [np.log(with_lapses(chances, lapse_rates)).sum(axis=1) for chances in chosen]
        return np.concatenate(totals, dtype=np.float64) - choices.log_likelihood

    def scores(self, catalogue: Catalogue, rows: Ints) -> Floats:
        """(sizes, rows) log of prior times likelihood."""
        squares = catalogue.squares[rows]
        trials = np.array([self.log_likelihoods(squares, size) for size in self.sizes])
        return np.asarray(trials + catalogue.log_priors[rows] - np.log(len(SIZES)))

    def candidates(self, catalogue: Catalogue) -> tuple[Ints, Floats]:
        """The most promising rows, with the signals of the best explored, and their `scores`."""
        count = max(30, TRIALS // len(self._weights))
        if self.dropped:
            likeness = np.abs(catalogue.values @ self.posterior.embedding[self.dimension].astype(np.float32))
            rows = best_rows(np.where(np.isfinite(catalogue.log_priors), likeness, -np.inf), count)
        else:
            rows = best_rows(
                self.log_likelihoods(catalogue.squares, self.sizes[1]) + catalogue.log_priors, count
            )
        scores = self.scores(catalogue, rows)
        added = catalogue.explore(rows[best_rows(scores.max(axis=0), 5)])
        rows, scores = np.concatenate([rows, added]), np.hstack([scores, self.scores(catalogue, added)])
        current = np.isfinite(catalogue.log_priors[rows])
        return rows[current], scores[:, current]

    def term_edits(self, catalogue: Catalogue) -> list[Edit]:
        """The best term for the slot, unless that is what it held."""
        rows, scores = self.candidates(catalogue)
        if len(rows) == 0:
            return []
        size, best = np.unravel_index(scores.argmax(), scores.shape)
        part = Part.starting(catalogue.block(rows[best]), self.dimension, self.sizes[size][None])
        unchanged = len(self.dropped) == 1 and self.dropped[0].block is part.block
        return [] if unchanged else [Edit(scores.max(), (part,), self.dropped)]

    def pulls(self, values: Floats) -> Floats:
        """(k, n) gradient of the log likelihood by `values` (k, n), were they further dimensions."""
        answers, lapse_rates = self.posterior.answers, self.posterior.choices.lapse_rates
        differences = answers.differences(values)
        squared = self._others + (differences**2).sum(axis=1)
        chances = pair_chances(squared)
        attentive = (1 - lapse_rates) * chances[2] / with_lapses(chances[2], lapse_rates)
        by_distance = attentive * (chances - np.array([[0], [0], [1]])) / np.sqrt(squared + SOFTENING)
        return np.array(
            [answers.gathered(by_distance * each, values.shape[1]) for each in differences.swapaxes(0, 1)]
        )

    def pull(self, values: Floats) -> Floats:
        """(n,) likewise for one dimension of spread 1, at a middling size."""
        return np.asarray(self.pulls(self.sizes[1:3].mean() * values[None])[0])

    def stretches(self, block: Linear) -> tuple[Floats, Floats]:
        """Curvatures (p,) of the log likelihood at zero weights, descending, and their directions (p, p)."""
        differences = self.posterior.answers.differences(block.columns.astype(np.float32))
        stretch = self.posterior.choices.stretch.astype(np.float32)
        form = ((differences * stretch[:, None]) @ differences.swapaxes(1, 2)).sum(axis=0)
        curvatures, directions = np.linalg.eigh(form.astype(np.float64))
        return curvatures[::-1], directions.T[::-1]

    def block_edit(self, block: Linear) -> Edit:
        """Start along the direction in which stretching helps most."""
        weights = self.stretches(block)[1][0]
        return self.started(block, weights / ((weights @ block.columns).std() + 1e-9))

    def started(self, block: Block, weights: Floats) -> Edit:
        """A block whose output has spread 1 at `weights`, scaled to the size that fits best."""
        squares = self.posterior.answers.differences(weights @ block.columns)[None] ** 2
        trials = np.concatenate([self.log_likelihoods(squares, size) for size in self.sizes])
        part = Part.starting(block, self.dimension, weights * self.sizes[trials.argmax()])
        return Edit(trials.max() + block.log_prior, (part,))
