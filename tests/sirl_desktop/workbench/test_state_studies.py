"""Studies of states: answering, neighbours, and a cloned policy beside the expert."""

import json
import shutil
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from pyqtgraph import PlotWidget
from PySide6.QtCore import Qt

from learning import SirlError
from learning.worlds.gridworld.routes import cell_numbers, steps_between
from sirl_desktop.exchange.reporting.design import script_versions
from sirl_desktop.exchange.reporting.methods import methods_paragraphs
from sirl_desktop.participant.window import ParticipantWindow
from sirl_desktop.results.analysis import analyse
from sirl_desktop.results.cloning import Lesson, clone_expert
from sirl_desktop.results.overview import read_overview
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.statistics import Estimate
from sirl_desktop.results.training import train
from sirl_desktop.results.views.comparisons import comparison_charts
from sirl_desktop.results.views.tables import Chart, Series
from sirl_desktop.results.views.training import results_table
from sirl_desktop.scene.camera import project
from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import simulate
from sirl_desktop.study.templates import new_study
from sirl_desktop.workbench.inspector.page import InspectorPage
from sirl_desktop.workbench.open_study import OpenStudy, read
from sirl_desktop.workbench.widgets.chart_view import chart_row
from tests.sirl_desktop.driving import PATIENCE_MS, answer_by_keys, caught_up, click, coloured, on_screen

SIMULATED = Selection(kind="simulated")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    with patch("secrets.randbelow", return_value=1):  # the script's seed
        folder = new_study(tmp_path_factory.mktemp("states") / "grid", "gridworld")
    simulate(folder, 3, preset="exact")
    train(folder, Request(selection=SIMULATED, methods=("sirl-fast", "pca")))
    return folder


def test_a_participant_sees_agent_and_goal_where_they_are_and_nothing_to_play(qtbot, tmp_path):
    with Study(new_study(tmp_path / "grid", "gridworld")) as study:
        session = start_session(study, "P1")
        while not (isinstance(session.screen, Trial) and session.screen.query.role == "main"):
            session.answer("choice", 0) if isinstance(session.screen, Trial) else session.proceed()
        window, shown = ParticipantWindow(session, study.pool), session.screen.query.shown
        with qtbot.waitActive(window, timeout=PATIENCE_MS):
            window.show()
            window.activateWindow()
        player = window.trial_page.player
        picture = on_screen(qtbot, player.view)
        for rect, state in zip(player.view.pane_rects(), study.pool.states[list(shown)], strict=True):
            places = project(player.view.matrix, np.column_stack([state.reshape(2, 2), [0.7, 0.7]]))
            columns, rows = (places * (rect.width(), rect.height())).astype(int).T
            agent, goal = picture[rect.height() - rows, rect.x() + columns]
            assert agent.max() < 110
            assert goal[0] > 3 * goal[1]
        assert not player.replay_button.isVisible()
        assert not player.scrubber.isVisible()
        assert not player.overlay_button.isVisible()
        answer_by_keys(qtbot, window, Qt.Key.Key_1)
        assert used_answers(study.store, "real").triplets[:, 2].tolist() == [shown[2]]
        session.leave()
        window.hide()
        window.deleteLater()


def test_the_inspector_plays_a_clone_beside_the_expert(qtbot, trained):
    study = Study(trained)
    model = OpenStudy(study, read(study, SIMULATED), None)
    qtbot.addWidget(page := InspectorPage(model), before_close_func=lambda _: model.close())
    page.resize(1200, 700)
    with qtbot.waitExposed(page):
        page.show()
    caught_up(qtbot, model)
    page.select(6)
    view, features = page.player.view, study.pool.features
    gaps = [np.linalg.norm(features[track.trajectory] - features[6]) for track in view.tracks]
    assert max(gaps[1:3]) < 0.2
    assert min(gaps[4:]) > 0.6

    page.tabs.setCurrentIndex(4)
    assert not view.tracks
    page.cloning.demonstrations.setValue(100)
    with qtbot.waitSignal(page.cloning.job.finished, timeout=PATIENCE_MS):
        click(page.cloning.clone_button)
    (clone, expert), start = view.tracks, study.pool.states[6]
    np.testing.assert_allclose(
        [clone.path[0, :2], *expert.path[[0, -1], :2]], start[[[0, 1], [0, 1], [2, 3]]]
    )
    assert expert.seconds == pytest.approx(0.1 * steps_between()[cell_numbers(start)][0])
    assert page.player.replay_button.isVisible()
    left, right = np.array_split(on_screen(qtbot, view)[60:], 2, axis=1)
    assert (coloured(left, 0).any(), coloured(right, 2).any(), coloured(left, 2).any()) == (True, True, False)

    page.cloning.episode.setValue(2)
    assert not np.allclose(view.tracks[1].path[0, :2], start[:2])
    page.encoder.setCurrentText("PCA")
    assert not view.tracks


def test_the_command_gives_the_same_figures_as_python(sirl, trained):
    words = ("--kind=simulated", "--demonstrations=60", "--rollouts=20", "--dagger", "--json")
    printed = json.loads(sirl("clone", trained, *words).stdout)
    found = clone_expert(trained, Lesson(SIMULATED, demonstrations=60, dagger=True, rollouts=20))
    assert printed.items() >= found.figures().items()
    assert printed["clone"]["arr"] <= printed["expert"]["arr"]
    assert printed["expert"]["reached"] == 1


def test_cloning_says_what_it_lacks(trained, make_study):
    for folder, lesson, message in (
        (make_study().folder, Lesson(SIMULATED), "No policy can act"),
        (trained, Lesson(SIMULATED, "true-features"), "needs a trained encoder"),
        (trained, Lesson(SIMULATED, "sirl"), "has not been trained"),
    ):
        with pytest.raises(SirlError, match=message):
            clone_expert(folder, lesson)


def test_a_study_of_states_without_preferences_is_described_as_such(sirl, trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "grid")
    assert "50,000 states" in sirl("check", folder).stdout
    assert "no state 50000" in sirl("neighbors", folder, 50_000, "--kind=simulated", fails=True).stderr
    with Study(folder) as study:
        analysis = analyse(folder, Request(selection=SIMULATED, methods=("pca", "random")))
        overview = read_overview(study, "simulated")
        simulated, real = (
            " ".join(
                methods_paragraphs(
                    script_versions(overview), study.pool, replace(overview, kind=kind), analysis
                )
            )
            for kind in ("simulated", "real")
        )
    assert "States came from a pool of 50,000. " in simulated
    assert ("were shown side by side in 3D. " in real, "3D" in simulated) == (True, False)
    assert "preference" not in real
    assert "own held-out preferences" not in comparison_charts(analysis)["tpa"].note
    assert not {"TPA", "Splits"} & set(results_table(analysis.results).header)


def test_an_accuracy_axis_stays_within_what_is_possible(qtbot, until):
    series = Series("Wide", "#000000", {0: Estimate(value=0.5, low=0, high=1)})
    qtbot.addWidget(charts := chart_row([Chart("TPA", "", "", [series], ["Wide"], shares=True)]))
    until(lambda: charts.findChild(PlotWidget))
    assert charts.findChild(PlotWidget).viewRange()[1] == pytest.approx([-0.04, 1.02])
