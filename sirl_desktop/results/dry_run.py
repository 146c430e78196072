"""What to expect before recruiting: the script, answered by noisy simulated people at several sizes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from math import comb
from os import PathLike
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from learning.arrays import Ints
from learning.encoders import DEFAULT_ENCODER, ENCODERS
from learning.errors import SirlError
from learning.evaluation import triplet_accuracy
from learning.people.crowd import MIXED, MIXED_PRESETS, SimulatedCrowd, preset_of
from learning.progress import unreported
from learning.queries.uniform import draw_queries
from learning.rewards import DEFAULT_REWARD, REWARDS
from learning.worlds.pool import Pool
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.fitting.executor import Executor, Run, carry_out
from sirl_desktop.results.fitting.scoring import Scorer
from sirl_desktop.results.people_needed import PeopleNeeded, people_needed
from sirl_desktop.results.request import Request
from sirl_desktop.results.statistics import Estimate, range_estimate
from sirl_desktop.results.stimuli import PoolReview
from sirl_desktop.results.views.tables import SERIES_COLOURS, Chart, Series
from sirl_desktop.results.views.training import ACCURACY_AXIS, FPE_AXIS, TPA_AXIS
from sirl_desktop.study.answers import AnswerSet, Entry, used_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.session.active_embedding import Embedding, named_encoders, offers
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.planning import seeded
from sirl_desktop.study.session.start import new_record
from sirl_desktop.study.simulation import play
from sirl_desktop.study.store.store import Store, throwaway_store

REPEATS = 3  # whole studies simulated
TEST_PEOPLE, TEST_QUERIES = 3 * len(MIXED_PRESETS), 100  # Their answers are never trained on.
MOST_PARTICIPANTS, MOST_QUERIES, MOST_SIZES = 200, 1000, 6
_NO_TPA = "There is no TPA: it is scored on preference queries, and the script records none, or too few."


class Cell(BaseModel):
    participants: int
    queries: int  # similarity queries each
    accuracy: Estimate | None  # on the similarity answers of people who were not trained on
    fpe: Estimate | None
    tpa: Estimate | None


class DryRun(BaseModel):
    kind: Literal["simulated"] = "simulated"
    preset: str
    distracted: float
    noun: str = Field("trajectory", exclude=True)  # of the pool
    cells: list[Cell]
    people_needed: PeopleNeeded | None = None  # to find what they attend to


def default_sizes(script: Script) -> tuple[list[int], list[int]]:
    """Participants and similarity queries, leading up to what the script plans."""
    people = min(script.planned_participants or 10, MOST_PARTICIPANTS)
    queries = sum(
        phase.queries for phase in script.phase if phase.kind == "similarity" and not phase.practice
    )
    return sorted({1, max(1, people // 3), people}), sorted(
        {max(3, queries // 4), min(max(3, queries), MOST_QUERIES)}
    )


def dry_run(
    folder: str | PathLike[str],
    participants: Sequence[int] = (),
    queries: Sequence[int] = (),
    distracted: float = 0.3,
    seed: int = 0,
    preset: str = MIXED,
    report: Report = ignore,
) -> DryRun:
    report(Progress(0, "Simulating participants"))
    with Study(folder) as study:
        script, pool, review = study.read_script(), study.pool, PoolReview.of(study)
    usual = default_sizes(script)
    participants, queries = sorted(set(participants or usual[0])), sorted(set(queries or usual[1]))
    for sizes, most, name in (
        (participants, MOST_PARTICIPANTS, "participants"),
        (queries, MOST_QUERIES, "queries"),
    ):
        if sizes[0] < 1 or sizes[-1] > most or len(sizes) > MOST_SIZES:
            raise SirlError(f"Give up to {MOST_SIZES} numbers of {name}, each from 1 to {most}.")
    if not 0 <= distracted <= 1:
        raise SirlError(f"The share of distracted people is from 0 to 1, not {distracted}.")
    script = _lengthened(script, queries[-1])
    studies = [
        _answer(script, pool, participants[-1], distracted, [seed, repeat], preset)
        for repeat in range(REPEATS)
    ]
    sizes_and_studies = list(product(participants, queries, studies))
    scorers = [
        Scorer.of(_first(people, count, answers), Request(seed=seed))
        for people, count, (answers, _) in sizes_and_studies
    ]
    runs = [
        Run(each, DEFAULT_ENCODER, "Training on simulated answers", people=each.choosers) for each in scorers
    ]
    scores, accuracies = defaultdict(list), defaultdict(list)
    with Executor(pool, report) as executor:
        for (people, count, (_, held_out)), outcome in zip(
            sizes_and_studies, executor.scores(runs), strict=True
        ):
            scores[people, count].append(outcome)
            accuracies[people, count].append(triplet_accuracy(outcome.fit.embeddings, held_out))
    cells = [
        Cell(
            participants=people,
            queries=count,
            accuracy=range_estimate(accuracies[people, count]),
            fpe=range_estimate([each.fpe for each in repeats]),
            tpa=range_estimate([float(np.mean(list(each.tpa.values()))) for each in repeats if each.tpa]),
        )
        for (people, count), repeats in scores.items()
    ]
    needed = people_needed(
        review, queries[-1], seed, lambda done: report(Progress(done, "Finding how many people it takes"))
    )
    return DryRun(preset=preset, distracted=distracted, noun=pool.noun, cells=cells, people_needed=needed)


def _lengthened(script: Script, queries: int) -> Script:
    recorded = [phase for phase in script.phase if phase.kind == "similarity" and not phase.practice]
    if not recorded:
        raise SirlError("The script has no recorded similarity phase, so there is nothing to learn from.")
    longer = recorded[-1].model_copy(update={"queries": max(recorded[-1].queries, queries)})
    phases = (each for each in script.phase if each.kind != "validation")  # nothing is learned from those
    return script.model_copy(
        update={"phase": tuple(longer if each is recorded[-1] else each for each in phases)}
    )


def _answer(
    script: Script, pool: Pool, people: int, distracted: float, seeds: list[int], preset: str = MIXED
) -> tuple[AnswerSet, Ints]:
    """One simulated study's answers, and triplets answered by further people of the same kinds."""
    crowd = SimulatedCrowd(pool)
    seed, offset = int(seeded(seeds).integers(2**31)), (seeds[-1] + 0.5) / REPEATS
    script = script.model_copy(update={"seed": seed})

    def kind_of(number: int) -> tuple[str, bool]:
        """The preset, and whether they are distracted, as a fair share of even the first few are."""
        is_distracted = int((number + 1) * distracted + offset) > int(number * distracted + offset)
        return preset_of(preset, number + seeds[-1]), is_distracted

    random, held_out, shown = seeded(seed), [], np.array(script.shown_trajectories(len(pool)))
    for own_preset, is_distracted in map(kind_of, range(TEST_PEOPLE)):
        queries = shown[draw_queries(len(shown), 3, min(TEST_QUERIES, comb(len(shown), 3)), random)]
        held_out.append(crowd.person(own_preset, random, distracted=is_distracted).answer_similarity(queries))
    with throwaway_store() as store, store.transaction():
        trained: dict[str, Embedding] = {}
        for number in range(people):
            # After 1, 2, 4, ... people, because training after each would take too long.
            if number.bit_count() == 1 and named_encoders(script):
                trained = _train_choosers(script, pool, store)
            record = new_record(script, f"{number:04}", "simulated", store.sessions())
            own_preset, is_distracted = kind_of(number)
            session = Session(store, record, script, len(pool), embeddings=offers(script, pool, trained))
            play(session, pool, own_preset, seed, crowd, is_distracted)
        return used_answers(store, "simulated"), np.concatenate(held_out)


