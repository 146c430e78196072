"""A methods section for a paper, filled in from what each participant was really given."""

from collections.abc import Callable, Sequence

from learning.worlds.pool import Pool
from sirl_desktop.exchange.reporting.design import Version, recorded_phases
from sirl_desktop.exchange.reporting.feedback import (
    chosen_queries,
    further_phases,
    model_labels,
    reward_training,
)
from sirl_desktop.results.analysis import Analysis
from sirl_desktop.results.findings.comparisons import SIMULATED
from sirl_desktop.results.findings.questions import Findings
from sirl_desktop.results.fitting.scoring import SIMULATED_REWARDS
from sirl_desktop.results.overview import Overview, in_words
from sirl_desktop.results.views.wording import counted, listed, plural
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import ComparisonPhase, PreferencePhase, Presentation

_AIDS = {
    "path": "its path",
    "direction": "arrows for its direction",
    "shadow": "its shadow",
    "height_lines": "height lines",
    "tilt": "markers of tilt",
}
_CONTROLS = {
    "speed": "playback speed",
    "scrub": "position in time",
    "overlay": "overlay",
    "camera": "the camera",
}
_PATH_AIDS = ("path", "direction")  # a state has neither
_PARTICIPANT = {"real": "participant", "pilot": "pilot participant", "simulated": "simulated participant"}
_LEARNER = (
    "SIRL-fast learns an embedding of the trajectories from the similarity answers alone. It models a person "
    "as picking a pair with probability proportional to exp(−distance), and as guessing instead at their own "
    "lapse rate. Three models of that distance are blended by their Bayesian evidence: the plain distance "
    "between the movements, which needs no answers; an average over many ways of comparing movements, by "
    "Gibbs sampling; and a few formulas of the recorded channels with each person's own weights, found by a "
    "search under Laplace's approximation. A Gaussian process then adjusts the blend"
)


def methods_paragraphs(
    versions: Sequence[Version], pool: Pool, overview: Overview, analysis: Analysis
) -> list[str]:
    """The procedure, the learner, and the measures."""
    parts = _procedure(versions, pool, overview, analysis), _learners(analysis), _measures(pool, analysis)
    return [" ".join(f"{sentence}." for sentence in sentences) for sentences in parts if sentences]


def totals(versions: Sequence[Version], kind: str, of: Callable[[ComparisonPhase], int]) -> list[int]:
    """The different sums that the versions have over their recorded phases of one kind, the least first."""
    return sorted({sum(map(of, recorded_phases(each.script, kind))) for each in versions})


def either(counts: Sequence[int]) -> str:
    return " or ".join(map(str, counts))


def _presentations(versions: Sequence[Version]) -> list[tuple[Script, Presentation]]:
    """Each way in which a recorded query was put."""
    return [
        (script, script.presentation(phase, condition))
        for script, _ in versions
        for phase in recorded_phases(script, "similarity") + recorded_phases(script, "preference")
        for condition in [each.name for each in script.condition] or [""]
    ]


def _controls_off(versions: Sequence[Version]) -> list[str]:
    offered = [script.controls_on(each.controls) for script, each in _presentations(versions)]
    return [text for control, text in _CONTROLS.items() if any(control not in each for each in offered)]


def aids_shown(versions: Sequence[Version], pool: Pool) -> str:
    """Empty where there were none, as on video."""
    if pool.clips:
        return ""
    shown = {script.aids_on(each.aids) for script, each in _presentations(versions)}
    aids = {aid: text for aid, text in _AIDS.items() if pool.noun != "state" or aid not in _PATH_AIDS}
    always = [text for aid, text in aids.items() if all(aid in each for each in shown)]
    sometimes = [text for aid, text in aids.items() if len({aid in each for each in shown}) > 1]
    parts = [listed(always)] if always else []
    if sometimes:
        parts.append(f"for some queries or participants {listed(sometimes)}")
    return ", and ".join(parts)


def _procedure(versions: Sequence[Version], pool: Pool, overview: Overview, analysis: Analysis) -> list[str]:
    origin, who = analysis.origin, _PARTICIPANT[overview.kind]
    given = in_words(origin.request.selection.among(overview.log))
    sample = f"We analysed {given} from {origin.who(who)}"
    if origin.unfinished:
        sample += f", {origin.unfinished} of whom did not finish"
    if excluded := sum(each.excluded is not None for each in overview.sessions):
        sample += f", after excluding {excluded}"
    sentences = [f"{sample}, with SIRL Desktop {origin.app_version}", *model_labels(overview)]

    imported = [each for each in overview.used.entries if each.session.from_table]
    if imported:
        sentences.append(f"Of these answers, {len(imported):,} were collected elsewhere and imported")
    sentences.append(f"{plural(pool).capitalize()} came from a pool of {len(pool):,}")
    left_out = [set(each.script.leave_out) for each in versions]
    if any(left_out):
        when = "" if all(each == left_out[0] for each in left_out) else " for some of the sessions"
        sentences[-1] += f", less {len(set().union(*left_out)):,} left out{when}"
    if versions:
        here = sum(len(each.sessions) for each in versions)
        sentences += (
            [f"What follows describes the {counted(here, who)} who gave the others"] if imported else []
        )
        sentences += _sessions(versions, pool, overview)
    return sentences


