"""What participants were given. Each session is described by the script that it began with."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from sirl_desktop.results.overview import Overview
from sirl_desktop.results.views.tables import Table
from sirl_desktop.results.views.wording import NOTHING, counted
from sirl_desktop.study.script.changes import describe_changes
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import ComparisonPhase
from sirl_desktop.study.store.records import SessionRecord


class Version(NamedTuple):
    """One state of the script, and the included sessions that began with it."""

    script: Script
    sessions: list[SessionRecord]


def script_versions(overview: Overview) -> list[Version]:
    """In the order of first use. Sessions imported from a table followed no script, and have none."""
    versions: list[Version] = []
    for session in sorted(overview.used.sessions, key=lambda each: each.started_at):
        script = overview.scripts[session.script]
        if not session.from_table:
            if not any(each.script == script for each in versions):
                versions.append(Version(script, []))
            next(each for each in versions if each.script == script).sessions.append(session)
    return versions


def recorded_phases(script: Script, kind: str) -> list[ComparisonPhase]:
    phases = (each for each in script.phase if isinstance(each, ComparisonPhase))
    return [each for each in phases if each.kind == kind and not each.practice]


def plain_text(markdown: str) -> str:
    """The words that a participant read, without the marks that set them in bold or italics."""
    blocks = (token.children for token in MarkdownIt("commonmark", {"html": False}).parse(markdown))
    lines = [
        "".join(" " if "break" in each.type else each.content for each in block) for block in blocks if block
    ]
    return "\n".join(lines)


def design_tables(overview: Overview, versions: Sequence[Version]) -> list[Table]:
    tables = [*_phase_tables(versions), _scenario_table(overview), _condition_table(versions)]
    return [table.without_empty_columns() for table in tables if table.rows]


def script_changes(versions: Sequence[Version]) -> list[tuple[str, list[str]]]:
    """A heading for each version after the first, and how it differs from the one before."""
    return [
        (
            f"Version {number} ({counted(len(new.sessions), 'session')})",
            describe_changes(old.script, new.script),
        )
        for number, (old, new) in enumerate(pairwise(versions), 2)
    ]


def _phase_tables(versions: Sequence[Version]) -> list[Table]:
    counts = Counter[tuple[tuple[str, ...], ...]]()
    for script, sessions in versions:
        rows = tuple(
            (
                str(number),
                f"{phase.kind} (practice)" if getattr(phase, "practice", False) else phase.kind,
                phase.title,
                *(str(getattr(phase, name, 0) or NOTHING) for name in ("queries", "repeats", "catch")),
            )
            for number, phase in enumerate(script.phase, 1)
        )
        counts[rows] += len(sessions)
    header = ["", "Kind", "Title", "Queries", "Repeats", "Catch trials"]
    return [
        Table(f"Phases, for {counted(count, 'participant')}", header, list(map(list, rows)))
        for rows, count in counts.items()
    ]


def _scenario_table(overview: Overview) -> Table:
    """A row for each wording that anyone read."""
    counts = Counter[tuple[str, str, str]]()
    for session in overview.used.sessions:
        script = overview.scripts[session.script]
        if session.scenario and session.from_table:
            counts[session.scenario, "(imported; the wording is not known)", ""] += 1
        elif scenario := script.scenario_named(session.scenario):
            weights = ", ".join(f"{name} {weight:+g}" for name, weight in scenario.weights.items() if weight)
            counts[scenario.name, plain_text(scenario.text), weights] += 1
    rows = [[*row, str(count)] for row, count in sorted(counts.items(), key=lambda each: each[0][0])]
    return Table("Scenarios", ["Name", "Text", "Weights", "Participants"], rows)


def _condition_table(versions: Sequence[Version]) -> Table:
    """A row for each definition that anyone met."""
    counts = Counter[tuple[str, str, str]]()
    for script, sessions in versions:
        for condition in script.condition:
            changed = condition.model_dump(exclude={"name"}, exclude_defaults=True)
            settings = (
                ", ".join(f"{name} = {value}" for name, value in changed.items()) or "as the phases have it"
            )
            met = sum(condition.name in json.loads(session.conditions) for session in sessions)
            counts[condition.name, settings, f"{script.design} participants"] += met
    rows = [[*row, str(count)] for row, count in counts.items() if count]
    return Table("Conditions", ["Name", "Settings", "Varied", "Participants"], rows)
