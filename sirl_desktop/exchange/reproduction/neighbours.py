"""Fig. 5.1: GridRobot trajectories beside their nearest and farthest in an embedding."""

import io
from typing import Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle

from learning.experiments.trials import Panel, Results
from learning.experiments.worlds import Arena, load_arena
from learning.worlds.gridrobot.layout import LAPTOP, SIZE
from sirl_desktop.results.tables import SERIES_COLOURS

_GIVEN, _NEAR, _FAR = "0.3", SERIES_COLOURS[0], SERIES_COLOURS[5]
_COLUMNS = {"Given": _GIVEN, "Nearest": _NEAR, "2nd nearest": _NEAR, "Farthest": _FAR, "2nd farthest": _FAR}
_MUG = np.array([(-0.3, 0.38), (-0.18, -0.32), (0.18, -0.32), (0.3, 0.38)])  # cells; open at the top


def _draw_trajectory(axes: Axes, arena: Arena, index: int, colour: str) -> None:
    states = arena.pool.states[arena.pool.rows(index)]
    path, angle = states[:, :2], float(states[-1, 2])
    edges = np.arange(SIZE + 1) - 0.5
    axes.hlines(edges, edges[0], edges[-1], "0.85", linewidth=0.6)
    axes.vlines(edges, edges[0], edges[-1], "0.85", linewidth=0.6)
    axes.add_patch(Rectangle((LAPTOP[0] - 0.4, LAPTOP[1] - 0.4), 0.8, 0.8, color="black"))
    axes.plot(*path.T, "-o", color=colour, linewidth=2, markevery=[0])
    clockwise = np.array([(np.cos(angle), -np.sin(angle)), (np.sin(angle), np.cos(angle))])
    outline = path[-1] + _MUG @ clockwise
    axes.add_patch(Polygon(outline, closed=False, facecolor="#fabd1a", edgecolor="black", zorder=3))
    axes.set(xlim=edges[[0, -1]], ylim=edges[[0, -1]], aspect=1, xticks=[], yticks=[])
    axes.set_xlabel(f"distance {arena.features[index, 0]:.2f}, mug {np.degrees(angle):.0f}°", size=8)


def draw_neighbours(panel: Panel, results: Results, stamp: str, form: Literal["svg", "pdf"]) -> bytes:
    arena, rows = load_arena(panel.world), panel.curves[0].points
    with mpl.rc_context({"font.size": 9, "pdf.fonttype": 42, "text.parse_math": False}):
        figure = Figure((8.2, 0.8 + 2.1 * len(rows)), layout="constrained")
        grid = figure.subplots(len(rows), len(_COLUMNS), squeeze=False)
        for row, (given, trials) in zip(grid, rows.items(), strict=True):
            shown = [given, *map(int, results[trials[0]])]
            for axes, index, (title, colour) in zip(row, shown, _COLUMNS.items(), strict=True):
                _draw_trajectory(axes, arena, index, colour)
                axes.set_title(title, size=9)
        figure.suptitle(f"{panel.title}, first seed\n({stamp})")
        figure.supxlabel(
            "Distance is the true feature, from 0 to 1: how far the path stays from the laptop.", size=8
        )
        content = io.BytesIO()
        figure.savefig(content, format=form)
    return content.getvalue()
