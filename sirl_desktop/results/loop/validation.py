"""The job beside a session that has a validation phase. It trains early, so that the person need not wait."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from learning.errors import SirlError
from learning.planning.workspace import Workspace
from learning.progress import unreported
from learning.rewards.personal import Layout
from learning.worlds.pool import Pool
from sirl_desktop.jobs.job import Progress, Report
from sirl_desktop.results.fitting.executor import Run, carry_out
from sirl_desktop.results.fitting.feedback import FEEDBACK
from sirl_desktop.results.fitting.scoring import Scorer
from sirl_desktop.results.loop.rounds import Rounds, Trained
from sirl_desktop.results.request import Request
from sirl_desktop.study.answers import AnswerSet, kind_log, session_log
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import UNLEARNED, ValidationPhase
from sirl_desktop.study.session.proposals import LAST_QUERIES, TRAINED, Round, queries_to_come
from sirl_desktop.study.store.records import Query, SessionRecord
from sirl_desktop.study.store.store import Store

_SECONDS_BETWEEN_LOOKS = 0.05
_GROWTH = 1.5  # of the similarity answers, before the encoders for simulated people are trained again


def propose(folder: Path, session: str, index: int, report: Report) -> None:
    """Reports each `Round` of the validation phase `index`: first picked from the pool, then planned."""
    with Study(folder) as study, threadpool_limits(1):  # the other cores are for the participant's frames
        store = study.store
        [record] = store.select(SessionRecord, uuid=session)
        script = store.script(record.script)
        phase, pool = _validation(script, index), study.pool_for(script)
        workspace = _workspace(pool)

        def wait_until(ready: Callable[[Sequence[str]], bool]) -> None:
            while not ready(queries_to_come(store, session, script, index)):
                time.sleep(_SECONDS_BETWEEN_LOOKS)

        wait_until(lambda kinds: "similarity" not in kinds or len(kinds) <= LAST_QUERIES)
        trained = train_methods(pool, _similarity_answers(store, record), phase)
        report(Progress(0, TRAINED))
        wait_until(lambda kinds: set(kinds).isdisjoint(FEEDBACK))
        rounds = Rounds(pool, script, record, index, session_log(store, session), trained)
        begun = len(store.select(Query, session=session, phase=index)) // phase.screens_a_round
    picked = list(rounds.picked(final=workspace is None))
    for each in picked:
        report(Progress(0, item=each))
    if workspace is None:
        return
    with threadpool_limits(1):
        for each in picked[begun:]:
            report(Progress(each.number / len(picked), item=_planned_or(each, rounds, workspace)))


def _planned_or(picked: Round, rounds: Rounds, workspace: Workspace) -> Round:
    try:
        return rounds.planned(workspace, picked.number)
    except SirlError as error:
        return replace(picked, final=True, problem=str(error))


class SimulatedValidation:
    """Rounds for simulated people. They are picked from the pool, where true rewards are known."""

    def __init__(self, study: Study) -> None:
        self._study, self._trained = study, dict[int, tuple[int, dict[str, Trained]]]()

    def __call__(self, script: Script, record: SessionRecord, index: int) -> list[Round]:
        store, pool = self._study.store, self._study.pool_for(script)
        answers = _similarity_answers(store, record)
        if index not in self._trained or len(answers.entries) > _GROWTH * self._trained[index][0]:
            with threadpool_limits(1):
                self._trained[index] = (
                    len(answers.entries),
                    train_methods(pool, answers, _validation(script, index)),
                )
        log = session_log(store, record.uuid)
        return list(Rounds(pool, script, record, index, log, self._trained[index][1]).picked(final=True))


def _validation(script: Script, index: int) -> ValidationPhase:
    phase = script.phase[index]
    assert isinstance(phase, ValidationPhase)
    return phase


def _workspace(pool: Pool) -> Workspace | None:
    """None where nothing can be planned or shown, as with video or without an arm."""
    with suppress(SirlError):
        if not pool.clips:
            workspace = Workspace(pool, Layout.of(pool))
            workspace.warm_up()
            return workspace
    return None


def _similarity_answers(store: Store, record: SessionRecord) -> AnswerSet:
    log = kind_log(store, record.kind)
    return AnswerSet([entry for entry in log if entry.used and entry.query.kind == "similarity"])


def train_methods(pool: Pool, answers: AnswerSet, phase: ValidationPhase) -> dict[str, Trained]:
    """With default settings, so that exploring in the workbench changes no session."""
    scorer, trained = Scorer.of(answers, Request()), {}
    for name in (each for each in phase.methods if each != UNLEARNED):
        scores = carry_out(pool, Run(scorer, name, "", wants_encoder=True), unreported)
        trained[name] = Trained(scores.fit.embeddings, scores.encoder)
    return trained
