"""The methods that a study can score: encoders that run on it, and embeddings brought in from elsewhere."""

from pathlib import Path

from pydantic import BaseModel

from learning.arrays import Floats
from learning.checks import look_up
from learning.encoders import ENCODERS
from learning.errors import SirlError
from learning.plugins import is_method_name, source_digest
from learning.rewards import REWARDS
from sirl_desktop.results.request import Request
from sirl_desktop.results.snapshot import Snapshot, digest
from sirl_desktop.study.embedding_files import load_embeddings
from sirl_desktop.study.folder import RESULTS_NAME
from sirl_desktop.study.script.method_names import study_encoders

TRUE_FEATURES = "true-features"
RESERVED_NAMES = ("analysis", "curve", TRUE_FEATURES)  # of other things in the cache and the inspector


class Method(BaseModel):
    """What a result records of an encoder or reward model, so that it can be shown without it."""

    label: str
    revision: str  # changes whenever the same answers might give another result
    learns: bool = False  # from the similarity answers, so it is retrained for each held-out score
    is_control: bool = False  # it is trained on the queries alone
    imported: bool = False  # nobody here knows which answers it was trained on


def imported_file(folder: Path, name: str) -> Path:
    """It is under `results/`, so that a withdrawal erases it: it may hold that person's answers."""
    return folder / RESULTS_NAME / "imported" / f"{name}.embeddings"


def imported_embedding(snapshot: Snapshot, name: str) -> Floats | None:
    """(n, dimensions), where an embedding of this name has been brought in."""
    stored = is_method_name(name) and load_embeddings(
        imported_file(snapshot.folder, name), len(snapshot.pool)
    )
    return stored[0] if stored else None


def imported_names(folder: Path) -> list[str]:
    return sorted(path.stem for path in imported_file(folder, "").parent.glob("*.embeddings"))


def method_names(folder: Path) -> list[str]:
    """Every method that can be scored on this study, on this computer."""
    return [*(name for name in study_encoders() if name not in RESERVED_NAMES), *imported_names(folder)]


def find_method(snapshot: Snapshot, name: str) -> Method | None:
    """None where this computer does not have it, as when a plug-in is not installed."""
    if name not in ENCODERS.built_in and (values := imported_embedding(snapshot, name)) is not None:
        return Method(label=name, revision=digest(values.tobytes()), imported=True)
    if name in RESERVED_NAMES or (row := ENCODERS.get(name)) is None:
        return None
    return Method(
        label=row.label,
        revision=source_digest(row.fit) if row.is_plugin else row.registration or str(row.revision),
        learns=row.uses_answers and not row.is_control,
        is_control=row.is_control,
    )


def find_reward(name: str) -> Method | None:
    if (row := REWARDS.get(name)) is None:
        return None
    return Method(label=row.label, revision=source_digest(row.fit) if row.is_plugin else str(row.revision))


def requested_methods(snapshot: Snapshot, request: Request) -> dict[str, Method]:
    """The request's methods that these answers can train. If it names none, imported embeddings join."""
    request.check()
    imported = imported_names(snapshot.folder) if "methods" not in request.model_fields_set else []
    methods = {}
    for name in (*request.methods, *imported):
        if name in ENCODERS.built_in and not ENCODERS[name].runs_on_studies:
            raise SirlError(
                f"{name} learns from feedback that a study does not collect, so it runs only in "
                f"`sirl reproduce`. Choose from: {', '.join(method_names(snapshot.folder))}."
            )
        if (method := find_method(snapshot, name)) is None:
            look_up(dict.fromkeys(method_names(snapshot.folder)), name, "method")
            raise SirlError(f"The imported embedding {name} is damaged. Import it again, or remove it.")
        if len(snapshot.answers.triplets) or not (method.learns or method.is_control):
            methods[name] = method
    snapshot.require_answers()
    if not methods:
        raise SirlError(f"There are no similarity answers from {request.selection.label} to learn from.")
    return methods
