"""What the methods paragraph says about chosen queries, model labels and rewards with outside knowledge."""

from collections import Counter
from collections.abc import Sequence

from learning.queries import BELIEFS, PREFERENCE_QUERIES, SIMILARITY_QUERIES
from learning.rewards import REWARDS
from sirl_desktop.results.findings.validation import method_label
from sirl_desktop.results.overview import Overview
from sirl_desktop.results.records import Origin
from sirl_desktop.results.views.wording import listed
from sirl_desktop.study.language_model import MODEL_LABELLED
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.phases import CorrectionPhase, PreferencePhase, RatingPhase, ValidationPhase
from sirl_desktop.study.session.active_embedding import FALLBACK, active_phases


def model_labels(overview: Overview) -> list[str]:
    counts = Counter(each.simulator or "" for each in overview.used.sessions)
    return [
        f"The answers of {count} of them are model-labelled, given by the language model "
        f"{name.removeprefix(MODEL_LABELLED)} from descriptions in words"
        for name, count in counts.items()
        if name.startswith(MODEL_LABELLED)
    ]


def chosen_queries(scripts: Sequence[Script], overview: Overview) -> list[str]:
    """Counted from the answers, since fallbacks and early stops make them differ from the script."""
    sentences, used = [], overview.used
    for kind, table in (("similarity", SIMILARITY_QUERIES), ("preference", PREFERENCE_QUERIES)):
        for name, row in table.items():
            if chosen := [entry.query for entry in used.entries if entry.query.chosen_by == name]:
                early = sum(str(query.encoder).startswith(FALLBACK) for query in chosen)
                sentence = (
                    f"Of the {kind} queries, {len(chosen):,} were chosen by {row.label} on the embedding "
                    "learned from earlier sessions"
                )
                if early:
                    sentence += f", or before there was one ({early:,} of them) on principal components"
                sentences.append(sentence)
    for phase in (phase for script in scripts for phase in active_phases(script).values()):
        if isinstance(phase, PreferencePhase):
            sentence = f"The choice of preference queries used {BELIEFS[phase.belief].label}"
            if phase.stop_below_bits:
                sentence += f", and ended once none would tell {phase.stop_below_bits:g} bits"
            sentences.append(sentence)
    scoring = (
        "Only queries drawn at random were scored, and their answers did not steer a person's own queries"
    )
    return [*dict.fromkeys(sentences), scoring] if sentences else []


def further_phases(scripts: Sequence[Script], overview: Overview) -> list[str]:
    """Ratings, corrections, validations and further visits."""
    sentences = []
    for number, phase in (each for script in scripts for each in enumerate(script.phase, 1)):
        if getattr(phase, "practice", False):
            continue
        if isinstance(phase, RatingPhase):
            sentences.append(
                f"In phase {number}, participants rated {phase.queries} trajectories on {phase.points} "
                "points. Reward models learned from the order of each rating and the two before it"
            )
        elif isinstance(phase, CorrectionPhase):
            sentences.append(
                f"In phase {number}, participants could correct {phase.queries} trajectories by dragging. "
                "Reward models took each corrected movement as preferred to the same bend the other way"
            )
        elif isinstance(phase, ValidationPhase):
            tested, *rivals = map(method_label, phase.methods)
            how = "a choice of two" if phase.ask == "choice" else f"ratings on {phase.points} points"
            sentences.append(
                f"Phase {number} had {phase.queries} rounds of validation. In each, a movement was made for "
                "a Bayesian linear reward that was learned from the participant's own feedback on the "
                f"embedding of {tested}. It was "
                f"put against {listed(rivals)}, blind and in balanced positions, for {how}. "
                "Nothing was trained on these answers"
            )
    if returned := sum(
        len(overview.scripts[each.script].visit_starts) > 1 for each in overview.used.sessions
    ):
        sentences.append(f"Of the participants, {returned} came for more than one visit")
    return sentences


def reward_training(origin: Origin) -> str:
    """Completes "TPA is that of ..."."""
    reward = origin.request.reward
    model, own = f"a reward model ({origin.reward_label})", "70% of a participant's preferences"
    if reward in ("max-entropy", "max-margin"):
        return f"{model} learned from demonstrations alone and scored on 30% of a participant's preferences"
    start = {
        "earlier": " meta-trained on the other participants' preferences, then",
        "demonstrations": " started from demonstrations, then",
    }.get(REWARDS[reward].needs if reward in REWARDS else "", "")
    return f"{model}{start} trained on {own} and scored on the rest"
