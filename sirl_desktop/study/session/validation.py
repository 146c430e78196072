"""The queries of a validation phase. A round is stored whole, with its movements, before it is shown."""

from learning.encoders import ENCODERS
from learning.errors import SirlError
from learning.worlds.pool import Trajectory
from sirl_desktop.study.answers import kind_log
from sirl_desktop.study.movements import movement_text, read_movement
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import ValidationPhase
from sirl_desktop.study.session.planning import condition_at
from sirl_desktop.study.session.proposals import Proposals, Round
from sirl_desktop.study.store.records import Event, Proposal, Query, SessionKind, SessionRecord
from sirl_desktop.study.store.store import Store

PLANNING_FAILED = "planning_failed"  # an event whose text says why, and what was done instead
PLANNED, PICKED = "planned", "picked"  # how a validation query was chosen


class ValidationQueries:
    def __init__(
        self, store: Store, record: SessionRecord, phase: ValidationPhase, index: int, proposals: Proposals
    ) -> None:
        self._store, self._record, self._phase, self._index = store, record, phase, index
        self._proposals, self.total = proposals, phase.total

    def is_ready(self, position: int) -> bool:
        number = position // self._phase.screens_a_round
        return self._proposals.is_settled(number) or self._stored(position) is not None

    def query_at(self, position: int) -> Query | None:
        """The stored query, or else one from the best that has been made by now. None if there is nothing."""
        if self._stored(position) is None:
            number = position // self._phase.screens_a_round
            made = self._proposals.latest(number)
            problem = self._proposals.problem or "It was not ready in time."
            if made is None:
                self._note(f"The validation ended before round {number + 1}. {problem}")
                return None
            if made.problem or not made.final:
                self._note(f"Round {number + 1} shows trajectories of the pool. {made.problem or problem}")
            self._add(made)
        return self._stored(position)

    def _stored(self, position: int) -> Query | None:
        found = self._store.select(Query, session=self._record.uuid, phase=self._index, position=position)
        return found[0] if found else None

    def _note(self, text: str) -> None:
        self._store.add(Event(session=self._record.uuid, phase=self._index, kind=PLANNING_FAILED, text=text))

    def _add(self, made: Round) -> None:
        screens = [made.proposed] if self._phase.ask == "choice" else [(each,) for each in made.proposed]
        for place, panes in enumerate(screens):
            query = Query(
                session=self._record.uuid,
                phase=self._index,
                position=made.number * len(screens) + place,
                kind="validation",
                role="main",
                a=panes[0].trajectory,
                b=panes[1].trajectory if len(panes) > 1 else None,
                chosen_by=PLANNED if panes[0].planned else PICKED,
                condition=condition_at(self._record, made.number, self._phase.queries),
            )
            self._store.add(query)
            for pane, each in enumerate(panes):
                movement = movement_text(each.planned) if each.planned else None
                self._store.add(
                    Proposal(
                        query=query.uuid, pane=pane, method=each.method, round=made.number, movement=movement
                    )
                )


def planned_movements(store: Store, query: Query) -> tuple[Trajectory, ...]:
    """What each pane shows, where that is not the pool's."""
    if query.chosen_by != PLANNED:
        return ()
    proposals = sorted(store.select(Proposal, query=query.uuid), key=lambda each: each.pane)
    return tuple(read_movement(each.movement) for each in proposals if each.movement)


def require_trainable(store: Store, script: Script, kind: SessionKind) -> None:
    """Raises if a validation names a method for which there will be no similarity answers."""
    for number, phase in enumerate(script.phase, 1):
        if phase.kind == "similarity" and not phase.practice:
            return
        methods = phase.methods if isinstance(phase, ValidationPhase) else ()
        for name in (each for each in methods if each in ENCODERS and ENCODERS[each].uses_answers):
            if not any(entry.used and entry.query.c is not None for entry in kind_log(store, kind)):
                raise SirlError(
                    f"Phase {number} validates {name}, which learns from similarity answers, and there are "
                    "none. Put a similarity phase before it, import such answers, or validate pca."
                )
