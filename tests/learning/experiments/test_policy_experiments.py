import csv
import sys

import numpy as np
import pytest

from learning import SirlError
from learning.experiments.answers import seed_for
from learning.experiments.catalogue import GIVEN_STATES, panels_of
from learning.experiments.fitting import training_set
from learning.experiments.measurements import EncoderSpec
from learning.experiments.plan import make_plan
from learning.experiments.verdicts import verdicts
from learning.experiments.worlds import load_dataset
from learning.policies.teaching import demonstrated_states
from sirl_desktop.exchange.reproduction import reproduce
from sirl_desktop.exchange.reproduction.folder import reproduce_job


@pytest.fixture(scope="module")
def grid():
    return load_dataset("gridworld")


def test_the_given_states_lead_left_and_up(grid):
    np.testing.assert_allclose(grid.features[list(GIVEN_STATES)], [[0, 0.5], [0.5, 1]])


def test_bc_gets_as_many_pairs_as_sirl_gets_answers_and_they_are_the_policys_own(grid):
    sirl, bc = (training_set(grid, EncoderSpec("gridworld", method, 300, 1)) for method in ("sirl", "bc"))
    assert (len(sirl.triplets), len(bc.triplets), len(bc.actions)) == (300, 0, 300)
    shown = demonstrated_states(grid.task, 300, seed_for("teaching", 1))
    np.testing.assert_array_equal(bc.states.states[:, 0], shown)
    assert grid.task.optimal(shown)[bc.actions > 0].all()


def test_figure_5_5_gives_bc_the_thesiss_budget_and_an_equal_one():
    (panel,) = panels_of(make_plan("thesis", worlds=["gridworld"]), ["fig-5.5"])
    spent = {
        each.label: (each.points[200][0].spec.budget, each.points[200][0].amount) for each in panel.curves
    }
    assert (
        spent.items()
        >= {
            "SIRL (thesis)": (1000, 200),
            "BC": (200, 200),
            "BC, N + M pairs": (1200, 1200),
            "VAE": (0, 200),
        }.items()
    )


def test_every_gridworld_figure_is_drawn_from_real_rollouts(tiny, tmp_path):
    scale = tiny | {"demonstrations": (20,), "rollouts": 5, "pool_size": 300, "dagger_rounds": 2}
    written = reproduce(tmp_path, plan=make_plan(worlds=["gridworld"], only=["sirl", "bc"], scale=scale))
    assert {path.stem for path in written if path.suffix == ".svg"} == {
        "fig-5.4-sirl",
        "fig-5.4-gaps",
        *(f"{name}-gridworld" for name in ("fig-5.5", "fig-5.6", "fig-5.7", "dagger")),
        "fig-5.6-gridworld-any-optimal",
    }
    with (tmp_path / "points.csv").open(encoding="utf-8-sig") as file:
        means = {
            (row["measure"], row["series"], row["x"]): float(row["mean"]) for row in csv.DictReader(file)
        }
    assert means["arr", "BC", "20"] < means["expert-arr", "Expert", "20"] < -15 * 14 / 2
    assert means["tied-ape", "BC", "60"] < means["ape", "BC", "60"]


def test_consistency_is_judged_by_the_spread_over_rollouts_and_not_by_their_mean():
    plan = make_plan(worlds=["robosuite"])
    rewards = {"sirl": [-9, -9], "bc": [-1, -3], "vae": [-1, -5]}
    results = {
        t: rewards.get(t.spec.method, [-20, -20]) for t in panels_of(plan, ["fig-5.5"])[0].measurements()
    }
    best, steadiest = verdicts(plan, results)
    assert (best.holds, best.evidence) == (False, "SIRL (thesis) -9.00 against BC -2.00")
    assert (steadiest.holds, steadiest.evidence) == (True, "SIRL (thesis) 0.00 against BC 1.00")


def test_without_the_extra_the_rest_runs_and_robosuite_says_how_to_install_it(tiny, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "robosuite", None)
    options = {"only": ["pca"], "scale": tiny | {"pool_size": 300}}
    written, left_out = reproduce_job(tmp_path, ["fig-5.7"], options, (), None, lambda progress: None)
    assert [path.name for path in written if path.suffix == ".svg"] == ["fig-5.7-gridworld.svg"]
    assert 'pip install ".[robosuite]"' in left_out[0]
    with pytest.raises(SirlError, match=r'pip install "\.\[robosuite\]"'):
        make_plan(worlds=["robosuite"])
