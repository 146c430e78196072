"""The experiments are the thesis's, and fair."""

from dataclasses import replace

import numpy as np
import pytest

from learning import SirlError
from learning.encoders.recipe import PreferenceSet
from learning.experiments.answers import participant_splits, similarity_answers, unseen_rewards
from learning.experiments.catalogue import GIVEN_TRAJECTORIES, panels_of, point
from learning.experiments.claims import CLAIMS, Side
from learning.experiments.fitting import training_set
from learning.experiments.forecast import Forecast, WorkItem
from learning.experiments.measurements import EncoderSpec
from learning.experiments.plan import make_plan, recipe_of
from learning.experiments.verdicts import at_full_scale, claim_margin, verdicts
from learning.experiments.worlds import WORLDS, load_dataset


@pytest.fixture(scope="module")
def grid():
    return load_dataset("gridrobot")


def unordered(queries):
    return set(map(frozenset, queries.tolist()))


@pytest.mark.parametrize(
    ("world", "width", "rate", "l2", "steps"),
    [("gridrobot", 128, 0.01, 10, 500), ("jaco", 1024, 0.001, 1, 1000)],
)
def test_the_thesis_preset_has_the_settings_of_appendix_a2(world, width, rate, l2, steps):
    plan = make_plan("thesis")
    sirl, multi = (
        recipe_of(m).settings(**plan.encoder_settings(world, m)) for m in ("sirl-vae", "multi-pref-50")
    )
    assert (sirl.hidden_units, sirl.epochs, sirl.learning_rate, sirl.batch_size) == (width, 3000, 0.004, 64)
    assert (sirl.vae_epochs, sirl.vae_learning_rate, sirl.vae_batch_size, sirl.kl_weight) == (
        2000,
        0.01,
        32,
        0.01,
    )
    assert (multi.epochs, multi.learning_rate, multi.batch_size, multi.l2_weight) == (5000, rate, 32, l2)
    assert plan.encoder_settings(world, "random") == {"hidden_units": width}
    assert plan.scales[world].reward_settings().items() >= {"epochs": steps, "l2_weight": l2}.items()


def test_only_what_has_the_thesis_size_counts_as_its_scale():
    found = [at_full_scale(make_plan(p), w) for p in ("standard", "quick") for w in ("gridrobot", "jaco")]
    assert found == [True, False, False, False]


