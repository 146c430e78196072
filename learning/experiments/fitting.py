"""Training the encoders that differ only in their seed, as one batch where the method allows it."""

from collections.abc import Sequence

import numpy as np

from learning.batches import part_of
from learning.encoders import Encoder, fit_encoder
from learning.encoders.recipe import PreferenceSet
from learning.encoders.training_set import TrainingSet, as_training_set
from learning.experiments.answers import pretraining_preferences, seed_for, similarity_answers
from learning.experiments.plan import Plan, recipe_of
from learning.experiments.trials import Source
from learning.experiments.worlds import Arena
from learning.progress import Progress


def training_set(arena: Arena, source: Source) -> TrainingSet:
    """The budget is spent on one kind of answer or the other, never on both."""
    recipe = recipe_of(source.method)
    if recipe and recipe.choosers:
        data = as_training_set(arena.trajectories, [], None, None, arena.channel_names)
        pairs, choosers = pretraining_preferences(arena, source, recipe.choosers)
        return PreferenceSet(data.pool, data.triplets, data.people, data.channel_names, pairs, choosers)
    return as_training_set(arena.trajectories, *similarity_answers(arena, source), None, arena.channel_names)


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
