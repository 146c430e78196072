"""The scene, and the two pools that ship with the package."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from learning.arrays import Floats
from learning.checks import look_up
from learning.resources import resource
from learning.worlds.jaco import layout
from learning.worlds.jaco.features import waypoint_features
from learning.worlds.kinematics import Frames, link_frames
from learning.worlds.pool import Pool
from learning.worlds.robots.urdf import read_urdf
from learning.worlds.scene import Body, Pose, Scene, Surface
from learning.worlds.solids.meshes import Mesh

ANGLE_STEP = 2.0**-12  # rad; shipped angles are whole multiples, so they decode exactly on any processor


@dataclass(frozen=True)
class Variant:
    human: bool
    features: tuple[str, ...]
    max_end_tilt: float  # rad, of the mug at start and goal
    max_push: tuple[float, ...]  # rad, the most that one deformation moves each joint
    seed: int


POOLS = {
    # The wrist is pushed gently here: a tumbling mug would distract from the two features that count.
    "jaco-study": Variant(False, ("table_height", "laptop_closeness"), 0.0, (0.5,) * 4 + (0.2,) * 3, seed=1),
    "jaco-full": Variant(
        True, ("table_height", "laptop_closeness", "tilt", "human_closeness"), 2.0, (0.5,) * 7, seed=2
    ),
}


def build_scene(human: bool) -> tuple[Scene, dict[str, Mesh]]:
    """Each body is named after its URDF file."""
    names = ["jaco", "table", "laptop", "human"] if human else ["jaco", "table", "laptop"]
    models = {name: read_urdf(resource(f"models/{name}.urdf")) for name in names}
    bodies = [
        Body(
            name="jaco",
            links=models["jaco"][0],
            origin=Pose(xyz=layout.ROBOT_BASE),
            joint_channels={joint: joint for joint in layout.JOINTS},
        ),
        Body(
            name="table",
            links=models["table"][0],
            origin=Pose(xyz=(*layout.TABLE_CENTRE, 0)),
            surface=Surface(centre=(0, 0, layout.TABLE_TOP), size=layout.TABLE_SIZE),
        ),
        Body(
            name="laptop",
            links=models["laptop"][0],
            origin=Pose(xyz=layout.LAPTOP),
            position_channels=("laptop_x", "laptop_y", "laptop_z"),
            surface=Surface(centre=(0, 0, layout.LAPTOP_SIZE[2]), size=layout.LAPTOP_SIZE[:2]),
        ),
    ]
    if human:
        channels = ("human_x", "human_y", "human_z")
        bodies.append(
            Body(
                name="human",
                links=models["human"][0],
                origin=Pose(xyz=layout.HUMAN),
                position_channels=channels,
            )
        )
    scene = Scene(
        bodies=tuple(bodies),
        traced_body="jaco",
        traced_link=layout.GRIP,
        upright_axis=(1, 0, 0),
        posed_links=(*(f"link_{number}" for number in range(1, 7)), layout.GRIP),
        view_azimuth=2.93,
        view_elevation=0.6,
    )
    return scene, {name: mesh for _, meshes in models.values() for name, mesh in meshes.items()}


def arm_frames(scene: Scene, angles: Floats) -> dict[str, Frames]:
    """Link frames for (n, 7) joint angles."""
    return link_frames(scene.actor, dict(zip(layout.JOINTS, np.ascontiguousarray(angles.T), strict=True)))


def save_angles(path: Path, angles: Floats) -> None:
    """Stores (n, 21, 7) angles as differences over time, which compress to about a third."""
    steps = np.diff(np.rint(angles / ANGLE_STEP).astype(np.int32), axis=1, prepend=np.int32(0))
    np.savez_compressed(path, version=1, steps=steps.transpose(0, 2, 1))


def load_pool(name: str) -> Pool:
    """A shipped pool: 10,000 trajectories of 21 waypoints and 97 channels, with their true features."""
    variant = look_up(POOLS, name, "Jaco pool")
    with np.load(resource(f"pools/{name}.npz")) as stored:
        angles = (stored["steps"].cumsum(axis=2) * ANGLE_STEP).transpose(0, 2, 1).astype(np.float32)
    count, rows = len(angles), angles.reshape(-1, len(layout.JOINTS))
    scene, meshes = build_scene(variant.human)
    values = waypoint_features(arm_frames(scene, rows)[layout.GRIP])
    sums = np.column_stack([values[feature].reshape(count, -1).sum(axis=1) for feature in variant.features])
    # Without the human its three channels stay, as zeros, so that both pools have the same 97.
    objects = np.array([*(layout.HUMAN if variant.human else (0, 0, 0)), *layout.LAPTOP], np.float32)
    return Pool(
        states=np.hstack([rows, np.tile(objects, (len(rows), 1))]),
        starts=np.arange(count + 1, dtype=np.int64) * layout.WAYPOINTS,
        recorded_names=(
            *layout.JOINTS,
            *(f"{body}_{axis}" for body in ("human", "laptop") for axis in "xyz"),
        ),
        recorded_units=("rad",) * 7 + ("m",) * 6,
        source_ids=tuple(f"{name}/{index}" for index in range(count)),
        scene=scene,
        meshes=meshes,
        features=((sums - sums.min(axis=0)) / np.ptp(sums, axis=0)).astype(np.float64),
        feature_names=variant.features,
    )
