"""Reads a script, and turns each mistake into a message with the place and the fix."""

import re
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from learning.encoders import ENCODERS
from learning.errors import SirlError
from learning.evaluation import MIN_PREFERENCES
from learning.planning.correction import why_not_correctable
from learning.worlds.generating.design import Design, Region
from learning.worlds.pool import Pool
from sirl_desktop.study.pool.objects import mismatches_with_pool, stored_pool
from sirl_desktop.study.script.method_names import study_encoders
from sirl_desktop.study.script.model import Condition, Phase, Scenario, Script
from sirl_desktop.study.script.objects import CameraView, Feature, SceneObject
from sirl_desktop.study.script.phases import (
    UNLEARNED,
    ComparisonPhase,
    CorrectionPhase,
    Demonstrations,
    DrawnPhase,
    Example,
    FeedbackPhase,
    InstructionsPhase,
    PreferencePhase,
    ValidationPhase,
)
from sirl_desktop.study.script.questionnaire import Item, Question
from sirl_desktop.study.script.words import Words

SCRIPT_NAME = "study.toml"
MAX_SCRIPT_BYTES = 2_000_000
Place = tuple[int | str, ...]

PHASES = {get_args(model.model_fields["kind"].annotation)[0]: model for model in get_args(get_args(Phase)[0])}
_TABLES = {
    "words": Words,
    "object": SceneObject,
    "feature": Feature,
    "camera": CameraView,
    "generate": Design,
    "start": Region,
    "goal": Region,
    "scenario": Scenario,
    "condition": Condition,
    "question": Question,
    "items": Item,
    "examples": Example,
    "demonstrations": Demonstrations,
}


def read_script_text(path: Path) -> str:
    if path.stat().st_size > MAX_SCRIPT_BYTES:
        raise SirlError(f"{path} is larger than a script may be ({MAX_SCRIPT_BYTES // 10**6} MB).")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise SirlError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from error


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # The line is quoted with escapes, to reveal a pasted character that cannot be seen.
        found = re.search(r"at line (\d+)", str(error))
        line = f" in {text.split(chr(10))[int(found[1]) - 1][:80]!r}" if found else ""
        raise SirlError(
            f"{SCRIPT_NAME} is not valid TOML: {error}{line}. Put text in straight quotes, "
            'or in """ if it has several lines; write numbers with a point, and true or false in lower case.'
        ) from error


def parse_script(text: str, pool: Pool | None = None, to_run: bool = True) -> Script:
    """Returns the script in `text`. With a pool, it also checks what the script says about that pool.

    A script that is not `to_run` may name an encoder that this computer lacks, so that a study's results can
    be read where its plug-in is not installed.
    """
    try:
        script = Script.model_validate(parse_toml(text))
    except ValidationError as error:
        # A list whose only entry is wrong is also reported as too short, which would mislead.
        details = [each for each in error.errors() if each["type"] != "too_short" or not each["input"]]
        # What a newer release has added is no mistake, and must not be "mended".
        newer = [each for each in details if each["loc"] == ("version",) and each["type"] == "value_error"]
        mistakes = [(each["loc"], _explain(each)) for each in newer or details]
    else:
        mistakes = [] if pool is None else list(_mismatches(script, pool))
        mistakes += _unknown_encoders(script) if to_run else []
        if not mistakes:
            return script
    raise SirlError("\n".join(f"{_describe(place, text)}: {problem}." for place, problem in mistakes))


def _unknown_encoders(script: Script) -> Iterator[tuple[Place, str]]:
    for index, phase in enumerate(script.phase):
        named = [("encoder", phase.encoder)] if isinstance(phase, ComparisonPhase) else []
        if isinstance(phase, ValidationPhase):
            named = [("methods", name) for name in phase.methods if name != UNLEARNED]
        for key, name in named:
            row = ENCODERS.get(name)
            if not (row and row.runs_on_studies):
                problem = "cannot run on a study" if row else "is no encoder that is installed here"
                known = [*study_encoders(), *([UNLEARNED] if key == "methods" else [])]
                yield ("phase", index, key), f"{name!r} {problem}; use {', '.join(known)}"


def _too_early(script: Script, index: int) -> str | None:
    """Why the validation phase at `index` would have nothing to show."""
    before = [each for each in script.phase[:index] if isinstance(each, FeedbackPhase) and not each.practice]
    if sum(each.queries for each in before) < MIN_PREFERENCES:
        return (
            f"it needs a reward; put at least {MIN_PREFERENCES} preferences, ratings or corrections before it"
        )
    return None


