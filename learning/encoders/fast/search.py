"""Climb from the empty model to the structure with the most evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from learning.arrays import Ints
from learning.encoders.fast.blocks import tuned
from learning.encoders.fast.candidates import Candidates
from learning.encoders.fast.choices import Answers, Crowd
from learning.encoders.fast.edits import Edit, Without, block_edit, removals, shortlists, term_edits
from learning.encoders.fast.openings import Slot
from learning.encoders.fast.posterior import Part, Posterior
from learning.progress import Progress

MOST_ROUNDS = 14
STEPS = 8
WORTH_TRYING = -1.0  # forecasts are rough, so a slightly negative one is still tried
WORTH_KEEPING = 0.3


def search(candidates: Candidates, answers: Answers, dimensions: int, progress: Progress) -> Posterior:
    people = len(answers.starts)
    crowd = Crowd(np.zeros((0, people)), np.full(people, 0.03))
    best = Posterior([], crowd, answers, len(candidates.motion))
    for done in range(MOST_ROUNDS):
        start = best
        opened = _opened(best, candidates) if len(best.embedding) < dimensions else best
        best = _improved(_better(best, opened), candidates)
        if best is start:
            best = _rethought(best, candidates)
        if best is start and opened is not start:
            # A poor first term can hide a real dimension, so the loser gets one chance to improve.
            best = _better(best, _improved(opened, candidates, only=len(start.embedding)))
        if best is start:
            break
        progress(1 - 0.7 ** (done + 1))
    return best.refined(2 * STEPS)


def _better(holder: Posterior, challenger: Posterior) -> Posterior:
    return challenger if challenger.evidence > holder.evidence + WORTH_KEEPING else holder


def _best_trial(posterior: Posterior, edits: Sequence[Edit]) -> Posterior:
    """The best of these edits once fitted, even if it is worse than no edit."""
    trials: list[Posterior] = []
    for edit in edits:
        parts = [part for part in (*posterior.parts, edit.added) if part and part not in edit.dropped]
        rival = max(trial.evidence for trial in (posterior, *trials))
        trials.append(posterior.rebuilt(parts).refined(STEPS, rival))
    return max(trials, key=lambda trial: trial.evidence, default=posterior)


def _ranked(edits: Sequence[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: -edit.gain)


def _opened(posterior: Posterior, candidates: Candidates) -> Posterior:
    slot = Slot(posterior, len(posterior.embedding))
    broad = _ranked([slot.block_edit(block) for block in candidates.broad])
    return _best_trial(posterior, [*slot.term_edits(candidates.catalogue), *broad[:1]])


def _improved(posterior: Posterior, candidates: Candidates, only: int | None = None) -> Posterior:
    # From the last dimension down, so that dropping one does not renumber those still to come.
    for dimension, rows in reversed(list(enumerate(shortlists(posterior, candidates.catalogue)))):
        for edit in (
            _ranked(list(_edits(posterior, dimension, rows, candidates)))[:3]
            if only in (None, dimension)
            else ()
        ):
            if edit.gain > WORTH_TRYING:
                before, posterior = posterior, _better(posterior, _best_trial(posterior, [edit]))
                if posterior is not before:
                    break
    return posterior


def _edits(posterior: Posterior, dimension: int, rows: Ints, candidates: Candidates) -> Iterator[Edit]:
    options, parts = removals(posterior, dimension), posterior.parts_of(dimension)
    yield from (Edit(option.gain, None, option.dropped) for option in options[1:])
    yield from term_edits(posterior, dimension, candidates.catalogue, rows, options)
    for part in parts:
        if block := tuned(part.block, candidates.motion):
            gain = block_edit(posterior, dimension, block, [Without(posterior, [part])]).gain
            untuned = np.eye(len(block.columns))[0] * part.weights
            yield Edit(gain + 1, replace(part, block=block, weights=untuned), (part,))
    for linear in candidates.broad + candidates.local(parts):
        if all(part.block is not linear for part in parts):
            yield block_edit(posterior, dimension, linear, [options[0], options[-1]])
    if len(parts) > 1 or any(part.block in candidates.broad for part in parts):
        yield from _free_edits(posterior, dimension, candidates, options[-1])


def _free_edits(
    posterior: Posterior, dimension: int, candidates: Candidates, emptied: Without
) -> Iterator[Edit]:
    """A patchwork may be standing in for one term of mixed channels."""
    target = posterior.embedding[dimension]
    starts = [start for mixture in candidates.mixtures for start in mixture.resembling(target)]
    likeness = [np.corrcoef(weights @ block.columns, target)[0, 1] for block, weights in starts]
    for index in np.argsort(likeness)[::-1][:2]:
        block, weights = starts[index]
        gain = block_edit(posterior, dimension, block, [emptied]).gain
        yield Edit(gain + 10, Part.starting(block, dimension, weights * target.std()), emptied.dropped)


def _rethought(posterior: Posterior, candidates: Candidates) -> Posterior:
    """Larger steps for when the small ones are used up."""
    edits = []
    for dimension in range(len(posterior.embedding)):
        edits += [e for e in Slot(posterior, dimension).term_edits(candidates.catalogue) if e.gain > -12]
    if len(posterior.embedding) < 6:
        slot = Slot(posterior, len(posterior.embedding))
        edits += [slot.started(*mixture.stretching(slot.pull)) for mixture in candidates.mixtures]
    return _better(posterior, _best_trial(posterior, edits))
