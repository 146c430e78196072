"""How good plans are by simulated people's true rewards: `python -m tests.benchmarks.planning [POOL ...]`.

A pool is jaco-study, handover, or a robot for which one is generated. pybullet checks every plan for contact.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from learning.planning.movements import Movements
from learning.planning.search import plan_movement
from learning.planning.workspace import Workspace
from learning.rewards.personal import Layout
from sirl_desktop.results.personal import learn_person
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.folder import Study
from sirl_desktop.study.generating import new_generated_study
from sirl_desktop.study.templates import new_study
from tests.benchmarks.generating import Referee
from tests.sirl_desktop import planted

PEOPLE, TRIPLETS, PAIRS, ALTERNATIVES, GENERATED = 50, 50, 60, 100, 500


def true_features(workspace, movements, landmark):
    """(n, 2 or 3): the hand's mean height and distance from `landmark`, and any varying duration."""
    count, steps, joints = movements.angles.shape
    hand = workspace.arm.frames(movements.angles.reshape(-1, joints))[workspace.arm.tip].position
    hand = hand.reshape(count, steps, 3)
    columns = [hand[..., 2].mean(axis=1), np.linalg.norm((hand - landmark)[..., :2], axis=2).mean(axis=1)]
    return np.column_stack(columns + [movements.seconds] * workspace.layout.timed)


def truth(workspace):
    """The landmark, which is the middle of the first trajectory, and the pool's true features."""
    usual = workspace.movements(np.arange(len(workspace.pool)))
    landmark = workspace.arm.frames(usual.angles[0])[workspace.arm.tip].position[len(usual.angles[0]) // 2]
    return landmark, true_features(workspace, usual, landmark)


def alternatives(workspace, ends, random):
    """Movements of the pool, bent to these ends, that keep the limits and are clear of the scene."""
    size, (lower, upper) = len(workspace.pool), workspace.arm.limits
    bent = workspace.movements(random.permutation(size)[:500]).between(*ends)
    bent, contacts = (
        bent.take(((bent.angles >= lower) & (bent.angles <= upper)).all(axis=(1, 2))),
        workspace.contacts(*ends),
    )
    clear = (index for index, path in enumerate(bent.angles) if not contacts.obstacle_on(path))
    return bent.take(np.array([index for index, _ in zip(clear, range(ALTERNATIVES), strict=False)]))


def make(folder, name):
    if name == "jaco-study":
        new_study(folder, name)
    else:
        new_generated_study(folder, *(("", GENERATED, name) if name == "handover" else (name, GENERATED)))
    with Study(folder) as study:
        draft = ScriptDraft(study)
        for key in ("scenario", "phase"):
            draft.set((key,), None)
        phases = planted.script(0, TRIPLETS, PAIRS).partition("[[phase]]")
        study.script_path.write_text(draft.text + "\n" + "".join(phases[1:]))


def measure(folder, seed):
    random = np.random.default_rng(seed)
    with Study(folder) as study:
        workspace = Workspace(study.pool, Layout.of(study.pool))
        usual = workspace.movements(np.arange(len(study.pool)))
        landmark, values = truth(workspace)
        people = planted.people(values, PEOPLE, seed)
        planted.answer_as(study, people)
    referee, beaten, seconds, touching = Referee(workspace.pool), [], [], 0
    tilts = []
    for number, person in enumerate(people):
        learned, like = (
            learn_person(folder, f"P{number:02}"),
            usual.angles[random.integers(len(usual.angles))],
        )
        started = time.perf_counter()
        fresh = Workspace(learned.pool, learned.reward.layout)
        plan = plan_movement(fresh, learned.reward, learned.taste.judged, like[0], like[-1])
        seconds.append(time.perf_counter() - started)
        compared = Movements(plan.angles[None], plan.times[-1:]).joined(
            alternatives(fresh, like[[0, -1]], random)
        )
        rewards = (
            true_features(workspace, compared, landmark) / np.ptp(values, axis=0) @ person.reward_weights
        )
        beaten.append(np.mean(rewards[0] > rewards[1:]))
        tilts.append(np.degrees(fresh.tilts(plan.angles[None])[0]))
        touching += bool(referee.faults(plan.angles))
    print(
        f"  beats 95% of alternatives: {np.sum(np.array(beaten) >= 0.95)} of {PEOPLE} people; "
        f"least shares {np.sort(beaten)[:4].round(2)}; {np.median(seconds):.2f} s a plan; {touching} touch; "
        f"tilt up to {max(tilts):.0f}°, in the pool {np.degrees(workspace.tilts(usual.angles).max()):.0f}°",
        flush=True,
    )
    trajectories, times = workspace.as_recorded(usual.take(np.arange(5000) % len(usual.angles)))
    started = time.perf_counter()
    learned.reward.score(trajectories, times)
    print(
        f"  {5000 / (time.perf_counter() - started):,.0f} scores a second, of {trajectories.shape[1]} steps"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pools", nargs="*", default=["jaco-study", "handover", "kuka"])
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    for name in options.pools:
        with tempfile.TemporaryDirectory() as scratch:
            print(name)
            make(Path(scratch) / "study", name)
            measure(Path(scratch) / "study", options.seed)


if __name__ == "__main__":
    main()
