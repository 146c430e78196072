"""Turns a recording, and what the researcher says about it, into a pool."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from learning.errors import SirlError
from learning.worlds.pool import Pool
from learning.worlds.robots.loading import load_robot
from learning.worlds.scene import vector
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.trajectories.clips.attaching import cut_like
from sirl_desktop.exchange.trajectories.clips.source import ClipSource
from sirl_desktop.exchange.trajectories.columns.roles import Roles, assign_roles
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording
from sirl_desktop.exchange.trajectories.staging.looks import dressed
from sirl_desktop.exchange.trajectories.staging.scene import build_scene
from sirl_desktop.exchange.trajectories.values import steps
from sirl_desktop.exchange.trajectories.values.channels import channels
from sirl_desktop.exchange.trajectories.values.units import Units
from sirl_desktop.study.pool.reading import Reading
from sirl_desktop.study.script.objects import SceneObject

_STAGING_ROWS = 30_000


@dataclass(frozen=True)
class Assembled:
    pool: Pool
    ground: SceneObject  # the table or floor that the script starts with
    roles: Roles
    assumed: dict[str, str]  # units that nobody stated, by option
    notes: list[str]
    clips: list[ClipSource]  # one for each trajectory of the pool, or none
    reading: Reading


def assemble(recording: Recording, options: ImportOptions, feature_names: list[str]) -> Assembled:
    """Makes the pool. The true features' names are needed only so that none becomes a channel."""
    robot = load_robot(options.robot) if options.robot else None
    notes, names, measures, columns = list(recording.notes), [], [], []
    roles, units = assign_roles(recording, options, robot, feature_names, notes), Units(recording, options)
    for channel in channels(recording, roles, robot, units, notes):
        names.append(channel.name)
        measures.append(channel.unit)
        columns.append(channel.values.astype(np.float32))
    _require_distinct(names)
    rows = np.linspace(0, len(columns[0]) - 1, min(len(columns[0]), _STAGING_ROWS)).astype(int)
    sample = {name: column[rows].astype(np.float64) for name, column in zip(names, columns, strict=True)}
    pool = Pool(
        states=np.column_stack(columns),
        starts=recording.starts,
        row_times=units.seconds(),
        recorded_names=tuple(names),
        recorded_units=tuple(measures),
        source_ids=tuple(recording.ids),
        scene=build_scene(roles, robot, sample, options, notes),
        meshes=robot.meshes if robot else {},
    )
    columns.clear()
    _require_distinct(pool.channel_names)
    pool = steps.in_time_order(pool, recording, notes)
    clips = cut_like(pool, recording.clips, options.split_every)
    pool = steps.cut_and_thinned(pool, options, notes)
    if pool.row_times is not None and not pool.row_times.any():  # single states have no duration
        pool = replace(pool, row_times=None)
    pool, ground = dressed(pool, roles)
    return Assembled(pool, ground, roles, units.assumed, notes, clips, _reading(options, units))


def _reading(options: ImportOptions, units: Units) -> Reading:
    files = {"trajectories", "robot", "features", "clips"}
    kept = options.model_dump(mode="json", exclude_defaults=True, exclude=files)
    # A few further trajectories say less about which way is up than the pool did, so that is not asked again.
    up = {} if units.origin is None else {"up": units.said("up") or "z"}
    return Reading(options=kept | up, origin=vector(np.zeros(3) if units.origin is None else units.origin))


def _require_distinct(names: list[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise SirlError(f"Two channels would be named {listed(twice, 3)}. Rename the object or the column.")
