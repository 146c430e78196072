"""A finished participant's return. Their session goes on, and its script gains the next visit's phases."""

from dataclasses import replace

from pydantic import ValidationError

from learning.errors import SirlError
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import Querying
from sirl_desktop.study.store.records import Event, SessionRecord
from sirl_desktop.study.store.store import Store, script_key


def next_visit(own: Script, today: Script) -> int | None:
    """The number, from 1, of the visit that today's script has for someone who has finished `own`."""
    made = len(own.visit_starts)
    return made + 1 if len(today.visit_starts) > made else None


def script_for_next_visit(study: Study, record: SessionRecord) -> Script:
    """The session's own script, so that no answer changes its meaning, with today's further phases."""
    finished = f"{record.participant} has already finished a {record.kind} session. Use another ID."
    if record.from_table or record.kind == "simulated":
        raise SirlError(finished)
    own, today = study.store.script(record.script), study.read_script()
    if (number := next_visit(own, today)) is None:
        raise SirlError(
            f"{finished} For them to come back, add a visit phase to the script, and more after it."
        )
    added = today.first_visits(number).phase[today.visit_starts[number - 1] :]
    # Today's words include any translations that the new phases need. Those that put earlier queries stay.
    asked = {phase.kind for phase in own.phase if isinstance(phase, Querying)}
    kept = {name: word for name, word in own.words if name.partition("_")[0] in asked}
    try:
        words = today.words.model_copy(update=kept)
        return Script(**dict(own) | {"phase": (*own.phase, *added), "words": words})
    except ValidationError as error:
        raise SirlError(
            f"Visit {number} does not fit the script that {record.participant} began with: "
            f"{error.errors()[0]['ctx']['error']}."
        ) from error


def begin_visit(store: Store, record: SessionRecord, script: Script) -> SessionRecord:
    """Reopens a finished session under the script of `script_for_next_visit`."""
    with store.transaction():
        store.add_script(script)
        store.update(SessionRecord, record.uuid, script=script_key(script), finished_at=None)
        store.add(Event(session=record.uuid, phase=script.visit_starts[-1], kind="returned"))
    return replace(record, script=script_key(script), finished_at=None)
