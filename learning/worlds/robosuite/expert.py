"""The simulated demonstrator: trajectory optimisation from a spline over the laptop (thesis 4.2.1).

A path costs the sum of its squared steps, which is least when it is short and evenly spaced, plus the
reward's penalty at each waypoint, and it must stay in the workspace. The thesis uses TrajOpt for this.
We use ADMM (Boyd et al., 2011), whose two halves are closed forms that run on many states at once.
"""

import numpy as np

from learning.arrays import Floats
from learning.worlds.robosuite.layout import GOAL, HAND, MAX_DELTA, within_workspace
from learning.worlds.robosuite.reward import PENALTY, PROXIMITY
from learning.worlds.solids.meshes import unit

WAYPOINTS = 10  # between hand and goal
ITERATIONS = 60  # always the same, so that the action is a continuous function of the state
_ARCH = 0.4  # the first spline's height, as a share of the distance to the goal
_STEP_COST = 100.0  # of half a squared step, in the reward's units for each m²
_COUPLING = 1.0  # ADMM's rho, in units of _STEP_COST; at 0.3 the iterations no longer settle
_STATES_AT_ONCE = 1024  # keeps the arrays in the processor's cache

_ALONG = np.linspace(0, 1, WAYPOINTS + 2)[1:-1, None]
_STIFFNESS = 2 * np.eye(WAYPOINTS) - np.eye(WAYPOINTS, k=1) - np.eye(WAYPOINTS, k=-1)
_SMOOTH = _COUPLING * np.linalg.inv(_STIFFNESS + _COUPLING * np.eye(WAYPOINTS))


def plan(hands: Floats, goals: Floats) -> Floats:
    """(n, WAYPOINTS + 2, 3) paths, m, from (n, 3) hands to (n, 3) goals."""
    start, end = hands[:, None], goals[:, None]
    line = start + _ALONG * (end - start)
    arch = _ARCH * np.linalg.norm(end - start, axis=2, keepdims=True) * 4 * _ALONG * (1 - _ALONG)
    clear = _cleared(line + arch * (0, 0, 1))
    force = np.zeros_like(line)
    for _ in range(ITERATIONS):
        pulled = line + _SMOOTH @ (clear - force - line) + force
        clear = _cleared(pulled)
        force = pulled - clear
    return np.concatenate([start, clear, end], axis=1)


def _cleared(points: Floats) -> Floats:
    """Pushes points straight out from the laptop (the penalty's proximal step), then into the workspace."""
    distance = np.sqrt(np.einsum("...i,...i", points, points))[..., None] + 1e-12
    push = np.minimum(np.maximum(PROXIMITY - distance, 0), PENALTY / (_STEP_COST * _COUPLING))
    return within_workspace(points * (1 + push / distance))


def actions(states: Floats) -> Floats:
    """(n, 3) actions for (n, 9 or more) states: along the path, at full speed until the goal is near."""
    chosen = np.empty((len(states), 3))
    for first in range(0, len(states), _STATES_AT_ONCE):
        rows = slice(first, first + _STATES_AT_ONCE)
        steps = np.diff(plan(states[rows, HAND], states[rows, GOAL]), axis=1)
        length = np.linalg.norm(steps, axis=2).sum(axis=1, keepdims=True)
        chosen[rows] = unit(steps[:, 0]) * np.minimum(length / MAX_DELTA, 1)
    return chosen
