"""Trying candidates as a new dimension. An empty one has no gradient, so they are tried outright."""

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.library import Library
from learning.encoders.fast.inference.blocks import Block, Linear
from learning.encoders.fast.inference.likelihood import VALUES_IN_CACHE, SharedChoices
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
        pieces = np.array_split(squares, 1 + squares.size // VALUES_IN_CACHE)
        totals = [self._shared.log_likelihoods(self._others + size**2 * piece) for piece in pieces]
        return np.concatenate(totals) - self.posterior.choices.log_likelihood

    def term_edits(self, library: Library) -> list[Edit]:
        """The best row of the catalogue, after the most promising have been explored."""
        catalogue, rows = library.catalogue, self._promising(library)
        scores = self._scores(library, rows)
        added = catalogue.explore(rows[best_rows(scores.max(axis=0), self._settings.explored_at_once)])
        rows, scores = np.concatenate([rows, added]), np.hstack([scores, self._scores(library, added)])
        scores[:, ~np.isfinite(catalogue.log_priors[rows])] = -np.inf
        if not np.isfinite(scores).any():
            return []
        size, best = np.unravel_index(scores.argmax(), scores.shape)
        weight = np.array([self.sizes[size]], np.float64)
        return [Edit(scores.max(), (Part.starting(catalogue.block(rows[best]), self.dimension, weight),))]

    def promise(self, library: Library) -> Floats:
        """(views,) a quick guess, from the gradient, of each view's log of prior times likelihood."""
        # The gradient is taken a little way out, since at zero distance it is too steep to be a guide.
        gradient = self._shared.gradient(self._others + self.sizes[0] ** 2)
        return np.asarray(self.sizes[0] ** 2 * library.gaps.slopes(gradient) + library.view_log_priors)

    def _promising(self, library: Library) -> Ints:
        """The catalogue is sifted by the gradient, and what is left is tried at one size."""
        count = max(self._settings.fewest_tried, self._settings.opening_trials // self._others.shape[1])
        rows = best_rows(self.promise(library)[len(library.stock.wide) :], 8 * count)
        return rows[best_rows(self._scores(library, rows, slice(1, 2))[0], count)]

    def _scores(self, library: Library, rows: Ints, sizes: slice = slice(None)) -> Floats:
        """(sizes, rows) log of prior times likelihood."""
        squares = library.gaps.of(rows + len(library.stock.wide))
        trials = np.array([self.log_likelihoods(squares, size) for size in self.sizes[sizes]])
        return np.asarray(trials + library.catalogue.log_priors[rows] - np.log(len(self.sizes)))

    def pull(self, values: Floats) -> Floats:
        """(n,) gradient of the log likelihood by `values` (n,) of spread 1, were they in the slot."""
        answers = self.posterior.answers
        differences = answers.differences(self.sizes.mean() * values)
        by_square = self._shared.gradient(self._others + differences**2)
        return answers.gathered(2 * by_square * differences, len(values))

    def stretches(self, block: Linear) -> tuple[Floats, Floats]:
        """Curvatures (p,) of the log likelihood at zero weights, descending, and their directions (p, p)."""
        answers, columns = self.posterior.answers, block.columns.astype(np.float32)
        stretch = self.posterior.choices.stretch.astype(np.float32)
        differences = answers.differences(columns)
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
