"""Climb from the empty model to the structure with the most evidence."""

from collections.abc import Hashable, Iterable

import numpy as np

from learning.encoders.fast.candidates import Candidates
from learning.encoders.fast.choices import Answers, Crowd
from learning.encoders.fast.edits import Edit, shortlists
from learning.encoders.fast.openings import Slot
from learning.encoders.fast.posterior import Posterior
from learning.encoders.fast.proposals import mergers, proposals
from learning.progress import Progress

MOST_ROUNDS = 14
STEPS = 8
# All in nats of evidence.
WORTH_KEEPING = 0.3
WORTH_TRYING = -1.0  # forecasts are rough, so a slightly negative one is still tried
WORTH_RETHINKING = -12.0  # a forecast for an emptied dimension leaves out how the others would adapt
PATIENCE = 5.0  # a failed edit returns once the rest has improved by this many times its shortfall


class Search:
    def __init__(self, candidates: Candidates, dimensions: int) -> None:
        self._candidates, self._dimensions = candidates, dimensions
        self._retry_at: dict[Hashable, float] = {}

    def run(self, answers: Answers, progress: Progress) -> Posterior:
        people = len(answers.starts)
        crowd = Crowd(np.zeros((0, people)), np.full(people, 0.03))
        best = Posterior([], crowd, answers, len(self._candidates.motion))
        for done in range(MOST_ROUNDS):
            start, openings = best, self._openings(best)
            best = self._improved(_better(best, self._best_trial(best, openings)))
            if best is start:
                best = _better(best, self._best_trial(best, self._rethinkings(best)))
            if best is start and openings:
                # A poor first term can hide a real dimension, so the loser gets one chance to improve.
                opened = _applied(best, openings[0]).refined(STEPS)
                best = _better(best, self._improved(opened, first=len(best.embedding)))
            if best is start:
                break
            progress(1 - 0.7 ** (done + 1))
        return best.refined(2 * STEPS)

    def _best_trial(self, posterior: Posterior, edits: Iterable[Edit]) -> Posterior:
        """The best of these edits once fitted, or `posterior` itself."""
        best = posterior
        for edit in edits:
            if posterior.evidence >= self._retry_at.get(edit.key, -np.inf):
                trial = _applied(posterior, edit).refined(STEPS, rival=best.evidence)
                shortfall = posterior.evidence + WORTH_KEEPING - trial.evidence
                self._retry_at[edit.key] = posterior.evidence + PATIENCE * shortfall
                best = max(best, trial, key=lambda each: each.evidence)
        return best

    def _openings(self, posterior: Posterior) -> list[Edit]:
        if len(posterior.embedding) == self._dimensions:
            return []
        slot = Slot(posterior, len(posterior.embedding))
        broad = _ranked(slot.block_edit(block) for block in self._candidates.broad)
        return [*slot.term_edits(self._candidates.catalogue), *broad[:2]]

    def _improved(self, posterior: Posterior, first: int = 0) -> Posterior:
        """After at most one edit to each dimension from `first` on."""
        lists = shortlists(posterior, self._candidates.catalogue)
        # From the last dimension down, so that dropping one does not renumber those still to come.
        for dimension in reversed(range(first, len(lists))):
            start = posterior
            for edit in _ranked(proposals(posterior, dimension, lists[dimension], self._candidates)):
                if edit.gain > WORTH_TRYING and posterior is start:
                    posterior = _better(posterior, self._best_trial(posterior, [edit]))
        return posterior

    def _rethinkings(self, posterior: Posterior) -> list[Edit]:
        """Larger and dearer steps, for when the small ones are used up."""
        edits, count = list(mergers(posterior)), len(posterior.embedding)
        for dimension in range(count):
            replacements = Slot(posterior, dimension).term_edits(self._candidates.catalogue)
            edits += [edit for edit in replacements if edit.gain > WORTH_RETHINKING]
        if count < self._dimensions:
            slot = Slot(posterior, count)
            for mixture in self._candidates.mixtures:
                starts = mixture.stretching(slot.pull)
                edits += _ranked(slot.started(*start) for start in starts)[:2]
        return edits


def _applied(posterior: Posterior, edit: Edit) -> Posterior:
    return posterior.rebuilt([*(part for part in posterior.parts if part not in edit.dropped), *edit.added])


def _better(holder: Posterior, challenger: Posterior) -> Posterior:
    return challenger if challenger.evidence > holder.evidence + WORTH_KEEPING else holder


def _ranked(edits: Iterable[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: -edit.gain)
