"""Chooses the baselines' settings in Gridworld and Robosuite: `python -m tests.benchmarks.policy_baselines`.

Each is judged by its true FPE times APE, which favours it, on two seeds that no figure uses.
"""

import sys
from itertools import product

import numpy as np

from learning.evaluation import action_prediction_error, feature_prediction_error
from learning.experiments.fitting import fit_encoders
from learning.experiments.measurements import EncoderSpec
from learning.experiments.plan import make_plan
from learning.experiments.worlds import load_dataset
from learning.progress import unreported

SEEDS, ANSWERS = (100, 101), 1000


def grid(**values):
    values = {"input_scaling": ("none", "standardise")} | values
    return [dict(zip(values, each, strict=True)) for each in product(*values.values())]


# SIRL memorises its answers, so besides the first grid it gets lower rates and shorter training.
STANDARDISED, RATES, SHORT = {"input_scaling": ["standardise"]}, (0.0003, 0.001, 0.004), (200, 600)
TRIED = {
    "sirl": grid(margin=(0.1, 1, 10), learning_rate=RATES)
    + grid(**STANDARDISED, margin=(1, 10, 1000), learning_rate=[1e-4])
    + grid(**STANDARDISED, margin=[1000], learning_rate=[3e-5])
    + grid(**STANDARDISED, margin=[100], learning_rate=(1e-3, 3e-4, 1e-4, 3e-5, 1e-5))
    + grid(**STANDARDISED, margin=(10, 100), learning_rate=RATES, epochs=SHORT),
    "bc": grid(learning_rate=(*RATES, 0.01)) + grid(learning_rate=RATES, epochs=SHORT),
    "vae": grid(vae_learning_rate=(0.001, 0.01)),
    "random": grid(),
    "pca": grid(),
}


def errors(world, dataset, method, settings):
    plan = make_plan("thesis", worlds=[world], scale={"encoders": {method: settings}})
    encoders = fit_encoders(
        plan, dataset, [EncoderSpec(world, method, ANSWERS, seed) for seed in SEEDS], unreported
    )
    embedded = [encoder.embed(dataset.trajectories) for encoder in encoders]
    return (
        np.mean([feature_prediction_error(each, dataset.features) for each in embedded]),
        np.mean(
            [
                action_prediction_error(each, dataset.expert_actions, dataset.task.discrete)
                for each in embedded
            ]
        ),
    )


def main(world, *methods):
    dataset = load_dataset(world)
    for method in methods or TRIED:
        tried = TRIED[method]
        found = np.array([errors(world, dataset, method, settings) for settings in tried])
        for settings, (fpe, ape) in zip(tried, found, strict=True):
            best = " <- best" * bool(fpe * ape == found.prod(axis=1).min())
            print(f"{world} {method} {settings}: FPE {fpe:.5f}, APE {ape:.4f}{best}", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:2] or ("gridworld", "robosuite"):
        main(name, *sys.argv[2:])