def _mismatches(script: Script, pool: Pool) -> Iterator[tuple[Place, str]]:
    yield from mismatches_with_pool(script, stored_pool(pool))
    if max(script.leave_out, default=0) >= len(pool):
        yield ("leave_out",), f"there is no trajectory {max(script.leave_out)}; use 0 to {len(pool) - 1}"
    left_out, shown = set(script.leave_out), len(script.shown_trajectories(len(pool)))
    features = [*stored_pool(pool).feature_names, *(each.name for each in script.feature)]
    for index, scenario in enumerate(script.scenario):
        for feature in sorted(scenario.weights.keys() - set(features)):
            known = ", ".join(features)
            fix = f"use {known}" if known else "it has none, so remove the weights or add a [[feature]]"
            yield ("scenario", index, "weights"), f"the pool has no feature {feature!r}; {fix}"
    for index, phase in enumerate(script.phase):
        used: dict[str, list[int]] = {}
        if isinstance(phase, InstructionsPhase):
            used["examples"] = [example.trajectory for example in phase.examples]
        if isinstance(phase, PreferencePhase):
            used["demonstrations"] = [item for each in phase.demonstrations for item in each.trajectories]
            for each in phase.demonstrations:
                if each.scenario and not script.scenario_named(each.scenario):
                    fix = f"use {', '.join(known.name for known in script.scenario) or 'none'}"
                    yield ("phase", index, "demonstrations"), f"there is no scenario {each.scenario!r}; {fix}"
            if phase.stop_below_bits and script.design == "within" and script.condition:
                yield ("phase", index, "stop_below_bits"), "this would shorten later conditions; remove it"
        if isinstance(phase, ValidationPhase) and (problem := _too_early(script, index)):
            yield ("phase", index), problem
        if isinstance(phase, CorrectionPhase) and (problem := why_not_correctable(pool)):
            yield ("phase", index), f"{problem}; use a rating or preference phase"
        if isinstance(phase, DrawnPhase):
            used["preselected"] = [item for query in phase.preselected for item in query]
            if shown < phase.width:
                has = f"{shown} that are not left out" if left_out else shown
                yield ("phase", index), f"a query needs {phase.width} trajectories and the pool has {has}"
        for key, items in used.items():
            if max(items, default=0) >= len(pool):
                yield ("phase", index, key), f"there is no trajectory {max(items)}; use 0 to {len(pool) - 1}"
            if key != "demonstrations" and (both := left_out.intersection(items)):
                yield (
                    ("phase", index, key),
                    f"trajectory {min(both)} is left out; use another, or put it back",
                )


def _explain(error: ErrorDetails) -> str:
    kinds = ", ".join(PHASES)
    match error["type"]:
        case "extra_forbidden":
            *within, key = error["loc"]
            models: list[Any] = [(PHASES | _TABLES).get(str(part)) for part in within]
            known = list([Script, *filter(None, models)][-1].model_fields)
            close = get_close_matches(str(key).lower(), known, n=1)
            return "no such setting here; " + (f"write {close[0]}" if close else f"use {', '.join(known)}")
        case "missing" if isinstance(error["loc"][-1], int):
            if error["loc"][0] == "generate" and len(error["loc"]) == 3:
                return "give the lowest and the highest value, such as [0, 1]"
            return "give three numbers, such as [0.5, 0, 0.1]"
        case "string_pattern_mismatch":
            return f'write a colour like "#cc8844", not {str(error["input"])[:60]!r}'
        case "missing":
            return "this is missing; add it"
        case "union_tag_not_found":
            return f"kind is missing; add one of {kinds}"
        case "union_tag_invalid":
            return f"there is no kind {error['input']['kind']!r}; use one of {kinds}"
        case "value_error":
            return str(error["ctx"]["error"])
        case "tuple_type" if isinstance(error["input"], dict):
            return "this is a list of tables; give its heading two pairs of brackets, [[like this]]"
    rule = error["msg"].replace("Input should", "it should").replace("Tuple", "list").replace("tuple", "list")
    return f"{rule[0].lower()}{rule[1:]}, but it is {str(error['input'])[:60]!r}"


def _describe(place: Place, text: str) -> str:
    """Names a place, such as `study.toml, line 40, phase 3 (similarity), queries`."""
    offset, found_any, names = 0, False, list[str]()
    for part, following in zip(place, (*place[1:], None), strict=False):
        if isinstance(part, int):
            names[-1] += f" {part + 1}"
        elif part in PHASES and names and names[-1].startswith("phase "):
            names[-1] += f" ({part})"
        elif part != "[key]":
            names.append(part)
            # tomllib keeps no positions, so look for the heading or key after the last one found.
            name = re.escape(part)
            pattern = re.compile(rf"^[ \t]*(\[+ *(\w+\.)*{name} *\]|{name} *=)", re.MULTILINE)
            starts = [match.start() for match in pattern.finditer(text, offset)]
            wanted = following if isinstance(following, int) and part in ("phase", *_TABLES) else 0
            if wanted < len(starts) and not re.search(
                r"^\[\[phase\]\]", text[offset + 1 : starts[0]], re.MULTILINE
            ):
                offset, found_any = starts[wanted], True
    line = [f"line {text.count(chr(10), 0, offset) + 1}"] if found_any else []
    return ", ".join([SCRIPT_NAME, *line, *names])
