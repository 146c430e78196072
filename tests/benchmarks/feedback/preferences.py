"""How many active preference queries match 100 random ones, and what stopping early costs."""

import numpy as np

import learning
from learning.people import SimulatedPerson
from tests.benchmarks.feedback.setting import POOLS, ask_actively, ask_at_random, embeddings, mean, tpa
from tests.benchmarks.learner.tables import table

RUNS, MOST, SHOWN, STOPS = 60, 50, (10, 20, 35), (0.1, 0.05)
# Which method chooses on which embedding, and the embedding that the reward is then fitted on.
ARMS = [
    ("mutual-information", "true", "true"),
    ("volume-removal", "true", "true"),
    ("mutual-information", "learned", "learned"),
    ("volume-removal", "learned", "learned"),
    ("mutual-information", "fallback", "learned"),
]


def curve(points, people, answers, counts):
    """(people, counts) TPA after each number of answers."""
    batches = (learning.fit_rewards(points, np.array(answers)[:, :count]) for count in counts)
    return np.array([[tpa(r, points, p) for r, p in zip(each, people, strict=True)] for each in batches]).T


def report(runs):
    rows, stops = [], []
    for pool in POOLS:
        spaces, goals = embeddings(pool), {}
        for on in ("true", "learned"):
            people = [SimulatedPerson(spaces["true"], seed=seed) for seed in range(runs)]
            answers = [ask_at_random(person, 100, 100 + seed) for seed, person in enumerate(people)]
            scores = curve(spaces[on], people, answers, (*SHOWN, 100))
            goals[on] = scores[:, -1].mean()
            rows.append([pool, "random", on, *map(mean, scores.T), ""])
        for method, chooser, on in ARMS:
            people = [SimulatedPerson(spaces["true"], seed=seed) for seed in range(runs)]
            asked = [ask_actively(p, spaces[chooser], MOST, s, method=method) for s, p in enumerate(people)]
            scores = curve(spaces[on], people, [pairs for pairs, _ in asked], range(1, MOST + 1))
            # From which it stays there, so that one lucky point on the curve does not count.
            needed = np.flatnonzero(scores.mean(axis=0) < goals[on]).max(initial=-1) + 2
            shown = [mean(scores[:, count - 1]) for count in SHOWN]
            rows.append(
                [pool, method, chooser, *shown, "", str(needed) if needed <= MOST else f"over {MOST}"]
            )
            for limit in STOPS if (method, chooser) == ("mutual-information", "learned") else ():
                ends = np.array([np.append(bits < limit, True).argmax() for _, bits in asked])
                at_end = scores[np.arange(runs), ends - 1]
                stops.append([pool, str(limit), f"{np.median(ends):.0f}", mean(at_end)])
    header = ["Pool", "Queries", "On", *(f"TPA at {count}" for count in (*SHOWN, 100)), "To match 100 random"]
    stop_header = ["Pool", "stop_below_bits", f"Median answers, of at most {MOST}", "TPA"]
    return f"{runs} people.\n\n{table(header, rows)}\n\n{table(stop_header, stops)}"
