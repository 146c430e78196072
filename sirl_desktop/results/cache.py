"""The `results/` folder of one selection, and the one judge of whether a result is current."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from learning.arrays import Floats
from learning.encoders import ENCODERS, Encoder
from learning.errors import SirlError
from sirl_desktop import __version__
from sirl_desktop.disk.atomic import replacing, write_text
from sirl_desktop.results.methods import Method, find_method, find_reward
from sirl_desktop.results.records import Derived, Origin
from sirl_desktop.results.request import Request
from sirl_desktop.results.snapshot import Snapshot
from sirl_desktop.study.embedding_files import load_embeddings, published_path, save_embeddings
from sirl_desktop.study.folder import RESULTS_NAME, Study
from sirl_desktop.study.store.records import timestamp

D = TypeVar("D", bound=Derived)


class Fit(NamedTuple):
    """What a trained encoder makes of the pool."""

    embeddings: Floats  # (n, dimensions)
    settings: dict[str, Any]  # as the method used or chose them
    dimensions: list[str]  # what each responds to


class _FitHeader(Origin):
    """The JSON in an embeddings file."""

    used_settings: dict[str, Any] = {}
    dimensions: list[str] = []


class Cache:
    """A result's key is its answers, features, method, revision, seed and settings.

    The first four say whether it is current, and all six whether it can stand in for training again.
    """

    def __init__(self, study: Study, snapshot: Snapshot) -> None:
        self._study, self.snapshot = study, snapshot
        self.folder = study.folder / RESULTS_NAME / snapshot.selection.folder_name

    def origin(self, request: Request, methods: Mapping[str, Method]) -> Origin:
        answers = self.snapshot.answers
        return Origin(
            made_at=timestamp(),
            request=request.model_copy(update={"splits": request.split_count}),
            **self.snapshot.fingerprints._asdict(),
            methods=dict(methods),
            reward=find_reward(request.reward),
            sessions=[session.uuid for session in answers.sessions],
            pooled=sum(session.is_pooled for session in answers.sessions),
            unfinished=sum(session.finished_at is None for session in answers.sessions),
            similarity_answers=len(answers.triplets),
            preference_answers=len(answers.pairs),
            other_answers={kind: len(answers.of(kind)) for kind in ("rating", "correction", "validation")},
        )

    def is_current(self, origin: Origin) -> bool:
        """A method that this computer lacks cannot have changed here, so only the rest is compared."""
        revisions = [(ran, find_method(self.snapshot, name)) for name, ran in origin.methods.items()]
        revisions += [(origin.reward, find_reward(origin.request.reward))] if origin.reward else []
        return (
            (origin.answers, origin.features, origin.design) == self.snapshot.fingerprints
            and origin.candidates in (None, self.snapshot.candidates_fingerprint)
            and origin.app_version == __version__
            and all(ran.revision == now.revision if now else not ran.imported for ran, now in revisions)
        )

    def _stands_in_for(self, stored: Origin, request: Request, method: str) -> bool:
        def choices(of: Request) -> object:
            return of.seed, of.settings.get(method, {})

        return self.is_current(stored) and choices(stored.request) == choices(request)

    def read(self, name: str, model: type[D]) -> D | None:
        """A stored result, current or not. None where there is none in a form that this release reads."""
        return _parsed(self.folder / f"{name}.json", model)

    def read_all(self, pattern: str, model: type[D]) -> list[D]:
        """The stored results whose names match, the oldest first."""
        found = (_parsed(path, model) for path in self.folder.glob(f"{pattern}.json"))
        return sorted(filter(None, found), key=lambda each: each.origin.made_at)

    def write(self, name: str, derived: Derived) -> None:
        with self._writing(derived.origin):
            write_text(self.folder / f"{name}.json", derived.model_dump_json())

    def encoder_file(self, method: str) -> Path:
        return self.folder / f"{method}.encoder"

    def _embeddings_file(self, method: str, fold: str) -> Path:
        """`fold` names the answers that it was trained on, and is empty for all of them."""
        return self.folder / fold / f"{method}.embeddings"

    def trained_methods(self) -> list[str]:
        return in_table_order(path.stem for path in self.folder.glob("*.embeddings"))

    def latest_fit(self, method: str, fold: str = "") -> tuple[Fit, Origin] | None:
        """The stored embedding, current or not."""
        return self._fit_in(self._embeddings_file(method, fold))

    def reusable_fit(self, request: Request, method: str, fold: str = "") -> Fit | None:
        """The stored embedding, if training again would only give the same."""
        stored = self.latest_fit(method, fold)
        return stored[0] if stored and self._stands_in_for(stored[1], request, method) else None

    def keep_fit(self, origin: Origin, method: str, fold: str, fit: Fit, encoder: Encoder | None) -> None:
        """`encoder` is None for a fold, and for a model that cannot be saved."""
        path = self._embeddings_file(method, fold)
        with self._writing(origin):
            # The old embeddings go first, so that a cancelled job never leaves them beside a new encoder.
            if encoder:
                with replacing(self.encoder_file(method)) as scratch:
                    encoder.save(scratch)
                    path.unlink(missing_ok=True)
            elif not fold:
                self.encoder_file(method).unlink(missing_ok=True)
            _save_fit(path, origin, fit)

    def is_published(self, request: Request, method: str) -> bool:
        stored = self._fit_in(published_path(self._study, self.snapshot.selection.kind, method))
        return stored is not None and self._stands_in_for(stored[1], request, method)

    def publish(self, origin: Origin, method: str, fit: Fit) -> None:
        """Makes this the embedding with which new sessions choose their active queries."""
        with self._writing(origin):
            _save_fit(published_path(self._study, self.snapshot.selection.kind, method), origin, fit)

    def _fit_in(self, path: Path) -> tuple[Fit, Origin] | None:
        if (stored := load_embeddings(path, len(self.snapshot.pool))) is None:
            return None
        try:
            header = _FitHeader.model_validate_json(stored[1])
        except ValidationError:
            return None
        return Fit(stored[0], header.used_settings, header.dimensions), header

    def require_none_withdrawn(self, sessions: Iterable[str]) -> None:
        """Work that began before a withdrawal must not bring that person's traces back."""
        if self._study.store.withdrawn().intersection(sessions):
            shutil.rmtree(self.folder, ignore_errors=True)
            raise SirlError(
                "A participant withdrew while this was running, so nothing was kept. Run it again."
            )

    @contextmanager
    def _writing(self, origin: Origin) -> Iterator[None]:
        self.require_none_withdrawn(origin.sessions)
        try:
            yield
        finally:
            self.require_none_withdrawn(origin.sessions)


def _save_fit(path: Path, origin: Origin, fit: Fit) -> None:
    # An embedding does not depend on the reward model, so it stays current when that changes.
    fields = dict(origin) | {"reward": None}
    header = _FitHeader(**fields, used_settings=fit.settings, dimensions=fit.dimensions)
    save_embeddings(path, fit.embeddings, header.model_dump_json())


def in_table_order(methods: Iterable[str]) -> list[str]:
    """The built-in methods as their table lists them, then the others by name."""
    names = set(methods)
    return [*(name for name in ENCODERS.built_in if name in names), *sorted(names - set(ENCODERS.built_in))]


def _parsed(path: Path, model: type[D]) -> D | None:
    try:
        return model.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None
