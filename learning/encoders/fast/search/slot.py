"""Trying candidates as a new dimension. An empty one has no gradient, so they are tried outright."""

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.catalogue import Catalogue
from learning.encoders.fast.inference.blocks import Block, Linear
from learning.encoders.fast.inference.likelihood import SharedChoices
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.edits import Edit, best_rows


class Slot:
    """The next dimension to be opened, in which every person has the weight 1."""

    def __init__(self, posterior: Posterior) -> None:
        self.posterior, self.dimension = posterior, len(posterior.embedding)
        self._others = posterior.choices.squares.sum(axis=1).astype(np.float32)
        self._settings = settings = posterior.answers.settings
        self._shared = SharedChoices(posterior.answers, posterior.crowd.lapse_rates)
        largest = max([settings.usual_size, *posterior.embedding.std(axis=1)])
        self.sizes = (largest * np.array(settings.opening_sizes)).astype(np.float32)

    def log_likelihoods(self, squares: Floats, size: float) -> Floats:
        """(candidates,) against the present fit, with `squares` (candidates, 3, m) in the slot."""
        pieces = np.array_split(squares, 1 + squares.size // 60_000)  # Each fits the processor's cache.
        totals = [self._shared.log_likelihoods(self._others + size**2 * piece) for piece in pieces]
        return np.concatenate(totals) - self.posterior.choices.log_likelihood

    def scores(self, catalogue: Catalogue, rows: Ints) -> Floats:
        """(sizes, rows) log of prior times likelihood."""
        squares = catalogue.squares[rows]
        trials = np.array([self.log_likelihoods(squares, size) for size in self.sizes])
        return np.asarray(trials + catalogue.log_priors[rows] - np.log(len(self.sizes)))

    def term_edits(self, catalogue: Catalogue) -> list[Edit]:
        """The best row of the catalogue, after the signals of the most promising have been explored."""
        rows = self._promising(catalogue)
        scores = self.scores(catalogue, rows)
        added = catalogue.explore(rows[best_rows(scores.max(axis=0), self._settings.explored_at_once)])
        rows, scores = np.concatenate([rows, added]), np.hstack([scores, self.scores(catalogue, added)])
        scores[:, ~np.isfinite(catalogue.log_priors[rows])] = -np.inf
        if not np.isfinite(scores).any():
            return []
        size, best = np.unravel_index(scores.argmax(), scores.shape)
        weight = np.array([self.sizes[size]], np.float64)
        return [Edit(scores.max(), (Part.starting(catalogue.block(rows[best]), self.dimension, weight),))]

    def _promising(self, catalogue: Catalogue) -> Ints:
        """The catalogue is sifted by the gradient, which is far quicker, and then tried at one size."""
        count = max(self._settings.shortlist, self._settings.opening_trials // self._others.shape[1])
        # The gradient is taken a little way out, since at zero distance it is too steep to be a guide.
        gradient = self._shared.gradient(self._others + self.sizes[0] ** 2).ravel()
        slopes = catalogue.squares.reshape(-1, len(gradient)) @ gradient
        rows = best_rows(self.sizes[0] ** 2 * slopes + catalogue.log_priors, 8 * count)
        tried = self.log_likelihoods(catalogue.squares[rows], self.sizes[1]) + catalogue.log_priors[rows]
        return rows[best_rows(tried, count)]

    def pull(self, values: Floats) -> Floats:
        """(n,) gradient of the log likelihood by `values` (n,) of spread 1, were they in the slot."""
        answers = self.posterior.answers
        differences = answers.differences(self.sizes.mean() * values)
        by_square = self._shared.gradient(self._others + differences**2)
        return answers.gathered(2 * by_square * differences, len(values))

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