def _sessions(versions: Sequence[Version], pool: Pool, overview: Overview) -> list[str]:
    sentences, scripts = [], [each.script for each in versions]
    if overview.kind != "simulated":  # nothing is drawn for them
        verb, aids = "shown" if pool.noun == "state" else "played", aids_shown(versions, pool)
        medium = "as video clips without sound, on one clock" if pool.clips else "in 3D"
        sentences.append(
            f"The {plural(pool)} were {verb} side by side {medium}" + (f", each with {aids}" if aids else "")
        )
        if pool.clips:
            sentences.append("The analysis used the recorded channels, and not the video")
        if missing := _controls_off(versions):
            sentences.append(f"Some or all queries offered no control of {listed(missing)}")
    if any(counts := totals(versions, "similarity", lambda phase: phase.queries)):
        sentences.append(
            f"In {either(counts)} similarity queries, each participant picked the two most alike of three"
        )
    checks = {
        "repeated queries": totals(versions, "similarity", lambda phase: phase.repeats),
        "catch trials": totals(versions, "similarity", lambda phase: phase.catch),
    }
    if further := [f"{either(counts)} {name}" for name, counts in checks.items() if any(counts)]:
        sentences.append(f"A further {listed(further)} were never trained on")
    if any(counts := totals(versions, "preference", lambda phase: phase.queries)):
        phases = [phase for script in scripts for phase in script.phase if isinstance(phase, PreferencePhase)]
        most = "up to " if any(phase.stop_below_bits for phase in phases) else ""
        sentence = f"In {most}{either(counts)} preference queries, they picked the better of two"
        if any(scenarios := sorted({len(script.scenario) for script in scripts})):
            sentence += f" under one of {either(scenarios)} scenarios, each newcomer getting the least used"
        sentences.append(sentence)
    sentences += chosen_queries(scripts, overview) + further_phases(scripts, overview)
    for script in scripts:
        if script.condition:
            names = listed(each.name for each in script.condition)
            sentences.append(
                f"The conditions {names} were varied {script.design} participants, counterbalanced"
            )
    if len(versions) > 1:
        sentences.append(
            f"The script was changed during the study, and sessions began with {len(versions)} versions of it"
        )
    return list(dict.fromkeys(sentences))


def _learners(analysis: Analysis) -> list[str]:
    origin, labels = analysis.origin, [result.label for result in analysis.results]
    if not origin.similarity_answers:
        return [
            "With no similarity answers, no embedding was learned. Rewards were fitted on those of "
            f"{listed(labels)}"
        ]
    first, *others = labels
    return (
        [_LEARNER, f"In exploratory analyses, {first} was compared with {listed(others)}"]
        if others
        else [_LEARNER]
    )


def _measures(pool: Pool, analysis: Analysis) -> list[str]:
    origin = analysis.origin
    sentences = _planned_tests(analysis.findings, origin.request.shuffles) if analysis.findings else []
    if analysis.fpe:
        sentences.append(
            "Feature prediction error (FPE) is the test error of a linear regression from the embedding to "
            f"the true features ({listed(pool.feature_names)}), on an 80/20 split of the pool"
        )
    if analysis.results[0].tpa is not None:
        sentences.append(
            f"Test preference accuracy (TPA) is that of {reward_training(origin)}, averaged over "
            f"{counted(origin.splits, 'such split')} and then over participants"
        )
    if SIMULATED in analysis.tpa:
        sentences.append(
            "The TPA of simulated rewards is a reward model's accuracy on noise-free labels from "
            f"{SIMULATED_REWARDS} random rewards over the true features"
        )
    if analysis.interim:
        sentences.append("These results are interim: the planned number of participants has not been reached")
    return sentences


def _planned_tests(findings: Findings, shuffles: int) -> list[str]:
    sentences = []
    if pattern := findings.accuracy:
        sentences.append(
            "The primary measure is held-out triplet accuracy: how often the embedding's closest pair is the "
            f"one chosen, under cross-validation that holds out {pattern.held_out}. It was tested against "
            "chance (1/3) by a t-test with errors clustered by "
            f"{'participant' if pattern.over_people else 'triplet'}"
        )
    if attention := findings.attention:
        sentences.append(
            f"To name what people attended to, we fitted the same choice rule to {len(attention.considered)} "
            "plain descriptors of the movements, and kept a descriptor only if it raised the likelihood of "
            "held-out triplets beyond the others, by a margin that allows for the number tried"
        )
    if (rewards := findings.rewards) and rewards.shuffles:
        sentences.append(
            "The similarity answers were said to help if a Bayesian linear reward on their embedding "
            f"predicted held-out preferences better than on embeddings from {shuffles} shuffles "
            "of the answers (permutation test, p ≤ 0.05), and the 95% interval of that gain over "
            "participants excluded 0"
        )
        if len(rewards.shuffles) < shuffles:
            sentences.append(
                f"The test was stopped after {len(rewards.shuffles)}, which had ruled out p ≤ 0.05"
            )
    if findings.validation and findings.validation.contests:
        sentences.append(
            "The validation's win rate is the share of rounds in which a participant put the movement of "
            "the tested method above its rival's, with ties counting half. Its mean over participants was "
            "tested against 1/2 by a t-test, corrected for the number of rivals by Holm's method"
        )
    if sentences:
        sentences.append(
            "All other comparisons are exploratory, and corrected by Holm's method within their table"
        )
    return sentences
