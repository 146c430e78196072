"""FPE and TPA of each method on each problem, against the targets."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.benchmarks.learner.fields import FIELDS
from tests.benchmarks.learner.problems import HELD_OUT, IN_A_STUDY, PROBLEMS
from tests.benchmarks.learner.tables import table
from tests.benchmarks.learner.trials import TRUE_FEATURES, Trial, result

SCALINGS = ("none", "standardise")
# A baseline runs at the settings with the lowest FPE on the first seed. sirl-fast gets no such help.
SWEEPS = {method: [{"input_scaling": scaling} for scaling in SCALINGS] for method in ("pca", "random")}
# The best of the margins 0.1, 1 and 10 and both scalings, at the thesis's steps and rate.
SIRL_MARGINS = {
    "grid": 1.0, "reach": 10.0, "panda": 10.0, "jaco-study": 1.0, "jaco-joints": 10.0, "two-hands": 10.0,
    "panda-mixed": 1.0,
}  # fmt: skip
SIRL_STANDARDISES = ("drone", "jaco-joints", "traffic")
SIRL_RATES = (0.004, 0.0004)
# A study gives `sirl` the same varying channels as these, and it makes no use of points.
SAME_FOR_SIRL = {
    "jaco-study in a study": "jaco-study",
    "jaco-full in a study": "jaco-full",
    "jaco-joints in a study": "jaco-study",
}
# Where sirl-fast finds the very features, its FPE is near zero and a ratio says nothing more.
LARGEST_RATIO = 100
COLUMNS = {
    "fast": ("sirl-fast", "typical"),
    "shuffled": ("sirl-fast-shuffled", "typical"),
    "pca": ("pca", "typical"),
    "random": ("random", "typical"),
    "true": (TRUE_FEATURES, "typical"),
    "one": ("sirl-fast", "one"),
    "clicker": ("sirl-fast", "clicker"),
    "fast-exact": ("sirl-fast", "exact"),
}


@dataclass(frozen=True)
class Score:
    fpes: np.ndarray  # one a seed
    tpa: float
    settings: dict

    @property
    def fpe(self) -> float:
        return float(self.fpes.mean())


def score(problem: str, method: str, crowd: str, seeds: int, data: Path, out: Path) -> Score:
    def run(seed, settings):
        return result(Trial(problem, method, crowd, seed, settings), data, out)

    best = min(SWEEPS.get(method, [{}]), key=lambda settings: run(0, settings)["fpe"])
    runs = [run(seed, best) for seed in range(seeds)]
    return Score(np.array([each["fpe"] for each in runs]), np.mean([each["tpa"] for each in runs]), best)


def tuned_sirl(problem: str, data: Path, out: Path) -> Score:
    """Its best run on the first seed: each rate at 300 and 1,000 steps, then 3,000 if more helped."""
    problem = SAME_FOR_SIRL.get(problem, problem)
    scaling = "standardise" if problem in SIRL_STANDARDISES else "none"
    fixed = {"margin": SIRL_MARGINS.get(problem, 0.1), "input_scaling": scaling}

    def run(steps, rate):
        settings = fixed | {"epochs": steps, "learning_rate": rate}
        return result(Trial(problem, "sirl", "typical", 0, settings), data, out)

    best = min(
        (run(steps, rate) for steps in (300, 1000) for rate in SIRL_RATES), key=lambda each: each["fpe"]
    )
    if best["settings"]["epochs"] == 1000:
        best = min(best, run(3000, best["settings"]["learning_rate"]), key=lambda each: each["fpe"])
    return Score(np.array([best["fpe"]]), best["tpa"], best["settings"])


def report(data: Path, out: Path, seeds: int) -> str:
    scores = {}
    for problem in PROBLEMS:
        row = {column: score(problem, *COLUMNS[column], seeds, data, out) for column in COLUMNS}
        scores[f"{problem} †" if problem in HELD_OUT else problem] = row | {
            "sirl": tuned_sirl(problem, data, out)
        }
    studies = []
    for problem in IN_A_STUDY:
        ours, thesis = score(problem, *COLUMNS["fast"], seeds, data, out), tuned_sirl(problem, data, out)
        studies.append([problem, _number(ours.fpe), _number(ours.fpes.max()), _number(thesis.fpe)])
    with_points = table(["FPE", "sirl-fast", "Worst seed", "sirl"], studies)
    return "\n\n".join(
        [_errors(scores), with_points, _accuracies(scores), _other_crowds(scores), "† held out"]
    )


def fields_report(data: Path, out: Path, seeds: int) -> str:
    columns, rows = ("fast-exact", "fast", "one", "shuffled"), []
    for problem in FIELDS:
        scores = [score(problem, *COLUMNS[column], seeds, data, out) for column in columns]
        rows.append([problem, *(_number(each.fpe) for each in scores), _number(scores[1].fpes.max())])
    return table(["FPE", "10 exact", "10 typical", "1 typical", "Shuffled", "10 typical, worst seed"], rows)


def _number(fpe: float) -> str:
    return f"{fpe:.5f}" if fpe >= 1e-5 else "< 0.00001"


def _errors(scores: dict[str, dict[str, Score]]) -> str:
    ratios = {name: min(LARGEST_RATIO, s["sirl"].fpe / s["fast"].fpe) for name, s in scores.items()}
    rows = [
        [
            name,
            _number(s["fast"].fpe),
            _number(s["fast"].fpes.max()),
            _number(s["sirl"].fpe),
            ", ".join(map(str, s["sirl"].settings.values())),
            f"{ratios[name]:.1f}" if ratios[name] < LARGEST_RATIO else f"> {LARGEST_RATIO}",
            *(_number(s[column].fpe) for column in ("shuffled", "pca", "random")),
        ]
        for name, s in scores.items()
    ]
    header = ["FPE", "sirl-fast", "Worst seed", "sirl", "Its settings", "Ratio", "Shuffled", "PCA", "Random"]
    logs = {name: np.log(ratio) for name, ratio in ratios.items()}
    held_out = [value for name, value in logs.items() if name.endswith("†")]
    return (
        f"{table(header, rows)}\n\nGeometric mean of the ratios, each capped at {LARGEST_RATIO}: "
        f"{np.exp(np.mean(list(logs.values()))):.1f}; held out {np.exp(np.mean(held_out)):.1f}."
    )


def _accuracies(scores: dict[str, dict[str, Score]]) -> str:
    columns = ("fast", "true", "sirl", "shuffled", "pca", "random")
    values = np.array([[s[column].tpa for column in columns] for s in scores.values()])
    named = zip([*scores, "Mean"], [*values, values.mean(axis=0)], strict=True)
    rows = [[name, *(f"{value:.3f}" for value in row)] for name, row in named]
    return table(["TPA", "sirl-fast", "True features", "sirl", "Shuffled", "PCA", "Random"], rows)


def _other_crowds(scores: dict[str, dict[str, Score]]) -> str:
    columns = ("one", "sirl", "clicker", "fast-exact", "pca")
    rows = [[name, *(_number(s[column].fpe) for column in columns)] for name, s in scores.items()]
    header = ["FPE", "sirl-fast, 1 person", "sirl, 10 people", "sirl-fast, 9 and a clicker"]
    return table([*header, "sirl-fast, exact", "PCA"], rows)
