"""A search can end on a lesser peak, so where it is cheap it is run again from other beginnings."""

from learning.encoders.fast.candidates.library import Candidates
from learning.encoders.fast.inference.likelihood import Answers
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.climb import Opening, Search
from learning.progress import Progress

OPENINGS: tuple[Opening, ...] = ("either", "broad", "terms")
SAME_PEAK = 1.0  # nats


def climbs(candidates: Candidates, answers: Answers, dimensions: int, progress: Progress) -> list[Posterior]:
    """Where the searches ended, the best first."""
    openings = OPENINGS if candidates.cheap else OPENINGS[:1]
    peaks: list[Posterior] = []
    for opening in openings:
        search = Search(candidates, dimensions)
        peak = search.run(answers, opening, lambda done: progress((len(peaks) + done) / len(openings)))
        if peaks and abs(peak.evidence - peaks[0].evidence) < SAME_PEAK and not peak.patchworks():
            break
        peaks.append(peak)
    peaks.sort(key=lambda peak: -peak.evidence)
    # Where the best needed correcting, so may the next, and it may then overtake.
    for rank, peak in enumerate(peaks[:2]):
        peaks[rank] = Search(candidates, dimensions).corrected(peak)
        if peaks[rank] is peak:
            break
    return sorted(peaks, key=lambda peak: -peak.evidence)
