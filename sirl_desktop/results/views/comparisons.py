"""The exploratory comparisons of methods and of conditions, as tables and charts."""

from dataclasses import replace

from sirl_desktop.results.analysis import Analysis
from sirl_desktop.results.findings.comparisons import (
    HELD_OUT,
    REAL,
    SIMULATED,
    SUBGROUP,
    THESIS_SEEDS,
    TRIPLETS,
)
from sirl_desktop.results.findings.conditions import SECONDS, ConditionComparison
from sirl_desktop.results.fitting.scoring import SIMULATED_QUERIES, SIMULATED_REWARDS
from sirl_desktop.results.statistics import FEWEST_FOR_TESTS, Estimate, mean_estimate
from sirl_desktop.results.views.tables import Chart, Series, Table
from sirl_desktop.results.views.training import fpe_chart, method_colour, tpa_chart, tpa_labels
from sirl_desktop.results.views.wording import NOTHING, counted, number, p_text

# The thesis's "Real" would be read as "of real people", also where they were simulated.
_TPA_NAMES = {REAL: "Trained on everyone", HELD_OUT: "Trained without them", SIMULATED: "Simulated rewards"}


def measure_name(measure: str) -> str:
    """The words for a key of `Analysis.tpa`."""
    base = measure.removesuffix(SUBGROUP)
    return _TPA_NAMES[base] + measure.removeprefix(base)


def _tpa_note(analysis: Analysis) -> str:
    notes = []
    if REAL in analysis.tpa:
        others = " or without that person’s group" if HELD_OUT in analysis.tpa else ""
        notes.append(f"{tpa_labels(analysis.origin)}, with an encoder trained on everyone{others}.")
    if REAL + SUBGROUP in analysis.tpa:
        notes.append("Several features: only people whose scenario involves more than one.")
    if SIMULATED in analysis.tpa:
        notes.append(
            f"Simulated rewards: {SIMULATED_REWARDS} random ones with {SIMULATED_QUERIES} queries each, "
            "scored on noise-free labels."
        )
    return " ".join([*notes, "Dots: people, or rewards. Bars: 95% intervals over them."])


def comparison_charts(analysis: Analysis) -> dict[str, Chart]:
    """Those of "fpe" and "tpa" that the study has, after the thesis's Fig. 6.1."""
    results = analysis.results
    fpe = [
        Series(each.label, method_colour(each.method), {x: analysis.fpe[each.method]})
        for x, each in enumerate(results)
        if each.method in analysis.fpe
    ]
    tpa = []
    for each in results if analysis.tpa else ():
        values = {float(x): by_method[each.method] for x, by_method in enumerate(analysis.tpa.values())}
        means = {x: mean_estimate(people, (0, 1)) for x, people in values.items()}
        tpa.append(Series(each.label, method_colour(each.method), means, dict(values)))
    intervals = (
        f"Bars: 95% jackknife intervals, from retraining without each of {analysis.groups} groups of people; "
        "none for a method that learns nothing from the answers."
    )
    charts = {
        "fpe": replace(
            fpe_chart(fpe, results[0], [each.label for each in results]),
            note=intervals if analysis.groups > 2 else "Intervals need three participants.",
        ),
        "tpa": replace(tpa_chart(tpa, list(map(measure_name, analysis.tpa))), note=_tpa_note(analysis)),
    }
    return {name: chart for name, chart in charts.items() if chart.series}


def comparison_tables(analysis: Analysis) -> list[Table]:
    """None of them where no pattern was found, since they would compare what the methods start from."""
    if analysis.findings and not analysis.findings.allow_comparisons:
        return []
    tables = [_paired_table(analysis), _fpe_table(analysis)]
    return [table.without_empty_columns() for table in tables if table.rows]


def _title(analysis: Analysis, text: str) -> str:
    return f"Exploratory: {text} (interim)" if analysis.interim else f"Exploratory: {text}"


def _paired_table(analysis: Analysis) -> Table:
    thesis, rows = analysis.origin.request.is_thesis_comparison, []
    for each in (*analysis.triplet_comparisons, *analysis.tpa_comparisons):
        tests = each.tests
        row = [
            analysis.origin.label_of(each.baseline),
            TRIPLETS if each.measure == TRIPLETS else f"TPA, {measure_name(each.measure).lower()}",
            counted(tests.count, "reward")
            if each.measure == SIMULATED
            else counted(tests.count, "person", "people"),
            tests.difference.text("+.3f"),
            number(tests.effect_size, ".2f"),
            p_text(tests.corrected_p),
        ]
        anova = NOTHING if tests.anova_f is None else f"F(1, {2 * tests.count - 2}) = {tests.anova_f:.2f}"
        rows.append([*row, anova, p_text(tests.anova_p)])
    note = (
        "Differences are paired by person, or by simulated reward; the effect size is Cohen’s dz. p is the "
        f"paired t-test’s, corrected over this table by Holm’s method. It needs {FEWEST_FOR_TESTS} people, "
        "and differences that vary."
    )
    if thesis:
        note += " The ANOVA is the thesis’s: it ignores the pairing, and is not corrected."
    header = [
        "Baseline",
        "Measure",
        "Over",
        "Difference [95%]",
        "Effect size",
        "Corrected p",
        "ANOVA",
        "ANOVA p",
    ]
    return Table(_title(analysis, f"{analysis.results[0].label} minus each baseline"), header, rows, note)


def _times(ratio: Estimate | None) -> str:
    if ratio is None:
        return NOTHING
    return "over 1,000" if ratio.value > 1000 else ratio.text(".3g")


def _fpe_table(analysis: Analysis) -> Table:
    first = analysis.results[0]
    rows = [
        [
            analysis.origin.label_of(each.baseline),
            analysis.fpe[each.baseline].text(".3g"),
            _times(each.ratio),
            number(each.t_over_seeds, ".3g"),
            p_text(each.p_over_seeds),
        ]
        for each in analysis.fpe_comparisons
    ]
    own = analysis.fpe[first.method].text(".3g") if analysis.fpe else NOTHING
    note = f"{first.label} has an FPE of {own}. The intervals come from leaving out groups of people."
    if analysis.origin.request.is_thesis_comparison:
        note += (
            f" The t-test is the thesis’s. It is over {THESIS_SEEDS} training seeds, not over people, so it "
            "speaks only of these answers."
        )
    header = ["Baseline", "FPE [95%]", f"Times that of {first.label} [95%]", "t over seeds", "p over seeds"]
    return Table(_title(analysis, f"FPE of each baseline against {first.label}"), header, rows, note)


def conditions_table(comparisons: list[ConditionComparison]) -> Table:
    rows = []
    for each in comparisons:
        form = ".2f" if each.measure == SECONDS else ".3f"
        rows.append(
            [
                each.measure,
                f"{each.condition} against {each.reference}",
                " against ".join(format(mean, form) for mean in each.means),
                each.difference.text(f"+{form}"),
                f"{each.people}, {'paired' if each.paired else 'in two groups'}",
                p_text(each.corrected_p),
            ]
        )
    note = (
        "Means over people; a person’s response time is their median. A paired t-test, or Welch’s between "
        f"groups, corrected over this table by Holm’s method. It needs {FEWEST_FOR_TESTS} people in each "
        "condition."
    )
    header = ["Measure", "Conditions", "Means", "Difference [95%]", "People", "Corrected p"]
    return Table("Exploratory: conditions compared", header, rows, note).without_empty_columns()
