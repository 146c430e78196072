import dataclasses
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import learning
from learning.encoders import ENCODERS, EncoderMethod
from learning.encoders.memo import Memo
from learning.encoders.registry import FunctionModel, register_encoder
from learning.errors import SirlError
from sirl_desktop.exchange.export import export
from sirl_desktop.exchange.report import write_report
from sirl_desktop.results.analysis import analyse
from sirl_desktop.results.curve import Curve, draw_people, train_with_curve
from sirl_desktop.results.dry_run import dry_run, dry_run_charts
from sirl_desktop.results.findings.comparisons import HELD_OUT, REAL, SIMULATED, SUBGROUP
from sirl_desktop.results.fitting.executor import Run, carry_out
from sirl_desktop.results.fitting.scoring import Scorer
from sirl_desktop.results.records import Result
from sirl_desktop.results.request import THESIS_COMPARISON, Request, Selection
from sirl_desktop.results.training import train
from sirl_desktop.results.views.comparisons import comparison_tables
from sirl_desktop.results.views.findings import analysis_remarks
from sirl_desktop.results.views.training import no_pattern_warning, recruiting_advice, results_table
from sirl_desktop.study.administration import set_excluded
from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import simulate
from tests.conftest import SHORT_SCRIPT, cache_of

SIMULATED_ONES = Selection(kind="simulated")
TWO = Request(selection=SIMULATED_ONES, methods=("sirl-fast", "pca"))


def curve_of(study, request=TWO):
    reported = []
    results = train_with_curve(study.folder, request, lambda progress: reported.append(progress.item))
    assert {each.method: each for each in reported if isinstance(each, Result)} == {
        each.method: each for each in results
    }
    assert isinstance(reported[-1], Curve)
    return results, reported[-1]


def test_the_default_learner_beats_its_control_and_the_baselines(make_study):
    study = make_study()
    simulate(study.folder, 6)
    learned, *others = train(study.folder, Request(selection=SIMULATED_ONES))
    assert [each.method for each in others] == ["sirl-fast-shuffled", "random", "pca"]
    assert all(learned.fpe < each.fpe / 3 and learned.tpa > each.tpa for each in others)
    assert all(learned.triplet_accuracy > each.triplet_accuracy for each in others)
    assert (learned.origin.similarity_answers, len(learned.tpa_by_session)) == (240, 6)
    assert learned.fpe_of_mean == pytest.approx(study.pool.features.var(axis=0).mean(), rel=0.3)
    encoder = learning.load_encoder(study.folder / "results/simulated/sirl-fast.encoder")
    assert encoder.embed(study.pool.trajectories) == pytest.approx(
        cache_of(study, "simulated").latest_fit("sirl-fast")[0].embeddings, abs=1e-4
    )


def test_true_features_never_reach_training(make_study, small_pool):
    study = make_study()
    simulate(study.folder, 2)
    run = Run(Scorer.of(used_answers(study.store, "simulated"), TWO), "sirl-fast", "")
    blind = dataclasses.replace(small_pool, features=None)
    with_them, without = (carry_out(pool, run, lambda _: None).fit.embeddings for pool in (small_pool, blind))
    assert np.array_equal(with_them, without)


def test_shuffles_that_share_their_work_score_as_they_do_alone(make_study, small_pool):
    study = make_study()
    simulate(study.folder, 2)
    scorer, memo = Scorer.of(used_answers(study.store, "simulated"), TWO), Memo()
    for shuffle, people in ((None, [0, 1]), (1, [0, 1]), (2, [0, 1]), (3, [1])):
        run = Run(scorer, "sirl-fast", "", people=people, shuffle=shuffle)
        shared, alone = (carry_out(small_pool, run, lambda _: None, each) for each in (memo, None))
        assert np.array_equal(shared.fit.embeddings, alone.fit.embeddings)
        assert (shared.tpa, shared.fit.settings) == (alone.tpa, alone.fit.settings)


def test_with_answers_that_mean_nothing_every_accuracy_is_at_chance(make_study):
    study = make_study(SHORT_SCRIPT.replace("queries = 40", "queries = 100"))
    simulate(study.folder, 6, preset="random")
    results, curve = curve_of(study)
    assert no_pattern_warning(results).startswith("No pattern was found")
    assert recruiting_advice(results).startswith("There is no advice to give")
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


