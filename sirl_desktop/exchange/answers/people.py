"""The IDs under which imported participants join a study."""

from learning.errors import SirlError
from sirl_desktop.study.session.start import MAX_ID_LENGTH
from sirl_desktop.study.store.records import participant_key
from sirl_desktop.study.store.store import Store
from sirl_desktop.study.store.tables import Rows


def new_id(store: Store, participant: str, prefix: str) -> str:
    name = " ".join(f"{prefix}{participant}".split())
    if len(name) > MAX_ID_LENGTH or not participant_key(name).isprintable():
        raise SirlError(f"The ID {name[:80]!r} is not 1 to {MAX_ID_LENGTH} printable characters.")
    if other := store.session_of(name):
        raise clash(other.participant, other.kind)
    return name


def renamed(store: Store, rows: Rows, prefix: str) -> Rows:
    """Another copy's rows, with `prefix` before the ID of each session that is new to this store."""
    known = {each.uuid for each in store.sessions()} | store.withdrawn()
    sessions = []
    for row in rows["sessions"]:
        changes = {}
        if row["uuid"] not in known:
            name = new_id(store, row["participant"], prefix)
            if prefix:
                changes = {"participant": name, "participant_key": participant_key(name)}
        sessions.append(row | changes)
    return rows | {"sessions": sessions}


def clash(participant: str, kind: str) -> SirlError:
    return SirlError(
        f"This study already has a {kind} session of {participant}, with other answers. Nothing was "
        "imported. If these are two people, put something before the imported IDs, such as --prefix lab2-"
    )
