"""Chapter 6's analysis as sentences, tables and charts."""

from learning.rewards import REWARDS
from sirl_desktop.results.analysis import FEWEST_ANSWERS, HELD_OUT, REAL, SEEDS, SIMULATED, SUBGROUP, Analysis
from sirl_desktop.results.scoring import SIMULATED_QUERIES, SIMULATED_REWARDS
from sirl_desktop.results.statistics import FEWEST_FOR_TESTS, mean_estimate, p_text
from sirl_desktop.results.views.tables import NOTHING, Chart, Table, number
from sirl_desktop.results.views.training import (
    FPE_AXIS,
    NO_FPE,
    NO_TPA,
    TPA_AXIS,
    mean_mark,
    series,
    tpa_labels,
)


def analysis_remarks(analysis: Analysis) -> list[str]:
    """What a reader must know before the figures."""
    origin = analysis.origin
    remarks = [f"{origin.label}. {REWARDS[origin.request.reward].label}; seed {origin.request.seed}."]
    if analysis.interim:
        remarks.append("Interim: fewer participants have finished than the script plans for.")
    if not analysis.enough_for_tests:
        remarks.append(
            f"Too few participants for tests, which need {FEWEST_FOR_TESTS} with {FEWEST_ANSWERS} "
            "answers or more, so there are no p-values."
        )
    return remarks


def _tpa_note(analysis: Analysis) -> str:
    measures, own = list(analysis.tpa), REAL in analysis.tpa
    parts = [
        own
        and f"{tpa_labels(analysis.origin)}, with an encoder trained on everyone (Real)"
        + " or without that person (Held-out)" * (HELD_OUT in measures)
        + ".",
        REAL + SUBGROUP in measures
        and "Several features: only people whose scenario involves more than one.",
        own and "Bars: 95% over people.",
        SIMULATED in measures
        and f"Simulated: {SIMULATED_REWARDS} random rewards with {SIMULATED_QUERIES} queries each, "
        "scored on noise-free labels; 95% over rewards.",
        measures == [SIMULATED] and "There is no Real or Held-out TPA, which need participants’ preferences.",
    ]
    return " ".join(part for part in parts if part) or NO_TPA


def analysis_charts(analysis: Analysis) -> list[Chart]:
    """Fig. 6.1."""
    origin, methods = analysis.origin, [result.method for result in analysis.results]
    measures = list(analysis.tpa)
    left_out = (
        "each participant" if analysis.groups == len(origin.sessions) else f"each of {analysis.groups} groups"
    )
    fpe_note = (
        f"Bars: 95% jackknife intervals, from retraining without {left_out}; none "
        "for a method that uses no answers."
    )
    return [
        Chart(
            "Feature prediction error",
            "",
            FPE_AXIS,
            [
                series(method, origin, {x: estimate})
                for x, (method, estimate) in enumerate(analysis.fpe.items())
            ],
            [origin.request.label(method) for method in methods],
            mean_mark(analysis.results[0]),
            log_y=True,
            note=NO_FPE
            if not analysis.fpe
            else fpe_note
            if analysis.groups > 2
            else "Intervals need three participants.",
        ),
        Chart(
            "Test preference accuracy",
            "",
            TPA_AXIS,
            [
                series(
                    method,
                    origin,
                    {x: mean_estimate(analysis.tpa[name][method], (0, 1)) for x, name in enumerate(measures)},
                )
                for method in methods
                if measures
            ],
            measures,
            {"chance": 0.5},
            note=_tpa_note(analysis),
            shares=True,
        ),
    ]


def analysis_tables(analysis: Analysis) -> list[Table]:
    label, interim = analysis.origin.request.label, " (interim)" * analysis.interim
    first = label(analysis.results[0].method)
    fpe = Table(
        f"FPE: {first} against each baseline{interim}",
        ["Baseline", "FPE [95%]", f"Times that of {first} [95%]", "t over seeds", "p over seeds"],
        [
            [
                label(each.baseline),
                analysis.fpe[each.baseline].text(".3g"),
                each.ratio.text(".3g") if each.ratio else NOTHING,
                number(each.t_over_seeds, ".3g"),
                p_text(each.p_over_seeds),
            ]
            for each in analysis.fpe_comparisons
        ],
        f"{first} has an FPE of "
        f"{next(iter(analysis.fpe.values())).text('.3g') if analysis.fpe else NOTHING}. "
        f"The t-test is the thesis's. It is over {SEEDS} training seeds, not "
        "over people, so it speaks only of "
        "these answers; the intervals come from resampling participants.",
    )
    paired = (
        "TPA is averaged over a person's splits and then paired"
        if REAL in analysis.tpa
        else "TPA is paired by simulated reward"
    )
    tpa = Table(
        f"TPA: {first} minus each baseline{interim}",
        [
            "Baseline",
            "Measure",
            "n",
            "Difference [95%]",
            "Effect size",
            "Paired t: p",
            "Wilcoxon: p",
            "ANOVA F",
            "ANOVA p",
        ],
        [
            [
                label(each.baseline),
                each.measure,
                f"{each.tests.count} {'rewards' if each.measure == SIMULATED else 'people'}",
                each.tests.difference.text("+.3f"),
                number(each.tests.effect_size, ".2f"),
                p_text(each.tests.paired_t_p),
                p_text(each.tests.wilcoxon_p),
                NOTHING
                if each.tests.anova_f is None
                else f"F(1, {2 * each.tests.count - 2}) = {each.tests.anova_f:.2f}",
                p_text(each.tests.anova_p),
            ]
            for each in analysis.tpa_comparisons
        ],
        f"{paired}; the effect size is Cohen's dz. The ANOVA is the thesis's, and ignores the pairing. "
        f"A test needs {FEWEST_FOR_TESTS} people, and differences that vary. "
        "No p-value is corrected for the number of tests.",
    )
    return [table for table in (analysis_charts(analysis)[1].table(), fpe, tpa) if table.rows]
