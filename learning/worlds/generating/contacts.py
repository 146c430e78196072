"""Whether a posture or a joint path touches the scene or the arm itself, by MuJoCo's collision detection."""

from collections.abc import Sequence

import mujoco
import numpy as np

from learning.arrays import Floats
from learning.worlds.generating.arm import Arm
from learning.worlds.generating.mujoco_model import compile_model
from learning.worlds.robots import anatomy
from learning.worlds.scene import Body
from learning.worlds.solids.meshes import shape_mesh
from learning.worlds.sweeps import swept_states

ITSELF = "the arm itself"
CLEARANCE = 0.012  # of the arm's reach
_POSTURES = 150  # that are tried, to find the links that are always close
_ALWAYS = 0.95  # of those postures


class ContactChecker:
    """Every moving link must keep `clearance` metres from the objects and from the other links.

    Links that are close in every posture, as in a compact wrist, need only not touch. Those that are joined,
    or whose hulls overlap in every posture, are not tested against each other. Nor are a gripper's parts.
    """

    def __init__(self, arm: Arm, objects: Sequence[Body], share_of_reach: float = CLEARANCE) -> None:
        self._arm, self.clearance = arm, share_of_reach * arm.reach
        self._radii = {
            link.name: max(
                float(np.linalg.norm(shape_mesh(each, arm.meshes).vertices, axis=1).max())
                for each in link.shapes
            )
            for link in arm.moved_by(arm.joints[0])
            if link.shapes
        }
        model, ids = compile_model(arm, objects)
        self._use(model)
        self._names = {number: ITSELF if body == arm.body.name else body for (body, _), number in ids.items()}
        of_arm = np.array([self._names.get(number) == ITSELF for number in range(model.nbody)])

        near, touching = self._shares_in_contact()
        self._least = np.where(near >= _ALWAYS, 0.0, self.clearance)  # m, for each pair of links
        # MuJoCo leaves out the pairs that a joint connects, except where one of them is fixed to the world.
        first = model.body_weldid == ids[arm.body.name, arm.joints[0].name]
        joined = np.outer(model.body_weldid == 0, first)
        for finger in (link for link in arm.joints if link not in anatomy.arm(arm.body.links)):
            palm = next(link for link in arm.body.links if link.name == finger.parent)
            welds = model.body_weldid[[ids[arm.body.name, link.name] for link in arm.moved_by(palm)]]
            joined |= np.outer(*[np.isin(model.body_weldid, welds)] * 2)
        apart = (joined | joined.T | (touching >= _ALWAYS)) & np.outer(of_arm, of_arm)
        self._use(compile_model(arm, objects, np.argwhere(np.triu(apart)).tolist()).model)

    def _use(self, model: mujoco.MjModel) -> None:
        model.opt.enableflags |= int(mujoco.mjtEnableBit.mjENBL_OVERRIDE)
        model.opt.o_margin = self.clearance
        self._model, self._data = model, mujoco.MjData(model)
        # MuJoCo's joint values are `_coupling` times the posture, plus `_offsets`.
        driven = [link.joint for link in self._arm.joints]
        self._coupling, self._offsets = np.zeros((model.nq, len(driven))), np.zeros(model.nq)
        for link in (*self._arm.joints, *self._arm.followers):
            leader, factor, offset = (
                link.mimic if link.mimic and link.joint not in driven else (link.joint, 1, 0)
            )
            [row] = model.joint(link.name).qposadr
            self._coupling[row, driven.index(leader)], self._offsets[row] = factor, offset

    def _contacts(self, posture: Floats) -> int:
        """Finds the pairs of solids that are within the clearance, and returns how many there are."""
        self._data.qpos = self._coupling @ posture + self._offsets
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_collision(self._model, self._data)
        return int(self._data.ncon)

    def _shares_in_contact(self) -> tuple[Floats, Floats]:
        """The (links, links) shares of random postures in which two are near, and in which they touch."""
        gaps = np.full((_POSTURES, self._model.nbody, self._model.nbody), np.inf)
        for number, posture in enumerate(self._arm.random_postures(_POSTURES, np.random.default_rng(0))):
            if self._contacts(posture):
                first, second = self._model.geom_bodyid[self._data.contact.geom].T
                np.minimum.at(gaps[number], (first, second), self._data.contact.dist)
        gaps = np.minimum(gaps, gaps.swapaxes(1, 2))
        return (gaps < self.clearance).mean(axis=0), (gaps <= 0).mean(axis=0)

    def obstacle_at(self, posture: Floats, touching: bool = False) -> str | None:
        """What the arm comes too close to at a (joints,) posture: an object's name, `ITSELF` or None.

        With `touching`, only real contact counts.
        """
        if not self._contacts(posture):
            return None
        pairs, gaps = self._model.geom_bodyid[self._data.contact.geom], self._data.contact.dist
        close = gaps <= (0 if touching else self._least[pairs[:, 0], pairs[:, 1]])
        names = {self._names[number] for number in pairs[close].ravel().tolist()}
        return min(names - {ITSELF} or names, default=None)

    def obstacle_on(self, path: Floats, touching: bool = False) -> str | None:
        """The first obstacle on a (steps, joints) path that is played linearly between its steps."""
        states = swept_states(path, self._arm.frames(path), self._radii, self.clearance)
        return next(filter(None, (self.obstacle_at(state, touching) for state in states)), None)
