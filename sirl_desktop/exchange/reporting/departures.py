"""Where a study of one of the thesis's own worlds differs from its user study (chapter 6)."""

from collections.abc import Sequence

from learning.worlds.pool import Pool
from sirl_desktop.exchange.reporting.design import Version, recorded_phases
from sirl_desktop.exchange.reporting.methods import aids_shown, either, totals
from sirl_desktop.results.analysis import Analysis
from sirl_desktop.results.findings.comparisons import REAL
from sirl_desktop.results.request import Request

_USER_STUDY_FEATURES = ("table_height", "laptop_closeness")


def departures(versions: Sequence[Version], pool: Pool, analysis: Analysis) -> list[str]:
    """Nothing unless `pool`, the stored one, is the thesis's Jaco: a lab's own study departs from nothing."""
    if pool.feature_names[:2] != _USER_STUDY_FEATURES or not versions:
        return []
    origin, request, first = analysis.origin, analysis.origin.request, analysis.results[0]
    kinds, simulated = ("similarity", "preference"), request.selection.kind == "simulated"
    similarity, preference = (totals(versions, kind, lambda phase: phase.queries) for kind in kinds)
    phases = [phase for script, _ in versions for kind in kinds for phase in recorded_phases(script, kind)]
    applies = {
        "The participants were simulated.": simulated,
        "The thesis drew each trajectory with its path alone; "
        f"here each had {aids_shown(versions, pool) or 'no aids'}.": not simulated,
        "The thesis had two features, table and laptop.": tuple(first.r_squared) != _USER_STUDY_FEATURES,
        f"There were {either(similarity)} similarity and {either(preference)} preference queries, "
        "not 100 of each.": similarity != [100] or preference != [100],
        "The thesis had no shared queries, repeats or catch trials.": any(
            each.shared or each.repeats or each.catch for each in phases
        ),
        "The thesis drew every query at random.": any(each.active_count for each in phases),
        "The thesis allowed neither ties nor skipped queries.": any(
            each.allow_tie or each.allow_skip for each in phases
        ),
        f"The first method was {first.label}, not the thesis's network.": first.method != "sirl",
        f"The reward model was not the thesis's network: {origin.reward_label}.": bool(analysis.tpa)
        and request.reward != "network",
        "Each frozen embedding was centred and rescaled before the reward network; the thesis left it as "
        "it was.": bool(analysis.tpa) and _scales_embeddings(request),
        "Random was kept frozen; the thesis unfroze it.": "random"
        in set(request.methods) - set(request.unfrozen),
        f"The number of TPA splits was {origin.splits}, not 50.": REAL in analysis.tpa
        and origin.splits != 50,
        "The planned tests are those of held-out triplet accuracy and of shuffled answers, not the thesis's "
        "t-test and ANOVAs.": True,
    }
    return [sentence for sentence, holds in applies.items() if holds]


def _scales_embeddings(request: Request) -> bool:
    """The reward network does unless its `input_size` is set to 0, and never under an unfrozen encoder."""
    size = request.settings.get("network", {}).get("input_size")
    any_frozen = bool(set(request.methods) - set(request.unfrozen))
    return request.reward == "network" and any_frozen and (size is None or float(size) > 0)
