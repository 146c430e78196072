"""Training results as tables and charts."""

from collections.abc import Sequence

from learning.encoders import ENCODERS
from learning.rewards import REWARDS
from sirl_desktop.results.cache import Origin, Result
from sirl_desktop.results.curve import DRAWS, Curve
from sirl_desktop.results.statistics import mean_estimate
from sirl_desktop.results.views.tables import SERIES_COLOURS, Chart, Estimate, Series, Table, number

NO_FPE = "There is no FPE: it measures how well true features are recovered, and this pool has none."
NO_TPA = "There is no TPA: it is scored on preference answers, and these sessions have none, or too few."
FPE_AXIS, TPA_AXIS = "FPE (lower is better)", "TPA (higher is better)"


def series(method: str, origin: Origin, points: dict[float, Estimate]) -> Series:
    return Series(
        origin.request.label(method),
        SERIES_COLOURS[list(ENCODERS).index(method) % len(SERIES_COLOURS)],
        points,
    )


def tpa_labels(origin: Origin, *others: Origin) -> str:
    who = "simulated participants’" if origin.request.selection.kind == "simulated" else "participants’"
    request = origin.request
    counts = sorted({each.request.split_count for each in (origin, *others)})
    splits = f"{' or '.join(map(str, counts))} split{'s' * (counts != [1])}"
    return f"{REWARDS[request.reward].label}, scored on the {who} own held-out preferences ({splits})"


def _name(result: Result, current: str | None) -> str:
    return result.origin.request.label(result.method) + ", stale" * (
        current not in (None, result.origin.basis)
    )


def _latest(results: Sequence[Result]) -> Result:
    return max(results, key=lambda result: result.origin.made_at)


def results_table(results: Sequence[Result], current: str | None = None) -> Table:
    """With `current`, today's `current_basis`, results from another are marked stale."""
    origins = [each.origin for each in results]
    features, origin = list(results[0].r_squared), _latest(results).origin
    scored = any(each.tpa is not None for each in results)
    rows = [
        [
            _name(each, current),
            number(each.fpe, ".3g"),
            *[number(each.tpa, ".3f")] * scored,
            *(number(each.r_squared.get(feature), ".3f") for feature in features),
            *[str(each.origin.request.split_count)] * scored,
            str(each.origin.request.seed),
            ", ".join(
                f"{owner}.{name}={value}"
                for owner in (each.method, each.reward)
                for name, value in each.origin.request.settings.get(owner, {}).items()
            )
            or "defaults",
        ]
        for each in results
    ]
    notes = [
        NO_FPE
        if results[0].fpe_of_mean is None
        else f"Predicting the mean gives an FPE of {results[0].fpe_of_mean:.3g}.",
        NO_TPA if results[0].tpa is None else f"TPA: {tpa_labels(*origins)}; chance is 0.5.",
    ]
    return Table(
        origin.label,
        [
            "Method",
            "FPE",
            *["TPA"] * scored,
            *(f"R² {each}" for each in features),
            *["Splits"] * scored,
            "Seed",
            "Settings",
        ],
        rows,
        " ".join(notes),
    )


def result_charts(results: Sequence[Result], current: str | None = None) -> list[Chart]:
    first, names = results[0], [_name(each, current) for each in results]
    fpe = [
        series(each.method, each.origin, {x: Estimate(value=each.fpe)})
        for x, each in enumerate(results)
        if each.fpe is not None
    ]
    tpa = [
        series(each.method, each.origin, {x: mean_estimate(list(each.tpa_by_session.values()), (0, 1))})
        for x, each in enumerate(results)
        if each.tpa_by_session
    ]
    return [
        Chart(
            "Feature prediction error",
            "",
            FPE_AXIS,
            fpe,
            names,
            mean_mark(first),
            True,
            "" if fpe else NO_FPE,
        ),
        Chart(
            "Test preference accuracy",
            "",
            TPA_AXIS,
            tpa,
            names,
            {"chance": 0.5},
            note=f"{tpa_labels(*(each.origin for each in results))}. Bars: 95% over people."
            if tpa
            else NO_TPA,
            shares=True,
        ),
    ]


def curve_charts(curve: Curve, result: Result, repeat_agreement: float | None) -> list[Chart]:
    def lines(measure: str) -> list[Series]:
        found = {
            method: {float(point.people): value for point in points if (value := getattr(point, measure))}
            for method, points in curve.points.items()
        }
        return [series(method, curve.origin, points) for method, points in found.items() if points]

    x = f"{curve.origin.request.selection.kind.capitalize()} participants trained on"
    fpe, tpa = lines("fpe"), lines("tpa")
    marks = {"chance": 1 / 3} | (
        {} if repeat_agreement is None else {"people’s repeat agreement": repeat_agreement}
    )
    return [
        Chart(
            "Feature prediction error",
            x,
            FPE_AXIS,
            fpe,
            [],
            mean_mark(result),
            True,
            f"Bars: the range over {DRAWS} draws of participants, each retrained." if fpe else NO_FPE,
        ),
        Chart(
            "Test preference accuracy",
            x,
            TPA_AXIS,
            tpa,
            [],
            {"chance": 0.5},
            note=f"{tpa_labels(curve.origin)}. Bars: 95% over people." if tpa else NO_TPA,
            shares=True,
        ),
        Chart(
            "Held-out triplet accuracy",
            x,
            "Accuracy (higher is better)",
            lines("triplet_accuracy"),
            [],
            marks,
            note="On people outside the training set. Bars: 95% over them.",
            shares=True,
        ),
    ]


def mean_mark(result: Result) -> dict[str, float]:
    return {"predicting the mean": result.fpe_of_mean} if result.fpe_of_mean else {}
