"""The movements of one person's validation: picked from the pool, or planned, under each method's reward."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders import Encoder
from learning.errors import SirlError
from learning.planning.movements import Movements
from learning.planning.search import cautious_values, plan_movement
from learning.planning.workspace import Workspace
from learning.rewards.personal import PersonalReward
from learning.worlds.pool import Pool, Trajectory
from sirl_desktop.results.fitting.feedback import embedding_by
from sirl_desktop.results.personal import Taste
from sirl_desktop.study.answers import AnswerSet, Entry
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import UNLEARNED
from sirl_desktop.study.session.planning import plan_rounds, seeded
from sirl_desktop.study.session.proposals import Proposed, Round
from sirl_desktop.study.store.records import SessionRecord

_PICKED_AMONG, _FEWEST_AMONG = 30, 4  # unseen trajectories, drawn afresh for each round
_DRAWS = 5  # of those, or of a start and a goal, before a round makes do


class Trained(NamedTuple):
    embeddings: Floats  # (n, dimensions) of the pool
    encoder: Encoder | None  # none for a plug-in's model that cannot be kept


class Rounds:
    """Every method gets the same feedback, the same candidates or ends, and the same search.

    So does `UNLEARNED`, but each answer is a coin's. The search has habits of its own, such as lively paths,
    and people might like or dislike those whatever their reward.
    """

    def __init__(
        self,
        pool: Pool,
        script: Script,
        record: SessionRecord,
        index: int,
        log: Sequence[Entry],
        trained: Mapping[str, Trained],
    ) -> None:
        """`log` is the session's. Nothing from phase `index` on is used, so resuming changes nothing."""
        earlier = [entry for entry in log if entry.query.phase < index]
        own = AnswerSet([entry for entry in earlier if entry.counts])
        self._trained, self._stream = trained, (script.seed, record.sampling_key, index)
        self._tastes = {
            name: Taste.of(own, each.embeddings, embedding_by(each.encoder, pool))
            for name, each in trained.items()
        }
        self._methods = plan_rounds(script, index, record.sampling_key)
        self._shown = np.array(script.shown_trajectories(len(pool)))
        self._unseen = np.setdiff1d(self._shown, [item for entry in earlier for item in entry.query.shown])
        self._tested = next(iter(trained))

    def _judges(self, number: int) -> list[tuple[Trained, Taste]]:
        """For each method of this round, its embedding and its reward."""
        return [
            (
                self._trained[self._tested],
                self._tastes[self._tested].guessed(seeded(*self._stream, "coins", number)),
            )
            if name == UNLEARNED
            else (self._trained[name], self._tastes[name])
            for name in self._methods[number]
        ]

    def _fresh(self, used: Sequence[int]) -> Ints:
        """Unseen trajectories that are not `used`. A small pool may make do with seen or used ones."""
        choices = np.setdiff1d(self._unseen, used), np.setdiff1d(self._shown, used)
        return next((each for each in choices if len(each) >= _FEWEST_AMONG), self._shown)

    def picked(self, final: bool) -> Iterator[Round]:
        """Each method's best among the same few trajectories. They are drawn again if all pick the same."""
        used, random = list[int](), seeded(*self._stream, "picks")
        for number, methods in enumerate(self._methods):
            left, judges = self._fresh(used), self._judges(number)
            for _ in range(_DRAWS):
                among = random.choice(left, min(len(left) // 2 + 1, _PICKED_AMONG), replace=False)
                picks = [
                    int(
                        among[cautious_values(taste.linear, trained.embeddings[among], taste.judged).argmax()]
                    )
                    for trained, taste in judges
                ]
                if len(set(picks)) > 1:
                    break
            used += picks
            yield Round(number, tuple(map(Proposed, methods, picks)), final)

    def planned(self, workspace: Workspace, number: int) -> Round:
        """Plans between the ends of an unseen trajectory. It raises if no such ends can be planned for."""
        judges, random = self._judges(number), seeded(*self._stream, "plans", number)
        for like in random.choice(self._fresh([]), _DRAWS).tolist():
            [angles], seed = workspace.movements(np.array([like])).angles, int(random.integers(2**31))
            try:
                made = [_plan(workspace, *each, angles[[0, -1]], seed) for each in judges]
            except SirlError as error:
                problem = error
            else:
                return Round(number, tuple(map(Proposed, self._methods[number], repeat(like), made)))
        raise problem


def _plan(workspace: Workspace, trained: Trained, taste: Taste, ends: Floats, seed: int) -> Trajectory:
    if trained.encoder is None:
        raise SirlError("A method has no encoder that can score new movements.")
    reward = PersonalReward(workspace.layout, trained.encoder, taste.linear)
    plan = plan_movement(workspace, reward, taste.judged, ends[0], ends[1], seed)
    return workspace.as_trajectories(Movements(plan.angles[None], plan.times[-1:]))[0]
