"""Choosing the descriptors that predict held-out similarity answers beyond each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learning.arrays import Bools, Floats, Ints
from learning.attention.choice_model import fit_parameters, log_gains, squared_gaps, usual_parameters
from learning.attention.descriptors import Measure, Precedence
from learning.checks import seeded
from learning.evaluation.splits import similarity_folds

_FOLDS = 5
_MOST_CHOSEN = 8
_SHORTLIST = 3  # of the measures that fit best, so many are then tested on held-out answers
_MOST_SCREENED = 3000  # answers, in ranking the measures for that shortlist
_PRIOR_SPREAD = 2.5  # of a log weight; so wide that the answers decide
# A measure is never quite what people went by, and others soak up a little of the difference.
_LEAST_SHARE = 0.03
# Correlations between two measures' distances. For Gaussian measures they are about the square of r.
_RELATED, _ALIKE, _EQUIVALENT = 0.5, 0.8, 0.95
Chosen = frozenset[int]  # places in the list of measures


@dataclass(frozen=True, eq=False)
class Attended:
    """A descriptor that was found."""

    descriptor: str
    members: list[int]  # its chosen measures, the weightiest first
    gains: Floats  # (m,) what it adds to the held-out log-likelihood of each answer
    leads: Floats  # (rivals, m) likewise, over each other descriptor that was tried in its place
    confounded_with: list[str]  # descriptors that this pool and these answers cannot tell from it


class Selector:
    """`triplets` (m, 3) have the odd one last. All are trained on; only the `scorable` (m,) are tested on."""

    def __init__(self, measures: Sequence[Measure], triplets: Ints, scorable: Bools, seed: int = 0) -> None:
        self.measures = measures
        self.gaps = np.stack([squared_gaps(each.standardised(), triplets) for each in measures])
        folds = similarity_folds(triplets, np.zeros(len(triplets), int), scorable, _FOLDS, seed)
        self.training = np.zeros((len(folds), len(triplets)))
        self.testing = np.zeros_like(self.training)
        for number, fold in enumerate(folds):
            self.training[number, fold.train] = self.testing[number, fold.test] = 1
        self._screened = np.sort(seeded(seed).permutation(len(triplets))[:_MOST_SCREENED])
        self._held_out: dict[Chosen, Floats] = {frozenset(): np.zeros(len(triplets))}
        self._ranked: dict[Chosen, list[int]] = {}

    def fit(self, chosen: Chosen, counts: Floats | None = None) -> Floats:
        """(b, len(chosen) + 1) parameters of the sorted measures, from `counts` (b, m) or all answers."""
        counts = np.ones((1, self.gaps.shape[-1])) if counts is None else counts
        start = usual_parameters(np.full((1, len(chosen)), 4 / len(chosen)))
        return fit_parameters(self.gaps[None, sorted(chosen)], counts, start, _PRIOR_SPREAD)

    def held_out(self, chosen: Chosen) -> Floats:
        """(m,) each tested answer's log-likelihood over guessing, when fitted without its triplet."""
        if chosen not in self._held_out:
            gains = log_gains(self.gaps[None, sorted(chosen)], self.fit(chosen, self.training))
            self._held_out[chosen] = (gains * self.testing).sum(axis=0)
        return self._held_out[chosen]

    def score(self, chosen: Chosen) -> float:
        return float(self.held_out(chosen).sum())

    def margin(self, chosen: Chosen) -> float:
        """The least gain that counts: answers must become 20 times as likely for each measure on offer."""
        return max(float(np.log(20 * len(self.measures))), _LEAST_SHARE * self.score(chosen))

    def _ranking(self, base: Chosen) -> list[int]:
        """The other measures, by how well each fits beside `base`, whose weights keep their ratios."""
        if base not in self._ranked:
            others = [each for each in range(len(self.measures)) if each not in base]
            gaps = self.gaps[others][:, None, :, self._screened]
            if base:
                weights = np.exp(self.fit(base)[0, :-1]).astype(np.float32)
                summed = np.tensordot(weights, self.gaps[sorted(base)][..., self._screened], 1)
                gaps = np.concatenate([gaps, np.broadcast_to(summed, gaps.shape)], axis=1)
            start = usual_parameters(np.ones((1, gaps.shape[1])))
            fits = np.zeros(0)
            if others:
                parameters = fit_parameters(gaps, np.ones((1, len(self._screened))), start, _PRIOR_SPREAD)
                fits = log_gains(gaps, parameters).sum(axis=1)
            self._ranked[base] = [others[each] for each in np.argsort(-fits, kind="stable")]
        return self._ranked[base]

    def _best_addition(self, base: Chosen, offered: Chosen) -> Chosen:
        shortlist = [each for each in self._ranking(base) if each in offered][:_SHORTLIST]
        return max((base | {each} for each in shortlist), key=self.score, default=base)

    def _without(self, chosen: Chosen, descriptor: str) -> Chosen:
        return frozenset(each for each in chosen if self.measures[each].descriptor != descriptor)

    def _pruned(self, chosen: Chosen) -> Chosen:
        while chosen:
            rest = max((chosen - {each} for each in sorted(chosen)), key=self.score)
            if self.score(chosen) - self.score(rest) >= self.margin(chosen):
                break
            chosen = rest
        return chosen

    def _improved(self, chosen: Chosen, offered: Chosen) -> Chosen:
        """Adds, swaps and drops measures while that predicts held-out answers better."""
        tried = set[Chosen]()
        while chosen not in tried:
            tried.add(chosen)
            grown = self._best_addition(chosen, offered) if len(chosen) < _MOST_CHOSEN else chosen
            if self.score(grown) - self.score(chosen) < self.margin(grown):
                swaps = [self._best_addition(chosen - {each}, offered) for each in sorted(chosen)]
                grown = max([chosen, *swaps], key=self.score)
            chosen = self._pruned(grown)
        return chosen

    @cached_property
    def chosen(self) -> Chosen:
        """Plain measures are tried first, because an overall shape can stand in for several of them."""
        if not len(self.training):
            return Chosen()
        everything = Chosen(range(len(self.measures)))
        plain = Chosen(each for each in everything if self.measures[each].precedence != Precedence.GENERAL)
        chosen = self._improved(Chosen(), plain)
        general = self._improved(chosen, everything)
        if self.score(general) - self.score(chosen) >= self.margin(general):
            chosen = general
        for each in sorted(chosen):
            chosen = chosen - {each} | {self._plainest(chosen, each)}
        return chosen

    def _correlation(self, one: int, other: int) -> float:
        """Between two measures' distances; 0 where one is the same in every triplet shown."""
        first, second = (each - each.mean() for each in np.sqrt(self.gaps[[one, other]]).reshape(2, -1))
        return float(first @ second / max(float(np.linalg.norm(first) * np.linalg.norm(second)), 1e-12))

    def _stands_in(self, chosen: Chosen, member: int, other: int, least_correlation: float) -> bool:
        """Whether `other` is nearly the same measure as `member`, or is like it and predicts as well."""
        correlation = self._correlation(member, other)
        if other in chosen or correlation < least_correlation:
            return False
        loss = self.score(chosen) - self.score(chosen - {member} | {other})
        return correlation >= _EQUIVALENT or loss < np.log(20)

    def _plainest(self, chosen: Chosen, member: int) -> int:
        """The measure whose name to use for a chosen one: the researcher's own, or else a plain one."""
        rivals = [
            other
            for other, measure in enumerate(self.measures)
            if measure.precedence < self.measures[member].precedence
            and self._stands_in(chosen, member, other, _ALIKE)
        ]
        return min(
            rivals,
            key=lambda other: (self.measures[other].precedence, -self._correlation(member, other)),
            default=member,
        )

    def embedding(self) -> Floats:
        """(n, k) the chosen measures side by side, weighted so that distances are the model's."""
        columns = [np.zeros((len(self.measures[0].values), 1))]
        for member, weight in self._weights().items():
            columns.append(self.measures[member].standardised() * np.sqrt(weight / 2))
        return np.hstack(columns)

    def _weights(self) -> dict[int, float]:
        order = sorted(self.chosen)
        return dict(zip(order, np.exp(self.fit(self.chosen)[0, :-1]), strict=True)) if order else {}

    def attended(self) -> list[Attended]:
        """The descriptors of the chosen measures, the weightiest first."""
        chosen, found = self.chosen, list[Attended]()
        weights = self._weights()
        for descriptor in dict.fromkeys(self.measures[each].descriptor for each in sorted(chosen)):
            rest = self._without(chosen, descriptor)
            members = sorted(chosen - rest, key=lambda each: -weights[each])
            named = {self.measures[each].descriptor for each in chosen}
            others = [
                each
                for each in self._ranking(chosen - {members[0]})
                if self.measures[each].descriptor not in named
            ]
            twins = [each for each in others if self._stands_in(chosen, members[0], each, _RELATED)]
            # Where the pool cannot tell two apart, it says nothing against one that the other does as well.
            rivals = [each for each in others if each not in twins][:_SHORTLIST]
            leads = [self.held_out(chosen) - self.held_out(rest | {each}) for each in rivals]
            found.append(
                Attended(
                    descriptor,
                    members,
                    self.held_out(chosen) - self.held_out(rest),
                    np.reshape(leads, (len(rivals), self.gaps.shape[-1])),
                    list(dict.fromkeys(self.measures[each].descriptor for each in twins)),
                )
            )
        return sorted(found, key=lambda each: -sum(weights[member] for member in each.members))

    def survival(self, attended: Attended, people: Ints, resamples: int = 1000) -> float:
        """How often a descriptor still earns its place when `people` (m,) are drawn with replacement.

        The held-out log-likelihoods are resampled, and nothing is fitted again (Kishino et al. 1990).
        """
        person = np.unique(people, return_inverse=True)[1]
        count = person.max() + 1
        draws = seeded(0).multinomial(count, np.full(count, 1 / count), resamples)
        totals = np.array([draws @ np.bincount(person, each) for each in (attended.gains, *attended.leads)])
        return float(np.mean((totals[0] >= self.margin(self.chosen)) & (totals[1:] > 0).all(axis=0)))
