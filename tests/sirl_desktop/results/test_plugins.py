"""A lab's own method, installed and run as the manual shows."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from learning.errors import SirlError
from sirl_desktop.exchange.measurements import import_embedding, remove_embedding
from sirl_desktop.exchange.report import write_report
from sirl_desktop.results.inspection import open_space
from sirl_desktop.results.methods import requested_methods
from sirl_desktop.results.records import Result
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.training import train
from sirl_desktop.results.views.training import results_table
from sirl_desktop.study.simulation import simulate
from tests.conftest import SHORT_SCRIPT, cache_of

MANUAL = (Path(__file__).parents[3] / "docs/plugins.md").read_text(encoding="utf-8")
SIMULATED = Selection(kind="simulated")
KIND = ("--kind", "simulated")
HAND_MADE = """
import os
from types import SimpleNamespace
import numpy as np
from learning.encoders.registry import FunctionModel

def first(data, settings, rng, progress):
    return FunctionModel(lambda states: states[:, 0, :WIDTH]), {"array": np.ones(2)}

def crash(data, settings, rng, progress):
    os._exit(1)

def mean_difference(embeddings, pairs, ties, settings, rng, progress):
    leads = (embeddings[pairs[..., 0]] - embeddings[pairs[..., 1]]).mean(axis=1)
    return [SimpleNamespace(score=lead.__rmatmul__) for lead in leads]
"""
POINTS = """
[sirl.encoders]
first = hand_made:first
crashes = hand_made:crash
missing = nowhere:fit
pca = hand_made:crash
[sirl.rewards]
mean-difference = hand_made:mean_difference
"""


def with_path(folder):
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])}


def methods(*names):
    return [word for name in names for word in ("--method", name)]


@pytest.fixture
def study(make_study):
    study = make_study(SHORT_SCRIPT.replace("queries = 40", "queries = 100", 1))
    simulate(study.folder, 2, preset="exact")
    return study


@pytest.fixture
def hand_made(tmp_path):
    """A package as pip leaves it."""
    (info := tmp_path / "site/hand_made-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: hand-made\nVersion: 1\n")
    (info / "entry_points.txt").write_text(POINTS)
    (info.parent / "hand_made.py").write_text(f"{HAND_MADE}WIDTH = 2")
    return info.parent


def test_the_manuals_plug_in_installs_trains_and_is_reported_without_it(study, sirl, tmp_path):
    (source := tmp_path / "source").mkdir()
    for text, name in re.findall(r"```\w+\n(# (\S+)\n.*?)```", MANUAL, re.DOTALL):
        (source / name).write_text(text, encoding="utf-8")
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, source], check=True, capture_output=True
    )
    words = (*methods("pooled-net", "pca"), "--set", "pooled-net.steps=150", "--json", *KIND)
    own, pca = json.loads(sirl("train", study.folder, *words, env=with_path(tmp_path / "site")).stdout)[
        "results"
    ]
    assert (own["settings"]["steps"], own["triplets_tested"] > 150) == (150, True)
    assert own["triplet_accuracy"] > pca["triplet_accuracy"] + 0.1

    # This process does not have the plug-in.
    study.script_path.write_text(
        f'{study.script_path.read_text()}choose = "volume-removal"\nencoder = "pooled-net"'
    )
    assert open_space(study, SIMULATED, "pooled-net").points.shape == (400, 6)
    write_report(study.folder, tmp_path / "report.html", "simulated")
    assert "<td>pooled-net</td>" in (tmp_path / "report.html").read_text(encoding="utf-8")
    with pytest.raises(SirlError, match="'pooled-net' is no encoder that is installed here"):
        study.check()


def test_a_broken_plug_in_is_named_and_harms_no_other_method(study, sirl, hand_made):
    words = (*methods("missing", "crashes", "first", "pca"), *KIND)
    done = sirl("train", study.folder, *words, env=with_path(hand_made), fails=True)
    assert "The plug-in missing (nowhere:fit) failed. ModuleNotFoundError" in done.stderr
    assert re.search(r"raining crashes.* stopped unexpectedly", done.stderr)
    assert re.findall(r"^(\w+) +0\.\d+ \[", done.stdout, re.MULTILINE) == ["PCA", "first"]
    assert {each.method for each in cache_of(study, "simulated").read_all("*", Result)} == {"first", "pca"}


def test_an_edited_plug_in_is_trained_again_and_a_reward_plug_in_scores(study, sirl, hand_made):
    def trained():
        words = (*methods("first"), "--reward", "mean-difference", "--json", *KIND)
        [result] = json.loads(sirl("train", study.folder, *words, env=with_path(hand_made)).stdout)["results"]
        assert (result["reward"], result["settings"]["array"], 0 < result["tpa"] < 1) == (
            "mean-difference",
            [1, 1],
            True,
        )
        return open_space(study, SIMULATED, "first").points.shape[1]

    assert trained() == 2
    (hand_made / "hand_made.py").write_text(f"{HAND_MADE}WIDTH = 10")
    assert trained() == 10
    assert "mean-difference" in results_table(cache_of(study, "simulated").read_all("*", Result)).note


def test_the_experiments_keep_no_measurement_of_a_plug_in_that_has_been_edited(hand_made):
    def fingerprint():
        code = "from learning.experiments.plan import *; print(make_plan().fingerprint('jaco', 'first'))"
        return subprocess.check_output([sys.executable, "-c", code], env=with_path(hand_made))

    before = fingerprint()
    assert fingerprint() == before
    (hand_made / "hand_made.py").write_text(f"{HAND_MADE}WIDTH = 10")
    assert fingerprint() != before


def test_an_embedding_from_a_table_or_an_array_is_scored_and_marked(study, tmp_path):
    features, labels = study.pool.features, study.pool.source_ids
    np.save(tmp_path / "array.npy", features)
    rows = [f"{label},{b!r},{a!r}" for label, (a, b) in zip(labels, features.tolist(), strict=True)]
    (tmp_path / "table.csv").write_text("\n".join(["trajectory,d2,d1", *reversed(rows)]))
    for name in ("array.npy", "table.csv"):
        assert import_embedding(study.folder, tmp_path / name, name[:5]) == (400, 2)
    usual = requested_methods(cache_of(study, "simulated").snapshot, Request(selection=SIMULATED))
    assert list(usual)[-3:] == ["pca", "array", "table"]
    results = train(study.folder, Request(selection=SIMULATED, methods=("array", "table", "pca")))
    assert [each.triplet_accuracy for each in results[:2]] == [1, 1]
    table = results_table(results)
    assert (table.rows[0][0], "not known to be held out" in table.note) == ("array, imported", True)

    np.save(tmp_path / "array.npy", features[:, :1])
    import_embedding(study.folder, tmp_path / "array.npy", "array")
    remove_embedding(study.folder, "table")
    cache = cache_of(study, "simulated")
    assert {each.method: cache.is_current(each.origin) for each in cache.read_all("*", Result)} == {
        "array": False,
        "pca": True,
    }
    np.save(tmp_path / "short.npy", features[:7])
    (tmp_path / "text.npy").write_text("no array")
    for file, name, message in (
        ("short.npy", "short", "one row for each of the pool's 400"),
        ("text.npy", "text", "not a NumPy array"),
        ("array.npy", "sirl", "taken by one of the program's own"),
        ("array.npy", "../up", "small letters"),
    ):
        with pytest.raises(SirlError, match=message):
            import_embedding(study.folder, tmp_path / file, name)
