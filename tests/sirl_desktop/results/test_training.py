import dataclasses

import numpy as np
import pytest
from scipy import stats

import learning
from learning.errors import SirlError
from sirl_desktop.results.analysis import HELD_OUT, REAL, SIMULATED, SUBGROUP, analyse
from sirl_desktop.results.cache import current_basis, read_embeddings, read_results
from sirl_desktop.results.curve import Curve, draw_people, outlook, train_with_curve
from sirl_desktop.results.dry_run import dry_run
from sirl_desktop.results.request import THESIS_COMPARISON, Request, Selection
from sirl_desktop.results.scoring import Bench
from sirl_desktop.results.statistics import jackknife_estimate, mean_estimate, paired_tests
from sirl_desktop.results.training import train
from sirl_desktop.results.views.analysis import analysis_remarks, analysis_tables
from sirl_desktop.results.views.training import results_table
from sirl_desktop.study.administration import set_excluded
from sirl_desktop.study.answers import AnswerSet
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import simulate
from sirl_desktop.study.store.records import SessionRecord
from tests.conftest import SHORT_SCRIPT

SIMULATED_ONES = Selection(kind="simulated")
TWO = Request(selection=SIMULATED_ONES, methods=("sirl-fast", "pca"))


def curve_of(study, request=TWO):
    reported = []
    results = train_with_curve(study.folder, request, lambda progress: reported.append(progress.item))
    assert [each for each in reported if each and not isinstance(each, Curve)] == results
    return results, reported[-1]


def test_the_default_learner_beats_its_control_and_the_baselines(make_study):
    study = make_study()
    simulate(study.folder, 6)
    learned, *others = train(study.folder, Request(selection=SIMULATED_ONES))
    assert [each.method for each in others] == ["sirl-fast-shuffled", "random", "pca"]
    assert all(learned.fpe < each.fpe / 3 and learned.tpa > each.tpa for each in others)
    assert (learned.origin.similarity_answers, len(learned.tpa_by_session)) == (240, 6)
    assert learned.fpe_of_mean == pytest.approx(study.pool.features.var(axis=0).mean(), rel=0.3)
    encoder = learning.load_encoder(study.folder / "results/simulated/sirl-fast.encoder")
    assert encoder.embed(study.pool.trajectories) == pytest.approx(
        read_embeddings(study, SIMULATED_ONES, "sirl-fast")[0], abs=1e-4
    )


def test_true_features_never_reach_training(make_study, small_pool):
    study = make_study()
    simulate(study.folder, 2)
    answers, blind = SIMULATED_ONES.answers(study.store), dataclasses.replace(small_pool, features=None)
    with_them, without = (
        Bench(pool, answers, TWO).fit("sirl-fast").embeddings for pool in (small_pool, blind)
    )
    assert np.array_equal(with_them, without)


def test_with_answers_that_mean_nothing_every_accuracy_is_at_chance(make_study):
    study = make_study(SHORT_SCRIPT.replace("queries = 40", "queries = 100"))
    simulate(study.folder, 6, preset="random")
    _, curve = curve_of(study)
    for point in (point for points in curve.points.values() for point in points):
        assert point.tpa.value == pytest.approx(0.5, abs=0.07)
        assert point.triplet_accuracy is None or point.triplet_accuracy.value == pytest.approx(
            1 / 3, abs=0.06
        )
    analysis = analyse(study.folder, TWO)
    assert all(np.mean(values) == pytest.approx(0.5, abs=0.07) for values in analysis.tpa[HELD_OUT].values())


