"""A study's pool and answers, ready for fitting and scoring. True features go to scoring alone."""

from collections.abc import Collection, Mapping
from functools import partial
from math import comb
from typing import Any, NamedTuple

import numpy as np

import learning
from learning.arrays import Bools, Floats, Ints
from learning.encoders import Encoder
from learning.evaluation import (
    MIN_PREFERENCES,
    feature_prediction_error,
    pair_accuracy,
    triplet_accuracy,
)
from learning.evaluation.splits import preference_splits
from learning.people import SimulatedPerson
from learning.people.demonstrator import demonstrate
from learning.progress import Progress, unreported
from learning.queries.uniform import draw_queries
from learning.rewards import Reward
from learning.worlds.pool import Pool
from sirl_desktop.results.fitting import Fit, FitOrder, Inputs, fit_here
from sirl_desktop.results.knowledge import needs
from sirl_desktop.results.request import Request
from sirl_desktop.study.answers import AnswerSet

SIMULATED_REWARDS, SIMULATED_QUERIES = 10, 70  # thesis 6.1
SIMULATED_DEMONSTRATIONS = 5


class Fitted(NamedTuple):
    encoder: Encoder
    embeddings: Floats  # (n, dimensions) of the whole pool


class Bench:
    """People are numbered by their place in `answers.sessions`."""

    def __init__(self, pool: Pool, answers: AnswerSet, request: Request) -> None:
        self.pool, self.answers, self.request = pool, answers, request
        self.demonstrations: Mapping[str, list[int]] = {}  # by session UUID, for the rewards that need them
        self._inputs = Inputs.of(pool)
        self._trajectories, self._times, _ = self._inputs
        self._judges, self._choosers = answers.people("similarity"), answers.people("preference")
        self._scorable = answers.scorable("preference")
        self.judges: list[int] = np.unique(self._judges).tolist()  # who gave similarity answers
        self.choosers = [  # who gave enough preferences for a TPA
            person
            for person in range(len(answers.sessions))
            if self._testable(person).sum() >= MIN_PREFERENCES
        ]

    def fit(
        self,
        method: str,
        people: Collection[int] | None = None,
        progress: Progress | None = None,
        seed: int | None = None,
        using: Fit | None = None,
    ) -> Fitted:
        """Trains on the similarity answers of `people`, by default everyone."""
        rows = np.isin(self._judges, self.judges if people is None else list(people))
        seed, settings = self.request.seed if seed is None else seed, self.request.settings.get(method)
        order = FitOrder(method, self.answers.triplets[rows], self._judges[rows], seed, settings)
        encoder = (using or partial(fit_here, self._inputs))(order, progress or unreported)
        return Fitted(encoder, encoder.embed(self._trajectories, self._times))

    def fpe(self, embeddings: Floats, feature: int | None = None) -> float | None:
        if self.pool.features is None:
            return None
        features = self.pool.features if feature is None else self.pool.features[:, [feature]]
        return feature_prediction_error(embeddings, features, self.request.seed)

    def preferences(self, person: int) -> tuple[Ints, Bools]:
        """Pairs and ties."""
        rows = self._rows(person)
        return self.answers.pairs[rows], self.answers.ties[rows]

    def _rows(self, person: int) -> Ints:
        """A pair that was shown twice counts once, or it could be in both splits."""
        rows = np.flatnonzero(self._choosers == person)
        first = np.unique(np.sort(self.answers.pairs[rows], axis=1), axis=0, return_index=True)[1]
        return rows[np.sort(first)]

    def _testable(self, person: int) -> Bools:
        return (self._scorable & ~self.answers.ties)[self._rows(person)]

    def tpa(self, fitted: Fitted, person: int, progress: Progress | None = None) -> float:
        """Over 70/30 splits of one person's preferences, scored on their labels of random queries."""
        pairs, ties = self.preferences(person)
        train, test = preference_splits(self._testable(person), self.request.split_count, self.request.seed)
        known = self._known_about(person)
        return float(
            np.mean(self._accuracies(fitted, pairs[train], ties[train], pairs[test], progress, known))
        )

    def _known_about(self, person: int) -> dict[str, Any]:
        """Each person in turn is the newcomer, so none of their own answers is in here."""
        match needs(self.request.reward):
            case "earlier":
                others = set(self._choosers.tolist()) - {person}
                return {"earlier": [self.preferences(other) for other in sorted(others)]}
            case "demonstrations":
                return {"demonstrations": self.demonstrations.get(self.answers.sessions[person].uuid, [])}
        return {}

    def _accuracies(
        self,
        fitted: Fitted,
        train: Ints,
        ties: Bools | None,
        test: Ints,
        progress: Progress | None,
        known: Mapping[str, Any],
    ) -> list[float]:
        """Fits a reward to each (m, 2) of `train`, and scores it on the matching pairs of `test`."""
        request, settings = self.request, {**self.request.settings.get(self.request.reward, {}), **known}
        if fitted.encoder.method in request.unfrozen:
            from learning.rewards.unfrozen import fit_unfrozen  # imports torch

            pool = self._trajectories, train, ties, self._times
            tuned = fit_unfrozen(fitted.encoder, *pool, request.seed, settings=settings, progress=progress)
            return [
                self._tuned_accuracy(each.reward, each.encoder, pairs)
                for each, pairs in zip(tuned, test, strict=True)
            ]
        rewards = learning.fit_rewards(
            fitted.embeddings,
            train,
            ties,
            request.reward,
            request.seed,
            settings=settings,
            progress=progress,
        )
        return [
            pair_accuracy(each, fitted.embeddings, pairs) for each, pairs in zip(rewards, test, strict=True)
        ]

    def _tuned_accuracy(self, reward: Reward, encoder: Encoder, pairs: Ints) -> float:
        """Embeds only what the pairs show."""
        shown, places = np.unique(pairs, return_inverse=True)
        times = None if self._times is None else [self._times[each] for each in shown]
        embeddings = encoder.embed([self._trajectories[each] for each in shown], times)
        return pair_accuracy(reward, embeddings, places.reshape(pairs.shape))

    def simulated_tpa(self, fitted: Fitted, progress: Progress) -> list[float]:
        """For each of chapter 6's simulated rewards, scored on fresh pairs labelled without noise."""
        if self.pool.features is None:
            return []
        random, size, seed = np.random.default_rng(self.request.seed), len(self.pool), self.request.seed
        count = min(SIMULATED_QUERIES + 500, comb(size, 2))
        people = [
            SimulatedPerson(self.pool.features, "exact", seed=seed + each)
            for each in range(SIMULATED_REWARDS)
        ]
        pairs = np.array(
            [person.answer_preference(draw_queries(size, 2, count, random)) for person in people]
        )
        train, test = np.split(pairs, [min(SIMULATED_QUERIES, count * 7 // 10)], axis=1)
        if not (needed := needs(self.request.reward)):
            return self._accuracies(fitted, train, None, test, progress, {})
        scores = []
        for one, person in enumerate(people):
            known = {
                "earlier": [(others, None) for others in np.delete(train, one, axis=0)],
                "demonstrations": demonstrate(person, SIMULATED_DEMONSTRATIONS, random),
            }
            scores += self._accuracies(fitted, train[[one]], None, test[[one]], None, {needed: known[needed]})
            progress((one + 1) / len(people))
        return scores

    def triplet_accuracies(self, embeddings: Floats, trained_on: Collection[int]) -> dict[int, float]:
        """For each person outside the training set, on the random triplets that nobody in it was shown."""
        triplets, training = self.answers.triplets, np.isin(self._judges, list(trained_on))
        query = np.unique(np.sort(triplets, axis=1), axis=0, return_inverse=True)[1]
        fresh = ~np.isin(query, query[training]) & self.answers.scorable("similarity")
        return {
            person: triplet_accuracy(embeddings, triplets[fresh & (self._judges == person)])
            for person in np.unique(self._judges[fresh]).tolist()
        }
