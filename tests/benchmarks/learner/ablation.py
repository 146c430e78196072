"""What each stage and move of sirl-fast earns: the results with one of them left out."""

from functools import partial
from pathlib import Path

import numpy as np

from learning.encoders.fast.fit import STAGES
from learning.encoders.fast.search.moves import MOVES
from tests.benchmarks.learner.ceilings import share
from tests.benchmarks.learner.tables import table
from tests.benchmarks.learner.trials import Trial, remembered, result
from tests.benchmarks.learner.unsuited import TUNING

PROBLEMS = ("grid", "drone-mixed", "reach", "items", "jaco-joints", "arm-corner", "thermostat", "docks")
SEEDS = 2
FLOOR = 1e-4  # Below this FPE a feature has been found, and a ratio says nothing more.


def report(data: Path, out: Path) -> str:
    def errors(problem, without):
        settings = {"without": without} if without else {}
        trials = [Trial(problem, "sirl-fast", "typical", seed, settings) for seed in range(SEEDS)]
        return np.mean([result(trial, data, out)["fpe"] for trial in trials]) + FLOOR

    def ceiling(without, count):
        def one(name):
            path = out / "ablation" / f"{name}_{count}_{'_'.join(without)}.json"
            return remembered(path, partial(share, name, data, 0, count, settings={"without": without}))

        return f"{np.mean([one(name) for name in TUNING]):.3f}"

    omissions = [[], *([name] for name in (*STAGES, *MOVES))]
    fpes = np.array([[errors(problem, without) for without in omissions] for problem in PROBLEMS])
    rows = []
    for without, ratios in zip(omissions, (fpes / fpes[:, :1]).T, strict=True):
        is_move = bool(without) and without[0] in MOVES
        worst = f"{ratios.max():.1f} on {PROBLEMS[ratios.argmax()]}" if without else ""
        shares = ["" if is_move else ceiling(without, count) for count in (100, 1000)]
        rows.append([" ".join(without) or "nothing", f"{np.exp(np.log(ratios).mean()):.2f}", worst, *shares])
    return table(["Left out", "FPE ratio", "Worst ratio", "Ceiling, 100", "Ceiling, 1,000"], rows)
