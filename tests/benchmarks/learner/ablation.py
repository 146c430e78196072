"""What each stage and move of sirl-fast earns: the results with one of them left out."""

from functools import partial
from pathlib import Path

import numpy as np

from learning.encoders.fast.fit import STAGES
from learning.encoders.fast.search.moves import MOVES
from tests.benchmarks.learner.ceilings import share
from tests.benchmarks.learner.tables import table
from tests.benchmarks.learner.trials import Trial, remembered, result
from tests.benchmarks.learner.unfamiliar import UNFAMILIAR
from tests.benchmarks.learner.unsuited import TUNING

PROBLEMS = ("grid", "drone-mixed", "reach", "items", "jaco-joints", "arm-corner", "thermostat", "docks")
SEEDS = 2
FLOOR = 1e-4  # Below this FPE a feature has been found, and a ratio says nothing more.
# `PROBLEMS` name no points and the unsuited people's do, so some parts can matter to only one of the two.
NEED_POINTS = ("coincidences", "thresholds", "second search", "open view", "add view")
NEED_NO_POINTS = ("sampling", "add block", "learn signal", "open learned length")


def report(data: Path, out: Path) -> str:
    unsuited, parts = [*TUNING, *UNFAMILIAR], [*STAGES, *MOVES]

    def error(problem, without):
        settings = {"without": without} if without else {}
        trials = [Trial(problem, "sirl-fast", "typical", seed, settings) for seed in range(SEEDS)]
        return np.mean([result(trial, data, out)["fpe"] for trial in trials]) + FLOOR

    def ceilings(without, count):
        def one(name):
            path = out / "ablation" / f"{name}_{count}_{'_'.join(without)}.json"
            return remembered(path, partial(share, name, data, 0, count, settings={"without": without}))

        return np.array([one(name) for name in unsuited])

    # A problem is loaded once for all of its fits.
    ratios = [
        {part: error(problem, [part]) / error(problem, []) for part in parts if part not in NEED_POINTS}
        for problem in PROBLEMS
    ]
    rows = []
    for part in parts:
        row = [part, *[""] * 5]
        if part not in NEED_POINTS:
            own = np.array([each[part] for each in ratios])
            row[1:3] = f"{np.exp(np.log(own).mean()):.2f}", f"{own.max():.1f} on {PROBLEMS[own.argmax()]}"
        if part not in NEED_NO_POINTS:
            if part in STAGES:
                row[3] = f"{np.mean(ceilings([part], 100) - ceilings([], 100)):+.3f}"
            change = ceilings([part], 1000) - ceilings([], 1000)
            row[4:] = f"{change.mean():+.3f}", f"{change.min():+.2f} on {unsuited[change.argmin()]}"
        rows.append(row)
    return table(["Left out", "FPE ratio", "Worst", "Ceiling, 100", "Ceiling, 1,000", "Worst"], rows)
