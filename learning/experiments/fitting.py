"""Training the encoders that differ only in their seed, as one batch where the method allows it."""

from collections.abc import Sequence

import numpy as np

from learning.encoders import Encoder, fit_encoder
from learning.encoders.recipe import DemonstrationSet, PreferenceSet
from learning.encoders.training_set import TrainingSet, as_training_set
from learning.experiments.answers import pretraining_preferences, seed_for, similarity_answers
from learning.experiments.measurements import EncoderSpec
from learning.experiments.plan import Plan, recipe_of
from learning.experiments.worlds import Dataset
from learning.policies.teaching import demonstrated_states
from learning.progress import Progress, part_of
from learning.trajectories import as_trajectories


def training_set(dataset: Dataset, spec: EncoderSpec) -> TrainingSet:
    """Spends the whole budget on the kind of answer that the method learns from."""
    recipe, pool, names = recipe_of(spec.method), dataset.trajectories, dataset.channel_names
    if not (recipe and recipe.uses_other_feedback):
        return as_training_set(pool, *similarity_answers(dataset, spec), None, names)
    data = as_training_set(pool, [], None, None, names)
    unasked = data.pool, data.triplets, data.people, data.channel_names
    if recipe.choosers:
        return PreferenceSet(*unasked, *pretraining_preferences(dataset, spec, recipe.choosers))
    task = dataset.task
    states = demonstrated_states(task, spec.budget, seed_for("teaching", spec.seed))
    return DemonstrationSet(*unasked, as_trajectories(states[:, None]), task.expert(states), task.discrete)


def fit_encoders(
    plan: Plan, dataset: Dataset, specs: Sequence[EncoderSpec], progress: Progress
) -> list[Encoder]:
    """Trains one encoder for each of `specs`, which must share their world, method and budget."""
    method, names = specs[0].method, dataset.channel_names
    settings = plan.encoder_settings(specs[0].world, method)
    seeds = [seed_for("encoder", spec.seed) for spec in specs]
    if recipe := recipe_of(method):
        data, rngs = [training_set(dataset, each) for each in specs], list(map(np.random.default_rng, seeds))
        networks, used = recipe.fit_together(data, settings, rngs, progress)
        return [Encoder(method, used, tuple(names), network) for network in networks]
    return [
        fit_encoder(
            dataset.trajectories,
            *similarity_answers(dataset, spec),
            channel_names=names,
            method=method,
            seed=seed,
            settings=settings,
            progress=part_of(progress, index, len(specs)),
        )
        for index, (spec, seed) in enumerate(zip(specs, seeds, strict=True))
    ]
