"""The report's account of the design, and a methods paragraph for a paper, filled in from the study."""

from collections import Counter
from collections.abc import Iterable

from learning.encoders import ENCODERS
from learning.rewards import REWARDS
from learning.worlds.pool import Pool
from sirl_desktop.exchange.feedback_text import chosen_queries, model_labels, reward_training
from sirl_desktop.results.analysis import REAL, SIMULATED, Analysis
from sirl_desktop.results.overview import Overview
from sirl_desktop.results.scoring import SIMULATED_REWARDS
from sirl_desktop.results.views.tables import NOTHING, Table, plural
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import PreferencePhase, QueryPhase
from sirl_desktop.study.store.records import IMPORTED, SessionKind

_AIDS = {
    "path": "its path",
    "direction": "arrows for its direction",
    "shadow": "its shadow",
    "height_lines": "height lines",
    "tilt": "markers of tilt",
}
_PATH_AIDS = ("path", "direction")  # a state has neither


def _listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def _recorded(script: Script, kind: str) -> list[QueryPhase]:
    return [
        each
        for each in script.phase
        if isinstance(each, QueryPhase) and each.kind == kind and not each.practice
    ]


def _aids(script: Script, phases: list[QueryPhase], pool: Pool) -> str:
    """Empty where there are none."""
    conditions = [each.name for each in script.condition] or [""]
    shown = {script.aids_on(script.presentation(phase, name).aids) for phase in phases for name in conditions}
    aids = {aid: text for aid, text in _AIDS.items() if pool.noun != "state" or aid not in _PATH_AIDS}
    always = [text for aid, text in aids.items() if all(aid in each for each in shown)]
    sometimes = [text for aid, text in aids.items() if len({aid in each for each in shown}) > 1]
    parts = always and _listed(always), sometimes and f"in some phases or conditions {_listed(sometimes)}"
    return ", and ".join(part for part in parts if part)


def _stimuli(script: Script, phases: list[QueryPhase], pool: Pool, kind: SessionKind) -> str:
    source = f"{plural(pool).capitalize()} came from a pool of {len(pool):,}"
    if kind == "simulated":  # nothing is drawn for them
        return source
    verb, aids = "shown" if pool.noun == "state" else "played", _aids(script, phases, pool)
    return f"{source} and were {verb} side by side in 3D" + f", each with {aids}" * bool(aids)


def design_tables(script: Script, overview: Overview) -> list[Table]:
    phases = [
        [str(number), phase.kind + " (practice)" * getattr(phase, "practice", False), phase.title]
        + [str(getattr(phase, name, 0) or NOTHING) for name in ("queries", "repeats", "catch")]
        for number, phase in enumerate(script.phase, 1)
    ]
    counts = Counter(each.session.scenario for each in overview.people if each.session.excluded is None)
    scenarios = [
        [
            each.name,
            each.text,
            ", ".join(f"{name} {weight:+g}" for name, weight in each.weights.items() if weight),
            str(counts[each.name]),
        ]
        for each in script.scenario
    ]
    conditions = [
        [
            each.name,
            ", ".join(
                f"{name} = {value}"
                for name, value in each.model_dump(exclude={"name"}, exclude_defaults=True).items()
            ),
        ]
        for each in script.condition
    ]
    tables = [
        Table("Phases", ["", "Kind", "Title", "Queries", "Repeats", "Catch trials"], phases),
        Table("Scenarios", ["Name", "Text", "Weights", "Participants"], scenarios),
        Table(f"Conditions, {script.design} participants", ["Name", "Settings"], conditions),
    ]
    return [table for table in tables if table.rows]


