"""The queries of one phase of a session: planned, or chosen live, and stored before they are shown."""

import pkgutil
from dataclasses import replace
from itertools import accumulate

from learning.queries import SIMILARITY_QUERIES
from learning.queries.preference import Choice, choose_pair
from sirl_desktop.study.answers import AnswerSet, session_log
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import Drawn, PreferencePhase, SimilarityPhase
from sirl_desktop.study.session.active_embedding import Embedding, own_copy
from sirl_desktop.study.session.planning import PlannedQuery, condition_at, drawn_among, plan_queries, seeded
from sirl_desktop.study.store.records import Event, Query, SessionRecord
from sirl_desktop.study.store.store import Store

STOPPED = "stopped_early"  # an event whose text is the position from which no active query was asked


class PhaseQueries:
    """A position counts the queries that are asked. A slot counts those planned, which may be dropped."""

    def __init__(
        self,
        store: Store,
        record: SessionRecord,
        script: Script,
        index: int,
        pool_size: int,
        offered: Embedding | None,
    ) -> None:
        phase = script.phase[index]
        assert isinstance(phase, Drawn)
        self.phase = phase
        self._store, self._record, self._seed, self._index = store, record, script.seed, index
        self._offered, self._among = offered, drawn_among(script, pool_size)
        self._plan = plan_queries(script, index, phase, record.sampling_key, pool_size)
        self._slots = list(range(len(self._plan)))  # by position, the places in the plan that are asked
        is_main = (each.chosen_by not in ("repeat", "catch") for each in self._plan)
        self._main_before = list(accumulate(is_main, initial=0))  # by place in the plan
        for event in store.select(Event, session=record.uuid, phase=index, kind=STOPPED):
            self._stop(int(str(event.text)))

    @property
    def total(self) -> int:
        return len(self._slots)

    def query_at(self, position: int) -> Query:
        """The stored query if there is one; otherwise a new one, which is stored first."""
        if stored := self._store.select(
            Query, session=self._record.uuid, phase=self._index, position=position
        ):
            return stored[0]
        planned, encoder = self._plan[self._slots[position]], None
        if planned.active:
            planned, encoder = self._chosen(planned, position)
        query = self._query(planned, position, encoder)
        self._store.add(query)
        return query

    def peek(self, position: int) -> Query | None:
        """The query that will come, without storing it. None if it depends on answers, or none comes."""
        if position >= self.total or (planned := self._plan[self._slots[position]]).active:
            return None
        return self._query(planned, position, None)

    def _query(self, planned: PlannedQuery, position: int, encoder: str | None) -> Query:
        original = None if planned.repeat_of is None else self.query_at(self._slots.index(planned.repeat_of))
        shown = original.shown[planned.turn :] + original.shown[: planned.turn] if original else planned.shown
        return Query(
            session=self._record.uuid,
            phase=self._index,
            position=position,
            kind=self.phase.kind,
            role=planned.role,
            a=shown[0],
            b=shown[1] if len(shown) > 1 else None,
            c=shown[2] if len(shown) == 3 else None,
            chosen_by=planned.chosen_by,
            encoder=encoder,
            repeat_of=original.uuid if original else None,
            condition=condition_at(
                self._record, self._main_before[self._slots[position]], self.phase.queries
            ),
        )

    def _chosen(self, planned: PlannedQuery, position: int) -> tuple[PlannedQuery, str | None]:
        """The query for an active slot, and the name of the embedding that chose it."""
        embedding, phase = own_copy(self._store, self._record.uuid, self._index, self._offered), self.phase
        if embedding is None:
            return replace(planned, chosen_by="fallback-random"), None
        seed = int(seeded(self._seed, self._record.sampling_key, self._index, position).integers(2**31))
        asked = self._store.execute(
            "SELECT a, b, c FROM queries WHERE session = ? AND kind = ?", self._record.uuid, phase.kind
        )
        avoid = [row[: phase.width] for row in asked] + [each.shown for each in self._plan if each.shown]
        if isinstance(phase, SimilarityPhase):
            choose = pkgutil.resolve_name(SIMILARITY_QUERIES[phase.choose].function)
            triplet = choose(embedding.values, seed, avoid=avoid, among=self._among)
            return replace(planned, shown=triplet), embedding.name
        assert isinstance(phase, PreferencePhase)
        choice = self._choose_pair(phase, embedding, seed, avoid)
        # The fallback embedding is poor, so the phase does not stop just because it has no more to offer.
        if choice.bits < phase.stop_below_bits and not embedding.is_fallback:
            self._store.add(
                Event(session=self._record.uuid, phase=self._index, kind=STOPPED, text=str(position))
            )
            self._stop(position)
            return self._plan[self._slots[position]], None
        return replace(planned, shown=choice.pair), embedding.name

    def _choose_pair(
        self, phase: PreferencePhase, embedding: Embedding, seed: int, avoid: list[tuple[int, ...]]
    ) -> Choice:
        # Answers that may be scored are left out, so that test answers never shape the training queries.
        log = session_log(self._store, self._record.uuid)
        known = AnswerSet([entry for entry in log if entry.counts and not entry.query.drawn_at_random])
        marked = phase.demonstrated(self._record.scenario) if phase.belief == "max-entropy-prior" else []
        belief = "bayes-linear" if phase.belief == "max-entropy-prior" and not marked else phase.belief
        return choose_pair(
            embedding.values,
            known.pairs,
            known.ties,
            phase.choose,
            belief,
            seed,
            demonstrations=marked or None,
            avoid=avoid,
            among=self._among,
        )

    def _stop(self, position: int) -> None:
        """Drops the active queries from here on, and their repeats. A random one always remains."""
        dropped = {slot for slot in self._slots[position:] if self._plan[slot].active}
        self._slots = [slot for slot in self._slots if dropped.isdisjoint({slot, self._plan[slot].repeat_of})]