def _train_choosers(script: Script, pool: Pool, store: Store) -> dict[str, Embedding]:
    """The encoders that choose queries, as training between sessions would leave them."""
    scorer = Scorer.of(used_answers(store, "simulated"), Request())
    runs = [Run(scorer, method, "") for method in named_encoders(script)]
    return {
        run.method: Embedding.of(run.method, carry_out(pool, run, unreported).fit.embeddings) for run in runs
    }


def _first(people: int, queries: int, answers: AnswerSet) -> AnswerSet:
    counts, kept = Counter(dict.fromkeys((each.uuid for each in answers.sessions[:people]), 0)), list[Entry]()
    for entry in answers.entries:
        if entry.session.uuid in counts:
            counts[entry.session.uuid] += entry.query.kind == "similarity"
            if entry.query.kind != "similarity" or counts[entry.session.uuid] <= queries:
                kept.append(entry)
    return AnswerSet(kept)


def dry_run_charts(run: DryRun) -> list[Chart]:
    def lines(measure: str) -> list[Series]:
        return [
            Series(f"{count} queries each", colour, points)
            for count, colour in zip(
                sorted({cell.queries for cell in run.cells}), SERIES_COLOURS[::-1][1:], strict=False
            )
            if (
                points := {
                    float(cell.participants): value
                    for cell in run.cells
                    if cell.queries == count and (value := getattr(cell, measure))
                }
            )
        ]

    lure = "position" if run.noun == "state" else "end points and path shape"
    who = "who judge in different ways" if run.preset == MIXED else f"of the kind “{run.preset}”"
    note = (
        f"{ENCODERS[DEFAULT_ENCODER].label} on simulated people {who}, "
        f"{run.distracted:.0%} of them distracted by {lure}. "
        f"Bars: the range over {REPEATS} simulated studies."
    )
    scored = f"{REWARDS[DEFAULT_REWARD].label}, scored on the simulated people’s own noisy preferences."
    x, fpe, tpa = "Simulated participants", lines("fpe"), lines("tpa")
    errors = Chart(
        "Simulated FPE", x, FPE_AXIS, fpe, log_y=True, note="How far the true features are missed."
    )
    return [
        Chart(
            "Simulated triplet accuracy",
            x,
            ACCURACY_AXIS,
            lines("accuracy"),
            marks={"chance": 1 / 3},
            note=note,
            shares=True,
        ),
        *([errors] if fpe else []),
        Chart(
            "Simulated TPA",
            x,
            TPA_AXIS,
            tpa,
            marks={"chance": 0.5},
            note=scored if tpa else _NO_TPA,
            shares=True,
        ),
    ]
