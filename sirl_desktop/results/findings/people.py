"""Question 3: how do people differ, in what they attend to and in what they prefer?"""

from collections.abc import Sequence
from functools import cache
from typing import cast

import numpy as np
from pydantic import BaseModel

import learning
from learning.arrays import Bools, Floats, Ints
from learning.attention.choice_model import fit_parameters, log_gains, usual_parameters, weights_and_lapse
from learning.attention.descriptors import Measure, usual_measures
from learning.attention.selection import Attended, Selector
from learning.rewards.linear import LinearReward, preference_loss
from sirl_desktop.results.findings.attention import descriptor_weights
from sirl_desktop.results.fitting.scoring import Scorer
from sirl_desktop.results.training import Trainer

# Of the prior on a person's log weight, around the group's. Weights drawn from Dirichlet(1.5), which resemble
# those in public odd-one-out studies, spread about this much.
_PERSONAL_SPREAD = 0.9
_DECISIVE = float(np.log(100))  # held-out answers must be this much more likely, on the log scale


class Person(BaseModel):
    participant: str
    weights: dict[str, float] = {}  # by attended descriptor; they add up to 1
    lapse_rate: float | None = None  # the share of similarity answers that are guesses
    prefers: list[str] | None = None  # such as "higher", the strongest first; none without preferences


class People(BaseModel):
    differ: bool | None  # whether own weights predict held-out answers better; none where that cannot be told
    people: list[Person]


def find_people(
    trainer: Trainer, measures: Sequence[Measure], selector: Selector | None, found: list[Attended]
) -> People:
    scorer, differ = trainer.scorer, None
    people = [Person(participant=session.participant) for session in trainer.snapshot.answers.sessions]
    if selector and found:
        gain = sum(
            _fit_person(selector, found, scorer.triplet_people == each, people[each])
            for each in scorer.judges
        )
        differ = gain > _DECISIVE if len(found) > 1 and len(scorer.judges) > 1 else None
    plain = _preference_measures(measures, found)
    if plain and scorer.choosers:
        for person, wishes in zip(scorer.choosers, _preferences(scorer, found, plain), strict=True):
            people[person].prefers = wishes
    named = [
        each
        for each, session in zip(people, trainer.snapshot.answers.sessions, strict=True)
        if not session.is_pooled
    ]
    return People(differ=differ, people=named)


def _fit_person(selector: Selector, found: list[Attended], own: Bools, person: Person) -> float:
    """Fills in the person's weights and lapse rate.

    Returns how much better their own weights predict their held-out answers than the group's weights do,
    when both may be sharper or noisier for this person.
    """
    shared = selector.fit(selector.chosen)
    by_measure = dict(zip(sorted(selector.chosen), np.exp(shared[0, :-1]), strict=True))
    gaps = np.stack(
        [sum(by_measure[one] * selector.gaps[one][:, own] for one in each.members) for each in found]
    )
    counts = np.vstack([selector.training[:, own], np.ones(own.sum())])

    def held_out(parts: Floats) -> tuple[float, Floats]:
        batch = parts[None].astype(np.float32)
        parameters = fit_parameters(
            batch, counts, usual_parameters(np.ones((1, len(parts)))), _PERSONAL_SPREAD
        )
        return float((log_gains(batch, parameters[:-1]) * selector.testing[:, own]).sum()), parameters[-1]

    (personal, parameters), (common, _) = held_out(gaps), held_out(gaps.sum(axis=0, keepdims=True))
    factors, lapse = weights_and_lapse(parameters)
    weights = factors * descriptor_weights(selector, found, shared)[0]
    person.weights = {
        each.descriptor: float(share) for each, share in zip(found, weights / weights.sum(), strict=True)
    }
    person.lapse_rate = float(lapse)
    return personal - common


def _preference_measures(measures: Sequence[Measure], found: list[Attended]) -> list[Measure]:
    """One single number for each plain descriptor. An attended one is measured as it was found."""
    chosen = [measures[member] for each in found for member in each.members]
    return list(usual_measures([*chosen, *measures]).values())


def _preferences(scorer: Scorer, found: list[Attended], plain: list[Measure]) -> list[list[str]]:
    """The clear directions of each chooser's linear reward, at a false discovery rate of 5% over them all."""
    from scipy import stats

    values = np.hstack([each.standardised() for each in plain])
    attended = {each.descriptor for each in found}
    first = [column for column, each in enumerate(plain) if each.descriptor in attended] or list(
        range(len(plain))
    )
    tested = [_tested(values, first, *scorer.preferences(person)[:2]) for person in scorer.choosers]
    clear = iter(stats.false_discovery_control([p for own in tested for _, _, p in own]) <= 0.05)
    return [
        [plain[column].comparatives[int(weight > 0)] for column, weight, _ in own if next(clear)]
        for own in tested
    ]


def _tested(values: Floats, first: list[int], pairs: Ints, ties: Bools) -> list[tuple[int, float, float]]:
    """The columns of `values` (n, k) in one person's reward, the strongest first, with weight and p-value.

    What someone wants need not be what people attend to. So others join the `first` columns while they
    explain clearly more, or an attended descriptor would be named for one that merely goes with it.
    """
    from scipy.special import chdtrc

    @cache
    def fit(*columns: int) -> tuple[Floats, float]:
        """The weights and the deviance."""
        chosen = values[:, list(columns)]
        weights = (
            cast(LinearReward, learning.fit_reward(chosen, pairs, ties)).weights if columns else np.zeros(0)
        )
        margins = (chosen[pairs[:, 0]] - chosen[pairs[:, 1]]) @ weights
        return weights, 2 * float(preference_loss(margins, np.where(ties, 0.5, 1)))

    def p_value(fewer: Sequence[int], more: Sequence[int]) -> float:
        return float(chdtrc(len(more) - len(fewer), max(fit(*fewer)[1] - fit(*more)[1], 0)))

    columns, others = list(first), [each for each in range(values.shape[1]) if each not in first]
    tried = len(others)
    while others and p_value(columns, columns + others) <= 0.05:
        best = min(others, key=lambda each: fit(*columns, each)[1])
        if tried * p_value(columns, [*columns, best]) > 0.05:
            break
        columns.append(others.pop(others.index(best)))
    tests = []
    for column, weight in zip(columns, fit(*columns)[0], strict=True):
        p = p_value([each for each in columns if each != column], columns)
        tests.append((column, float(weight), p if column in first else min(tried * p, 1)))
    return sorted(tests, key=lambda test: -abs(test[1]))
