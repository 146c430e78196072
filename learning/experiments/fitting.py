"""Training the encoders that differ only in their seed, as one batch where the method allows it."""

from collections.abc import Sequence

import numpy as np

from learning.encoders import Encoder, fit_encoder
from learning.encoders.recipe import DemonstrationSet, PreferenceSet
from learning.encoders.training_set import TrainingSet, as_training_set
from learning.experiments.answers import pretraining_preferences, seed_for, similarity_answers
from learning.experiments.measurements import Source
from learning.experiments.plan import Plan, recipe_of
from learning.experiments.worlds import Arena
from learning.policies.teaching import demonstrated_states
from learning.progress import Progress, part_of
from learning.trajectories import as_trajectories


def training_set(arena: Arena, source: Source) -> TrainingSet:
    """The budget is spent on one kind of answer alone."""
    recipe, pool, names = recipe_of(source.method), arena.trajectories, arena.channel_names
    if not (recipe and recipe.uses_other_feedback):
        return as_training_set(pool, *similarity_answers(arena, source), None, names)
    data = as_training_set(pool, [], None, None, names)
    unasked = data.pool, data.triplets, data.people, data.channel_names
    if recipe.choosers:
        return PreferenceSet(*unasked, *pretraining_preferences(arena, source, recipe.choosers))
    task = arena.task
    states = demonstrated_states(task, source.budget, seed_for("teaching", source.seed))
    return DemonstrationSet(*unasked, as_trajectories(states[:, None]), task.expert(states), task.discrete)


def fit_sources(plan: Plan, arena: Arena, sources: Sequence[Source], progress: Progress) -> list[Encoder]:
    """`sources` share their world and method, and have equally many answers."""
    method, names = sources[0].method, arena.channel_names
    settings = plan.encoder_settings(sources[0].world, method)
    seeds = [seed_for("encoder", source.seed) for source in sources]
    if recipe := recipe_of(method):
        data, rngs = [training_set(arena, each) for each in sources], list(map(np.random.default_rng, seeds))
        networks, used = recipe.fit_together(data, settings, rngs, progress)
        return [Encoder(method, used, tuple(names), network) for network in networks]
    return [
        fit_encoder(
            arena.trajectories,
            *similarity_answers(arena, source),
            channel_names=names,
            method=method,
            seed=seed,
            settings=settings,
            progress=part_of(progress, index, len(sources)),
        )
        for index, (source, seed) in enumerate(zip(sources, seeds, strict=True))
    ]
