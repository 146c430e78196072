import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from learning.errors import SirlError
from learning.worlds.kinematics import link_frames, rotation_of
from learning.worlds.robosuite import TASK, expert, laptop, layout, load_pool, simulators
from learning.worlds.robosuite.layout import ANGLES, GOAL, HAND, VELOCITY
from learning.worlds.robosuite.reward import PROXIMITY, goal_distance, reward, true_features
from learning.worlds.robosuite.storage import QUANTA, load_episodes, save_episodes
from learning.worlds.solids.meshes import shape_mesh
from learning.worlds.task import load_task

ROOT = Path(__file__).parents[3]
WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(dict.fromkeys(["robosuite", "mujoco", "gymnasium", "stable_baselines3", "torch"]))
"""


def run(code, *arguments):
    """In a process of its own, which is the only place where robosuite may be imported."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, cwd=ROOT, timeout=300)


def answer_of(code):
    done = run(code)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def starts(count, seed=5):
    return TASK.starts(count, np.random.default_rng(seed))


def constant(*action):
    return lambda states: np.tile(action, (len(states), 1))


def drawn_hands(pool, states):
    return link_frames(pool.scene.actor, pool.named(states))[pool.scene.traced_link].position


@pytest.fixture(scope="module")
def pool():
    return load_pool("robosuite")


@pytest.fixture(scope="module", autouse=True)
def _no_simulator_is_left():
    yield
    simulators.close_idle()


def test_the_reward_is_minus_the_distance_and_a_penalty_that_grows_linearly():
    states = np.array(
        [
            [0, -0.3, 0.4, 0, 0.1, 0.1, 0, 0, 0],  # 0.5 from the laptop and 0.5 from the goal
            [0, 0, 0.3, 0, 0.4, 0.3, 0, 0, 0],  # 2 cm inside the zone
            [0, -0.12, 0.16, 0, 0.28, 0.16, 1, 1, 1],  # 12 cm inside
        ]
    )
    assert reward(states) == pytest.approx([-0.5, -0.4 - 0.2, -0.4 - 1.2])


def test_the_features_are_two_unit_directions():
    states = np.array([[0.3, -0.4, 0.1, 0.1, 0.2, 0.4, 9, 9, 9], [0, 0, 0.3, 0, 0, 0.3, 0, 0, 0]])
    directions = 2 * true_features(states) - 1
    assert directions[0] == pytest.approx([-0.6, 0.8, -2 / 7, 6 / 7, 3 / 7])
    assert directions[1] == pytest.approx([0] * 5)


def test_episodes_start_left_of_the_laptop_with_the_zone_in_the_way(pool):
    states = starts(500)
    assert load_task("robosuite") is TASK
    assert (starts(7) == states[:7]).all()
    assert (states[:, 1] < -laptop.WIDTH / 2).all()
    assert (states[:, 4] > laptop.WIDTH / 2).all()
    distances = np.linalg.norm(np.linspace(states[:, HAND], states[:, GOAL], 50), axis=2)
    assert distances[[0, -1]].min() > PROXIMITY > distances.min(axis=0).max()
    assert layout.within_workspace(states[:, GOAL]) == pytest.approx(states[:, GOAL])
    assert drawn_hands(pool, states) == pytest.approx(states[:, HAND], abs=1e-9)


def test_the_pool_holds_fifty_thousand_states_and_learners_see_nine_channels(pool):
    assert (pool.task, pool.trajectories.shape, pool.features.shape) == (
        "robosuite",
        (50_000, 1, 9),
        (50_000, 5),
    )
    assert pool.channel_names[::3] == ["hand_x", "goal_x", "velocity_x"]
    assert (pool.trajectories[:, 0] == pool.states[:, :9]).all()
    assert 0 <= pool.features.min() < 0.01
    assert 0.99 < pool.features.max() <= 1
    assert np.abs(pool.states[::50] - TASK.starts(1000, np.random.default_rng(0))).max() < 1e-4
    with pytest.raises(SirlError, match="Choose from: robosuite"):
        load_pool("jaco")


def test_the_drawn_hand_is_where_the_simulator_had_it(pool):
    assert np.linalg.norm(drawn_hands(pool, pool.states) - pool.states[:, HAND], axis=1).max() < 0.001
    states = TASK.roll_out(constant(0.3, 1, 0.5), starts(2)).states.reshape(-1, 15)
    assert np.linalg.norm(drawn_hands(pool, states) - states[:, HAND], axis=1).max() < 1e-5


def test_the_scene_is_light_and_its_laptop_is_the_one_that_collides(pool):
    bodies = {body.name: body for body in pool.scene.bodies}
    shapes = [shape for body in bodies.values() for link in body.links for shape in link.shapes]
    assert sum(len(shape_mesh(shape, pool.meshes).faces) for shape in shapes) < 12_000
    origin = bodies["laptop"].origin
    drawn = np.vstack([shape_mesh(shape, pool.meshes).vertices for shape in bodies["laptop"].links[0].shapes])
    drawn = drawn @ rotation_of(origin).T + origin.xyz
    solid = np.vstack([shape_mesh(box, {}).vertices for box in laptop.LAPTOP_BOXES.values()])
    assert drawn.min(axis=0) == pytest.approx(solid.min(axis=0), abs=0.001)
    assert drawn.max(axis=0) == pytest.approx(solid.max(axis=0), abs=0.001)
    assert np.linalg.norm(solid, axis=1).max() + layout.TOOL_RADIUS < PROXIMITY