def test_the_curve_grows_to_the_headline_result(make_study):
    study = make_study()
    simulate(study.folder, 4)
    (learned, _), curve = curve_of(study)
    points = curve.points["sirl-fast"]
    assert [point.people for point in points] == [1, 2, 4]
    assert (points[-1].fpe.value, points[-1].tpa.value) == pytest.approx((learned.fpe, learned.tpa))
    assert points[1].triplet_accuracy.value > curve.points["pca"][1].triplet_accuracy.value
    for point, fpe in zip(points, (0.008, 0.008, 0.004), strict=True):
        point.fpe.value = fpe
    # Halved by the last doubling, and a fifth person is log2(5/4) of the next.
    assert outlook(curve, 0.03).startswith(
        "Yes, probably: going by the trend so far, FPE would change by about -20%"
    )


@pytest.mark.parametrize("count", [2, 3, 7, 10, 41])
def test_every_size_of_the_curve_is_tested_on_everyone(count):
    everyone = set(range(count))
    for size, draws in draw_people(sorted(everyone), 0).items():
        assert all(len(set(draw)) == size for draw in draws)
        assert size == count or set().union(*(everyone - set(draw) for draw in draws)) == everyone


def test_a_query_that_training_saw_is_never_tested(make_study, small_pool):
    study = make_study(
        '[[phase]]\nkind = "similarity"\nqueries = 6\nshared = 6\n[[phase]]\nkind = "preference"\nqueries = 5'
    )
    simulate(study.folder, 2)
    answers = SIMULATED_ONES.answers(study.store)
    bench = Bench(small_pool, AnswerSet([*answers.entries, *answers.entries]), TWO)
    assert bench.triplet_accuracies(small_pool.features, trained_on=[0]) == {}
    assert len(bench.preferences(0)[0]) == 5


def test_a_result_goes_stale_when_its_answers_change_and_is_not_reused(make_study):
    study = make_study()
    simulate(study.folder, 3)
    first = train(study.folder, TWO)
    assert [each.fpe for each in train(study.folder, TWO)] == [each.fpe for each in first]
    set_excluded(study, "sim-002", "a test")
    current = current_basis(SIMULATED_ONES.answers(study.store), study.pool)
    assert (
        results_table(read_results(study, SIMULATED_ONES, "bayes-linear"), current).rows[0][0]
        == "SIRL-fast, stale"
    )
    again = train(study.folder, TWO)
    assert results_table(again, current).rows[0][0] == "SIRL-fast"
    assert (again[0].origin.similarity_answers, again[0].fpe == first[0].fpe) == (80, False)
    study.script_path.write_text(SHORT_SCRIPT + '[[feature]]\nname = "pace"\nkind = "speed"')
    assert again[0].origin.basis != current_basis(SIMULATED_ONES.answers(study.store), study.pool)


def test_kinds_are_never_mixed_and_unfinished_sessions_are_counted(make_study):
    study = make_study()
    simulate(study.folder, 1)
    with pytest.raises(SirlError, match=r"no recorded answers from real sessions.*--kind simulated"):
        train(study.folder)
    session = start_session(study, "P1")
    for _ in range(3):
        session.answer("choice", 0)
    [result] = train(study.folder, Request(methods=("sirl-fast",)))
    assert "1 participant (1 unfinished)" in result.origin.label
    assert result.tpa is None
    assert np.isfinite(result.fpe)


def test_without_true_features_there_is_no_fpe_and_the_table_says_why(make_study, small_pool):
    pool = dataclasses.replace(small_pool, features=None, feature_names=())
    study = make_study('[[phase]]\nkind = "preference"\nqueries = 6', pool)
    session = start_session(study, "P1")
    for _ in range(6):
        session.answer("choice", 0)
    analysis = analyse(study.folder)
    assert [(each.method, each.fpe) for each in analysis.results] == [("random", None), ("pca", None)]
    assert "this pool has none" in results_table(analysis.results).note


def test_results_can_be_split_by_condition(make_study):
    study = make_study('design = "within"\ncondition = [{ name = "x" }, { name = "y" }]\n' + SHORT_SCRIPT)
    simulate(study.folder, 2)
    requests = [
        Request(selection=Selection(kind="simulated", condition=name), methods=("pca",)) for name in "xyz"
    ]
    assert [train(study.folder, each)[0].origin.preference_answers for each in requests[:2]] == [40, 40]
    with pytest.raises(SirlError, match="Conditions so far"):
        train(study.folder, requests[2])


