import json
import os
import subprocess
import sys

import pytest

from sirl_desktop.study.answers import read_log
from sirl_desktop.study.script.reader import parse_script
from sirl_desktop.study.script.words import Words

# Answers the real `sirl run` from inside its process.
PARTICIPANT = """
import sys
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from sirl_desktop.cli.main import main
from sirl_desktop.scene.application import start_application

application = start_application()

def act():
    if (window := application.activeWindow()) and window.isFullScreen():
        window.showNormal()
        window.resize(900, 600)
    elif window and getattr(window.session.screen, "reason", None):
        QTest.keyClick(window.windowHandle(), Qt.Key_Q, Qt.ControlModifier | Qt.ShiftModifier)
    elif window:
        view = window.trial_page.player.view
        QTest.keyClick(window.windowHandle(), Qt.Key_Return)
        for pane in {0, 2 % len(view.tracks)} - set(view.chosen):
            QTest.mouseClick(view, Qt.LeftButton, pos=view.pane_rects()[pane].center())

timer = QTimer(interval=20, timeout=act)
timer.start()
main()
"""


def test_a_study_from_start_to_report_without_the_workbench(sirl, tmp_path):
    study, simulated = tmp_path / "мой study", ("--kind", "simulated")
    sirl("new", study, "--template", "demo")
    assert "already exists" in sirl("new", study, fails=True).stderr
    assert "sound" in sirl("check", study).stdout
    sirl("simulate", study, "--participants", 2, "--seed", 3)
    status = json.loads(sirl("status", study, "--json", *simulated).stdout)
    assert (status["participants"], status["similarity_answers"], status["preference_answers"]) == (2, 24, 40)
    for command in (("train", study), ("export", study, tmp_path / "out"), ("neighbors", study, 0)):
        assert "--kind simulated" in sirl(*command, fails=True).stderr

    [result] = json.loads(
        sirl("train", study, "--method", "pca", "--set", "pca.dimensions=3", "--json", *simulated).stdout
    )["results"]
    assert (
        result["method"],
        result["settings"]["dimensions"],
        0 < result["fpe"] < result["fpe_of_mean"],
    ) == ("pca", 3, True)
    found = json.loads(
        sirl(
            "neighbors", study, 7, "--method", "pca", "--json", "--save", tmp_path / "7.png", *simulated
        ).stdout
    )
    assert found["nearest"][-1]["distance"] < found["farthest"][-1]["distance"]
    assert (tmp_path / "7.png").stat().st_size > 20_000
    assert (
        len(
            json.loads(
                sirl("inspect", study, "--participant", "sim-001", "--method", "pca", *simulated).stdout
            )["best"]
        )
        == 5
    )

    sirl("mark", study, "--participant", "sim-002", "--exclude", "a test")
    sirl("export", study, tmp_path / "out", *simulated)
    assert len((tmp_path / "out/similarity.csv").read_text(encoding="utf-8").splitlines()) == 1 + 12
    assert "out of reach" in sirl("withdraw", study, "--participant", "sim-002").stdout
    sirl("report", study, tmp_path / "report.html", *simulated)
    assert "No figure in this report comes from a person" in (tmp_path / "report.html").read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize("scale", ["1", "1.5", "2"])
def test_run_takes_clicks_at_any_scale_then_trains(make_study, scale):
    study = make_study('[[phase]]\nkind = "similarity"\nqueries = 3')
    command = [sys.executable, "-c", PARTICIPANT, "run", study.folder, "--participant", "P1", "--pilot"]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        env=os.environ | {"QT_SCALE_FACTOR": scale},
        timeout=200,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert [each.answer.pane for each in read_log(study.store)] == [1, 1, 1]
    assert "Pilot sessions: 1 participant, 3 similarity" in done.stdout
    assert len(list((study.folder / "backups").iterdir())) == 1


@pytest.mark.parametrize(
    ("changes", "fix"),
    [
        ({"DISPLAY": ""}, "no display"),
        ({"QT_XCB_GL_INTEGRATION": "none"}, "apt install libgl1"),
        ({"QT_QPA_PLATFORM": "offscreen"}, "Unset QT_QPA_PLATFORM"),
    ],
)
def test_no_display_or_opengl_names_the_fix_and_stores_nothing(sirl, make_study, changes, fix):
    study = make_study()
    assert (
        fix in sirl("run", study.folder, "--participant", "P1", env=os.environ | changes, fails=True).stderr
    )
    assert study.store.session_of("P1") is None


def test_errors_are_one_plain_message(sirl, make_study, tmp_path):
    study = make_study().folder
    for words, message in (
        (("status", tmp_path), "is not a study"),
        (("stats",), "neither a study nor a command"),
        (("new", tmp_path / "x", "--template", "jako"), "Choose from: jaco-study"),
        (("train", study, "--method", "magic"), "sirl-fast"),
        (("withdraw", study, "--participant", "nobody"), "no participant 'nobody'"),
        (("run", study, "--participant", " "), "needs 1 to 64"),
    ):
        done = sirl(*words, fails=True)
        assert (done.stdout, len(done.stderr.splitlines())) == ("", 1)
        assert message in done.stderr
    assert not (tmp_path / "x").exists()


def test_the_printed_words_paste_into_a_script(sirl):
    assert parse_script(sirl("words").stdout + '[[phase]]\nkind = "break"').words == Words()


def test_no_window_module_imports_torch_or_a_simulator():
    code = """
import importlib, pkgutil, sys, sirl_desktop
for package in ("cli", "workbench", "participant", "scene"):
    folder = f"{sirl_desktop.__path__[0]}/{package}"
    for module in pkgutil.walk_packages([folder], f"sirl_desktop.{package}."):
        importlib.import_module(module.name)
import learning
learning.fit_reward([[0.0], [1.0]], [[1, 0]])
print({"torch", "pybullet", "robosuite", "pyqtgraph"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{'pyqtgraph'}"