def test_stored_episodes_come_back_to_half_a_quantum(tmp_path):
    episodes = np.random.default_rng(0).uniform(-3, 3, (4, 50, 15))
    save_episodes(tmp_path / "pool", episodes)
    assert (np.abs(load_episodes(tmp_path / "pool") - episodes) <= QUANTA / 2).all()


def test_the_expert_goes_straight_when_it_can_and_otherwise_takes_the_shortest_way_round():
    states = np.array([[0, 0.4, 0.1, 0, 0.43, 0.1], [0, 0.4, 0.1, 0, 0.4, 0.1], [0, 0.4, 0.05, 0, 0.4, 0.3]])
    assert TASK.expert(states) == pytest.approx(np.array([[0, 0.2, 0], [0, 0, 0], [0, 0, 1]]), abs=0.005)
    hand, goal = np.array([[0, -0.4, 0.1]]), np.array([[0, 0.4, 0.1]])
    # Two tangents to the zone, and the arc between them.
    away = np.linalg.norm(hand)
    turn = np.arctan2(0.4, 0.1) - np.arccos(PROXIMITY / away)
    shortest = 2 * (np.sqrt(away**2 - PROXIMITY**2) + PROXIMITY * turn)
    path = expert.plan(hand, goal)[0]
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() == pytest.approx(shortest, rel=0.01)
    assert np.linalg.norm(path, axis=1).min() > PROXIMITY - 0.001


def test_the_expert_labels_any_state_and_each_on_its_own(pool):
    states = np.vstack([pool.states[::20, :9], np.zeros(9), np.full(9, 50.0), [*layout.ROBOT_BASE] * 3])
    actions = TASK.expert(states)
    assert np.linalg.norm(actions, axis=1).max() < 1 + 1e-9
    assert TASK.expert(states[2000:2001]) == pytest.approx(actions[2000:2001])
    assert np.percentile(np.abs(TASK.expert(states + 0.001) - actions).max(axis=1), 99) < 0.05


def test_an_action_moves_the_real_hand_its_way_as_far_as_the_workspace_goes():
    start = starts(1)
    rollouts = TASK.roll_out(constant(0, 0, 0.5), start)
    states = rollouts.states[0]
    assert states.shape == (51, 15)
    assert states[-1, HAND] == pytest.approx([*start[0, :2], layout.HEIGHT[1]], abs=0.005)
    assert (states[:, GOAL] == start[0, GOAL]).all()
    assert states[6, VELOCITY] == pytest.approx((states[7, HAND] - states[5, HAND]) / 0.1, abs=0.05)
    assert states[6, 8] > 0.3
    assert rollouts.rewards[0] == pytest.approx(reward(states[1:]))
    assert (rollouts.lengths.tolist(), rollouts.reached.tolist()) == ([50], [False])


def test_the_expert_reaches_the_goal_from_new_starts_and_from_the_pool(pool):
    fractions = []
    rollouts = TASK.roll_out(TASK.expert, np.vstack([starts(10), pool.states[777::5003]]), fractions.append)
    assert rollouts.reached.all()
    assert goal_distance(rollouts.states[:, 40]).max() < 0.01
    assert fractions == pytest.approx(np.arange(1, 51) / 50)


def test_the_expert_keeps_clear_of_a_laptop_that_the_straight_way_hits():
    careful, careless = answer_of("""
import json
from tests.benchmarks.robosuite_world import TASK, np, straight, watch
starts = TASK.starts(5, np.random.default_rng(6))
starts[:, 3] = -0.08  # goals behind the lid
print(json.dumps([watch(TASK.expert, starts), watch(straight, starts)]))
""")
    assert (careful["reached"], careful["contacts"]) == (5, 0)
    assert careful["least clearance, m"] > 0.04
    assert careless["contacts"] > 0
    assert careless["mean return"] < careful["mean return"]


def test_the_controller_acts_the_same_on_robosuites_own_readings():
    apart, moved = answer_of("""
import json
from tests.benchmarks.robosuite_world import TASK, PastTheLaptop, episodes_in, np
world, starts = PastTheLaptop(), TASK.starts(1, np.random.default_rng(0))
ours = episodes_in(world, TASK.expert, starts)
del world.robots[0].part_controllers["right"].update_reference_data
print(json.dumps([abs(ours - episodes_in(world, TASK.expert, starts)).max(), np.ptp(ours[..., 1])]))
""")
    assert apart < 1e-9
    assert moved > 0.6


