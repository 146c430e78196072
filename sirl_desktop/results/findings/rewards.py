"""Question 4: did the similarity answers help to learn rewards?"""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from learning.encoders import DEFAULT_ENCODER
from learning.rewards import DEFAULT_REWARD
from sirl_desktop.results.fitting.executor import Run
from sirl_desktop.results.statistics import FEWEST_FOR_TESTS, Estimate, mean_estimate, paired_tests
from sirl_desktop.results.training import Trainer

_FIRST_SHUFFLES = 5  # drawn first, since they often settle that the answers do not help


class Help(BaseModel):
    helps: bool | None  # none where too few people gave preferences
    tpa: list[float]  # by person
    shuffled_tpa: list[float] = []  # by person, averaged over the shuffles
    shuffles: list[float] = []  # by shuffle, averaged over people
    gain: Estimate | None = None  # over the shuffles; 95% over people
    permutation_p: float | None = None
    people_p: float | None = None  # two-sided


def find_help(trainer: Trainer, pattern: bool | None, span: tuple[float, float]) -> Help:
    """The answers help if they beat their shuffles, and if the gain also holds over people.

    Neither test is enough alone. Shuffles can give nearly the same embedding each time, so that any
    difference, even from noise in the preferences, would beat them all.
    """
    request, people = trainer.request, trainer.scorer.choosers
    scorer, whole = trainer.scorer, trainer.trained[DEFAULT_ENCODER].whole
    if request.reward != DEFAULT_REWARD or DEFAULT_ENCODER in request.unfrozen:
        planned = request.model_copy(update={"reward": DEFAULT_REWARD, "splits": None, "unfrozen": ()})
        scorer = replace(scorer, request=planned)
        again = Run(scorer, DEFAULT_ENCODER, "Fitting rewards", people=people, known=whole.fit)
        [whole] = trainer.executor.scores([again], (span[0], span[0]))
    own = list(whole.tpa.values())
    if pattern is None or len(people) < FEWEST_FOR_TESTS:
        return Help(helps=None, tpa=own)
    if not pattern:
        return Help(helps=False, tpa=own)

    seeds = np.random.default_rng(request.seed).integers(2**31, size=request.shuffles).tolist()
    runs = [
        Run(scorer, DEFAULT_ENCODER, "Training on shuffled answers", people=people, shuffle=each)
        for each in seeds
    ]
    middle = span[0] + (span[1] - span[0]) * _FIRST_SHUFFLES / len(runs)
    shuffled: list[list[float]] = []
    for part, within in (
        (runs[:_FIRST_SHUFFLES], (span[0], middle)),
        (runs[_FIRST_SHUFFLES:], (middle, span[1])),
    ):
        shuffled += [list(each.tpa.values()) for each in trainer.executor.scores(part, within)]
        as_good = int(np.sum(np.mean(shuffled, axis=1) >= np.mean(own)))
        if (1 + as_good) / (1 + len(runs)) > 0.05:
            break
    usual = np.mean(shuffled, axis=0).tolist()
    permutation_p, people_p = (1 + as_good) / (1 + len(shuffled)), paired_tests(own, usual).paired_t_p
    gain = mean_estimate(np.subtract(own, usual).tolist())
    return Help(
        helps=permutation_p <= 0.05 and gain.bounds[0] > 0,
        tpa=own,
        shuffled_tpa=usual,
        shuffles=np.mean(shuffled, axis=1).tolist(),
        gain=gain,
        permutation_p=permutation_p,
        people_p=people_p,
    )
