"""How often the findings are right: `python -m tests.benchmarks.findings [guessers] [mixed] [planted]`.

Each study is a real folder with ten sessions, and goes through `analyse`. `--share 0.1` runs a tenth.
"""

import argparse
import shutil
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np

from learning.evaluation import preference_accuracy, triplet_accuracy
from learning.queries.uniform import draw_queries
from sirl_desktop.results.analysis import analyse
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.study.folder import Study, create_study
from tests.conftest import cache_of
from tests.sirl_desktop import planted

STUDIES = {"guessers": 200, "mixed": 200, "planted": 50}
POOL, STUDIES_A_POOL, PEOPLE, PAIRS = 300, 10, 10, 40
FIRST_SEED = 1000  # the descriptors and their margin were developed on lower ones
FRESH_PEOPLE = 150


@cache
def lab_for(scratch, number):
    return planted.make_lab(Path(tempfile.mkdtemp(dir=scratch)), POOL, FIRST_SEED + number)


def one_study(scratch, design, number):
    """Whether each claim was made, and whether each interval covers its true value."""
    lab, seed = (
        lab_for(scratch, number // STUDIES_A_POOL),
        FIRST_SEED * (1 + list(STUDIES).index(design)) + number,
    )
    random = np.random.default_rng(seed)
    names = random.choice(list(lab.seen), 2 + number % 2, replace=False).tolist()
    values = np.column_stack([lab.seen[name] for name in names])
    script = planted.script(seed, 100 if design == "planted" else 60, PAIRS)
    folder = create_study(scratch / f"{design}-{number}", script, lab.pool)
    methods = ("sirl-fast", "sirl-fast-shuffled") if design == "planted" else ("sirl-fast",)

    def guess(shown):
        return int(random.integers(len(shown)))

    def press_one(shown):
        return 2 if len(shown) == 3 else 0  # "A and B are alike", or "A is better"

    with Study(folder) as study:
        for place, person in enumerate(planted.people(values, PEOPLE, seed)):
            blind = press_one if design == "guessers" and place < number % 5 else guess
            odd_one = person.odd_position if design == "planted" else blind
            preferred = blind if design == "guessers" else person.preferred_position
            planted.take_part(study, f"P{place}", odd_one, preferred, "simulated")
        findings = analyse(folder, Request(selection=Selection(kind="simulated"), methods=methods)).findings
        outcome = {
            "a pattern": [findings.pattern is True],
            "any descriptor": [bool(findings.attended)],
            "help": [findings.helps_rewards is True],
        }
        if design == "planted":
            embeddings = [cache_of(study, "simulated").latest_fit(each)[0].embeddings for each in methods]
            outcome["each planted descriptor"] = [name in findings.attended for name in names]
            outcome["all planted descriptors"] = [set(names) <= set(findings.attended)]
            outcome["a false descriptor"] = [not set(findings.attended) <= set(names)]
            outcome |= coverage(
                findings, names, planted.people(values, FRESH_PEOPLE, seed + 500), *embeddings
            )
        else:
            outcome["accuracy's interval covers"] = [covers(findings.accuracy.learner.estimate, 1 / 3)]
        if design == "guessers":
            outcome["anyone's preference"] = [any(each.prefers for each in findings.people.people)]
    shutil.rmtree(folder)
    return outcome


def covers(estimate, truth):
    return estimate.bounds[0] <= truth <= estimate.bounds[1]


def coverage(findings, names, fresh, learned, shuffled):
    """The true values are those of many more people of the same kind."""
    random = np.random.default_rng(0)
    queries = [draw_queries(POOL, 3, 100, random) for _ in fresh]
    once, twice = (
        np.vstack([each.answer_similarity(own) for each, own in zip(fresh, queries, strict=True)])
        for _ in "12"
    )
    repeats = next(each for each in findings.accuracy.agreements if each.source == "repeats")
    found = {
        "accuracy's interval covers": [
            covers(findings.accuracy.learner.estimate, triplet_accuracy(learned, once))
        ],
        "repeat agreement's interval covers": [covers(repeats.rate, np.mean(once[:, 2] == twice[:, 2]))],
    }
    if set(findings.attended) == set(names):  # in the population, all planted descriptors weigh the same
        found["a share's interval covers"] = [
            covers(each.share, 1 / len(names)) for each in findings.attention.descriptors
        ]
    if findings.rewards.gain:
        pairs = [each.answer_preference(draw_queries(POOL, 2, PAIRS, random)) for each in fresh]
        tpa = [
            np.mean([preference_accuracy(points, own, splits=10) for own in pairs])
            for points in (learned, shuffled)
        ]
        found["the TPA gain's interval covers"] = [covers(findings.rewards.gain, tpa[0] - tpa[1])]
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", default=list(STUDIES))
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--workers", type=int, default=None)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(options.workers) as workers:
        for design in options.designs:
            count, started, totals = (
                round(options.share * STUDIES[design]),
                time.monotonic(),
                defaultdict(list),
            )
            for outcome in workers.map(partial(one_study, Path(scratch), design), range(count)):
                for name, values in outcome.items():
                    totals[name] += values
            print(f"{design}: {count} studies in {time.monotonic() - started:.0f} s")
            for name, values in totals.items():
                print(f"  {name}: {sum(values)} of {len(values)} ({np.mean(values):.1%})", flush=True)


if __name__ == "__main__":
    main()