def test_an_episode_depends_on_its_start_alone_and_can_be_taken_up_halfway(capfd):
    together = TASK.roll_out(constant(0.2, 0.6, 0.4), starts(3)).states
    simulators.close_idle()
    assert (TASK.roll_out(constant(0.2, 0.6, 0.4), starts(3)[2:]).states == together[2:]).all()
    resumed = TASK.roll_out(constant(0.2, 0.6, 0.4), together[:, 5]).states
    assert resumed[:, :5, HAND] == pytest.approx(together[:, 5:10, HAND], abs=0.001)
    assert resumed[:, :5, ANGLES] == pytest.approx(together[:, 5:10, ANGLES], abs=0.01)
    assert capfd.readouterr() == ("", "")


def test_threads_roll_out_side_by_side_and_simulators_are_used_again():
    in_step = threading.Barrier(2, timeout=120)

    def waiting(states):
        in_step.wait()
        return TASK.expert(states)

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(lambda seed: TASK.roll_out(waiting, starts(2, seed)), (1, 2))
    assert first.reached.all()
    assert (second.states == TASK.roll_out(TASK.expert, starts(2, 2)).states).all()
    with simulators.borrowed() as one, simulators.borrowed() as other:
        assert one.process.pid != other.process.pid
    with simulators.borrowed() as again:
        assert again in (one, other)


def test_bad_actions_and_a_killed_simulator_are_reported_and_leave_the_next_rollout_sound():
    with pytest.raises(SirlError, match="not finite"):
        TASK.roll_out(constant(0, np.nan, 0), starts(1))
    with pytest.raises(SirlError, match="1 actions for 2 states"):
        TASK.roll_out(lambda states: np.zeros((1, 3)), starts(2))
    with pytest.raises(SirlError, match=r"\(rows, 15\)"):
        TASK.roll_out(TASK.expert, starts(1)[:, :9])
    with simulators.borrowed() as next_in_line:
        pass
    with pytest.raises(SirlError, match="The simulator stopped"):
        TASK.roll_out(TASK.expert, starts(1), lambda _: next_in_line.process.kill())
    assert TASK.roll_out(TASK.expert, starts(1)).reached.all()


def test_a_simulator_ends_when_its_parent_dies():
    # It is given the parent's standard error, which `run` reads until nobody holds it open.
    done = run("""
import os, tempfile
import numpy as np
from learning.worlds.robosuite import TASK
tempfile.TemporaryFile = lambda: open(2, "wb")
TASK.roll_out(TASK.expert, TASK.starts(1, np.random.default_rng(0)), lambda _: os._exit(7))
""")
    assert (done.returncode, done.stdout, done.stderr) == (7, "", "")


def test_sac_learns_from_a_bonus_that_is_low_where_it_has_been():
    learned = answer_of("""
import json, torch
from learning.worlds.robosuite.exploration import explore
states, agent = explore(3)
buffer = agent.replay_buffer
seen = torch.tensor(buffer.next_observations[:, 0])
across = seen * torch.tensor([1, -1, 1, 1, 1, 1, 1, 1, 1])  # the same states, right of the laptop
bonuses = buffer.novelty.learn(torch.cat([seen, across])).reshape(2, -1).mean(dim=1)
value = agent.critic(seen, torch.zeros(len(seen), 3))[0].mean()
print(json.dumps([states.shape, agent._n_updates, float(abs(buffer.rewards).max()), bonuses.tolist(),
                  buffer.sample(64).rewards.mean().item(), value.item()]))
""")
    shape, updates, stored_reward, (seen, unseen), replayed_reward, value = learned
    assert (shape, updates, stored_reward) == ([3, 50, 15], 50, 0)
    assert unseen > 5 * seen
    assert replayed_reward == pytest.approx(1, abs=1e-4)
    assert value > 1


def test_the_command_gathers_the_shipped_pools_first_episode(pool, tmp_path):
    out = tmp_path / "new" / "pool.npz"
    code = "import runpy; runpy.run_module('learning.worlds.robosuite', run_name='__main__')"
    done = run(code, "--episodes", 1, "--out", out)
    assert done.returncode == 0, done.stderr
    assert load_episodes(out)[0] == pytest.approx(pool.states[:50], abs=0.005)
    refused = run(WITHOUT_THE_EXTRA + code, "--out", out)
    assert refused.returncode == 1
    assert refused.stderr.startswith("Rebuilding the pool needs")
    assert refused.stderr.endswith('pip install ".[robosuite]"\n')


def test_without_the_extra_only_rollouts_are_refused():
    size, message = answer_of(
        WITHOUT_THE_EXTRA
        + """
import json
import numpy as np
from learning.errors import SirlError
from learning.worlds.robosuite import TASK, load_pool
starts = TASK.starts(2, np.random.default_rng(0))
TASK.expert(starts)
try:
    TASK.roll_out(TASK.expert, starts)
except SirlError as error:
    print(json.dumps([len(load_pool("robosuite").trajectories), str(error)]))
"""
    )
    assert size == 50_000
    assert 'pip install ".[robosuite]"' in message
