"""Estimates how long each phase of a script takes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean, median

from sirl_desktop.study.script.model import Phase
from sirl_desktop.study.script.phases import QueryPhase
from sirl_desktop.study.script.questionnaire import QuestionnairePhase

# These are guesses, in seconds. A pilot's response times replace those for the queries.
ASSUMED_PACE = {"similarity": 12.0, "preference": 8.0, "rating": 6.0, "correction": 20.0, "validation": 10.0}
_PAGE, _WORD, _RATING, _FREE_TEXT, _BREAK = 10.0, 0.3, 6.0, 40.0, 60.0


def measured_pace(response_times: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Returns the mean seconds for each kind of query. One left open over lunch counts as five medians."""
    by_kind = defaultdict(list)
    for kind, seconds in response_times:
        by_kind[kind].append(seconds)
    longest = {kind: 5 * median(times) for kind, times in by_kind.items()}
    return {kind: fmean(min(each, longest[kind]) for each in times) for kind, times in by_kind.items()}


def phase_seconds(phase: Phase, pace: Mapping[str, float]) -> float:
    """`pace` holds the seconds a query for those kinds that have been measured."""
    if phase.kind == "break":
        return _BREAK
    seconds = _PAGE + _WORD * len(phase.text.split()) if phase.text else 0.0
    if isinstance(phase, QueryPhase):
        seconds += phase.total * pace.get(phase.kind, ASSUMED_PACE[phase.kind])
    if isinstance(phase, QuestionnairePhase):
        seconds += sum(_FREE_TEXT if each.kind == "text" else _RATING for each in phase.asked)
    return seconds
