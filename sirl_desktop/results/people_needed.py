"""How many participants it takes until the findings name what they attend to, by simulation."""

from collections import Counter
from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from learning.arrays import Ints
from learning.attention.descriptors import Measure, usual_measures
from learning.attention.selection import Selector
from learning.people.simulated import SimulatedPerson
from learning.progress import Progress, unreported
from learning.queries.uniform import draw_queries
from sirl_desktop.results.stimuli import PoolReview
from sirl_desktop.results.views.wording import counted

SIZES = (1, 2, 3, 5, 8, 12, 20, 30)  # participants, tried in turn
STUDIES, MOST_MISSES = 25, 5
_IMPORTANCE = (4, 2, 1)  # of the descriptors that a simulated study's people go by, on average
_GUESSERS = 0.05  # their share among crowd workers in public similarity studies
_MOST_TRAJECTORIES = 2000  # a sample of the pool that is larger would tell no more


class PeopleNeeded(BaseModel):
    people: int | None  # none if the largest number that was tried is not enough
    queries: int  # similarity queries each
    descriptors: int  # that the simulated people go by
    hardest: str | None  # the descriptor that too few people missed most often

    @property
    def sentence(self) -> str:
        each = f"with {counted(self.queries, 'similarity query', 'similarity queries')} each"
        if self.people is None:
            verdict = f"Even {SIZES[-1]} participants {each} do not reliably show what they attend to."
        else:
            people = counted(self.people, "participant")
            verdict = f"To find what people attend to, you need about {people} {each}."
        hardest = f" The hardest to find is “{self.hardest}”." if self.hardest else ""
        return (
            f"{verdict}{hardest} This supposes noisy people who go by {self.descriptors} of the pool’s "
            f"descriptors, and asks that all be found in {STUDIES - MOST_MISSES} of {STUDIES} studies. "
            "Comparing people or conditions takes more."
        )


class _SimulatedStudy:
    """Its people go by a few descriptors that are drawn at random. They answer as they are needed."""

    def __init__(self, measures: list[Measure], queries: int, random: np.random.Generator) -> None:
        self._measures, self._queries, self._random = measures, queries, random
        usual = list(usual_measures(measures).values())
        self.attended = [usual[each] for each in random.permutation(len(usual))[: len(_IMPORTANCE)]]
        # A person draws a weight for each column, so a descriptor with more columns matters more.
        columns = np.hstack([each.standardised() for each in self.attended])
        self._features = columns.repeat(_IMPORTANCE[: len(self.attended)], axis=1)
        self._answers: list[Ints] = []

    def missed(self, people: int) -> list[str]:
        """The descriptors that the first so many people go by, and that their answers do not show."""
        while len(self._answers) < people:
            preset = "random" if self._random.random() < _GUESSERS else "typical"
            person = SimulatedPerson(self._features, preset, seed=int(self._random.integers(2**31)))
            asked = draw_queries(len(self._features), 3, self._queries, self._random)
            self._answers.append(person.answer_similarity(asked))
        triplets = np.vstack(self._answers[:people])
        chosen = Selector(self._measures, triplets, np.ones(len(triplets), bool)).chosen
        found = {self._measures[each].descriptor for each in chosen}
        return [each.descriptor for each in self.attended if each.descriptor not in found]


def people_needed(
    review: PoolReview, queries: int, seed: int = 0, progress: Progress = unreported
) -> PeopleNeeded | None:
    """None where no plain descriptor varies over the trajectories that are shown."""
    sample = np.random.default_rng(seed).permutation(review.kept)[:_MOST_TRAJECTORIES]
    measures = [replace(each, values=each.values[sample]) for each in review.all_measures]
    measures = [each for each in measures if np.ptp(each.values, axis=0).any()]
    if not usual_measures(measures):
        return None
    studies = [
        _SimulatedStudy(measures, queries, np.random.default_rng([seed, each])) for each in range(STUDIES)
    ]
    missed, enough = Counter[str](), None
    for step, people in enumerate(SIZES):
        failed, latest = list[_SimulatedStudy](), Counter[str]()
        for number, study in enumerate(studies):
            progress((step + number / STUDIES) / len(SIZES))
            if names := study.missed(people):
                failed.append(study)
                latest.update(names)
            if len(failed) > MOST_MISSES:
                break
        if len(failed) <= MOST_MISSES:
            enough = people
            break
        # Those that failed are tried first next time, which finds a number that is too small sooner.
        studies, missed = failed + [each for each in studies if each not in failed], latest
    hardest = next((name for name, count in missed.most_common(1) if count > 1), None)
    return PeopleNeeded(people=enough, queries=queries, descriptors=len(studies[0].attended), hardest=hardest)
