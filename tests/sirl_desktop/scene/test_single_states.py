"""States with a goal and a velocity, as participants see them."""

from dataclasses import replace

import numpy as np
import pytest

from learning.worlds.robosuite import load_pool
from learning.worlds.robosuite.layout import HAND, VELOCITY
from learning.worlds.robosuite.models import ARROW_SECONDS
from sirl_desktop.scene.camera import project
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.track import PANE_COLOURS, Track
from sirl_desktop.scene.view import SceneView
from tests.sirl_desktop.driving import pixels


@pytest.fixture(scope="module")
def pool():
    return load_pool("robosuite")


def test_hand_goal_and_velocity_show_with_the_hand_starting_left_of_the_goal(qtbot, pool):
    view = SceneView(Stage(pool))
    view.setGeometry(0, 0, 520, 520)
    with qtbot.waitSignal(view.frameSwapped, timeout=30_000):
        view.show()
    for state in (0, 3, 20_004, 40_004):
        view.show_trajectories([state], {"shadow", "height_lines"})
        red, green, blue = np.moveaxis(pixels(view.picture()), 2, 0)
        places = pool.states[state, :6].reshape(2, 3)
        hand, goal = (project(view.matrix, places) * (1, -1) + (0, 1)) * red.shape[::-1]
        assert hand[0] < red.shape[1] / 2 < goal[0]
        for place, painted in (
            (hand, red + green + blue < 120),
            (goal, (red > 3 * green) & (blue > 2 * green)),
        ):
            near = np.linalg.norm(np.argwhere(painted)[:, ::-1] - place, axis=1) < 12
            assert near.sum() > 60
        assert (((red > 110) & (green > 4 * blue)).sum() > 30) == (state != 0)  # episodes start at rest
    view.close()


@pytest.mark.parametrize(("velocity", "tip"), [((0.4, 0, 0.2), (0.06, 0, 0.03)), ((0, 0, -2), None)])
def test_an_arrow_has_its_true_length_and_stays_above_the_table(pool, velocity, tip):
    states = pool.states.copy()
    states[0, VELOCITY] = velocity
    stage = Stage(replace(pool, states=states))
    painted = Track(stage, 0, PANE_COLOURS[0], ()).solid.vertices
    arrow = painted[np.isclose(painted[:, 6:], pool.scene.arrows[0].colour).all(axis=1), :3]
    speed = np.linalg.norm(velocity)
    along = arrow @ velocity / speed
    assert np.ptp(along) == pytest.approx(ARROW_SECONDS * speed, abs=1e-4)
    hand = states[0, HAND]
    assert arrow[along.argmax()] == pytest.approx(hand + tip if tip else hand * (1, 1, 0), abs=0.001)


def test_a_hand_behind_the_laptop_shows_through_its_lid(qtbot, pool):
    behind = int(np.linalg.norm(pool.states[:, HAND] - (-0.12, 0, 0.05), axis=1).argmin())
    view = SceneView(Stage(pool))
    view.setGeometry(0, 0, 520, 520)
    with qtbot.waitSignal(view.frameSwapped, timeout=30_000):
        view.show()
    view.show_trajectories([behind], ())
    view.look("front")
    picture = pixels(view.picture())
    [(x, y)] = ((project(view.matrix, pool.states[[behind], HAND]) * (1, -1) + (0, 1)) * 520).astype(int)
    around = picture[y - 30 : y + 31, x - 30 : x + 31].sum(axis=-1)
    lid, hand = np.median(around), around[25:36, 25:36].min()
    assert 0.3 * lid < hand < 0.75 * lid
    view.close()
