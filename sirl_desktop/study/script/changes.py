"""What differs between two scripts, and what that means for sessions already run."""

from difflib import SequenceMatcher

from pydantic import BaseModel

from sirl_desktop.study.script.model import Script
from sirl_desktop.study.store.store import Store

_MEANINGS = {
    "seed": (
        "later participants get other shared queries, so their agreement with earlier ones is not measured"
    ),
    "aids": "later participants see the trajectories differently",
    "controls": "later participants have other ways to look at the trajectories",
    "words": "later participants read other words",
    "object": "later participants see another scene",
    "camera": "later participants see the movements from elsewhere",
    "leave_out": "later participants are shown other trajectories, in their shared queries too",
    "generate": "the pool stays as it is, since it has answers",
    "feature": "FPE is measured against other features",
    "design": "conditions are assigned differently",
    "condition": "results are split by a condition's name, whatever its settings were",
    "scenario": "earlier sessions keep their own scenario's text and weights",
    "planned_participants": "this decides when tests stop being interim",
}


def _changed_fields(old: BaseModel, new: BaseModel) -> list[str]:
    return [name for name in type(old).model_fields if getattr(old, name) != getattr(new, name)]


def _change(name: str, old: BaseModel, new: BaseModel) -> str:
    before, after = getattr(old, name), getattr(new, name)
    return f"{name} from {before} to {after}".lower() if isinstance(before, int | float | None) else name


def describe_changes(old: Script, new: Script) -> list[str]:
    lines = [
        f"Changed {_change(name, old, new)}" + (f": {_MEANINGS[name]}" if name in _MEANINGS else "")
        for name in _changed_fields(old, new)
        if name != "phase"
    ]
    was, now = ([each.model_dump_json() for each in script.phase] for script in (old, new))
    matcher = SequenceMatcher(None, was, now)
    for verb, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if verb == "equal":
            continue
        gone = list(range(old_start, old_end))
        for number in range(new_start, new_end):
            phase = new.phase[number]
            if same_kind := [each for each in gone if old.phase[each].kind == phase.kind]:
                gone.remove(same_kind[0])
                before = old.phase[same_kind[0]]
                changes = ", ".join(_change(name, before, phase) for name in _changed_fields(before, phase))
                lines.append(f"Changed phase {number + 1} ({phase.kind}): {changes}")
            else:
                lines.append(f"Added or moved phase {number + 1} ({phase.kind})")
        lines += [f"Removed or moved what was phase {each + 1} ({old.phase[each].kind})" for each in gone]
    return lines


def effects_of_edit(store: Store, script: Script) -> list[str]:
    """Returns a warning, in lines, if `script` differs from that of the latest real session."""
    sessions = store.sessions("real")
    if not sessions:
        return []
    latest = store.script(sessions[-1].script)
    changes = describe_changes(latest, script.first_visits(len(latest.visit_starts)))
    if not changes:
        return []
    return [
        "The script differs from that of the latest real session:",
        *(f"• {line}." for line in changes),
        f"Sessions that have begun ({len(sessions)} real) keep their own script, also when resumed. "
        "Results pool their answers with later ones, and the report lists the change.",
    ]
