"""Fig. 5.1 and 5.4: trajectories or states beside their nearest and farthest in an embedding."""

import io
from typing import Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle

from learning.experiments.measurements import Panel, Results
from learning.experiments.worlds import Dataset, load_dataset
from learning.worlds.gridrobot.layout import LAPTOP, SIZE
from learning.worlds.gridworld import layout as gridworld
from learning.worlds.gridworld.routes import optimal_direction
from sirl_desktop.results.views.tables import SERIES_COLOURS

_GIVEN, _NEAR, _FAR = "0.3", SERIES_COLOURS[0], SERIES_COLOURS[5]
_COLUMNS = {"Given": _GIVEN, "Nearest": _NEAR, "2nd nearest": _NEAR, "Farthest": _FAR, "2nd farthest": _FAR}
_MUG = np.array([(-0.3, 0.38), (-0.18, -0.32), (0.18, -0.32), (0.3, 0.38)])  # outline, in cells


def _draw_trajectory(axes: Axes, dataset: Dataset, index: int, colour: str) -> None:
    states = dataset.pool.states[dataset.pool.rows(index)]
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
    axes.set_xlabel(f"distance {dataset.features[index, 0]:.2f}, mug {np.degrees(angle):.0f}°", size=8)


def _draw_state(axes: Axes, dataset: Dataset, index: int, colour: str) -> None:
    state, reach = dataset.pool.states[index], gridworld.OBSTACLE_SIZE
    for centre in np.array(gridworld.OBSTACLES):
        axes.add_patch(Rectangle(centre - reach / 2, reach, reach, color="0.65"))
    axes.arrow(*state[:2], *2.5 * optimal_direction(state)[0], width=0.5, color="#e69f00", clip_on=False)
    axes.plot(*state[:2], "o", color="black", markersize=6, clip_on=False)
    axes.plot(*state[2:], "x", color="black", markersize=7, markeredgewidth=2, clip_on=False)
    edges = (-0.5, gridworld.SIZE - 0.5)
    axes.set(xlim=edges, ylim=edges, aspect=1, xticks=[], yticks=[])
    axes.spines[:].set_color(colour)


# Each world has a function that draws one trajectory or state, and a legend.
_WORLDS = {
    "gridrobot-simple": (
        _draw_trajectory,
        "Distance is the true feature, from 0 to 1: how far the path stays from the laptop.",
    ),
    "gridworld": (
        _draw_state,
        "The dot is the agent, the cross its goal, and the arrow the optimal direction.",
    ),
}


def draw_neighbours(panel: Panel, results: Results, stamp: str, form: Literal["svg", "pdf"]) -> bytes:
    dataset, rows = load_dataset(panel.world), panel.curves[0].points
    draw, legend = _WORLDS[panel.world]
    with mpl.rc_context({"font.size": 9, "pdf.fonttype": 42, "text.parse_math": False}):
        figure = Figure((8.2, 0.8 + 2.1 * len(rows)), layout="constrained")
        grid = figure.subplots(len(rows), len(_COLUMNS), squeeze=False)
        for row, (given, measurements) in zip(grid, rows.items(), strict=True):
            shown = [given, *map(int, results[measurements[0]])]
            for axes, index, (title, colour) in zip(row, shown, _COLUMNS.items(), strict=True):
                draw(axes, dataset, index, colour)
                axes.set_title(title, size=9)
        figure.suptitle(f"{panel.title}, first seed\n({stamp})")
        figure.supxlabel(legend, size=8)
        content = io.BytesIO()
        figure.savefig(content, format=form)
    return content.getvalue()