@pytest.mark.parametrize("count", [2, 3, 7, 10, 41])
def test_every_size_of_the_curve_is_tested_on_everyone(count):
    everyone = set(range(count))
    for size, draws in draw_people(sorted(everyone), 0).items():
        assert all(len(set(draw)) == size for draw in draws)
        assert size == count or set().union(*(everyone - set(draw) for draw in draws)) == everyone


def test_a_query_that_training_saw_is_never_tested(make_study):
    study = make_study('[[phase]]\nkind = "similarity"\nqueries = 6\nshared = 6')
    simulate(study.folder, 2)
    assert len(Scorer.of(used_answers(study.store, "simulated"), TWO).fold_of([0]).test) == 0


def test_a_result_goes_stale_when_its_answers_or_features_change_and_is_not_reused(make_study):
    study = make_study()
    simulate(study.folder, 3)

    def current():
        cache = cache_of(study, "simulated")
        return [cache.is_current(each.origin) for each in cache.read_all("*", Result)]

    first = train(study.folder, TWO)
    assert [each.fpe for each in train(study.folder, TWO)] == [each.fpe for each in first]
    set_excluded(study, "sim-002", "a test")
    assert current() == [False, False]
    assert results_table(first, ["sirl-fast"]).rows[0][0] == "SIRL-fast, stale"
    again = train(study.folder, TWO)
    assert current() == [True, True]
    assert (again[0].origin.similarity_answers, again[0].fpe == first[0].fpe) == (80, False)
    study.script_path.write_text(SHORT_SCRIPT + '[[feature]]\nname = "pace"\nkind = "speed"')
    assert current() == [False, False]
    for box in ("", "size = [1, 1, 1]"):
        train(study.folder, Request(selection=SIMULATED_ONES, methods=("pca",)))
        study.script_path.write_text(f'{SHORT_SCRIPT}[[object]]\nname = "box"\n{box}')
        assert not any(current())


def test_accuracy_stays_over_people_when_each_gives_many_answers(make_study):
    study = make_study('[[phase]]\nkind = "similarity"\nqueries = 600')
    simulate(study.folder, 6, preset="random")
    [result] = train(study.folder, Request(selection=SIMULATED_ONES, methods=("pca",)))
    assert len(result.triplet_accuracy_by_session) == 6


FITS = []


def first_channels(data, settings, rng, progress):
    FITS.append(len(data.triplets))
    return FunctionModel(lambda states: states[:, 0, :2]), {}


def test_a_method_is_trained_again_exactly_when_its_key_changes(make_study):
    study, request = make_study(), Request(selection=SIMULATED_ONES, methods=("mine",))
    simulate(study.folder, 1)
    ENCODERS["mine"] = EncoderMethod("Mine", False, f"{__name__}:first_channels")

    def fits(**changes):
        FITS.clear()
        train(study.folder, request.model_copy(update=changes))
        return len(FITS)

    assert [fits(), fits(), fits(reward="gaussian-process", splits=2)] == [1, 0, 0]
    assert [fits(seed=1), fits(seed=1, settings={"mine": {"a": 1}}), fits()] == [1, 1, 1]
    ENCODERS["mine"] = dataclasses.replace(ENCODERS["mine"], revision=2)
    cache = cache_of(study, "simulated")
    assert not any(cache.is_current(each.origin) for each in cache.read_all("*", Result))
    assert [fits(), fits()] == [1, 0]
    for _ in range(2):  # as when a notebook's cell is edited and run again
        register_encoder("mine", "Mine", first_channels, uses_answers=False)
        assert [fits(), fits()] == [1, 0]


@pytest.mark.parametrize("mistake", ['name = "pace', 'name = "pace"\nkind = "sped"'])
def test_a_mistake_in_the_script_stops_every_result(make_study, tmp_path, mistake):
    study = make_study()
    simulate(study.folder, 1)
    study.script_path.write_text(f"{SHORT_SCRIPT}[[feature]]\n{mistake}")
    for action in (
        lambda: train(study.folder, TWO),
        lambda: export(study.folder, tmp_path / "out", "simulated"),
        lambda: write_report(study.folder, tmp_path / "report.html", "simulated"),
    ):
        with pytest.raises(SirlError, match=r"study\.toml"):
            action()
    assert not [*tmp_path.glob("out/*"), *tmp_path.glob("report*")]


