"""Generates pools, and checks them for contacts with pybullet, which shares no code with the generator.

python -m tests.benchmarks.generating [--count 2000] [--checked 200] ROBOT ...
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

import numpy as np
import pybullet
from pybullet_utils.bullet_client import BulletClient
from scipy.spatial.transform import Rotation

from learning.attention.paths import along_the_way
from learning.worlds.kinematics import link_frames
from learning.worlds.robots.urdf import write_urdf
from learning.worlds.scene import Shape
from learning.worlds.solids.meshes import shape_mesh
from sirl_desktop.results.stimuli import PoolReview
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.folder import Study
from sirl_desktop.study.generating import generate_again, new_generated_study
from sirl_desktop.study.pool.objects import HELD

BUNDLED = {"panda": "franka_panda/panda.urdf", "kuka": "kuka_iiwa/model.urdf"}


class Referee:
    """With `urdf` the robot has its maker's collision shapes; without, the hulls of what is drawn."""

    def __init__(self, pool, urdf=None):
        self.pool, self.client = pool, BulletClient(pybullet.DIRECT)
        with tempfile.TemporaryDirectory() as folder:
            model, base = urdf or self._drawn_urdf(Path(folder)), pool.scene.actor.origin.xyz
            self.arm = self.client.loadURDF(str(model), base, useFixedBase=True)
        joints = [
            self.client.getJointInfo(self.arm, each) for each in range(self.client.getNumJoints(self.arm))
        ]
        by_name = {each[1].decode(): each for each in joints}
        self.names = list(pool.scene.actor.joint_channels)
        self.driven = [by_name[name][0] for name in self.names]
        self.limits = np.array([by_name[name][8:10] for name in self.names])
        self.limits[self.limits[:, 0] >= self.limits[:, 1]] = -np.inf, np.inf
        # Links that no driven joint parts are one rigid piece.
        self.piece = {-1: 0}
        for joint in joints:
            self.piece[joint[0]] = (
                self.driven.index(joint[0]) + 1 if joint[0] in self.driven else self.piece[joint[16]]
            )
        first = pool.named(pool.states[:1].astype(float))
        self.objects = [
            self._solid(shape, frame)
            for body in pool.scene.objects
            for link, frame in zip(body.links, link_frames(body, first).values(), strict=True)
            for shape in link.shapes
        ]
        self.held = [
            (link.name, self._solid(shape))
            for link in pool.scene.actor.links
            if link.name.startswith(HELD)
            for shape in link.shapes
        ]
        self.pairs = self._pairs_that_can_part()

    def _drawn_urdf(self, folder):
        links, meshes = [], {}
        for link in self.pool.scene.actor.links:
            if not link.name.startswith(HELD):
                own = {
                    f"{len(meshes) + n}.obj": shape_mesh(each, self.pool.meshes)
                    for n, each in enumerate(link.shapes)
                }
                meshes |= own
                shapes = tuple(Shape(kind="mesh", mesh=name) for name in own)
                links.append(
                    link.model_copy(update={"shapes": shapes, "joint": link.joint or f"{link.name}_mount"})
                )
        write_urdf(folder / "robot.urdf", links, meshes)
        return folder / "robot.urdf"

    def _solid(self, shape, frame=None):
        mesh = shape_mesh(shape, self.pool.meshes)
        mesh = mesh.placed(frame.position[0], frame.rotation[0]) if frame else mesh
        hull = self.client.createCollisionShape(pybullet.GEOM_MESH, vertices=mesh.vertices.tolist())
        return self.client.createMultiBody(0, hull)

    def _pose(self, posture):
        self.client.resetJointStatesMultiDof(self.arm, self.driven, posture[:, None].tolist())

    def _touch(self, first, second):
        return bool(self.client.getClosestPoints(self.arm, self.arm, 0, first, second))

    def _pairs_that_can_part(self):
        """Pieces that are not joined, less the links that overlap in every posture."""
        solid = [link for link in self.piece if self.client.getCollisionShapeData(self.arm, link)]
        pairs = [(a, b) for a, b in combinations(solid, 2) if abs(self.piece[a] - self.piece[b]) > 1]
        always, (low, high) = set(pairs), np.nan_to_num(self.limits, posinf=np.pi, neginf=-np.pi).T
        for posture in np.random.default_rng(0).uniform(low, high, (100, len(low))):
            self._pose(posture)
            always = {pair for pair in always if self._touch(*pair)}
        return [pair for pair in pairs if pair not in always]

    def faults(self, path, states=601):
        """Which of "limit", "scene" and "self" occur at so many states along a (steps, joints) path."""
        moments, found = np.linspace(0, len(path) - 1, states), set()
        dense = np.column_stack([np.interp(moments, np.arange(len(path)), joint) for joint in path.T])
        if (dense < self.limits[:, 0]).any() or (dense > self.limits[:, 1]).any():
            found.add("limit")
        frames, closest = (
            link_frames(self.pool.scene.actor, dict(zip(self.names, dense.T, strict=True))),
            self.client.getClosestPoints,
        )
        turns = {name: Rotation.from_matrix(frames[name].rotation).as_quat() for name, _ in self.held}
        for number, posture in enumerate(dense):
            self._pose(posture)
            if any(self._touch(*pair) for pair in self.pairs):
                found.add("self")
            if any(self.piece[point[3]] for each in self.objects for point in closest(self.arm, each, 0)):
                found.add("scene")
            for name, solid in self.held:
                self.client.resetBasePositionAndOrientation(
                    solid, frames[name].position[number], turns[name][number]
                )
                if any(closest(solid, each, 0) for each in self.objects):
                    found.add("scene")
                if any(self.piece[point[3]] < len(self.driven) - 1 for point in closest(self.arm, solid, 0)):
                    found.add("self")
        return found