def test_the_analysis_pairs_people_and_is_interim_until_the_planned_number(make_study):
    study = make_study("planned_participants = 7\n" + SHORT_SCRIPT)
    simulate(study.folder, 6)
    analysis = analyse(study.folder, TWO)
    counts = {each.measure: each.tests.count for each in analysis.tpa_comparisons}
    assert counts == {REAL: 6, HELD_OUT: 6, REAL + SUBGROUP: 3, HELD_OUT + SUBGROUP: 3, SIMULATED: 10}
    real, held_out = analysis.tpa[REAL], analysis.tpa[HELD_OUT]
    assert analysis.tpa_comparisons[0].tests.paired_t_p == pytest.approx(
        stats.ttest_rel(*real.values()).pvalue
    )
    assert analysis.tpa_comparisons[2].tests.paired_t_p is None
    assert (real["pca"] == held_out["pca"], real["sirl-fast"] == held_out["sirl-fast"]) == (True, False)
    assert analysis.fpe["sirl-fast"].low < analysis.fpe["sirl-fast"].value < analysis.fpe["sirl-fast"].high
    assert "(interim)" in analysis_tables(analysis)[-1].title


def test_with_too_few_people_no_p_value_is_printed(make_study):
    study = make_study()
    simulate(study.folder, 2)
    analysis = analyse(study.folder, TWO)
    assert "Too few participants" in analysis_remarks(analysis)[-1]
    cells = [
        cell
        for table in analysis_tables(analysis)
        for row in table.rows
        for name, cell in zip(table.header, row, strict=True)
        if "p" in name.split()
    ]
    assert set(cells) == {"–"}


def test_intervals_and_tests_by_hand():
    assert mean_estimate([1, 2, 3]).bounds == pytest.approx(
        (2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5), abs=1e-3
    )
    # The jackknife of a mean gives the mean's own standard error.
    logs = np.array([0.0, 0.2, 0.7, 0.3])
    jackknifed = jackknife_estimate(np.exp(logs.mean()), np.exp((logs.sum() - logs) / 3).tolist())
    assert np.log(jackknifed.bounds) == pytest.approx(mean_estimate(logs.tolist()).bounds)
    tests = paired_tests([2, 4, 6, 8, 10], [1, 2, 3, 4, 5])
    assert (tests.effect_size, tests.wilcoxon_p, tests.anova_f) == pytest.approx((3 / 2.5**0.5, 2 / 32, 3.6))


def test_a_dry_run_records_nothing_and_more_answers_do_better(make_study):
    study = make_study()
    few, many = dry_run(study.folder, [3], [2, 60]).cells
    assert many.fpe.value < few.fpe.value / 2
    assert study.store.select(SessionRecord) == []
    with pytest.raises(SirlError, match="from 1 to 200"):
        dry_run(study.folder, [10**6])


def test_the_thesis_comparison_trains_random_on_but_leaves_sirl_frozen(make_study):
    study = make_study()
    simulate(study.folder, 1, preset="exact")
    small = {"hidden_units": 16, "epochs": 150}
    settings = {"sirl": small, "random": {"hidden_units": 16}, "network": small}
    thesis = Request(selection=SIMULATED_ONES, settings=settings).model_copy(update=THESIS_COMPARISON)
    frozen, unfrozen = (
        analyse(study.folder, thesis.model_copy(update={"unfrozen": each})) for each in ((), thesis.unfrozen)
    )
    assert frozen.tpa[SIMULATED]["sirl"] == unfrozen.tpa[SIMULATED]["sirl"]
    assert np.mean(unfrozen.tpa[SIMULATED]["random"]) > np.mean(frozen.tpa[SIMULATED]["random"])
    assert analysis_tables(unfrozen)[-1].rows[0][0] == "Random, unfrozen"
