"""Batches against a plain loop over the same GridRobot networks: processor time, and results.

    python -m tests.benchmarks.batched_networks

The loop is ordinary PyTorch with the fused Adam, its fastest. Both ways start from the same weights and
see the same minibatches. It takes about three minutes, on one core.
"""

import time
from dataclasses import replace
from itertools import chain, count, islice

import numpy as np
import torch

from learning.encoders.network import NetworkSettings, untrained_network
from learning.encoders.sirl import SirlSettings, similarity_loss
from learning.evaluation import feature_prediction_error
from learning.experiments.answers import seed_for, unseen_rewards
from learning.experiments.fitting import fit_encoders, training_set
from learning.experiments.measurements import Measurement
from learning.experiments.measures import MEASURES, TrainedEncoder
from learning.experiments.plan import make_plan
from learning.experiments.scales import fastest_precision
from learning.experiments.worlds import load_dataset
from learning.layers import random_layers
from learning.progress import unreported
from learning.rewards.network import RewardNetworkSettings, preference_loss

AMOUNTS = (10, 50, 90, 150, 190)  # their minibatches are on average as large as those of Fig. 5.3's ten
DATASET = load_dataset("gridrobot")
INPUTS = torch.tensor(DATASET.trajectories[:, 0])


def perceptron(layers):
    modules = []
    for weights, biases in layers:
        linear = torch.nn.Linear(*weights.shape)
        linear.load_state_dict({"weight": torch.tensor(weights.T), "bias": torch.tensor(biases)})
        modules += [linear, torch.nn.ReLU()]
    return torch.nn.Sequential(*modules[:-1])


def descend(network, inputs, queries, loss, settings, rng, precision, decay=1.0):
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
    passes = (torch.tensor(rng.permutation(queries)).split(settings.batch_size) for _ in count())
    torch.set_flush_denormal(True)
    for minibatch in islice(chain.from_iterable(passes), settings.epochs):
        with torch.autocast("cpu", enabled=precision == "bfloat16"):
            outputs = network(inputs[minibatch])
        optimiser.zero_grad()
        loss(outputs.float()).backward()
        optimiser.step()
        optimiser.param_groups[0]["lr"] *= decay
    with torch.no_grad():
        return network(inputs).numpy()


def looped_rewards(trained, measurement):
    scale, seed = trained.scale, measurement.spec.seed
    settings = RewardNetworkSettings(**scale.model_dump(include={"l2_weight"}), epochs=scale.reward_epochs)
    inputs = torch.tensor(trained.embeddings, dtype=torch.float32) if measurement.frozen else INPUTS
    rngs = np.random.default_rng(seed_for("reward", seed)).spawn(scale.rewards)

    def loss(rewards):
        return preference_loss(rewards[..., 0], torch.ones(len(rewards)), settings.l2_weight)

    for train, test, rng in zip(
        *unseen_rewards(DATASET, seed, scale.rewards, measurement.amount), rngs, strict=True
    ):
        network = perceptron(random_layers([6, scale.hidden_units, scale.hidden_units, 1], rng))
        if not measurement.frozen:
            network = torch.nn.Sequential(perceptron(trained.encoder.model.layers), network)
        scores = descend(network, inputs, train, loss, settings, rng, scale.precision)
        yield np.mean(np.sign(scores[test[:, 0]] - scores[test[:, 1]]) + 1) / 2


def looped_encoders(plan, specs):
    settings, scale = SirlSettings(), plan.scales["gridrobot"]
    for spec in specs:
        data, rng = training_set(DATASET, spec), np.random.default_rng(seed_for("encoder", spec.seed))
        start = untrained_network(data.pool, NetworkSettings(hidden_units=scale.hidden_units), rng)[0]
        arguments = (data.triplets, lambda shown: similarity_loss(shown, settings.margin), settings, rng)
        yield descend(perceptron(start.layers), INPUTS, *arguments, scale.precision, settings.decay)


def kinds_of_work(precision):
    """By name, the looped and the batched way to the same list of scores."""
    plan = make_plan("thesis", worlds=["gridrobot"], scale={"precision": precision})
    specs, scale = plan.specs("gridrobot", "sirl", 1000), plan.scales["gridrobot"]

    def rewards(method, frozen):
        spec = replace(specs[0], method=method)
        encoder = fit_encoders(
            make_plan("thesis", scale={"precision": "float32"}), DATASET, [spec], unreported
        )[0]
        trained, measurements = (
            TrainedEncoder(DATASET, scale, encoder),
            [Measurement(spec, "tpa", m, frozen) for m in AMOUNTS],
        )
        for measurement in measurements:
            unseen_rewards(DATASET, spec.seed, scale.rewards, measurement.amount)  # answering is not timed
        return (
            lambda: [value for measurement in measurements for value in looped_rewards(trained, measurement)],
            lambda: [
                value
                for measurement in measurements
                for value in MEASURES["tpa"].take(trained, measurement, unreported)
            ],
        )

    def fpe(embeddings):
        return [feature_prediction_error(each, DATASET.features) for each in embeddings]

    return {
        "rewards on frozen SIRL, TPA": rewards("sirl", True),
        "rewards on unfrozen Random, TPA": rewards("random", False),
        "SIRL encoders, FPE": (
            lambda: fpe(looped_encoders(plan, specs)),
            lambda: fpe(
                e.embed(DATASET.trajectories) for e in fit_encoders(plan, DATASET, specs, unreported)
            ),
        ),
    }


def main():
    torch.set_num_threads(1)
    plain, totals = {}, {}
    for precision in dict.fromkeys(("float32", fastest_precision())):
        for name, ways in kinds_of_work(precision).items():
            for way, work in zip(("loop", "batch"), ways, strict=True):
                start = time.process_time()
                scores = np.array(work())
                seconds = time.process_time() - start
                totals[way, precision] = totals.get((way, precision), 0) + seconds
                plain_seconds, plain_scores = plain.setdefault(name, (seconds, scores))
                change = scores - plain_scores
                print(
                    f"{len(scores):3} {name:32} {way:5} {precision:8} {seconds:5.1f} s "
                    f"{plain_seconds / seconds:4.1f}x  mean {scores.mean():.4f}  against the loop "
                    f"{change.mean():+.4f} ± {change.std(ddof=1) / np.sqrt(len(change)):.4f}",
                    flush=True,
                )
    for (way, precision), seconds in totals.items():
        print(f"all, {way:5} {precision:8} {seconds:5.1f} s {totals['loop', 'float32'] / seconds:4.1f}x")


if __name__ == "__main__":
    main()