def methods_paragraph(
    script: Script, pool: Pool, overview: Overview, analysis: Analysis, versions: int
) -> str:
    """`script` is that of the latest session, and `versions` the number that sessions began with."""
    origin, request = analysis.origin, analysis.origin.request
    similarity, preference = _recorded(script, "similarity"), _recorded(script, "preference")
    who = {"real": "participant", "pilot": "pilot participant", "simulated": "simulated participant"}[
        overview.kind
    ]
    excluded = sum(each.session.excluded is not None for each in overview.people)
    checks = sum(each.repeats for each in similarity), sum(each.catch for each in similarity)
    stops = any(isinstance(each, PreferencePhase) and each.stop_below_bits for each in preference)
    first, *others = (request.label(result.method) for result in analysis.results)
    imported = sum(entry.query.chosen_by == IMPORTED for entry in overview.used.entries)
    procedure = [
        _stimuli(script, similarity + preference, pool, overview.kind),
        similarity
        and (
            f"In {sum(each.queries for each in similarity)} similarity queries, each "
            "participant picked the two most alike of three"
        ),
        any(checks)
        and (
            f"A further {checks[0]} repeated queries and {checks[1]} catch trials "
            "served only to assess quality"
        ),
        preference
        and f"In {'up to ' * stops}{sum(each.queries for each in preference)} preference queries, "
        "they picked the better of two"
        + f" under one of {len(script.scenario)} scenarios, each newcomer getting the least used"
        * bool(script.scenario),
        *chosen_queries(script, overview),
        script.condition
        and f"The conditions {_listed(each.name for each in script.condition)} were varied "
        f"{script.design} participants, counterbalanced and crossed with scenario",
        versions > 1
        and f"The script was changed during the study, and sessions began with {versions} versions of it",
    ]
    sentences = [
        f"We used SIRL Desktop {origin.app_version} to collect {origin.similarity_answers:,} similarity "
        + f"and {origin.preference_answers:,} preference " * bool(origin.preference_answers)
        + f"answers from {len(origin.sessions)} "
        f"{who}{'s' * (len(origin.sessions) != 1)}"
        + f", {origin.unfinished} of whom did not finish" * bool(origin.unfinished)
        + f", after excluding {excluded}" * bool(excluded),
        *model_labels(overview),
        imported and f"Of these answers, {imported:,} were collected elsewhere and imported from a table",
        *(procedure if imported < len(overview.used.entries) else ()),
        f"The embedding came from {first}"
        + ", trained on the similarity answers," * ENCODERS[analysis.results[0].method].uses_answers
        + f" and was compared with {_listed(others) if others else 'no other'}",
        analysis.fpe
        and f"Feature prediction error (FPE) is the test error of a linear regression from the embedding to "
        f"the true features ({_listed(pool.feature_names)}), on an 80/20 split of the pool",
        analysis.results[0].tpa is not None
        and f"Test preference accuracy (TPA) is that of {reward_training(request)}, averaged over "
        f"{request.split_count} such "
        f"split{'s' * (request.split_count != 1)} and then over participants",
        SIMULATED in analysis.tpa
        and f"Simulated TPA is the accuracy of a reward model on noise-free labels from {SIMULATED_REWARDS} "
        "random rewards over the true features",
        analysis.interim
        and "These results are interim: the planned number of participants has not been reached",
    ]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def departures(script: Script, pool: Pool, analysis: Analysis) -> list[str]:
    """Where this study differs from the user study of the SIRL thesis (its chapter 6)."""
    request, similarity, preference = (
        analysis.origin.request,
        _recorded(script, "similarity"),
        _recorded(script, "preference"),
    )
    counts, both = (
        [sum(each.queries for each in phases) for phases in (similarity, preference)],
        similarity + preference,
    )
    simulated, states = request.selection.kind == "simulated", pool.noun == "state"
    found = [
        simulated and "The participants were simulated.",
        states and "The thesis's participants judged trajectories, not states.",
        not (simulated or states)
        and "The thesis drew each trajectory with its path alone; "
        f"here each had {_aids(script, both, pool) or 'no aids'}.",
        pool.feature_names != ("table_height", "laptop_closeness")
        and "The thesis used a Jaco arm with two features, table and laptop.",
        counts != [100, 100]
        and f"There were {counts[0]} similarity and {counts[1]} preference queries, not 100 of each.",
        any(each.shared or each.repeats or each.catch for each in both)
        and "The thesis had no shared queries, repeats or catch trials.",
        any(each.active_count for each in both) and "The thesis drew every query at random.",
        any(each.allow_tie or each.allow_skip for each in both)
        and "The thesis allowed neither ties nor skipped queries.",
        request.methods[0] != "sirl"
        and f"The embedding was learned by {request.label(request.methods[0])}, not by the thesis's network.",
        bool(analysis.tpa)
        and request.reward != "network"
        and f"The reward model was not the thesis's network: {REWARDS[request.reward].label}.",
        "random" in request.methods
        and "random" not in request.unfrozen
        and "Random was kept frozen; the thesis unfroze it.",
        REAL in analysis.tpa
        and request.split_count != 50
        and f"The number of TPA splits was {request.split_count}, not 50.",
        "Paired tests, effect sizes and intervals are given beside the thesis's t-test and ANOVAs.",
    ]
    return [each for each in found if each]
