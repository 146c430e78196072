"""The movements for a validation phase, as they arrive from whatever makes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from learning.worlds.pool import Trajectory
from sirl_desktop.jobs.job import Failed, Job, Progress
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import Querying
from sirl_desktop.study.session.planning import plan_rounds, seeded
from sirl_desktop.study.store.records import Query, SessionRecord
from sirl_desktop.study.store.store import Store

LAST_QUERIES = 10  # training begins so many queries before a validation at the latest
TRAINED = "Trained"  # what the job reports once the slow part is over


class Proposed(NamedTuple):
    method: str
    trajectory: int  # of the pool: the one to show, or the one whose ends `planned` has
    planned: Trajectory | None = None


@dataclass(frozen=True)
class Round:
    number: int
    proposed: tuple[Proposed, ...]  # in the order of their panes or screens
    final: bool = True  # otherwise picked from the pool, in case its plans come late or fail
    problem: str = ""  # why its plans failed


class Proposals:
    """The rounds that have been made so far. This one is given them by `add`."""

    def __init__(self) -> None:
        self._rounds: dict[int, Round] = {}
        self.problem = ""  # why no more will come

    def add(self, made: Round) -> None:
        self._rounds[made.number] = made

    def latest(self, number: int) -> Round | None:
        return self._rounds.get(number)

    def is_settled(self, number: int) -> bool:
        """Whether waiting would bring nothing better for this round."""
        made = self.latest(number)
        return bool(self.problem) or (made is not None and made.final)

    def is_training(self) -> bool:
        return False

    def close(self) -> None:
        pass


class ProposalsFromJob(Proposals):
    """The job follows the session through the store, and trains while the person is still answering."""

    def __init__(self, folder: Path, session: str, phase: int) -> None:
        super().__init__()
        self._folder, self._trained = folder, False
        self._job = Job("sirl_desktop.results.loop.validation:propose", folder, session, phase, urgent=True)

    def latest(self, number: int) -> Round | None:
        self._read()
        return super().latest(number)

    def is_training(self) -> bool:
        self._read()
        return not (self._trained or self.problem)

    def _read(self) -> None:
        for message in self._job.messages():
            if isinstance(message, Progress):
                self._trained |= message.doing == TRAINED
                if message.item:
                    self.add(message.item)
            elif isinstance(message, Failed):
                # It is stored and exported, so the advice that follows and any path are left out.
                cause = message.message.replace(str(self._folder), "the study").partition(". ")[0]
                self.problem = f"{cause.rstrip('.')}."

    def close(self) -> None:
        self._job.cancel()


def stand_ins(script: Script, record: SessionRecord, index: int, pool_size: int) -> Proposals:
    """Random trajectories of the pool, for a preview, in which no reward is learned."""
    proposals, random, among = Proposals(), seeded(script.seed, index), script.shown_trajectories(pool_size)
    for number, methods in enumerate(plan_rounds(script, index, record.sampling_key)):
        proposals.add(Round(number, tuple(Proposed(each, int(random.choice(among))) for each in methods)))
    return proposals


def queries_to_come(store: Store, session: str, script: Script, index: int) -> Sequence[str]:
    """The kind of each query before phase `index` that is yet to be answered, or could be taken back."""
    with store.transaction(write=False):
        current = store.phases_completed(session)
        passed = max(len(store.select(Query, session=session, phase=current)) - 1, 0)
    phases = [each for each in script.phase[current:index] if isinstance(each, Querying)]
    return [phase.kind for phase in phases for _ in range(phase.total)][passed:]


def next_validation(script: Script, index: int) -> int | None:
    """The first validation phase from `index` on."""
    return next(
        (each for each in range(index, len(script.phase)) if script.phase[each].kind == "validation"), None
    )


Proposer = Callable[[int], Proposals]  # from the index of a validation phase
