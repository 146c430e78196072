"""The embedding that chooses a session's queries. The session keeps a copy, so retraining changes nothing."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

import learning
from learning.arrays import Floats
from learning.worlds.pool import Pool
from sirl_desktop.study.answers import has_answers
from sirl_desktop.study.embedding_files import load_embeddings, published_path
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import ComparisonPhase, PreferencePhase
from sirl_desktop.study.store.records import SessionKind
from sirl_desktop.study.store.store import Store

FALLBACK = "fallback-pca"
_PRECISION = "<f2"  # ample for choosing, and 120 kB a session for 10,000 trajectories


@dataclass(frozen=True)
class Embedding:
    """A row of the store's table `embeddings`, less its session and phase."""

    name: str  # the method and a hash of the values, as each query that it chose records it
    trained_on: str  # JSON list of the sessions whose answers are in it
    dimensions: int
    content: bytes  # (n, dimensions) row by row

    @classmethod
    def of(cls, method: str, values: Floats, trained_on: Sequence[str] = ()) -> Self:
        """Query choice ignores origin and unit, so these are set to suit half precision."""
        centred = values - values.mean(axis=0)
        content = (centred / (np.abs(centred).max() or 1)).astype(_PRECISION).tobytes()
        name = f"{method}:{hashlib.sha256(content).hexdigest()[:8]}"
        return cls(name, json.dumps(list(trained_on)), values.shape[1], content)

    @property
    def values(self) -> Floats:
        return np.frombuffer(self.content, _PRECISION).reshape(-1, self.dimensions).astype(np.float64)

    @property
    def is_fallback(self) -> bool:
        return self.name.startswith(FALLBACK)


Offers = Mapping[int, Embedding]  # by phase
_principal: WeakKeyDictionary[Pool, Embedding] = WeakKeyDictionary()


def active_phases(script: Script) -> dict[int, ComparisonPhase]:
    return {
        index: phase
        for index, phase in enumerate(script.phase)
        if isinstance(phase, ComparisonPhase) and phase.choose != "random"
    }


def offers(script: Script, pool: Pool, trained: Mapping[str, Embedding | None]) -> Offers:
    """For each active phase its encoder among `trained`, or its fallback. One with neither asks at random."""
    found = {}
    for index, phase in active_phases(script).items():
        if embedding := trained.get(phase.encoder):
            found[index] = embedding
        elif isinstance(phase, PreferencePhase) and phase.fallback == "pca":
            found[index] = _principal_components(pool)
    return found


def named_encoders(script: Script) -> list[str]:
    """The methods whose embeddings choose the script's active queries."""
    return sorted({phase.encoder for phase in active_phases(script).values()})


def current_offers(study: Study, script: Script, kind: SessionKind) -> Offers:
    """From what is published for sessions of this kind. It is read ahead, so that no participant waits."""
    trained = {method: _published(study, kind, method) for method in named_encoders(script)}
    return offers(script, study.stored_pool, trained)


def awaits_publishing(study: Study, script: Script, kind: SessionKind) -> bool:
    """Whether a new session would use a fallback although there are answers to train its encoder on."""
    missing = any(_published(study, kind, method) is None for method in named_encoders(script))
    return missing and has_answers(study.store, kind)


def _published(study: Study, kind: SessionKind, method: str) -> Embedding | None:
    """None where the file is missing or damaged, or holds someone who has since left the results."""
    stored = load_embeddings(published_path(study, kind, method), len(study.stored_pool))
    included = {each.uuid for each in study.store.sessions(kind) if each.excluded is None}
    try:
        if stored and included.issuperset(trained_on := json.loads(stored[1])["sessions"]):
            return Embedding.of(method, stored[0], trained_on)
    except (ValueError, LookupError, TypeError):
        pass  # derived results must never stop a session
    return None


def _principal_components(pool: Pool) -> Embedding:
    if pool not in _principal:
        encoder = learning.fit_encoder(pool.trajectories, [], times=pool.times, method="pca")
        _principal[pool] = Embedding.of(FALLBACK, encoder.embed(pool.trajectories, pool.times))
    return _principal[pool]


def own_copy(store: Store, session: str, phase: int, offered: Embedding | None) -> Embedding | None:
    """The copy that this phase of the session has; failing that `offered`, which becomes it.

    Read each time, because the store drops or refuses one that holds a withdrawn person's answers.
    """
    if offered:
        store.execute(
            "INSERT OR IGNORE INTO embeddings VALUES (?, ?, ?, ?, ?, ?)", session, phase, *astuple(offered)
        )
    rows = store.execute(
        "SELECT name, trained_on, dimensions, content FROM embeddings WHERE session = ? AND phase = ?",
        session,
        phase,
    )
    return Embedding(*rows[0]) if rows else None
