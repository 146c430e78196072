"""The search: from the empty model, make moves for as long as one raises the evidence."""

from collections.abc import Hashable, Iterable

import numpy as np

from learning.encoders.fast.candidates.library import Library
from learning.encoders.fast.inference.likelihood import Crowd
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.edits import Edit, ranked
from learning.encoders.fast.search.moves import MOVES, Stage
from learning.encoders.fast.search.site import Site
from learning.progress import Progress, unreported


def search(library: Library, progress: Progress) -> Posterior:
    """The structure of the highest evidence that the moves reach."""
    answers, settings = library.answers, library.settings
    people = len(answers.starts)
    crowd = Crowd(np.zeros((0, people)), np.full(people, settings.usual_lapse_rate), settings.usual_variety)
    empty = Posterior([], crowd, answers, len(library.motion))
    return empty if "terms" in settings.without else _search_from(empty, library, progress)


def search_again(library: Library, first: Posterior) -> Posterior | None:
    """Another structure, with none of the measures that the first adds up within a dimension.

    Such a sum stands in for something that no candidate describes. Two stand-ins err in different ways,
    so their mean is nearer the truth than either. The measures are withdrawn from the library for good.
    """
    composite = first.composite_dimensions()
    if not composite or library.stock.guesses_points or "second search" in library.settings.without:
        return None
    library.catalogue.withdraw(source for k in composite for source in first.mix(k))
    simple = first.rebuilt([part for part in first.parts if part.dimension not in composite])
    return _search_from(simple.refined(library.settings.fitting_steps), library, unreported)


def _search_from(best: Posterior, library: Library, progress: Progress) -> Posterior:
    settings, climb = library.settings, Climb(library)
    for done in range(settings.most_rounds):
        start, best = best, climb.round(best)
        if best is start:
            break
        progress(1 - 0.7 ** (done + 1))
    best = best.refined(2 * settings.fitting_steps)
    corrected = climb.corrected(best)
    # Lesser parts often patch what a correction does better, so corrections are also tried without them.
    large = [max(best.parts_of(k), key=lambda part: part.output.std()) for k in range(len(best.embedding))]
    if corrected is best or len(large) == len(best.parts):
        return corrected
    bare = climb.corrected(best.rebuilt(large).refined(settings.fitting_steps))
    return max(corrected, bare, key=lambda each: each.evidence)


class Climb:
    """Each method returns a better structure, or else the very one that it was given."""

    def __init__(self, library: Library) -> None:
        self._library, self._settings = library, library.settings
        self._retry_at: dict[Hashable, float] = {}  # the evidence at which a failed edit is due again

    def round(self, start: Posterior) -> Posterior:
        """The cheap stages come first, and a dearer one only if all before it have failed."""
        best = self._edited(self._best_of(start, self._proposed("open", start)))
        if best is start:
            best = self._restated(start)
        if best is start:
            best = self._best_of(start, self._proposed("rethink", start))
        return best

    def corrected(self, best: Posterior) -> Posterior:
        """Each correction sees those before it, so that a step gets sharper with each."""
        for _ in range(self._settings.most_corrections):
            start, best = best, self._first_of(best, ranked(self._proposed("correct", best))[:1])
            if best is start:
                break
            best = best.refined(self._settings.fitting_steps)
        return best

    def _restated(self, best: Posterior) -> Posterior:
        for _ in range(self._settings.dimensions):
            start, best = best, self._best_of(best, self._proposed("restate", best))
            if best is start:
                break
        return best

    def _edited(self, best: Posterior) -> Posterior:
        """Make at most one edit to each dimension."""
        # Going from the last dimension down, dropping one does not renumber those still to come.
        for dimension in reversed(range(len(best.embedding))):
            best = self._first_of(best, ranked(self._proposed("edit", best, dimension)))
        return best

    def _proposed(self, stage: Stage, posterior: Posterior, dimension: int | None = None) -> list[Edit]:
        site = Site(posterior, self._library, len(posterior.embedding) if dimension is None else dimension)
        moves = [move for name, move in MOVES.items() if name not in self._settings.without]
        return [edit for move in moves if move.stage == stage for edit in move.propose(site)]

    def _first_of(self, posterior: Posterior, edits: Iterable[Edit]) -> Posterior:
        """Fit the edits that have a fair forecast, in order, until one is worth keeping."""
        for edit in edits:
            if edit.gain > self._settings.worth_trying:
                edited = self._best_of(posterior, [edit])
                if edited is not posterior:
                    return edited
        return posterior

    def _best_of(self, posterior: Posterior, edits: Iterable[Edit]) -> Posterior:
        """Fit all the edits that are due, and take the best if it is worth keeping."""
        best, settings = posterior, self._settings
        for edit in edits:
            if posterior.evidence >= self._retry_at.get(edit.key, -np.inf):
                trial = edit.applied(posterior).refined(settings.fitting_steps, rival=best.evidence)
                shortfall = posterior.evidence + settings.worth_keeping - trial.evidence
                self._retry_at[edit.key] = posterior.evidence + settings.patience * shortfall
                best = max(best, trial, key=lambda each: each.evidence)
        return best if best.evidence > posterior.evidence + settings.worth_keeping else posterior
