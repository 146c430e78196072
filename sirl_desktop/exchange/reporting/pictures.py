"""Still pictures of trajectories in their scene, drawn without OpenGL so that a report needs no display."""

import io
from collections.abc import Sequence

import numpy as np

from learning.arrays import Floats
from learning.worlds.kinematics import link_frames
from learning.worlds.pool import Pool
from learning.worlds.scene import Body, Scene
from learning.worlds.solids.meshes import shape_mesh, unit
from sirl_desktop.exchange.figures import Axes, Figure, PolyCollection, print_style
from sirl_desktop.results.views.tables import SERIES_COLOURS

_DOTS = 24  # along the longest-lasting path. All panes have them at the same intervals of time


def draw_trajectories(pool: Pool, trajectories: Sequence[int], captions: Sequence[str]) -> bytes:
    """A PNG with a pane for each, all from the participants' viewpoint and at one scale."""
    times = pool.row_times
    seconds = {each: 1 if times is None else max(times[pool.rows(each)][-1], 1e-6) for each in trajectories}
    with print_style():
        figure, framed = Figure((2.5 * len(trajectories), 2.4), dpi=130, layout="constrained"), []
        panes = figure.subplots(1, len(trajectories), sharex=True, sharey=True, squeeze=False)[0]
        for axes, index, caption in zip(panes, trajectories, captions, strict=True):
            moments = np.arange(0, 1, max(seconds.values()) / seconds[index] / (4 * _DOTS))
            framed.append(_draw_pane(axes, pool, pool.named(pool.states_at(index, np.append(moments, 1)))))
            axes.set(aspect="equal", xticks=[], yticks=[], xlabel=caption)
            axes.spines[:].set_color("0.8")
        points = np.vstack(framed)
        x, y = (points.min(axis=0) + points.max(axis=0)) / 2
        half = 0.55 * max(np.ptp(points, axis=0).max(), 1e-3)
        panes[0].set(xlim=(x - half, x + half), ylim=(y - half, y + half))
        content = io.BytesIO()
        figure.savefig(content, format="png")
    return content.getvalue()


def _view(scene: Scene) -> Floats:
    """(3, 3) takes a row in the world frame to right, up and towards the viewer."""
    azimuth, elevation = scene.view_azimuth, scene.view_elevation
    right = np.array([-np.sin(azimuth), np.cos(azimuth), 0.0])
    back = np.append(np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth)]), np.sin(elevation))
    return np.column_stack([right, np.cross(back, right), back])


def _draw_pane(axes: Axes, pool: Pool, channels: dict[str, Floats]) -> Floats:
    """Draws the scene at the last of these states, and the paths. Returns (k, 2) points to keep in view."""
    scene, view, colour = pool.scene, _view(pool.scene), SERIES_COLOURS[0]
    # The floor and tables go first, from the bottom up: by depth, their large triangles would cover the rest.
    ground = [body for body in scene.bodies if body.surface and not body.position_channels]
    for bodies, order in (
        (ground, np.array([0, 0, 1])),
        ([each for each in scene.bodies if each not in ground], view[:, 2]),
    ):
        corners, colours = _triangles(pool, bodies, channels, view, order)
        axes.add_collection(
            PolyCollection(list(corners), facecolors=colours, edgecolors=colours, linewidths=0.2)
        )
    paths = {
        point.name: link_frames(scene.body(point.body), channels)[point.link].position @ view[:, :2]
        for point in scene.traced_points
    }
    for bone in scene.bones:
        one, other = (paths[name][-1] for name in bone.between)
        axes.plot(*np.array([paths[bone.point][-1], one + bone.share * (other - one)]).T, color="0.3")
    for path in (paths[point.name] for point in scene.traced_points if point.path):
        axes.plot(*path.T, "o-", color=colour, linewidth=1.2, markersize=2.5, markevery=4)
        axes.plot(*path[0], "o", color=colour, markerfacecolor="white", markersize=6)
    return np.vstack([*paths.values(), corners.reshape(-1, 2)])


def _triangles(
    pool: Pool, bodies: list[Body], channels: dict[str, Floats], view: Floats, order: Floats
) -> tuple[Floats, Floats]:
    """Corners (f, 3, 2) on the page and lit colours (f, 3) at the last state, sorted along `order` (3,)."""
    solids, paints = [np.zeros((0, 3, 3))], [np.zeros((0, 3))]
    for body in bodies:
        frames = link_frames(body, channels)
        for link in body.links:
            rotations, positions = frames[link.name]
            for shape in link.shapes:
                mesh = shape_mesh(shape, pool.meshes).placed(positions[-1], rotations[-1])
                solids.append(mesh.vertices[mesh.faces] @ view)
                paints.append(np.tile(shape.colour, (len(mesh.faces), 1)))
    corners, colours = np.concatenate(solids), np.concatenate(paints)
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    light = 0.65 + 0.35 * np.abs(normals @ unit(np.array([-0.3, 0.6, 0.7])))
    drawn = np.argsort(corners.mean(axis=1) @ (order @ view))
    drawn = drawn[normals[drawn, 2] > 0]
    return corners[drawn, :, :2], (colours * light[:, None]).clip(0, 1)[drawn]
