"""Validations and further feedback with simulated people: `python -m tests.benchmarks.validation [PART ...]`.

The parts are `wins`, `worth` and `waits`. People judge plans by true features that are worked out exactly.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import learning
from learning.evaluation import pair_accuracy
from learning.people.crowd import SimulatedCrowd
from learning.planning.workspace import Workspace
from learning.queries.uniform import draw_queries
from learning.rewards.personal import Layout
from learning.rewards.ratings import rating_pairs
from learning.worlds.points import seen_channels
from sirl_desktop.results.findings.validation import find_validation
from sirl_desktop.results.fitting.feedback import Feedback, embedding_by
from sirl_desktop.results.loop.rounds import Rounds
from sirl_desktop.results.loop.validation import train_methods
from sirl_desktop.results.request import Selection
from sirl_desktop.results.snapshot import take_snapshot
from sirl_desktop.study.answers import session_log, used_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.proposals import Proposals
from sirl_desktop.study.session.screens import Waiting
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import trials
from tests.benchmarks import planning
from tests.sirl_desktop import planted
from tests.sirl_desktop.loop.sitting import all_trials, phase

PEOPLE, ROUNDS = 20, 4  # the rounds are for each rival
METHODS = ["sirl-fast", "unlearned", "pca", "sirl"]
PREFERENCES = (3, 5, 7, 10, 14, 20, 28, 40, 56, 80, 120, 200)


def with_phases(folder, name, more):
    planning.make(folder, name)
    script = folder / "study.toml"
    script.write_text(script.read_text() + more)
    return Study(folder)


def wins(folder, name, preset):
    """Everyone gives their feedback, the encoders are trained once, and then everyone validates."""
    with with_phases(folder, name, phase("validation", 3 * ROUNDS, f"methods = {METHODS}")) as study:
        script, pool, waiting = study.read_script(), study.pool, []
        workspace = Workspace(pool, Layout.of(pool))
        landmark, values = planning.truth(workspace)
        for number, person in enumerate(planted.people(values, PEOPLE, 11, preset)):
            proposals = defaultdict(Proposals)
            with study.store.transaction():
                session = start_session(study, f"P{number}", "simulated", proposer=proposals.__getitem__)
                for trial in trials(session):
                    choose = person.preferred_position if trial.query.c is None else person.odd_position
                    session.answer("choice", choose(trial.query.shown))
            waiting.append((session, person, proposals[2]))
        trained = train_methods(pool, used_answers(study.store, "simulated"), script.phase[2])
        for session, person, proposals in waiting:
            rounds = Rounds(
                pool, script, session.record, 2, session_log(study.store, session.record.uuid), trained
            )
            for number in range(3 * ROUNDS):
                proposals.add(rounds.planned(workspace, number))
            weights = person.reward_weights / np.ptp(values, axis=0)
            for trial in all_trials(session):
                shown = Workspace(pool.holding(trial.planned), workspace.layout).movements(np.arange(2))
                rewards = (
                    planning.true_features(workspace, shown, landmark) @ weights / (values @ weights).std()
                )
                session.answer("choice", person.favourite(rewards))
        for each in find_validation(take_snapshot(study, Selection(kind="simulated"))).contests:
            print(f"  {name}, {preset}, against {each.rival}: {each.win_rate.text('.0%')}", flush=True)


def worth(folder, name):
    """How many random preferences teach as much as some ratings or corrections, alone and on top of 20."""
    with with_phases(folder, name, "") as study:
        pool, random = study.pool, np.random.default_rng(0)
    crowd, size, scores = SimulatedCrowd(pool), len(pool), defaultdict(list)
    people = [crowd.person("typical", random) for _ in range(2 * PEOPLE)]
    triplets = np.vstack([each.answer_similarity(draw_queries(size, 3, 25, random)) for each in people])
    encoder = learning.fit_encoder(
        pool.trajectories, triplets, None, pool.times, pool.channel_names, **seen_channels(pool)
    )
    embeddings, nothing = encoder.embed(pool.trajectories, pool.times), np.zeros((0, 2), int)
    for person in people:
        tests = np.array(draw_queries(size, 2, 1000, random))
        tests = np.where(np.diff(person.rewards[tests]) < 0, tests, tests[:, ::-1])
        preferred = person.answer_preference(draw_queries(size, 2, max(PREFERENCES), random))
        shown = random.choice(size, 40, replace=False)
        ratings = [person.rating(each, 5) for each in shown]
        corrections = [crowd.corrections.correct(person, each, random) for each in shown]
        given = {("preference", 0, count): (preferred[:count], 0, []) for count in PREFERENCES}
        for before in (0, 20):
            for count in (20, 40):
                made = [
                    (index, each[0]) for index, each in zip(shown, corrections[:count], strict=False) if each
                ]
                given["rating", before, count] = preferred[:before], count, []
                given["correction", before, count] = preferred[:before], 0, made
        for key, (pairs, rated, made) in given.items():
            implied, ties = (
                rating_pairs(shown[:rated], ratings[:rated]) if rated else (nothing, np.zeros(0, bool))
            )
            ties = np.pad(ties, (len(pairs), 0))
            originals = np.array([index for index, _ in made], int)
            feedback = Feedback(
                np.vstack([pairs, implied]), ties, ties, originals, [each for _, each in made]
            )
            reward = learning.fit_reward(*feedback.on(embeddings, embedding_by(encoder, pool))[:3])
            scores[key].append(pair_accuracy(reward, embeddings, tests))
    curve = np.maximum.accumulate([np.mean(scores["preference", 0, count]) for count in PREFERENCES])
    for (kind, before, count), accuracies in scores.items():
        if kind != "preference":
            equal = np.exp(np.interp(np.mean(accuracies), curve, np.log(PREFERENCES)))
            print(
                f"  {name}, {count} {kind}s after {before} preferences: accuracy {np.mean(accuracies):.3f}, "
                f"as from {equal:.0f} preferences; each is worth {(equal - before) / count:.2f}"
            )


def waits(folder, name):
    """With no page before the validation, and a person who answers its queries the moment that they come."""
    with with_phases(folder, name, phase("validation", 8)) as study:
        session, seconds = start_session(study, "P1"), []
        for trial in trials(session):
            time.sleep(0.15)  # real people take some thirty times as long
            session.answer("choice", trial.query.position % 2)
        while isinstance(session.screen, Waiting):
            began = time.perf_counter()
            for _ in all_trials(session):
                seconds.append(time.perf_counter() - began)
                began = time.perf_counter()
                session.answer("choice", 0)
        late = len(study.store.events(kind="planning_failed"))
        print(f"  {name}: first wait {seconds[0]:.2f} s, longest {max(seconds):.2f} s; {late} late")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["wins", "worth", "waits"])
    parser.add_argument("--pools", nargs="*", default=["jaco-study", "handover", "kuka"])
    options = parser.parse_args()
    for part in options.parts:
        print(part)
        for name in options.pools:
            presets = (["typical"], ["random"]) if name == "jaco-study" else (["typical"],)
            for more in presets if part == "wins" else ([],):
                with tempfile.TemporaryDirectory() as scratch:
                    {"wins": wins, "worth": worth, "waits": waits}[part](Path(scratch) / "study", name, *more)


if __name__ == "__main__":
    main()
