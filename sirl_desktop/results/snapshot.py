"""All that a result is made from, read once and then never changed."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.attention.paths import common_duration
from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop.results.overview import Overview, read_overview
from sirl_desktop.results.request import Selection
from sirl_desktop.study.answers import AnswerSet, Entry
from sirl_desktop.study.folder import Study
from sirl_desktop.study.pool.candidates import read_candidates
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import PreferencePhase, SimilarityPhase
from sirl_desktop.study.store.records import SessionRecord


class Fingerprints(NamedTuple):
    """Hashes of the parts of a snapshot that results depend on."""

    answers: str
    features: str  # the true features and the scene's objects, which a script can redefine
    design: str  # who has finished, what was demonstrated, and how long trajectories were played


@dataclass(frozen=True, eq=False)
class Snapshot:
    folder: Path
    selection: Selection
    overview: Overview  # every session of the selection's kind, each with its own script and features
    script: Script  # today's
    pool: Pool  # with today's objects and true features
    candidates: dict[str, Floats]  # the researcher's own descriptors, (n,) each

    @cached_property
    def answers(self) -> AnswerSet:
        """The answers that the selection's results use."""
        return self.selection.among(self.overview.log)

    @cached_property
    def repeats(self) -> list[Entry]:
        """The selection's answers to repeated similarity queries, which tell how noisy people are."""
        asked = {entry.query.uuid for entry in self.answers.of("similarity")}
        return [
            entry
            for entry in self.overview.log
            if entry.query.repeat_of in asked and entry.answer.undone_at is None
            if entry.answer.outcome == "choice"
        ]

    @property
    def interim(self) -> bool:
        """Whether fewer people have finished than today's script plans for."""
        finished = [each for each in self.overview.sessions if each.finished_at and each.excluded is None]
        return len(finished) < (self.script.planned_participants or 0)

    @cached_property
    def playback_seconds(self) -> float | None:
        """The duration to which the similarity queries stretched their trajectories, if they all did."""
        shown = {
            (each.session.script, each.query.phase, each.query.condition) for each in self.answers.entries
        }
        durations = set()
        for key, index, condition in shown:
            script = self.overview.scripts[key]
            if isinstance(phase := script.phase[index], SimilarityPhase):
                durations.add(script.presentation(phase, condition).playback_seconds)
        return common_duration(durations)

    def demonstrations(self, session: SessionRecord) -> list[int]:
        """Marked in the session's own script or, since they can be marked afterwards, in today's."""
        for script in (self.overview.scripts[session.script], self.script):
            phases = [phase for phase in script.phase if isinstance(phase, PreferencePhase)]
            if marked := [item for phase in phases for item in phase.demonstrated(session.scenario)]:
                return list(dict.fromkeys(marked))
        return []

    @cached_property
    def fingerprints(self) -> Fingerprints:
        answers = [
            (each.answer.uuid, each.ordered, each.answer.outcome, each.query.chosen_by, each.query.condition)
            for each in (*self.answers.entries, *self.repeats)
        ]
        # Rounded, because the last digits of a feature differ between processors.
        features = None if self.pool.features is None else np.round(self.pool.features, 6).tobytes()
        objects = [each.model_dump(exclude={"colour"}) for each in self.script.object]
        people = [
            (each.finished_at is None, each.scenario, self.demonstrations(each))
            for each in self.answers.sessions
        ]
        return Fingerprints(
            digest(answers),
            digest(self.pool.feature_names, features, objects),
            digest(people, self.interim, self.playback_seconds),
        )

    @cached_property
    def candidates_fingerprint(self) -> str:
        return digest([(name, values.tobytes()) for name, values in self.candidates.items()])

    def narrowed(self, **changes: object) -> "Snapshot":
        """The same sessions, seen under another condition or with the excluded ones."""
        return replace(self, selection=self.selection.model_copy(update=changes))

    def require_answers(self) -> None:
        if self.answers.entries:
            return
        if self.selection.condition is None:
            raise SirlError(self.overview.without_answers)
        known = ", ".join(self.overview.conditions) or "none"
        raise SirlError(f"There are no answers from {self.selection.label}. Conditions so far: {known}.")


def take_snapshot(study: Study, selection: Selection, overview: Overview | None = None) -> Snapshot:
    """Raises if the store, the pool or the script is not sound. `overview` spares reading the store again."""
    overview = overview or read_overview(study, selection.kind)
    script = study.read_script(to_run=False)
    pool = study.pool_for(script)
    return Snapshot(study.folder, selection, overview, script, pool, read_candidates(study.folder, len(pool)))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
