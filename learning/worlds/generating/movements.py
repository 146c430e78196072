"""One movement of the hand, described by its qualities, and the route and timing that follow from them."""

from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats
from learning.worlds.deformation import deform_through

WAYPOINTS = 21  # of a route, as in the thesis
STEPS = 61  # of a stored trajectory, evenly spaced in time
_FINE = 61  # waypoints while a route is being bent
_WEAVES = 3
_MOST_PAUSED = 0.5  # of the duration


def minimum_jerk(clock: Floats) -> Floats:
    """The share of the way that the smoothest movement has covered at these shares of its duration."""
    return np.asarray(clock**3 * (10 - 15 * clock + 6 * clock**2))


@dataclass(frozen=True, eq=False)
class Movement:
    """Left and right are as seen from the start, facing the goal."""

    start: Floats  # (3,) m, world frame
    goal: Floats
    arc: float = 0.0  # m above the straight line, halfway
    side: float = 0.0  # m to the left of it, halfway
    approach_degrees: float = 0.0  # the descent on arrival: 0 is level, and 90 is from straight above
    turn_degrees: float = 0.0  # the heading on arrival, to the left of the straight line's
    wobble: float = 0.0  # m by which the hand weaves to either side of its way
    tilt_degrees: float = 0.0  # of what the hand holds, from upright
    seconds: float = 4.0  # with the pauses
    pace: float = 0.0  # from -1, which is fast at first and slow at the end, to 1, the reverse
    pauses: tuple[tuple[float, float], ...] = ()  # in order: the share of the way, and the seconds

    def route(self) -> Floats:
        """(WAYPOINTS, 3) places of the hand, evenly spaced along its way."""
        chord = self.goal - self.start
        heading = np.arctan2(chord[1], chord[0])
        left = np.array([-np.sin(heading), np.cos(heading), 0])
        offset = self.side * left + (0, 0, self.arc)
        descent, heading = np.radians(self.approach_degrees), heading + np.radians(self.turn_degrees)
        arrival = np.append(np.cos(descent) * np.array([np.cos(heading), np.sin(heading)]), -np.sin(descent))
        straight, middle, last = np.linspace(self.start, self.goal, _FINE), _FINE // 2, _FINE - 4
        remaining = np.linalg.norm(self.goal - straight[last])
        bent = deform_through(
            straight, {middle: straight[middle] + offset, last: self.goal - remaining * arrival}
        )
        covered = np.append(0, np.linalg.norm(np.diff(bent, axis=0), axis=1).cumsum())
        even = np.linspace(0, covered[-1], WAYPOINTS)
        route = np.column_stack([np.interp(even, covered, axis) for axis in bent.T])
        # The weaving fades towards both ends, so that it leaves the approach as it is.
        angles = np.pi * np.minimum(np.linspace(0, 1, WAYPOINTS) / 0.9, 1)
        return np.asarray(route + np.outer(self.wobble * np.sin(angles) * np.sin(2 * _WEAVES * angles), left))

    def progress(self) -> Floats:
        """(STEPS,) the share of the way that is covered at each step. Each stretch has minimum jerk."""
        stops = np.array([0, *(share for share, _ in self.pauses), 1])
        waits = np.array([seconds for _, seconds in self.pauses]) / self.seconds
        if waits.sum() > _MOST_PAUSED:
            waits *= _MOST_PAUSED / waits.sum()
        # The clock that runs only while the hand moves is warped by the pace.
        moving = np.linspace(0, 1, 101)
        warped = moving - 0.8 * self.pace * moving * (1 - moving)
        at_stops = np.interp(stops, warped, moving)
        arrivals = at_stops * (1 - waits.sum()) + np.append((0, 0), waits.cumsum())
        departures = arrivals + np.pad(waits, 1)
        knots = np.column_stack([arrivals, departures]).ravel()
        shares = np.interp(np.interp(np.linspace(0, 1, STEPS), knots, at_stops.repeat(2)), moving, warped)

        stretch = np.searchsorted(stops[1:-1], shares)
        length = np.diff(stops)[stretch]
        within = (shares - stops[stretch]) / length
        return np.asarray(stops[stretch] + length * minimum_jerk(within))
