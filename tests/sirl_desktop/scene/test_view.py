import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from sirl_desktop.scene.camera import project
from sirl_desktop.scene.playback import Playback
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.view import SceneView
from tests.sirl_desktop.driving import coloured, on_screen, pixels

AIDS = {"path", "direction", "shadow", "height_lines", "tilt"}


@pytest.fixture
def view(qtbot, small_pool):
    view = SceneView(Stage(small_pool))
    view.setGeometry(0, 0, 900, 420)
    view.show_trajectories([1, 2, 3], AIDS, letters="ABC")
    view.playback.pause()
    with qtbot.waitSignal(view.frameSwapped, timeout=30_000):
        view.show()
    yield view
    view.close()


def test_each_aid_changes_the_picture(view):
    def drawn(aids):
        view.show_trajectories([1, 2, 3], aids)
        view.playback.pause()
        return pixels(view.picture())

    everything = drawn(AIDS)
    assert (drawn(AIDS) == everything).all()
    for aid in AIDS:
        assert (drawn(AIDS - {aid}) != everything).any(axis=2).sum() > 150, aid
    assert not any(coloured(drawn(set()), pane).any() for pane in range(3))


def test_redrawing_only_what_moved_gives_the_same_picture_as_redrawing_all(view):
    start = pixels(view.picture())
    for seconds in (0.3, 1.1, 3.9, 2.0):
        view.playback.seek(seconds)
        patched = pixels(view.picture())
    view.show_trajectories([1, 2, 3], AIDS, letters="ABC")
    view.playback.seek(2.0)
    assert np.abs(pixels(view.picture()) - patched).max() <= 2
    assert (patched != start).any(axis=2).mean() > 0.02


def test_a_drag_turns_every_pane_alike_and_reset_undoes_it(view, qtbot):
    view.show_trajectories([5, 5, 5], set())
    view.playback.pause()
    before, clicks, moves = pixels(view.picture()), [], []
    view.pane_clicked.connect(clicks.append)
    view.camera_moved.connect(lambda: moves.append(1))
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(100, 100))
    for x in (130, 160):
        QTest.mouseMove(view, QPoint(x, 120))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(160, 120))
    after = pixels(view.picture())
    first, _, last = (after[:, rect.left() : rect.right()] for rect in view.pane_rects())
    assert np.abs(first - last).mean() < 0.5 < np.abs(after - before).mean()
    assert (clicks, moves) == ([], [1])
    view.look("reset")
    assert (pixels(view.picture()) == before).all()


@pytest.mark.parametrize("preset", ["reset", "front", "side", "top"])
def test_every_preset_keeps_the_paths_in_view_and_fills_the_pane(view, preset):
    view.look(preset)
    view.picture()
    paths = project(view.matrix, np.vstack([track.framed for track in view.tracks]))
    assert ((paths > 0) & (paths < 1)).all()
    assert np.ptp(project(view.matrix, view.stage.framed), axis=0).max() > 0.88


def test_the_overlay_holds_all_three_paths(view, qtbot):
    view.set_overlaid(True)
    picture = on_screen(qtbot, view)[:, 200:]
    assert all(coloured(picture, pane).sum() > 200 for pane in range(3))


def test_only_playing_through_counts_as_watching():
    now = [0.0]
    playback = Playback(lambda: now[0])
    playback.load(1.0)

    def play(frames):
        for _ in range(frames):
            playback.advance()
            now[0] += 0.125

    now[0] += 60  # the first frame was slow to come
    play(3)
    assert playback.position == 0.25
    playback.seek(0.9)
    playback.play()
    play(5)
    assert (playback.position, playback.playing, playback.watched) == (1, False, False)
    playback.speed = 2
    playback.replay()
    play(5)
    assert playback.watched
