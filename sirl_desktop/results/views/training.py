"""Training results as tables, charts and advice."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from learning.encoders import DEFAULT_ENCODER, ENCODERS
from sirl_desktop.results.curve import DRAWS, Curve
from sirl_desktop.results.records import Origin, Result
from sirl_desktop.results.statistics import CHANCE, FEWEST_FOR_TESTS, Estimate, mean_estimate, t_critical
from sirl_desktop.results.training import ENOUGH_PEOPLE, ENOUGH_TESTED
from sirl_desktop.results.views.tables import SERIES_COLOURS, Chart, Series, Table
from sirl_desktop.results.views.wording import NOTHING, counted, listed, number

ACCURACY, FPE, TPA = "Held-out triplet accuracy", "Feature prediction error", "Test preference accuracy"
ACCURACY_AXIS, FPE_AXIS, TPA_AXIS = (
    "Answers predicted",
    "FPE (lower is better)",
    "TPA (higher is better)",
)
PEOPLE_AS_DOTS = "Dots: people. Bars: 95% intervals."


def method_colour(method: str) -> str:
    names = list(ENCODERS.built_in)
    place = names.index(method) if method in names else len(SERIES_COLOURS) - 1 - sum(method.encode()) % 2
    return SERIES_COLOURS[place % len(SERIES_COLOURS)]


def tpa_labels(origin: Origin, *others: Origin) -> str:
    """Which reward model a TPA is of, and whose labels it was scored on."""
    who = "simulated participants’" if origin.request.selection.kind == "simulated" else "participants’"
    counts = sorted({each.splits for each in (origin, *others)})
    splits = counted(counts[0], "split") if len(counts) == 1 else f"{' or '.join(map(str, counts))} splits"
    return f"{origin.reward_label}, scored on the {who} own held-out preferences ({splits})"


def leading_result(results: Sequence[Result]) -> Result | None:
    """The one that speaks for the answers: the default learner's, or else the first learner's."""
    learners = [each for each in results if each.origin.method(each.method).learns]
    return min(learners, key=lambda each: each.method != DEFAULT_ENCODER, default=None)


def no_pattern_warning(results: Sequence[Result]) -> str:
    """Empty unless the answers are enough to tell, and show no pattern."""
    leader = leading_result(results)
    if leader is None or leader.shows_pattern is not False:
        return ""
    return (
        f"No pattern was found: {leader.label} predicts held-out similarity answers no better than chance. "
        "Its other scores say nothing about what people attend to."
    )


def expressible_features_warning(results: Sequence[Result]) -> str:
    """Empty unless the default learner has an FPE on simulated people."""
    if not any(
        each.method == DEFAULT_ENCODER
        and each.fpe is not None
        and each.origin.request.selection.kind == "simulated"
        for each in results
    ):
        return ""
    return (
        "A template’s true features, and those that a script declares, are formulas that SIRL-fast can "
        "express exactly. So its FPE on simulated people who go by them is no test of it."
    )


def _name(result: Result, stale: Collection[str]) -> str:
    return f"{result.label}, stale" if result.method in stale else result.label


def _changed_settings(result: Result) -> str:
    request = result.origin.request
    changed = [
        f"{owner}.{name}={value}"
        for owner in (result.method, result.reward)
        for name, value in request.settings.get(owner, {}).items()
    ]
    return ", ".join([*changed, f"seed {request.seed}"] if request.seed else changed)


def results_table(results: Sequence[Result], stale: Collection[str] = ()) -> Table:
    """It has columns only for the measures that the study has. `stale` names methods to mark so."""
    latest = max(results, key=lambda result: (result.method not in stale, result.origin.made_at))
    features = list(latest.r_squared)
    rows = [
        [
            _name(each, stale),
            each.accuracy.text(".3f") if each.accuracy else NOTHING,
            number(each.fpe, ".3g"),
            number(each.tpa, ".3f"),
            *(number(each.r_squared.get(feature), ".3f") for feature in features),
            _changed_settings(each),
        ]
        for each in results
    ]
    imported = [each.method for each in results if each.origin.method(each.method).imported]
    notes = []
    if any(each.accuracy for each in results):
        notes.append("Triplet accuracy: held-out similarity answers that are predicted; chance is 0.333.")
    if latest.fpe_of_mean is not None:
        notes.append(f"FPE: predicting the mean gives {latest.fpe_of_mean:.3g}.")
    if latest.tpa is not None:
        notes.append(f"TPA: {tpa_labels(*(each.origin for each in results))}; chance is 0.5.")
    if not notes:
        notes.append("There are too few answers to hold any out, so there is no score yet.")
    if imported:
        notes.append(
            f"The scores of {listed(imported)} are not known to be held out: an imported embedding may have "
            "been trained on these very answers."
        )
    header = [
        "Method",
        "Triplet accuracy [95%]",
        "FPE",
        "TPA",
        *(f"R² {each}" for each in features),
        "Settings",
    ]
    note = " ".join(filter(None, [*notes, expressible_features_warning(results)]))
    return Table(latest.origin.label, header, rows, note).without_empty_columns()


def accuracy_chart(series: list[Series], categories: Sequence[str] = (), x_label: str = "") -> Chart:
    return Chart(ACCURACY, x_label, ACCURACY_AXIS, series, list(categories), {"chance": CHANCE}, shares=True)


def fpe_chart(
    series: list[Series], result: Result, categories: Sequence[str] = (), x_label: str = ""
) -> Chart:
    marks = {"the mean": result.fpe_of_mean} if result.fpe_of_mean else {}
    return Chart(FPE, x_label, FPE_AXIS, series, list(categories), marks, log_y=True)


def tpa_chart(series: list[Series], categories: Sequence[str] = (), x_label: str = "") -> Chart:
    return Chart(TPA, x_label, TPA_AXIS, series, list(categories), {"chance": 0.5}, shares=True)


def result_charts(results: Sequence[Result], stale: Collection[str] = ()) -> list[Chart]:
    """One for each measure that the study has."""
    accuracy, fpe, tpa, names = [], [], [], [_name(each, stale) for each in results]
    for x, each in enumerate(results):
        colour = method_colour(each.method)
        if each.accuracy:
            people = list(each.triplet_accuracy_by_session.values())
            accuracy.append(Series(each.label, colour, {x: each.accuracy}, {x: people}))
        if each.fpe is not None:
            fpe.append(Series(each.label, colour, {x: Estimate(value=each.fpe)}))
        if people := list(each.tpa_by_session.values()):
            tpa.append(Series(each.label, colour, {x: mean_estimate(people, (0, 1))}, {x: people}))
    charts = [
        replace(accuracy_chart(accuracy, names), note=PEOPLE_AS_DOTS),
        fpe_chart(fpe, results[0], names),
        replace(tpa_chart(tpa, names), note=PEOPLE_AS_DOTS),
    ]
    return [chart for chart in charts if chart.series]


def curve_charts(curve: Curve, result: Result) -> list[Chart]:
    """One for each measure that the study has."""

    def lines(measure: str) -> list[Series]:
        found = {
            method: {float(point.people): value for point in points if (value := getattr(point, measure))}
            for method, points in curve.points.items()
        }
        return [
            Series(curve.origin.label_of(name), method_colour(name), each)
            for name, each in found.items()
            if each
        ]

    x = f"{curve.origin.request.selection.kind.capitalize()} participants trained on"
    charts = [
        replace(
            accuracy_chart(lines("triplet_accuracy"), x_label=x),
            note="On people outside the training set. Bars: 95% over them.",
        ),
        replace(
            fpe_chart(lines("fpe"), result, x_label=x),
            note=f"Bars: the range over {DRAWS} draws of participants, each retrained.",
        ),
        replace(
            tpa_chart(lines("tpa"), x_label=x), note=f"{tpa_labels(curve.origin)}. Bars: 95% over people."
        ),
    ]
    return [chart for chart in charts if chart.series]


def recruiting_advice(results: Sequence[Result]) -> str:
    """How precise the held-out triplet accuracy is, and what more participants would do for that."""
    result = leading_result(results)
    if result is None or result.accuracy is None or result.shows_pattern is None:
        return "There is no advice to give yet: too few similarity answers can be held out."
    if not result.shows_pattern:
        return (
            "There is no advice to give: these answers show no pattern to be more precise about. "
            "Look at the sessions’ quality, and at the instructions, before recruiting more people."
        )
    (low, high), people = result.accuracy.bounds, len(result.triplet_accuracy_by_session)
    half = 50 * (high - low)
    known = f"Held-out accuracy is known to within {half:.1f} points"
    if result.origin.pooled:
        return (
            f"{known} for these voters. It takes named participants to say anything about people in general."
        )
    if people < FEWEST_FOR_TESTS:
        return (
            f"{known} for {'this person' if people == 1 else f'these {people} people'}. "
            f"It takes {FEWEST_FOR_TESTS} or more to say anything about people in general."
        )
    if result.triplets_tested >= ENOUGH_TESTED and people >= ENOUGH_PEOPLE:
        return f"{known}, from the {people} people on whom it was tested."
    narrower = half * t_critical(2 * people - 1) / t_critical(people - 1) / 2**0.5
    return f"{known} from {people} people. With {2 * people} it would be about {narrower:.1f}."
