"""One participant's run through the script, as a state machine without a window."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime, timedelta
from functools import partial, wraps
from typing import Concatenate, Literal, ParamSpec

from learning.errors import SirlError
from learning.worlds.pool import Trajectory
from sirl_desktop.study.movements import movement_text
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import DrawnPhase, Querying, RatingPhase, ValidationPhase
from sirl_desktop.study.session.active_embedding import Offers
from sirl_desktop.study.session.lock import SessionLock
from sirl_desktop.study.session.pages import page_of, reminder
from sirl_desktop.study.session.proposals import (
    LAST_QUERIES,
    Proposals,
    Proposer,
    next_validation,
    queries_to_come,
    stand_ins,
)
from sirl_desktop.study.session.queries import PhaseQueries
from sirl_desktop.study.session.screens import End, Page, Screen, Trial, Waiting
from sirl_desktop.study.session.speeds import ANSWERED_AT_SPEED, SPEED_CHANGED, speed_text
from sirl_desktop.study.session.stopwatch import Stopwatch
from sirl_desktop.study.session.validation import ValidationQueries, planned_movements
from sirl_desktop.study.store.backups import SessionBackups
from sirl_desktop.study.store.connection import StoreError
from sirl_desktop.study.store.records import (
    Answer,
    Correction,
    Event,
    Outcome,
    Query,
    Response,
    SessionRecord,
    timestamp,
)
from sirl_desktop.study.store.store import Store

Use = Literal["replays", "scrubs", "camera_moves", "overlay_switches", "focus_losses"]
P = ParamSpec("P")
# For a validation's movements. With drawing them, the wait stays under 3 s.
LONGEST_WAIT_SECONDS = 2.7
# What a step changes in memory. It is put back if the step fails, as the store's part is.
_STATE = ("phase_index", "stored", "stopwatch", "_uses", "_speed", "_queries", "_on_break")


def _committed(step: "Callable[Concatenate[Session, P], None]") -> "Callable[Concatenate[Session, P], None]":
    """Makes a step one transaction. A session that is at an `End` takes no steps."""

    @wraps(step)
    def run(session: "Session", /, *arguments: P.args, **named: P.kwargs) -> None:
        if not isinstance(session.screen, End):
            session._response_seconds = session.stopwatch.seconds  # before any wait for the store
            session._attempt(partial(step, session, *arguments, **named))

    return run


class Session:
    """`screen` says what to show. Every method that changes it has committed before it returns.

    A write that fails leaves `screen` at a failed `End`, until `retry` succeeds. Get one from `start.py`.
    """

    def __init__(
        self,
        store: Store,
        record: SessionRecord,
        script: Script,
        pool_size: int,
        clock: Callable[[], float] = time.perf_counter,
        embeddings: Offers | None = None,
        lock: SessionLock | None = None,
        backups: SessionBackups | None = None,
        proposer: Proposer | None = None,
    ) -> None:
        """Without `embeddings` to choose with, an active phase asks at random and records that it did.

        Without a `proposer`, a validation shows stand-ins. That is for previews.
        """
        self.record, self.script = record, script
        self.scenario = script.scenario_named(record.scenario)
        self.stopwatch = Stopwatch(clock)  # started by whoever draws a trial's first frame
        self.screen: Screen
        self._store, self._pool_size, self._embeddings = store, pool_size, embeddings or {}
        self._lock, self._clock, self._began = lock, clock, (datetime.now(UTC), clock())
        self._backups = backups
        self._unsaved: tuple[Screen, Callable[[], None]] | None = None
        self._uses = Counter[str]()
        self._speed = 1.0  # of playback, in the query that is shown
        self._response_seconds: float | None = None
        self._queries: PhaseQueries | ValidationQueries | None = None
        self._proposer = proposer or partial(stand_ins, script, record, pool_size=pool_size)
        self._proposals: dict[int, Proposals] = {}  # by validation phase
        self._wait_ends = 0.0  # by the clock
        self._on_break = False
        self.stored = store.session(record.uuid) is not None
        with store.transaction():
            self.phase_index = store.phases_completed(record.uuid)
            resumed = self.stored
            self._log("resumed")
            # Until consent is given, nothing about the person is written anywhere.
            if not self.stored and all(phase.kind != "consent" for phase in script.phase):
                self._enrol()
            self._enter_phase(resumed)
        self._look_ahead()
        self._held: Screen | None = None
        # A sitting that begins just before a validation leaves no time to train. So it begins with the wait,
        # while the researcher is still there.
        for index, proposals in self._proposals.items() if resumed else ():
            if (
                len(queries_to_come(store, record.uuid, script, index)) <= LAST_QUERIES
                and proposals.is_training()
            ):
                self._held, self.screen = self.screen, Waiting()

    @property
    def failed(self) -> bool:
        return isinstance(self.screen, End) and self.screen.reason == "failed"

    def retry(self) -> None:
        """Saves the step that failed, as it was given, and carries on; or fails again."""
        if self._unsaved:
            (self.screen, step), self._unsaved = self._unsaved, None
            self._attempt(step)

    def close(self) -> None:
        """Drops any step that failed, and frees the lock so that another program can resume the session."""
        self._unsaved = None
        while self._proposals:
            self._proposals.popitem()[1].close()
        if self._backups:
            self._backups.wait()
        if self._lock:
            self._lock.close()

    def _attempt(self, step: Callable[[], None]) -> None:
        before = {name: copy(getattr(self, name)) for name in _STATE} | {"screen": self.screen}
        try:
            with self._store.transaction():
                step()
        except Exception as error:
            vars(self).update(before)
            if not isinstance(error, StoreError):
                raise
            self.stopwatch.pause()
            self._unsaved, self.screen = (self.screen, step), End("failed", str(error))
        else:
            if isinstance(self.screen, End):
                self.close()
                return
            self._look_ahead()
            if self._backups and self.stored:
                self._backups.note_step()

    def _look_ahead(self) -> None:
        """Sets the work for the coming validation going, so that nobody waits for its training."""
        for past in [each for each in self._proposals if each < self.phase_index]:
            self._proposals.pop(past).close()
        index = next_validation(self.script, self.phase_index)
        if index is not None and self.stored:
            self._proposals_for(index)

    def _proposals_for(self, index: int) -> Proposals:
        if index not in self._proposals:
            self._proposals[index] = self._proposer(index)
        return self._proposals[index]

    def _now(self) -> str:
        """The time is counted from the start of this sitting so that setting the clock upsets nothing."""
        moment, reading = self._began
        return timestamp(moment + timedelta(seconds=self._clock() - reading))

    @_committed
    def proceed(self, responses: Mapping[str, str] | None = None, ticked: Collection[str] = ()) -> None:
        """Moves on from a page: hands in `responses`, or agrees to a consent form with boxes `ticked`."""
        if not isinstance(page := self.screen, Page):
            raise SirlError("There is no page to move on from.")
        replies = {
            question.name: (responses or {}).get(question.name, "").strip() for question in page.questions
        }
        if missing := [each.name for each in page.questions if each.required and not replies[each.name]]:
            raise SirlError(f"These questions need an answer: {', '.join(missing)}.")
        if page.consent:
            self._consent(page, ticked)
        for name, value in replies.items():
            if value:
                self._store.add(
                    Response(session=self.record.uuid, phase=self.phase_index, question=name, value=value)
                )
        self._set_break(False)
        if self._queries:
            self._show_trial()
        else:
            self._complete_phase()

    @_committed
    def decline(self) -> None:
        if not (isinstance(self.screen, Page) and self.screen.consent):
            raise SirlError("Consent is not being asked for.")
        if self.record.kind == "real":
            self._store.execute("UPDATE study SET declined = declined + 1")
        self.screen = End("declined")

    @_committed
    def answer(self, outcome: Outcome, pane: int | None = None) -> None:
        """`pane`, from 0, is the odd one of three, the preferred one of two, or the point of a rating.

        A tie leaves a movement that could be corrected as it was.
        """
        trial = self._trial()
        correcting = trial.query.kind == "correction"
        # A language model's unreadable reply is a skip, whatever people are offered.
        may_skip = trial.presentation.allow_skip or self.record.kind == "simulated"
        offered = {
            "choice": not correcting,
            "tie": trial.presentation.allow_tie or correcting,
            "skip": may_skip,
        }
        options = trial.scale.points if trial.scale else len(trial.query.shown)
        if not offered[outcome] or pane not in (range(options) if outcome == "choice" else [None]):
            raise SirlError(f"This query cannot be answered with {outcome!r} and pane {pane}.")
        self._add_answer(trial, outcome, pane)
        self._move_on(trial)

    @_committed
    def correct(self, corrected: Trajectory, metres: float) -> None:
        """Answers a correction query. `metres` is the furthest that the path was moved."""
        trial = self._trial()
        if trial.query.kind != "correction":
            raise SirlError("This query cannot be answered with a correction.")
        answer = self._add_answer(trial, "choice", 0)
        self._store.add(Correction(answer=answer.uuid, metres=metres, movement=movement_text(corrected)))
        self._move_on(trial)

    def carry_on(self) -> None:
        """Leaves `Waiting`, once the movements have come or the person has waited long enough."""
        if isinstance(self.screen, Waiting) and self._held:
            if not any(each.is_training() for each in self._proposals.values()):
                self.screen, self._held = self._held, None
        elif isinstance(self.screen, Waiting) and isinstance(self._queries, ValidationQueries):
            with suppress(StoreError):  # the step meets the fault too, and holds the session
                if self._clock() < self._wait_ends and not self._queries.is_ready(self._next_position()[0]):
                    return
            self._attempt(partial(self._show_trial, may_wait=False))

    def _add_answer(self, trial: Trial, outcome: Outcome, pane: int | None) -> Answer:
        answer = Answer(
            query=trial.query.uuid,
            outcome=outcome,
            pane=pane,
            answered_at=self._now(),
            response_seconds=self._response_seconds,
            **self._uses,  # type: ignore[arg-type]
        )
        self._store.add(answer)
        if self._response_seconds is not None:  # somebody watched it
            self._log(ANSWERED_AT_SPEED, speed_text(trial.query, self._speed), answer.answered_at)
        return answer

    def _move_on(self, trial: Trial) -> None:
        phase, answered = self._query_phase(), trial.query.position + 1
        if answered == trial.total:
            self._complete_phase()
        elif isinstance(phase, DrawnPhase) and phase.break_every and answered % phase.break_every == 0:
            self._set_break(True)
            self.screen = Page(self.script.words.break_title, self.script.words.break_text)
        else:
            self._show_trial()

    @_committed
    def undo(self) -> None:
        """Takes back the last answer and shows its query again. The answer stays in the log."""
        if not self._trial().can_undo:
            raise SirlError("There is no answer in this phase to undo.")
        [(last, _, _)] = self._last_answer()
        self._store.update(Answer, last, undone_at=self._now())
        self._show_trial()

    def count(self, use: Use) -> None:
        """Notes one use of the interface, to be stored with the coming answer."""
        self._uses[use] += 1

    @_committed
    def set_speed(self, speed: float) -> None:
        """Records that the participant now plays this query at `speed` times the true speed."""
        self._speed = speed
        self._log(SPEED_CHANGED, speed_text(self._trial().query, speed))

    @_committed
    def set_focus(self, focused: bool) -> None:
        self._uses["focus_losses"] += not focused
        self._log("focus_regained" if focused else "focus_lost")

    @_committed
    def leave(self) -> None:
        self._log("left")
        self.screen = End("left")

    def _consent(self, page: Page, ticked: Collection[str]) -> None:
        if self.record.kind != "simulated" and not set(page.tick_boxes) <= set(ticked):
            raise SirlError("Consent needs every box to be ticked.")
        self._enrol()
        agreed = [page.title, page.text, *(f"[x] {statement}" for statement in page.tick_boxes)]
        self._log("consented", "\n\n".join(agreed).strip())

    def _enrol(self) -> None:
        self._store.require_same_pool()
        self._store.add_script(self.script)
        self._store.add(self.record)
        self.stored = True

    def _log(self, kind: str, text: str | None = None, at: str | None = None) -> None:
        if self.stored:
            at = at or self._now()
            self._store.add(
                Event(session=self.record.uuid, phase=self.phase_index, kind=kind, at=at, text=text)
            )

    def _set_break(self, on: bool) -> None:
        if on != self._on_break:
            self._on_break = on
            self._log("break_started" if on else "break_ended")

    def _trial(self) -> Trial:
        if not isinstance(self.screen, Trial):
            raise SirlError("No query is being shown.")
        return self.screen

    def _query_phase(self) -> Querying:
        phase = self.script.phase[self.phase_index]
        assert isinstance(phase, Querying)
        return phase

    def _complete_phase(self) -> None:
        self._log("completed")
        self.phase_index += 1
        self._enter_phase(resumed=False)

    def _enter_phase(self, resumed: bool) -> None:
        self._queries = None
        if self.phase_index == len(self.script.phase):
            self._store.update(SessionRecord, self.record.uuid, finished_at=self._now())
            self.screen = End("finished")
            return
        index, phase = self.phase_index, self.script.phase[self.phase_index]
        if isinstance(phase, ValidationPhase):
            self._queries = ValidationQueries(
                self._store, self.record, phase, index, self._proposals_for(index)
            )
        elif isinstance(phase, DrawnPhase):
            offered = self._embeddings.get(index)
            self._queries = PhaseQueries(
                self._store, self.record, self.script, index, self._pool_size, offered
            )
        if self._queries and not phase.text and not resumed:
            self._show_trial()
            return
        self._set_break(phase.kind == "break")
        page = reminder if self._queries and not phase.text else page_of
        self.screen = page(self.script, index, self.scenario)

    def _last_answer(self) -> list[tuple[str, int, int]]:
        """Its UUID, its query's position and whether it stands; or nothing, early in a phase."""
        return self._store.execute(
            "SELECT answers.uuid, position, undone_at IS NULL FROM queries "
            "JOIN answers ON query = queries.uuid WHERE session = ? AND phase = ? "
            "ORDER BY position DESC, answers.rowid DESC LIMIT 1",
            self.record.uuid,
            self.phase_index,
        )

    def _next_position(self) -> tuple[int, bool]:
        """That of the query to show, and whether the answer before it can be undone."""
        [(_, position, standing)] = self._last_answer() or [("", 0, 0)]
        return position + standing, bool(standing)

    def _show_trial(self, may_wait: bool = True) -> None:
        position, can_undo = self._next_position()
        assert self._queries
        if may_wait and isinstance(self._queries, ValidationQueries) and not self._queries.is_ready(position):
            self.screen, self._wait_ends = Waiting(), self._clock() + LONGEST_WAIT_SECONDS
            return
        if (query := self._queries.query_at(position)) is None:
            self._complete_phase()
            return
        self.stopwatch.reset()
        self._uses.clear()
        self._speed = 1.0
        self.screen = self._trial_of(query, can_undo)

    @property
    def upcoming(self) -> Trial | None:
        """The trial that an answer would lead to, where that is known, so that it can be made ready."""
        if isinstance(self.screen, Trial) and isinstance(self._queries, PhaseQueries):
            with suppress(StoreError):  # the answer meets the fault too, and holds the session
                query = self._queries.peek(self.screen.query.position + 1)
                return self._trial_of(query, can_undo=True) if query else None
        return None

    def _trial_of(self, query: Query, can_undo: bool) -> Trial:
        assert self._queries
        phase = self._query_phase()
        presentation = self.script.presentation(phase, query.condition)
        return Trial(
            query=query,
            presentation=presentation,
            aids=self.script.aids_on(presentation.aids, {"path": True} if phase.kind == "correction" else {}),
            controls=self.script.controls_on(presentation.controls),
            scenario=self.scenario.text if self.scenario and phase.kind != "similarity" else "",
            total=self._queries.total,
            can_undo=can_undo,
            scale=phase if isinstance(phase, RatingPhase | ValidationPhase) and query.b is None else None,
            planned=planned_movements(self._store, query),
        )
