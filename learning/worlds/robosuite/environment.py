"""The robosuite environment. Import it only in a process of its own: see `headless`."""

from typing import Any
from xml.etree.ElementTree import SubElement

import numpy as np

from learning.arrays import Floats
from learning.worlds.robosuite import arm, layout
from learning.worlds.robosuite.headless import mujoco, remove_looks, robosuite
from learning.worlds.robosuite.reward import reward

# isort: split
from robosuite.controllers.composite.composite_controller_factory import refactor_composite_controller_config
from robosuite.environments.manipulation.manipulation_env import ManipulationEnv
from robosuite.models.arenas import TableArena
from robosuite.models.tasks import ManipulationTask
from robosuite.utils.mjcf_utils import array_to_string

from learning.worlds.robosuite.laptop import LAPTOP_BOXES

PHYSICS_SECONDS = 0.01  # five times robosuite's default; the controller runs at each of these steps


class PastTheLaptop(ManipulationEnv):  # type: ignore[misc]
    """A UR5e under OSC_POSITION. Observations are the recorded channels, (15,)."""

    def __init__(self, physics_seconds: float = PHYSICS_SECONDS) -> None:
        robosuite.macros.SIMULATION_TIMESTEP = physics_seconds
        self.goal: Floats = np.zeros(3)
        part = robosuite.load_part_controller_config(default_controller="OSC_POSITION") | {
            "output_max": layout.MAX_DELTA,
            "output_min": -layout.MAX_DELTA,
            "input_ref_frame": "world",
            "uncouple_pos_ori": False,  # or pushing the hand also tips it
        }
        super().__init__(
            robots="UR5e",
            controller_configs=refactor_composite_controller_config(part, "UR5e", ["right"]),
            base_types="NullMount",
            gripper_types=None,
            use_camera_obs=False,
            has_offscreen_renderer=False,
            renderer="mujoco",
            control_freq=1 / layout.STEP_SECONDS,
            ignore_done=True,
            hard_reset=False,
        )

    def place(self, state: Floats, joint_speeds: Floats | None = None) -> Floats:
        """Puts the arm in a recorded state, after which a step depends on nothing earlier.

        Without (6,) `joint_speeds`, in rad/s, the hand moves at the state's velocity and does not turn.
        """
        self.goal = state[layout.GOAL]
        self._data.qpos[:] = state[layout.ANGLES]
        if joint_speeds is None:
            twist = np.append(state[layout.VELOCITY], np.zeros(3))
            joint_speeds = np.linalg.lstsq(self._hand_jacobian(), twist, rcond=1e-3)[0]
        self._data.qvel[:] = joint_speeds
        self._controller.new_update = True  # or after a reset it would steer from where the arm was then
        return self._get_observations()

    @property
    def joint_speeds(self) -> Floats:
        return np.array(self._data.qvel)

    def reward(self, action: Floats | None = None) -> float:
        return float(reward(self._get_observations()))

    def _load_model(self) -> None:
        super()._load_model()
        robot = self.robots[0].robot_model
        robot.set_base_xpos(np.array(layout.ROBOT_BASE))
        arena = TableArena((*layout.TABLE_SIZE[:2], 0.05), table_offset=(0, 0, layout.TABLE_SIZE[2]))
        arena.set_origin((*layout.TABLE_CENTRE, -layout.TABLE_SIZE[2]))
        self.model = ManipulationTask(arena, robot)
        remove_looks(self.model)
        # A warm start would carry something of one step into the next, which may be another episode's.
        SubElement(self.model.root.find("option"), "flag", warmstart="disable")

        laptop = SubElement(self.model.worldbody, "body", name="laptop")
        for name, box in LAPTOP_BOXES.items():
            half, centre, turn = map(
                array_to_string, (np.divide(box.size, 2), box.origin.xyz, box.origin.rpy)
            )
            SubElement(laptop, "geom", name=f"laptop_{name}", type="box", size=half, pos=centre, euler=turn)

        # A rigid tool in the place of a gripper, whose fingers would double the joints to simulate.
        hand = self.model.worldbody.find(".//body[@name='gripper0_right_eef']")
        hand.set("pos", f"0 0 {layout.TOOL_LENGTH}")
        ends = f"0 0 {-layout.TOOL_LENGTH + layout.TOOL_RADIUS} 0 0 0"
        SubElement(hand, "geom", name="tool", type="capsule", size=str(layout.TOOL_RADIUS), fromto=ends)

    def _reset_internal(self) -> None:
        self.robots[0].init_qpos = arm.joint_angles(np.mean(layout.START_BOX, axis=0, keepdims=True))[0]
        super()._reset_internal()
        self._model, self._data = self.sim.model._model, self.sim.data._data
        self._hand = self.robots[0].eef_site_id["right"]
        self._controller = self.robots[0].part_controllers["right"]
        self._tool_down = np.array(self._controller.ref_ori_mat)
        self._controller.update_reference_data = self._tell_controller

    def _pre_action(self, action: Floats, policy_step: bool = False) -> None:
        """Drives the arm's controller directly, without the robot's logs of forces and accelerations."""
        controller = self._controller
        if policy_step:
            controller.set_goal(action)
            # robosuite 1.5 has no position limits, and lets the orientation drift from step to step.
            controller.goal_pos = layout.within_workspace(controller.goal_pos)
            controller.goal_ori = self._tool_down
        self._data.ctrl[:] = controller.run_controller()  # MuJoCo applies the motors' torque limits

    def _tell_controller(self) -> None:
        """The hand's pose, velocity and Jacobian, as robosuite reads them but from one Jacobian, not four."""
        controller, data = self._controller, self._data
        mujoco.mj_jacSite(self._model, data, controller.J_pos, controller.J_ori, self._hand)
        controller.J_full[:3], controller.J_full[3:] = controller.J_pos, controller.J_ori
        controller.ref_pos[:] = data.site_xpos[self._hand]
        controller.ref_ori_mat.flat = data.site_xmat[self._hand]
        controller.ref_pos_vel[:] = controller.J_pos.dot(data.qvel)
        controller.ref_ori_vel[:] = controller.J_ori.dot(data.qvel)

    def _setup_observables(self) -> dict[str, Any]:
        return {}

    def _get_observations(self, force_update: bool = False) -> Floats:
        velocity = self._hand_jacobian()[:3] @ self._data.qvel
        return np.concatenate([self._data.site_xpos[self._hand], self.goal, velocity, self._data.qpos])

    def _hand_jacobian(self) -> Floats:
        """(6, 6) from joint speeds to the hand's linear and angular velocity, at the present angles."""
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)
        jacobian = np.empty((6, 6))
        mujoco.mj_jacSite(self._model, self._data, jacobian[:3], jacobian[3:], self._hand)
        return jacobian

    def _check_robot_configuration(self, robots: Any) -> None:
        """Nothing to check: the robot is always the UR5e."""
