"""Climb from the empty model to a structure whose evidence no edit raises."""

from collections.abc import Hashable, Iterable
from typing import Literal

import numpy as np

from learning.encoders.fast.candidates.library import Candidates
from learning.encoders.fast.inference.likelihood import Answers, Crowd
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.corrections import corrections
from learning.encoders.fast.search.directions import vectors
from learning.encoders.fast.search.edits import Edit, shortlists
from learning.encoders.fast.search.imitation import imitations
from learning.encoders.fast.search.openings import Slot
from learning.encoders.fast.search.proposals import mergers, proposals, splits
from learning.progress import Progress

MOST_ROUNDS = 14
MOST_CORRECTIONS = 3
STEPS = 8
# All in nats of evidence.
WORTH_KEEPING = 0.3
WORTH_TRYING = -1.0  # forecasts are rough, so a slightly negative one is still tried
WORTH_RETHINKING = -12.0  # a forecast for an emptied dimension leaves out how the others would adapt
PATIENCE = 5.0  # a failed edit returns once the rest has improved by this many times its shortfall

Opening = Literal["either", "broad", "terms"]


class Search:
    def __init__(self, candidates: Candidates, dimensions: int) -> None:
        self._candidates, self._dimensions = candidates, dimensions
        self._retry_at: dict[Hashable, float] = {}

    def run(self, answers: Answers, opening: Opening, progress: Progress) -> Posterior:
        """Unless `opening` is "either", it begins by opening all the dimensions it can with that kind."""
        people = len(answers.starts)
        crowd = Crowd(np.zeros((0, people)), np.full(people, 0.03))
        best, start = Posterior([], crowd, answers, len(self._candidates.motion)), None
        while opening != "either" and best is not start:
            start, best = best, self._after(best, self._openings(best, opening))
        for done in range(MOST_ROUNDS):
            start, best = best, self._restated(best) if self._candidates.cheap else best
            openings = self._openings(best, "either")
            best = self._improved(self._after(best, openings))
            if best is start and not self._candidates.cheap:
                best = self._restated(best)
            if best is start:
                best = self._after(best, self._rethinkings(best))
            if best is start and openings:
                # A poor first term can hide a real dimension, so the loser gets one chance to improve.
                opened = openings[0].applied(best).refined(STEPS)
                best = _better(best, self._improved(opened, first=len(best.embedding)))
            if best is start:
                break
            progress(1 - 0.7 ** (done + 1))
        return best.refined(2 * STEPS)

    def corrected(self, posterior: Posterior) -> Posterior:
        """With the corrections that the evidence supports. Each sees those before it, so steps sharpen."""
        for _ in range(MOST_CORRECTIONS):
            edits = _ranked(corrections(posterior, self._candidates))[:1]
            start, posterior = posterior, self._after(posterior, (e for e in edits if e.gain > WORTH_TRYING))
            if posterior is start:
                break
        return posterior

    def _after(self, posterior: Posterior, edits: Iterable[Edit]) -> Posterior:
        """The best of these edits once fitted, if it is worth keeping, or else `posterior` itself."""
        best = posterior
        for edit in edits:
            if posterior.evidence >= self._retry_at.get(edit.key, -np.inf):
                trial = edit.applied(posterior).refined(STEPS, rival=best.evidence)
                shortfall = posterior.evidence + WORTH_KEEPING - trial.evidence
                self._retry_at[edit.key] = posterior.evidence + PATIENCE * shortfall
                best = max(best, trial, key=lambda each: each.evidence)
        return _better(posterior, best)

    def _openings(self, posterior: Posterior, kind: Opening) -> list[Edit]:
        if len(posterior.embedding) == self._dimensions:
            return []
        slot = Slot(posterior, len(posterior.embedding))
        terms = [] if kind == "broad" else slot.term_edits(self._candidates.catalogue)
        blocks = [] if kind == "terms" else self._candidates.broad
        return terms + _ranked(map(slot.block_edit, blocks))[:2]

    def _restated(self, posterior: Posterior) -> Posterior:
        """With terms in place of what stood in for them."""
        for _ in range(self._dimensions):
            edits = [
                *imitations(posterior, self._candidates),
                *vectors(posterior, self._candidates, self._dimensions),
            ]
            start, posterior = posterior, self._after(posterior, edits)
            if posterior is start:
                break
        return posterior

    def _improved(self, posterior: Posterior, first: int = 0) -> Posterior:
        """After at most one edit to each dimension from `first` on."""
        lists = shortlists(posterior, self._candidates.catalogue)
        # From the last dimension down, so that dropping one does not renumber those still to come.
        for dimension in reversed(range(first, len(lists))):
            start = posterior
            for edit in _ranked(proposals(posterior, dimension, lists[dimension], self._candidates)):
                if edit.gain > WORTH_TRYING and posterior is start:
                    posterior = self._after(posterior, [edit])
        return posterior

    def _rethinkings(self, posterior: Posterior) -> list[Edit]:
        """Larger and dearer steps, for when the small ones are used up."""
        edits, count = list(mergers(posterior)), len(posterior.embedding)
        for dimension in range(count):
            replacements = Slot(posterior, dimension).term_edits(self._candidates.catalogue)
            edits += [edit for edit in replacements if edit.gain > WORTH_RETHINKING]
        if count < self._dimensions:
            edits += splits(posterior)
            slot = Slot(posterior, count)
            for mixture in self._candidates.mixtures:
                starts = mixture.stretching(slot.pull)
                edits += _ranked(slot.started(*start) for start in starts)[:2]
        return edits


def _better(holder: Posterior, challenger: Posterior) -> Posterior:
    return challenger if challenger.evidence > holder.evidence + WORTH_KEEPING else holder


def _ranked(edits: Iterable[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: -edit.gain)
