"""Still pictures of trajectories in their scene, drawn without OpenGL so that a report needs no display."""

import io
from collections.abc import Sequence

import numpy as np

from learning.arrays import Floats
from learning.worlds.kinematics import link_frames
from learning.worlds.pool import Pool
from learning.worlds.scene import Body
from learning.worlds.solids.meshes import shape_mesh, unit
from sirl_desktop.exchange.figures import Figure, PolyCollection, print_style
from sirl_desktop.results.views.tables import SERIES_COLOURS

_DOTS = 24  # along the longest-lasting path. All panes have them at the same intervals of time


def draw_trajectories(pool: Pool, trajectories: Sequence[int], captions: Sequence[str]) -> bytes:
    """A PNG with a pane for each, all from the participants' viewpoint and at one scale."""
    scene = pool.scene
    azimuth, elevation = scene.view_azimuth, scene.view_elevation
    back = np.array(
        [np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)]
    )
    right = np.array([-np.sin(azimuth), np.cos(azimuth), 0.0])
    view = np.array(
        [right, np.cross(back, right), back]
    ).T  # from the world to right, up and towards the viewer
    times = pool.row_times
    seconds = {each: 1 if times is None else max(times[pool.rows(each)][-1], 1e-6) for each in trajectories}
    with print_style():
        figure, framed = Figure((2.5 * len(trajectories), 2.4), dpi=130, layout="constrained"), []
        panes = figure.subplots(1, len(trajectories), sharex=True, sharey=True, squeeze=False)[0]
        for axes, index, caption in zip(panes, trajectories, captions, strict=True):
            moments = np.arange(0, 1, max(seconds.values()) / seconds[index] / (4 * _DOTS))
            channels = pool.named(pool.states_at(index, np.append(moments, 1)))
            # Tables go first, because sorting their large triangles by depth would put them over the rest.
            for bodies in (
                [each for each in scene.bodies if each.surface],
                [each for each in scene.bodies if not each.surface],
            ):
                corners, colours = _triangles(pool, bodies, channels, view)
                axes.add_collection(
                    PolyCollection(list(corners), facecolors=colours, edgecolors=colours, linewidths=0.2)
                )
            path = link_frames(scene.actor, channels)[scene.traced_link].position @ view[:, :2]
            axes.plot(*path.T, "o-", color=SERIES_COLOURS[0], linewidth=1.2, markersize=2.5, markevery=4)
            axes.plot(*path[0], "o", color=SERIES_COLOURS[0], markerfacecolor="white", markersize=6)
            framed += [path, corners.reshape(-1, 2)]
            axes.set(aspect="equal", xticks=[], yticks=[], xlabel=caption)
            axes.spines[:].set_color("0.8")
        points = np.vstack(framed)
        middle, half = (
            (points.min(axis=0) + points.max(axis=0)) / 2,
            0.55 * max(np.ptp(points, axis=0).max(), 1e-3),
        )
        panes[0].set(xlim=(middle[0] - half, middle[0] + half), ylim=(middle[1] - half, middle[1] + half))
        content = io.BytesIO()
        figure.savefig(content, format="png")
    return content.getvalue()


def _triangles(
    pool: Pool, bodies: list[Body], channels: dict[str, Floats], view: Floats
) -> tuple[Floats, Floats]:
    """At the last state, farthest first: corners (f, 3, 2) on the page, and lit colours (f, 3)."""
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
    order = np.argsort(corners[..., 2].mean(axis=1))
    order = order[normals[order, 2] > 0]
    return corners[order, :, :2], (colours * light[:, None]).clip(0, 1)[order]