def makers_urdf(robot):
    if robot in BUNDLED:
        return Path(find_spec("pybullet_data").origin).parent / BUNDLED[robot]
    return robot if robot.endswith(".urdf") else None


def print_faults(folder, robot, checked):
    with Study(folder) as study:
        pool = study.pool
    referee = Referee(pool, makers_urdf(robot))
    paths = [pool.states[pool.rows(index)].astype(float) for index in range(min(checked, len(pool)))]
    faults = Counter(kind for path in paths for kind in referee.faults(path))
    print(f"  of {len(paths)}: " + ", ".join(f"{kind} {faults[kind]}" for kind in ("limit", "scene", "self")))


def add_post(folder, count):
    """Stands a post where the paths are halfway, as high as their middle, so that many would hit it."""
    with Study(folder) as study:
        draft, paths = ScriptDraft(study), PoolReview.of(study).paths.traced
        x, y, top = np.median(along_the_way(paths, np.array([0.5]))[:, 0], axis=0).tolist()
        bottom, width = draft.script().object[0].position[2], 0.1 * float(np.ptp(paths, axis=(0, 1)).max())
        post = {"name": "post", "size": [width, width, top - bottom], "position": [x, y, (top + bottom) / 2]}
        draft.insert(("object", 1), post)
        draft.set(("generate", "count"), count)
        draft.save()


def measure(robot, count, checked, folder):
    began = time.perf_counter()
    words = ["new", folder / "command", "--robot", robot, "--generate", str(count)]
    subprocess.run([sys.executable, "-m", "sirl_desktop", *words], check=True, stdout=subprocess.DEVNULL)
    seconds, began = time.perf_counter() - began, time.process_time()
    account = new_generated_study(study := folder / "study", robot, count)
    print(
        f"{robot}: the command {seconds:.1f} s; in one process {time.process_time() - began:.1f} CPU-seconds"
    )
    with Study(study) as opened:
        print(
            "  " + " ".join(account),
            [f"{row[0]}: {row[-1]}" for row in PoolReview.of(opened).spread_table().rows],
        )
    print_faults(study, robot, checked)
    add_post(study, checked)
    print("  with a post in the way, before generating again:")
    print_faults(study, robot, checked // 10)
    print("  " + " ".join(generate_again(study)))
    print_faults(study, robot, checked)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="+")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--checked", type=int, default=200, help="how many of them pybullet checks")
    given = parser.parse_args()
    for each in given.robots:
        with tempfile.TemporaryDirectory() as scratch:
            measure(each, given.count, given.checked, Path(scratch))
