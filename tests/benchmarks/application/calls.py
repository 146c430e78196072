"""The public Python calls, each the first time that the process makes it."""

import numpy as np

import learning
from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.folder import Study
from tests.benchmarks.application import now, show
from tests.benchmarks.application.studies import answered


def call(function, *arguments):
    started = now()
    value = function(*arguments)
    show(function.__name__, 1000 * (now() - started), "ms")
    return value


def calls(scratch, size):
    with Study(answered(scratch, size)) as study:
        pool, answers = study.pool, used_answers(study.store, "real")
    trajectories, people, path = pool.trajectories, answers.people("similarity"), scratch / "saved.encoder"
    encoder = call(
        learning.fit_encoder, trajectories, answers.triplets, people, pool.times, pool.channel_names
    )
    embeddings = call(encoder.embed, trajectories, pool.times)
    call(encoder.save, path)
    call(learning.load_encoder, path)
    pairs = np.random.default_rng(0).choice(len(pool), (100, 2), replace=False)
    ordered = np.take_along_axis(pairs, np.argsort(pool.features[pairs, 0]), axis=1)
    reward = call(learning.fit_reward, embeddings, ordered)
    call(reward.score, embeddings)
    call(learning.fit_policy, embeddings[:800], pool.features[:800])
