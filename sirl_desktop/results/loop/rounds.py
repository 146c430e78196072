"""The movements of one person's validation: picked from the pool, or planned, under each method's reward."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders import Encoder
from learning.errors import SirlError
from learning.planning.movements import Movements
from learning.planning.search import cautious_values, plan_movement, usual_movement
from learning.planning.workspace import Workspace
from learning.rewards.personal import PersonalReward
from learning.worlds.pool import Pool
from sirl_desktop.results.fitting.feedback import embedding_by
from sirl_desktop.results.personal import Taste
from sirl_desktop.study.answers import AnswerSet, Entry
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import UNLEARNED
from sirl_desktop.study.session.planning import plan_rounds, seeded
from sirl_desktop.study.session.proposals import Proposed, Round
from sirl_desktop.study.store.records import SessionRecord

_PICKED_AMONG = 30  # unseen trajectories, drawn afresh for each round
_DRAWS = 5  # of those, or of a start and a goal, before a round makes do


class Trained(NamedTuple):
    embeddings: Floats  # (n, dimensions) of the pool
    encoder: Encoder | None  # none for a plug-in's model that cannot be kept


class Rounds:
    """Every method gets the same feedback, the same candidates or ends, and the same search."""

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
        shown = np.array(script.shown_trajectories(len(pool)))
        unseen = np.setdiff1d(shown, [item for entry in earlier for item in entry.query.shown])
        self._unseen: Ints = unseen if len(unseen) > 1 else shown  # a small pool may have none left

    def picked(self, final: bool) -> Iterator[Round]:
        """Each method's best among the same few trajectories. They are drawn again if all pick the same."""
        left, random = self._unseen, seeded(*self._stream, "picks")
        for number, methods in enumerate(self._methods):
            left = left if len(left) > 1 else self._unseen
            for _ in range(_DRAWS):
                among = random.choice(left, min(len(left), _PICKED_AMONG), replace=False)
                picks = [self._best(method, among) for method in methods]
                if len(set(picks)) > 1:
                    break
            left = np.setdiff1d(left, picks)
            yield Round(number, tuple(map(Proposed, methods, picks)), final)

    def _best(self, method: str, among: Ints) -> int:
        if method == UNLEARNED:
            return int(among[0])
        taste = self._tastes[method]
        return int(
            among[
                cautious_values(taste.linear, self._trained[method].embeddings[among], taste.judged).argmax()
            ]
        )

    def planned(self, workspace: Workspace, number: int) -> Round:
        """Plans between the ends of an unseen trajectory. It raises if no such ends can be planned for."""
        methods, random = self._methods[number], seeded(*self._stream, "plans", number)
        for like in random.choice(self._unseen, _DRAWS).tolist():
            [angles], seed = workspace.movements(np.array([like])).angles, int(random.integers(2**31))
            try:
                made = [self._plan(workspace, method, angles[[0, -1]], seed) for method in methods]
            except SirlError as error:
                problem = error
            else:
                shown = (workspace.as_trajectories(each)[0] for each in made)
                return Round(number, tuple(Proposed(name, like, next(shown)) for name in methods))
        raise problem

    def _plan(self, workspace: Workspace, method: str, ends: Floats, seed: int) -> Movements:
        if method == UNLEARNED:
            return usual_movement(workspace, ends[0], ends[1], seed)
        encoder, taste = self._trained[method].encoder, self._tastes[method]
        if encoder is None:
            raise SirlError(f"{method} has no encoder that can score new movements.")
        reward = PersonalReward(workspace.layout, encoder, taste.linear)
        plan = plan_movement(workspace, reward, taste.judged, ends[0], ends[1], seed)
        return Movements(plan.angles[None], plan.times[-1:])
