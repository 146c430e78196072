"""Which files an export may replace: only those that the same kind of export of the same study wrote."""

import csv
import hashlib
import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from learning.errors import SirlError
from sirl_desktop.exchange.answers.lossless import LOSSLESS_NAME
from sirl_desktop.study.folder import is_vacant

# It sorts before the export's other files, so an export that is killed has replaced it first.
MANIFEST_NAME = "about.json"
_FIRST_COLUMNS = (["participant", "session_kind"], ["table", "column"])  # of every table of an export


class Purpose(NamedTuple):
    study: str  # a hash of the study's UUID, which itself is private
    kind: str
    shared: bool

    @classmethod
    def of(cls, study_uuid: str, kind: str, shared: bool) -> "Purpose":
        return cls(hashlib.sha256(study_uuid.encode()).hexdigest()[:16], kind, shared)


class _Manifest(BaseModel):
    version: int
    study: str
    kind: str
    shared: bool
    files: dict[str, str]  # each file's SHA-256, by its name


def write_manifest(folder: Path, purpose: Purpose, files: Iterable[Path]) -> Path:
    manifest = _Manifest(version=1, **purpose._asdict(), files={path.name: _hash(path) for path in files})
    (folder / MANIFEST_NAME).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
    return folder / MANIFEST_NAME


def require_replaceable(folder: Path, purpose: Purpose, names: Collection[str]) -> None:
    """Raises unless files of these names can be written to `folder` without a loss or a leak."""
    if not folder.is_dir():
        return
    found, ours = _earlier_export(folder, names)
    if found and found != purpose:
        if found.study != purpose.study:
            what = "of another study"
        elif found.kind != purpose.kind:
            what = f"of {found.kind} sessions"
        else:
            what = "for sharing, which must not get real IDs" if found.shared else "with real IDs"
        raise SirlError(f"{folder} holds an export {what}. Choose another folder.")
    if purpose.shared and not is_vacant(folder, but_for=ours):
        raise SirlError(
            f"{folder} is not empty. Export for sharing to a new folder, so that nothing private is in it."
        )
    if others := sorted(name for name in {*names, MANIFEST_NAME} - ours if (folder / name).exists()):
        raise SirlError(
            f"Exporting would overwrite {', '.join(others)} in {folder}, which this export did not write or "
            "which has been changed since. Choose another folder."
        )


def _earlier_export(folder: Path, names: Collection[str]) -> tuple[Purpose | None, set[str]]:
    """What the export in `folder` was made for, and those of its files that are as it wrote them."""
    with suppress(OSError, ValidationError):
        manifest = _Manifest.model_validate_json((folder / MANIFEST_NAME).read_bytes())
        files = (path for path in folder.iterdir() if path.name in manifest.files and path.is_file())
        unchanged = {path.name for path in files if _hash(path) == manifest.files[path.name]}
        return Purpose(manifest.study, manifest.kind, manifest.shared), {MANIFEST_NAME, *unchanged}
    # Release 0.2.0 wrote no manifest. Its lossless file names the study, and its tables have known headers.
    with suppress(OSError, ValueError, LookupError, TypeError):
        tables = json.loads((folder / LOSSLESS_NAME).read_bytes())["tables"]
        study, session = (
            dict(zip(tables[name]["columns"], tables[name]["rows"][0], strict=True))
            for name in ("study", "sessions")
        )
        ours = {name for name in names if not name.endswith(".csv") or _has_our_header(folder / name)}
        return Purpose.of(study["uuid"], session["kind"], shared=False), ours - {MANIFEST_NAME}
    return None, set()


def _has_our_header(path: Path) -> bool:
    with suppress(OSError, csv.Error), path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return next(csv.reader(file), [])[:2] in _FIRST_COLUMNS
    return False


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