@pytest.mark.parametrize(
    ("method", "people"), [("single-pref", 1), ("multi-pref-10", 10), ("multi-pref-50-vae", 50)]
)
def test_every_method_gets_the_same_number_of_answers(grid, method, people):
    sirl, other = (training_set(grid, EncoderSpec("gridrobot", m, 200, 0)) for m in ("sirl", method))
    assert len(sirl.triplets) == 200
    assert not isinstance(sirl, PreferenceSet)
    assert len(other.triplets) == 0
    assert np.bincount(other.choosers).tolist() == [200 // people] * people
    equal_weights = (grid.features[other.pairs].sum(axis=2) @ [1, -1] >= -1e-9).all()
    assert equal_weights == (people == 1)


def test_simulated_people_pick_the_closest_pair_in_the_true_features(grid):
    a, b, odd = grid.features[similarity_answers(grid, EncoderSpec("gridrobot", "sirl", 300, 0))[0].T]
    together, *apart = (np.linalg.norm(each, axis=1) for each in (a - b, a - odd, b - odd))
    assert (together <= np.minimum(*apart) + 1e-12).all()


def test_no_test_pair_is_trained_on_and_all_amounts_share_their_test(grid):
    (few, test), (many, same) = (unseen_rewards(grid, 0, 3, amount) for amount in (10, 190))
    assert (few.shape, many.shape) == ((3, 10, 2), (3, 190, 2))
    for reward in range(3):
        assert unordered(few[reward]) < unordered(many[reward])
        assert unordered(test[reward]) == unordered(same[reward])
        assert not unordered(many[reward]) & unordered(test[reward])
    assert unordered(unseen_rewards(grid, 1, 3, 10)[0][0]) != unordered(few[0])


def test_the_study_holds_out_one_participant_and_splits_70_to_30(grid):
    study, spec = replace(grid, world=WORLDS["jaco-study"]), EncoderSpec("jaco-study", "sirl", 1000, 0)
    (everyone, who), (others, _) = (similarity_answers(study, s) for s in (spec, replace(spec, left_out=0)))
    assert np.bincount(who).tolist() == [100] * 10
    np.testing.assert_array_equal(others, everyone[who != 0])
    for train, test in zip(*participant_splits(study, 0, 3, splits=2, amount=70), strict=True):
        assert (len(train), len(test), len(unordered(train) | unordered(test))) == (70, 30, 100)


def test_the_given_trajectories_are_those_that_the_thesis_describes():
    np.testing.assert_allclose(
        load_dataset("gridrobot-simple").features[list(GIVEN_TRAJECTORIES)], [[1, 1], [0, 1 / 3]]
    )


def test_figure_5_3_freezes_sirl_and_unfreezes_the_baselines():
    (panel, *_) = panels_of(make_plan("thesis", worlds=["jaco"]), ["fig-5.3"])
    assert {t.spec.method for t in panel.measurements() if t.frozen} == {"sirl", "sirl-vae", "sirl-fast"}
    assert {t.spec.method for t in panel.measurements() if t.spec.budget == 0} == {"vae", "random", "pca"}


@pytest.mark.parametrize(
    ("relation", "measure", "first", "second", "expected"),
    [
        ("better", "tpa", 0.8, 0.7, 0.1),
        ("better", "fpe", 0.8, 0.7, -0.1),
        ("farther", "farthest-gap", 0.8, 0.7, 0.1),
        ("a tenth better", "tpa", 0.75, 0.7, -0.02),
        ("a tenth better", "fpe", 0.04, 0.05, 0.005),
        ("alike", "tpa", 0.7, 0.72, 0.01),
        ("alike", "fpe", 0.03, 0.05, -0.01),
        ("slightly better", "tpa", 0.8, 0.7, -0.07),
        ("slightly better", "tpa", 0.69, 0.7, -0.01),
    ],
)
def test_relations_worked_by_hand(relation, measure, first, second, expected):
    assert claim_margin(relation, Side(measure, "sirl"), np.array(first), np.array(second)) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("world", "random", "text", "seeds_for"),
    [
        ("gridrobot", [0.5, 0.5, 0.1], "holds", 2),
        ("gridrobot", [0.1, 0.1, 0.3], "does not hold", 1),
        ("jaco", [0.5, 0.5, 0.5], "not run at that scale (reduced: holds)", 3),
    ],
)
def test_a_verdict_follows_the_measurements_of_the_strongest_baseline(world, random, text, seeds_for):
    plan = make_plan(worlds=[world], scale={"seeds": 3})
    errors = {"sirl": [0.1] * 3, "sirl-vae": [0.2] * 3, "random": random}
    results = {
        t: [errors.get(t.spec.method, [0.9] * 3)[t.spec.seed]]
        for t in panels_of(plan, ["fig-5.2"])[0].measurements()
    }
    verdict, *others = verdicts(plan, results)
    assert (verdict.claim.text, verdict.text, verdict.seeds_for) == (
        "FPE: both SIRLs beat all baselines",
        text,
        seeds_for,
    )
    assert verdict.evidence.startswith(f"SIRL + VAE 0.200 against Random {np.mean(random):.3f}")
    assert all(each.claim.text.startswith("FPE") for each in others)
    del results[point(plan, world, "vae", 1000, "fpe")[0]]
    assert verdict.claim not in [each.claim for each in verdicts(plan, results)]


def test_the_figures_hold_all_that_the_claims_need():
    plan = make_plan()
    results = {measurement: [0.5] for panel in panels_of(plan) for measurement in panel.measurements()}
    assert len(list(verdicts(plan, results))) == sum(len(claim.worlds) for claim in CLAIMS)


def test_the_forecast_scales_the_rest_by_the_pace_so_far():
    clock, pieces = iter([0, 1, 20]), [WorkItem("a", 4), WorkItem("a", 4), WorkItem("b", 12)]
    advance = Forecast(pieces, workers=2, clock=lambda: next(clock)).start(pieces[0])
    assert advance(0.1) == (pytest.approx(0.02), None)
    assert advance(1) == pytest.approx((4 / 20, 16 * 5 / 2))


@pytest.mark.parametrize(
    ("options", "experiment", "message"),
    [
        ({"preset": "fast"}, "fig-5.2", "no preset 'fast'. Choose from: quick"),
        ({"worlds": ["mars"]}, "fig-5.2", "no world 'mars'"),
        ({"add": ["mine"]}, "fig-5.2", "no encoder 'mine'"),
        ({"scale": {"seeds": 0}}, "fig-5.2", "seeds = 0"),
        ({"scale": {"budgets": ()}}, "fig-5.2", "budgets"),
        ({"scale": {"seed": 1}}, "fig-5.2", "are: seeds, budgets"),
        ({"settings": {"vae": {"margin": 1}}}, "fig-5.2", "margin"),
        ({}, "fig-9", "no experiment 'fig-9'. Choose from: fig-5.1"),
        ({"worlds": ["jaco"]}, "fig-5.1", "nothing to run.*gridrobot-simple"),
    ],
)
def test_a_bad_plan_gets_a_message_before_anything_runs(options, experiment, message):
    with pytest.raises(SirlError, match=message):
        panels_of(make_plan(**options), [experiment])
