import subprocess
import sys

# In a process of its own, because robosuite imports OpenCV, which changes Qt's environment variables.
STEP_A_UR5E = """
import robosuite
from robosuite.controllers.composite.composite_controller_factory import refactor_composite_controller_config

part = robosuite.load_part_controller_config(default_controller="OSC_POSITION")
world = robosuite.make(
    "Lift", robots="UR5e", controller_configs=refactor_composite_controller_config(part, "UR5e", ["right"]),
    has_renderer=False, has_offscreen_renderer=False, use_camera_obs=False, initialization_noise=None,
)
before = world.reset()["robot0_eef_pos"][2]
for _ in range(10):
    after = world.step([0, 0, 1, 0])[0]["robot0_eef_pos"][2]
print(after - before)
"""


def test_the_pinned_robosuite_raises_a_ur5e_hand():
    done = subprocess.run([sys.executable, "-c", STEP_A_UR5E], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.split()[-1]) > 0.03
