"""Derived results on disk. All of `results/` can be deleted and rebuilt."""

import hashlib
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from learning.arrays import Floats
from learning.encoders import ENCODERS
from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop import __version__
from sirl_desktop.disk.atomic import write_text
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.study.answers import AnswerSet
from sirl_desktop.study.embedding_files import embeddings_path, load_embeddings, save_embeddings
from sirl_desktop.study.folder import RESULTS_NAME, Study
from sirl_desktop.study.store.records import timestamp


def _features_fingerprint(pool: Pool) -> str:
    values = b"" if pool.features is None else pool.features.round(6).tobytes()
    return hashlib.sha256(repr(pool.feature_names).encode() + values).hexdigest()[:16]


def current_basis(answers: AnswerSet, pool: Pool) -> str:
    return answers.fingerprint + _features_fingerprint(pool)


class Origin(BaseModel):
    """What a result was made from."""

    version: Literal[1] = 1
    app_version: str = __version__
    made_at: str
    request: Request
    answers: str  # fingerprint; the result is stale once the study's differs
    features: str  # likewise, since a script can redefine them
    sessions: list[str]
    unfinished: int
    similarity_answers: int
    preference_answers: int

    @classmethod
    def of(cls, request: Request, answers: AnswerSet, pool: Pool) -> "Origin":
        return cls(
            made_at=timestamp(),
            request=request,
            answers=answers.fingerprint,
            features=_features_fingerprint(pool),
            sessions=[session.uuid for session in answers.sessions],
            unfinished=sum(session.finished_at is None for session in answers.sessions),
            similarity_answers=len(answers.triplets),
            preference_answers=len(answers.pairs),
        )

    @property
    def basis(self) -> str:
        """Its scores are stale once this differs from `current_basis`."""
        return self.answers + self.features

    def same_run_as(self, other: "Origin") -> bool:
        """Whether their figures belong side by side."""
        mine, theirs = (
            each.request.model_copy(update={"splits": each.request.split_count}) for each in (self, other)
        )
        return (self.basis, mine) == (other.basis, theirs)

    @property
    def label(self) -> str:
        people = f"{len(self.sessions)} participant{'s' * (len(self.sessions) != 1)}"
        unfinished = f" ({self.unfinished} unfinished)" if self.unfinished else ""
        return (
            f"{self.request.selection.label.capitalize()}: {people}{unfinished}, "
            f"{self.similarity_answers:,} similarity and {self.preference_answers:,} preference answers"
        )


class Derived(BaseModel):
    origin: Origin


class Result(Derived):
    """One method under one reward model."""

    method: str
    reward: str
    settings: dict[str, Any]  # as the method used or chose them
    dimensions: list[str]  # what each responds to
    fpe: float | None  # none without true features
    fpe_of_mean: float | None
    r_squared: dict[str, float]  # by feature
    tpa: float | None  # none without enough preference answers
    tpa_by_session: dict[str, float]


D = TypeVar("D", bound=Derived)


def results_folder(study: Study, selection: Selection) -> Path:
    return study.folder / RESULTS_NAME / selection.folder_name


def require_none_withdrawn(study: Study, origin: Origin) -> None:
    """Work that began before a withdrawal must not bring that person's traces back."""
    if study.store.withdrawn() & set(origin.sessions):
        raise SirlError("A participant withdrew while this was running, so nothing was kept. Run it again.")


def write_derived(study: Study, name: str, derived: Derived) -> None:
    require_none_withdrawn(study, derived.origin)
    write_text(
        results_folder(study, derived.origin.request.selection) / f"{name}.json", derived.model_dump_json()
    )


def read_derived(study: Study, selection: Selection, name: str, model: type[D]) -> D | None:
    """None where it has not been made, or not in a form that this release reads."""
    try:
        return model.model_validate_json((results_folder(study, selection) / f"{name}.json").read_bytes())
    except (OSError, ValidationError):
        return None


def read_results(study: Study, selection: Selection, reward: str) -> list[Result]:
    found = {method: read_derived(study, selection, f"{method}+{reward}", Result) for method in ENCODERS}
    return [each for method, each in found.items() if each and (each.method, each.reward) == (method, reward)]


def encoder_file(study: Study, selection: Selection, method: str) -> Path:
    return results_folder(study, selection) / f"{method}.encoder"


def embeddings_file(study: Study, selection: Selection, method: str) -> Path:
    return embeddings_path(study, selection.folder_name, method)


def write_embeddings(study: Study, origin: Origin, method: str, embeddings: Floats) -> None:
    require_none_withdrawn(study, origin)
    save_embeddings(
        embeddings_file(study, origin.request.selection, method), embeddings, origin.model_dump_json()
    )


def read_embeddings(study: Study, selection: Selection, method: str) -> tuple[Floats, Origin] | None:
    """(n, dimensions) for the whole pool, and what they were trained on."""
    stored = load_embeddings(embeddings_file(study, selection, method), len(study.pool))
    try:
        return stored and (stored[0], Origin.model_validate_json(stored[1]))
    except ValidationError:
        return None
