"""Scoring an embedding on a set of answers. True features are used here, and never in training."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import comb
from typing import Any, Self

import numpy as np

import learning
from learning.arrays import Bools, Floats, Ints
from learning.encoders import Encoder
from learning.errors import SirlError
from learning.evaluation import MIN_PREFERENCES, pair_accuracy, preference_accuracy
from learning.evaluation.preferences import FitRewards, count_testable
from learning.evaluation.splits import Fold, query_numbers, similarity_folds
from learning.people import SimulatedPerson
from learning.people.demonstrator import demonstrate
from learning.progress import Progress, part_of, unreported
from learning.queries.uniform import draw_queries
from learning.rewards import REWARDS, Reward
from learning.worlds.pool import Pool
from sirl_desktop.results.fitting.feedback import Embed, Feedback
from sirl_desktop.results.request import Request
from sirl_desktop.results.snapshot import Snapshot
from sirl_desktop.study.answers import AnswerSet

FOLDS = 5
SIMULATED_REWARDS, SIMULATED_QUERIES = 10, 70  # thesis 6.1
_SIMULATED_TEST_PAIRS, _SIMULATED_DEMONSTRATIONS = 500, 5


@dataclass(frozen=True, eq=False)
class Scorer:
    """Answers as arrays, which are quick to send to a worker. A person is a place in `AnswerSet.sessions`."""

    request: Request
    triplets: Ints  # (m, 3), the odd one last
    triplet_people: Ints  # (m,)
    triplet_scorable: Bools  # (m,) drawn at random, so it may be tested on
    pairs: Ints  # (k, 2), the preferred one first
    ties: Bools  # (k,)
    pair_people: Ints  # (k,)
    pair_scorable: Bools  # (k,)
    demonstrations: Mapping[int, list[int]] = field(default_factory=dict)  # by person
    feedback: Mapping[int, Feedback] = field(default_factory=dict)  # of those who also rated or corrected

    @classmethod
    def of(cls, answers: AnswerSet, request: Request) -> Self:
        # Pooled votes may all be from the same people, so no session of them is new to another.
        pooled = np.array([session.is_pooled for session in answers.sessions], bool)
        person = np.where(pooled, pooled.argmax() if pooled.any() else 0, np.arange(len(pooled)))
        return cls(
            request,
            answers.triplets,
            person[answers.people("similarity")],
            answers.scorable("similarity"),
            answers.pairs,
            answers.ties,
            person[answers.people("preference")],
            answers.scorable("preference"),
            feedback={
                each: Feedback.of(answers.given_by(answers.sessions[each].uuid))
                for each in np.union1d(answers.people("rating"), answers.people("correction")).tolist()
            },
        )

    @classmethod
    def of_snapshot(cls, snapshot: Snapshot, request: Request) -> Self:
        """With each person's demonstrations, where the reward model learns from them."""
        scorer, sessions = cls.of(snapshot.answers, request), snapshot.answers.sessions
        if REWARDS[request.reward].needs != "demonstrations":
            return scorer
        marked = {person: snapshot.demonstrations(sessions[person]) for person in scorer.choosers}
        if missing := sorted({sessions[person].scenario or "" for person in marked if not marked[person]}):
            whose = f" for {', '.join(filter(None, missing))}" if any(missing) else ""
            example = f', scenario = "{missing[0]}"' if missing[0] else ""
            raise SirlError(
                f"This reward model learns from demonstrations, and none are marked{whose}. "
                f"Add demonstrations = [{{ trajectories = [4, 8, 15]{example} }}] to a preference phase."
            )
        return replace(scorer, demonstrations=marked)

    @cached_property
    def judges(self) -> list[int]:
        """The people who gave similarity answers."""
        return list(map(int, np.unique(self.triplet_people)))

    @cached_property
    def choosers(self) -> list[int]:
        """The people who gave enough preferences for a TPA."""
        everyone = map(int, np.unique(self.pair_people))
        return [each for each in everyone if count_testable(*self.preferences(each)) >= MIN_PREFERENCES]

    def has_corrections(self, people: Collection[int]) -> bool:
        return any(self.feedback[each].corrected for each in people if each in self.feedback)

    def folds(self, count: int = FOLDS) -> list[Fold]:
        return similarity_folds(
            self.triplets, self.triplet_people, self.triplet_scorable, count, self.request.seed
        )

    def fold_of(self, people: Collection[int]) -> Fold:
        """Trains on these people, and tests on the others' random triplets that none of these was shown."""
        training, query = np.isin(self.triplet_people, list(people)), query_numbers(self.triplets)
        fresh = ~np.isin(query, query[training]) & self.triplet_scorable
        left_out = [each for each in self.judges if each not in people]
        return Fold(np.flatnonzero(training), np.flatnonzero(fresh), left_out)

    def preferences(self, person: int) -> tuple[Ints, Bools, Bools]:
        """One person's pairs, their ties, and which of them may be scored."""
        own = self.pair_people == person
        return self.pairs[own], self.ties[own], self.pair_scorable[own]

    def tpa(
        self,
        person: int,
        embeddings: Floats,
        fit: FitRewards | None = None,
        progress: Progress = unreported,
        embed: Embed | None = None,
    ) -> float:
        """The mean over the request's splits. `fit` takes the place of the request's reward model.

        Ratings and corrections are always trained on, and never tested.
        """
        request, (pairs, ties, scorable) = self.request, self.preferences(person)
        if person in self.feedback:
            embeddings, pairs, ties, scorable = self.feedback[person].on(embeddings, embed)
        accuracies = preference_accuracy(
            embeddings,
            pairs,
            ties,
            request.reward,
            request.split_count,
            request.seed,
            progress,
            scorable=scorable,
            settings=self._reward_settings(self._known_about(person)),
            fit=fit,
        )
        return float(accuracies.mean())

    def _reward_settings(self, known: Mapping[str, Any]) -> dict[str, Any]:
        return {**self.request.settings.get(self.request.reward, {}), **known}

    def _known_about(self, person: int) -> dict[str, Any]:
        """What the reward model gets besides this person's answers. None of those answers is in it."""
        match REWARDS[self.request.reward].needs:
            case "earlier":
                others = sorted(set(self.pair_people.tolist()) - {person})
                return {"earlier": [self.preferences(other)[:2] for other in others]}
            case "demonstrations":
                return {"demonstrations": self.demonstrations.get(person, [])}
        return {}

    def simulated_tpa(
        self, features: Floats, embeddings: Floats, fit: FitRewards | None, progress: Progress
    ) -> list[float]:
        """The TPA of each of the thesis's simulated rewards, on fresh pairs labelled without noise."""
        request, random = self.request, np.random.default_rng(self.request.seed)
        count = min(SIMULATED_QUERIES + _SIMULATED_TEST_PAIRS, comb(len(features), 2))
        people = [
            SimulatedPerson(features, "exact", seed=request.seed + each) for each in range(SIMULATED_REWARDS)
        ]
        pairs = [person.answer_preference(draw_queries(len(features), 2, count, random)) for person in people]
        train, test = np.split(np.array(pairs), [min(SIMULATED_QUERIES, count * 7 // 10)], axis=1)

        def fitted(batch: Ints, known: Mapping[str, Any], progress: Progress) -> list[Reward]:
            settings = self._reward_settings(known)
            return learning.fit_rewards(
                embeddings, batch, None, request.reward, request.seed, settings=settings, progress=progress
            )

        if fit:
            rewards = list(fit(train, np.zeros(train.shape[:2], bool)))
        elif needed := REWARDS[request.reward].needs:
            rewards = []
            for one, person in enumerate(people):
                known = {
                    "earlier": [(others, None) for others in np.delete(train, one, axis=0)],
                    "demonstrations": demonstrate(person, _SIMULATED_DEMONSTRATIONS, random),
                }
                rewards += fitted(train[[one]], {needed: known[needed]}, part_of(progress, one, len(people)))
        else:
            rewards = fitted(train, {}, progress)
        return [pair_accuracy(reward, embeddings, side) for reward, side in zip(rewards, test, strict=True)]


class _IndexReward:
    """An unfrozen reward, which embeds for itself. It is given pool indices in place of embeddings."""

    def __init__(self, pool: Pool, unfrozen: Any) -> None:
        self._pool, self._unfrozen = pool, unfrozen

    def score(self, embeddings: Any) -> Floats:
        indices, times = np.ravel(embeddings).astype(int), self._pool.times
        shown = [self._pool.trajectories[each] for each in indices]
        return np.asarray(self._unfrozen.score(shown, None if times is None else [times[i] for i in indices]))


def unfrozen_fit(
    pool: Pool, encoder: Encoder, request: Request, progress: Progress
) -> tuple[Floats, FitRewards]:
    """The "embeddings" and the `fit` with which a `Scorer` trains the encoder on under each reward."""
    from learning.rewards.unfrozen import fit_unfrozen  # imports torch

    def fit(pairs: Ints, ties: Bools) -> list[Reward]:
        given = pool.trajectories, pairs, ties, pool.times, request.seed
        tuned = fit_unfrozen(
            encoder, *given, settings=request.settings.get(request.reward), progress=progress
        )
        return [_IndexReward(pool, each) for each in tuned]

    return np.arange(len(pool), dtype=float)[:, None], fit
