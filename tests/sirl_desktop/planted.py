"""A lab's own study, with no true features, answered by people whose descriptors are known.

What the people go by is worked out here from the curves that made the pool, never by the product's measures.
"""

import csv
from dataclasses import dataclass

import numpy as np

from learning.people import SimulatedPerson
from sirl_desktop.exchange.trajectories.importer import import_study
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import trials

LAPTOP = np.array([0.45, 0.12, 0.1])
RATE = 10  # Hz
SCRIPT = f"""
seed = {{seed}}
object = [{{{{ name = "laptop", position = {LAPTOP.tolist()} }}}}]

[[phase]]
kind = "similarity"
queries = {{triplets}}
shared = {{checks}}
repeats = {{checks}}
"""
PREFERENCES = '[[phase]]\nkind = "preference"\nqueries = {pairs}\n'


def script(seed=0, triplets=100, pairs=0):
    text = SCRIPT.format(seed=seed, triplets=triplets, checks=triplets // 10)
    return text + PREFERENCES.format(pairs=pairs) if pairs else text


def movement(random, arc, side, descent, seconds, pause, wobble, tilt):
    """Rows of time, position and quaternion, and what a person could go by. Each argument is from 0 to 1."""
    start, goal = random.normal((0, 0, 0.3), 0.02), random.normal((0.9, 0, 0.3), 0.02)
    angle, u = np.radians(-10 + 80 * descent), np.linspace(0, 1, 400)[:, None]
    second = start + np.array([0.3, 0.7 * (side - 0.5), 0.6 * arc])
    third = goal + 0.25 * np.array([-np.cos(angle), 0, np.sin(angle)])
    curve = (1 - u) ** 3 * start + 3 * u * (1 - u) ** 2 * second + 3 * u**2 * (1 - u) * third + u**3 * goal
    curve[:, 1:2] += 0.025 * wobble * np.sin(8 * np.pi * u) * np.sin(np.pi * u) ** 2
    moving, paused = 2.5 + 3 * seconds, max(0, 2.4 * pause - 0.8)
    times, halt = np.arange(round(RATE * (moving + paused)) + 1) / RATE, moving * random.uniform(0.35, 0.65)
    clock = (times - np.clip(times - halt, 0, paused)) / (times[-1] - paused)
    progress = 3 * clock**2 - 2 * clock**3
    path = np.column_stack([np.interp(progress, u[:, 0], axis) for axis in curve.T])
    roll = np.radians(50 * tilt) * np.sin(np.pi * progress)
    turn = np.column_stack([np.sin(roll / 2), 0 * roll, 0 * roll, np.cos(roll / 2)])
    length = np.linalg.norm(np.diff(curve, axis=0), axis=1).sum()
    seen = {
        "height": curve[:, 2].max(),
        "side of passing": side,
        "direction of approach": descent,
        "speed": length / moving,
        "pauses": paused,
        "smoothness": wobble,
        "tilt": tilt,
        "closeness to laptop": np.linalg.norm(curve - LAPTOP, axis=1).min(),
    }
    return np.column_stack([times, path, turn]), seen


@dataclass
class Lab:
    pool: object
    seen: dict  # (n,) by the name of the descriptor that it stands for


def make_lab(folder, count=300, seed=0):
    """Each trait of a movement goes with the next at r = 0.5, so every planted descriptor has decoys."""
    random = np.random.default_rng(seed)
    order = random.permutation(7)
    correlations = 0.5 ** np.abs(order[:, None] - order)
    traits = random.multivariate_normal(np.zeros(7), correlations, count).argsort(0).argsort(0) / (count - 1)
    made = [movement(random, *each) for each in traits]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "runs.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["episode", "time", "x", "y", "z", "qx", "qy", "qz", "qw"])
        table.writerows(
            [index, *row] for index, (rows, _) in enumerate(made) for row in rows.round(6).tolist()
        )
    options = ImportOptions(trajectories=(folder / "runs.csv",), hand="x,y,z,qx,qy,qz,qw")
    import_study(folder / "imported", options, lambda progress: None)
    with Study(folder / "imported") as study:
        return Lab(
            study.stored_pool, {name: np.array([seen[name] for _, seen in made]) for name in made[0][1]}
        )


def people(values, count=10, seed=0, preset="typical"):
    """They go by the columns of `values` (n, k), each with their own weights and their own reward."""
    scaled = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    return [SimulatedPerson(scaled, preset, seed=1000 * seed + each) for each in range(count)]


def take_part(study, participant, odd_one, preferred, kind="real"):
    """`odd_one` and `preferred` are given what is shown, and return a pane."""
    with study.store.transaction():
        session = start_session(study, participant, kind)
        for trial in trials(session):
            choose = odd_one if trial.query.kind == "similarity" else preferred
            session.answer("choice", choose(trial.query.shown))


def answer_as(study, crowd, kind="simulated"):
    for number, person in enumerate(crowd):
        take_part(study, f"P{number:02}", person.odd_position, person.preferred_position, kind)
