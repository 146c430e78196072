"""Whole runs, at a tiny scale."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import learning
from learning import SirlError
from learning.encoders.registry import FunctionModel, register_encoder
from learning.experiments.catalogue import panels_of, point
from learning.experiments.runner import measure_all
from learning.experiments.worlds import load_dataset
from sirl_desktop.exchange.reproduction import make_plan, reproduce
from sirl_desktop.exchange.reproduction.journal import Journal

STORED = Path(__file__).parents[2] / "stored" / "reproduction-1"
FITS = []


def fit_by_hand(data, settings, rng, progress):
    """The two true features of the simple GridRobot, written out from its 19 inputs."""

    def embed(states):
        path = states[:, 0, :18].reshape(-1, 9, 2).astype(float)
        return np.column_stack([np.linalg.norm(path - 2, axis=2).sum(axis=1) / 6, np.abs(states[:, 0, 18])])

    FITS.append(len(data.triplets))
    return FunctionModel(embed), {}


def fit_badly(data, settings, rng, progress):
    return FunctionModel(lambda states: np.full((len(states), 2), np.nan)), {}


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def measured(plan, measurements, **options):
    results = {}
    measure_all(plan, measurements, results.__setitem__, **options)
    return results


def test_every_trial_is_measured_and_workers_change_nothing(tiny):
    plan, seen = (
        make_plan(worlds=["gridrobot"], only=["sirl", "vae", "multi-pref-10-vae", "random"], scale=tiny),
        [],
    )
    measurements = [measurement for panel in panels_of(plan) for measurement in panel.measurements()]
    alone = measured(plan, measurements, workers=1, watch=seen.append)
    assert {measurement: len(values) for measurement, values in alone.items()} == {
        t: 2 if t.amount else 1 for t in measurements
    }
    assert measured(plan, measurements, workers=3) == alone
    fractions = [status.fraction for status in seen]
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)


def test_an_interrupted_run_continues_to_the_same_results(tiny, tmp_path):
    plan = make_plan(worlds=["gridrobot"], only=["sirl", "random"], scale=tiny)
    measurements = list(
        dict.fromkeys(measurement for panel in panels_of(plan) for measurement in panel.measurements())
    )
    journal = Journal(tmp_path, plan)

    def interrupt(status):
        if len(journal.read(measurements)) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        measure_all(plan, measurements, journal.keep, watch=interrupt, workers=1)
    known = Journal(tmp_path, plan).read(measurements)
    rest = measured(plan, measurements, known=known)
    assert (len(known), len(rest)) == (3, len(measurements) - 3)
    assert known | rest == measured(plan, measurements)
    assert Journal(tmp_path, make_plan(scale=tiny | {"hidden_units": 9})).read(measurements) == {}
    assert Journal(tmp_path, make_plan(scale=tiny | {"seeds": 5})).read(measurements) == known


def test_a_researchers_encoder_runs_through_the_experiments(tiny, tmp_path):
    register_encoder("by-hand", "By hand", fit_by_hand)
    plan = make_plan(worlds=["gridrobot-simple"], only=["pca"], add=["by-hand"], scale=tiny)
    FITS.clear()
    written = reproduce(tmp_path, plan=plan)
    assert FITS == [60, 60]
    assert {"fig-5.1-by-hand.svg", "fig-5.1-gaps.pdf", "points.csv"} <= {path.name for path in written}
    gaps = {(row["series"], row["x"]): float(row["mean"]) for row in table(tmp_path / "points.csv")}
    assert gaps["By hand", "Two nearest"] < 1e-6 < gaps["PCA", "Two nearest"]
    rows = [r for r in table(tmp_path / "values.csv") if (r["method"], r["subject"]) == ("by-hand", "6")]
    found = load_dataset("gridrobot-simple").features[[int(row["value"]) for row in rows]]
    np.testing.assert_allclose(found, [[1, 1], [1, 1], [0, 0], [0, 0]])
    reproduce(
        tmp_path,
        plan=make_plan(worlds=["gridrobot"], only=["pca"], add=["by-hand"], scale=tiny),
        experiments=["fig-a.1"],
    )
    ablation = {(row["x"], row["series"]) for row in table(tmp_path / "points.csv")}
    assert ablation == {("PCA", "Frozen"), ("PCA", "Unfrozen"), ("By hand", "Frozen")}
    FITS.clear()
    reproduce(tmp_path, plan=plan)
    assert FITS == []
    reproduce(tmp_path, plan=plan, redo=["by-hand"])
    assert FITS == [60, 60]


def test_registering_refuses_what_would_mislead(tiny, tmp_path):
    for arguments, message in (
        (("sirl", "Mine", fit_by_hand), "already an encoder 'sirl'"),
        (("my/own", "Mine", fit_by_hand), "small letters"),
        (("mine", "Mine", lambda *_: None), "top level"),
    ):
        with pytest.raises(SirlError, match=message):
            register_encoder(*arguments)
    with pytest.raises(SirlError, match="kind of model 'network'"):
        register_encoder("mine", "Mine", fit_by_hand, kinds={"network": "mine:restore"})
    register_encoder("bad", "Bad", fit_badly, uses_answers=False)
    with pytest.raises(SirlError, match="GridRobot: bad: The embedding is not finite"):
        reproduce(
            tmp_path, ["fig-5.2"], make_plan(worlds=["gridrobot"], only=["pca"], add=["bad"], scale=tiny)
        )
    with pytest.raises(SirlError, match="cannot be saved"):
        learning.fit_encoder(np.ones((3, 1, 19)), [], method="bad").save(tmp_path / "bad")


@pytest.mark.parametrize(("text", "message"), [("{", "damaged"), ('{"version": 2}', "newer release")])
def test_measurements_that_cannot_be_trusted_are_refused(tiny, tmp_path, text, message):
    plan = make_plan(only=["pca"], scale=tiny)
    measurement = next(panels_of(plan)[0].measurements())
    Journal(tmp_path, plan).keep(measurement, [1.0])
    next(tmp_path.glob("measurements/pca/*.json")).write_text(text)
    with pytest.raises(SirlError, match=message):
        Journal(tmp_path, plan).read([measurement])


def test_a_run_of_release_0_1_continues_but_for_the_learner_that_has_changed(tmp_path):
    plan = make_plan(worlds=["jaco"], scale={"precision": "bfloat16"})
    measurements = [point(plan, "jaco", method, 1000, "fpe")[0] for method in ("sirl", "sirl-fast")]
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    assert Journal(tmp_path, plan).read(measurements) == {measurements[0]: [pytest.approx(0.0072, abs=0.001)]}


def test_the_command_draws_the_simulated_study_and_says_that_it_was_quick(sirl, tmp_path):
    scale = [f"--scale={each}" for each in ("step_share=0.002", "tpa_budgets=50,100", "pool_size=200")]
    done = sirl("reproduce", "fig-6.1", "--quick", "--only=sirl", "--only=random", *scale, "--out", tmp_path)
    assert "quick preset" in done.stdout
    assert "quick, changed preset; reduced scale" in (tmp_path / "fig-6.1-tpa.svg").read_text(
        encoding="utf-8"
    )
    assert (
        json.loads((tmp_path / "settings.json").read_text())["worlds"]["jaco-study"]["scale"]["pool_size"]
        == 200
    )
    values, points = table(tmp_path / "values.csv"), table(tmp_path / "points.csv")
    held_out = [row for row in values if row["left_out"]]
    assert len(held_out) == 2 * 10
    assert all(row["left_out"] == row["subject"] and row["method"] == "sirl" for row in held_out)
    seeds = [np.mean([float(row["value"]) for row in held_out if row["seed"] == seed]) for seed in "01"]
    (bar,) = (row for row in points if (row["series"], row["x"]) == ("SIRL (thesis)", "Held-out"))
    found = [float(bar[column]) for column in ("mean", "sd", "lowest", "highest")]
    assert found == pytest.approx([np.mean(seeds), np.std(seeds, ddof=1), min(seeds), max(seeds)], abs=1e-4)


def test_the_command_line_loads_nothing_heavy_and_explains_bad_options(sirl, tmp_path):
    code = "import sys, sirl_desktop.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "matplotlib", "learning.experiments"} & set(loaded.split())
    assert "NAME=VALUE" in sirl("reproduce", "--out", tmp_path, "--scale", "seeds", fails=True).stderr
