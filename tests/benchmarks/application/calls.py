"""The public Python calls, each the first time that the process makes it."""

from time import process_time

import numpy as np

import learning
from sirl_desktop.results.personal import reward_of
from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.folder import Study
from tests.benchmarks.application import now, show
from tests.benchmarks.application.studies import answered


def call(function, *arguments):
    started, cpu = now(), process_time()
    value = function(*arguments)
    show(function.__name__, 1000 * (now() - started), "ms", 1000 * (process_time() - cpu))
    return value


def calls(scratch, size):
    with Study(folder := answered(scratch, size)) as study:
        pool, answers = study.pool, used_answers(study.store, "real")
    trajectories, people, path = pool.trajectories, answers.people("similarity"), scratch / "saved.encoder"
    encoder = call(
        learning.fit_encoder, trajectories, answers.triplets, people, pool.times, pool.channel_names
    )
    embeddings = call(encoder.embed, trajectories, pool.times)
    call(encoder.save, path)
    call(learning.load_encoder, path)
    pairs = np.random.default_rng(0).choice(len(pool), (100, 2), replace=False)
    ordered = np.take_along_axis(pairs, np.argsort(embeddings[pairs, 0]), axis=1)
    reward = call(learning.fit_reward, embeddings, ordered)
    call(reward.score, embeddings)
    if not pool.task:
        call(reward_of, folder, "sim-001").save(path := scratch / "saved.reward")
        personal = call(learning.load_reward, path)
        call(personal.assess, trajectories[:100, :, :7], None if pool.times is None else pool.times[:100])
    call(learning.fit_policy, embeddings[:800], np.tanh(embeddings[:800, :2]))
