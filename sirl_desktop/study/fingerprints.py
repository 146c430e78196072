"""Fingerprints by which a table of a withdrawn person's answers is known when it is imported again.

A fingerprint is one hash of an ID together with a whole set of answers. It can only be matched by someone
who has those answers already. A hash of the ID alone would give the ID away to anyone who guesses it.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import get_args
from uuid import UUID, uuid5

from sirl_desktop.disk.atomic import write_text
from sirl_desktop.study.answers import session_log
from sirl_desktop.study.store.records import ComparisonKind, SessionRecord
from sirl_desktop.study.store.store import FINGERPRINTS_NAME, Store

Judgement = tuple[int, ...]


def judgement(items: Sequence[int], tie: bool) -> Judgement:
    """What an answer says, given with the odd one last or the preferred one first.

    The order of the two that are alike, or tied, means nothing.
    """
    pair = sorted(items[:2]) if tie or len(items) == 3 else items[:2]
    return (*pair, *items[2:], int(tie))


def fingerprint(study_uuid: str, key: str, judgements: Iterable[Judgement]) -> str:
    """The fingerprint, in the form of a UUID, of a participant key and their judgements in any order."""
    return _as_uuid(study_uuid, key, sum(map(_hash, judgements)))


def growing_fingerprints(study_uuid: str, key: str, judgements: Iterable[Judgement]) -> Iterator[str]:
    """The fingerprints of the first judgement, of the first two, and so on, since a table may have grown."""
    return (_as_uuid(study_uuid, key, total) for total in accumulate(map(_hash, judgements)))


def _hash(said: Judgement) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(said).encode()).digest())


def _as_uuid(study_uuid: str, key: str, total: int) -> str:
    return str(uuid5(UUID(study_uuid), f"{key} {total}"))


def remembered(store: Store) -> set[str]:
    path = store.path.with_name(FINGERPRINTS_NAME)
    return set(path.read_text(encoding="utf-8", errors="ignore").split()) if path.exists() else set()


def remember_withdrawn(store: Store, session: SessionRecord) -> None:
    """Keeps the fingerprints of each kind of their answers: of all of them, and of those in an export."""
    log, known = session_log(store, session.uuid), remembered(store)
    for kind in get_args(ComparisonKind):
        given = [entry for entry in log if entry.query.kind == kind and entry.stands]
        for entries in (given, [entry for entry in given if entry.counts]):
            if said := [judgement(entry.ordered, entry.answer.outcome == "tie") for entry in entries]:
                known.add(fingerprint(store.study_uuid, session.participant_key, said))
    write_text(store.path.with_name(FINGERPRINTS_NAME), "".join(f"{each}\n" for each in sorted(known)))