def test_only_methods_that_can_run_on_a_study_are_accepted_and_nothing_is_trained_first(make_study):
    study = make_study()
    simulate(study.folder, 1)
    with pytest.raises(SirlError, match="bc learns from feedback that a study does not collect"):
        train(study.folder, Request(selection=SIMULATED_ONES, methods=("pca", "bc")))
    assert not (study.folder / "results").exists()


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


def test_without_true_features_there_is_no_fpe_and_no_column_for_it(make_study, small_pool):
    pool = dataclasses.replace(small_pool, features=None, feature_names=())
    study = make_study('[[phase]]\nkind = "preference"\nqueries = 6', pool)
    session = start_session(study, "P1")
    for _ in range(6):
        session.answer("choice", 0)
    analysis = analyse(study.folder)
    assert [(each.method, each.fpe) for each in analysis.results] == [("random", None), ("pca", None)]
    assert results_table(analysis.results).header == ["Method", "TPA"]


def test_results_can_be_split_by_condition(make_study):
    study = make_study('design = "within"\ncondition = [{ name = "X" }, { name = "y" }]\n' + SHORT_SCRIPT)
    simulate(study.folder, 2)
    requests = [
        Request(selection=Selection(kind="simulated", condition=name), methods=("pca",)) for name in "Xyz"
    ]
    assert [train(study.folder, each)[0].origin.preference_answers for each in requests[:2]] == [40, 40]
    assert train(study.folder, requests[0])[0].origin.label.startswith("Simulated sessions, condition X: ")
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
    tests = analysis.tpa_comparisons[0].tests
    assert (
        tests.corrected_p > tests.paired_t_p,
        tests.anova_f,
        analysis.fpe_comparisons[0].t_over_seeds,
    ) == (True, None, None)
    assert "(interim)" in comparison_tables(analysis)[-1].title


def test_with_too_few_people_no_p_value_is_printed(make_study):
    study = make_study()
    simulate(study.folder, 2)
    analysis = analyse(study.folder, TWO)
    assert "Too few participants" in analysis_remarks(analysis)[-1]
    assert all(each.tests.paired_t_p is None for each in analysis.tpa_comparisons)
    assert not [name for table in comparison_tables(analysis) for name in table.header if "p" in name.split()]


def test_a_dry_run_records_nothing_and_more_answers_do_better(make_study, monkeypatch):
    monkeypatch.setattr("sirl_desktop.results.people_needed.SIZES", (1,))
    study = make_study()
    few, many = dry_run(study.folder, [3], [2, 60], distracted=0, preset="typical").cells
    assert many.fpe.value < few.fpe.value / 2
    assert study.store.sessions() == []
    with pytest.raises(SirlError, match="from 1 to 200"):
        dry_run(study.folder, [10**6])


def test_a_study_without_true_features_is_simulated_and_dry_run_with_a_mix(
    make_study, small_pool, monkeypatch
):
    monkeypatch.setattr("sirl_desktop.results.people_needed.SIZES", (1,))
    script = 'phase = [{ kind = "similarity", queries = 40 }, { kind = "preference", queries = 20 }]'
    study = make_study(script, replace(small_pool, features=None, feature_names=()))
    outcome = dry_run(study.folder, [7], [40])
    assert (outcome.people_needed.people, outcome.people_needed.queries) == (None, 40)
    [cell] = outcome.cells
    assert (outcome.preset, cell.fpe) == ("mixed", None)
    assert 0.4 < cell.accuracy.value < 0.8
    assert [chart.title for chart in dry_run_charts(outcome)] == [
        "Simulated triplet accuracy",
        "Simulated TPA",
    ]
    simulate(study.folder, 2, preset="mixed")
    simulate(study.folder, 1, preset="mixed")
    assert [each.simulator for each in study.store.sessions()] == ["typical", "shapes", "categories"]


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
    assert comparison_tables(unfrozen)[-1].rows[0][0] == "Random, unfrozen"
