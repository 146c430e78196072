"""Columns in metres, radians and seconds. A unit is assumed only where no other one is plausible."""

from collections.abc import Mapping

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds.robots.anatomy import TURN, excess
from learning.worlds.scene import Link
from sirl_desktop.exchange.tables.names import listed, stated_unit
from sirl_desktop.exchange.trajectories.options import Doubt, ImportOptions
from sirl_desktop.exchange.trajectories.reading.recording import Recording

_FACTORS = {
    "angle_unit": {"rad": 1.0, "deg": np.pi / 180},
    "length_unit": {"m": 1.0, "cm": 1e-2, "mm": 1e-3},
    "time_unit": {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9},
}
_REACH = 4.0  # m; no arm reaches further, and no movement in cm stays this close to the origin
SLACK = 0.1  # rad; real joints pass their URDF's limits by a little


def _excess_within_a_turn(link: Link, angles: Floats) -> Floats:
    """How far each angle lies beyond the joint's limits, if whole turns do not count."""
    return excess(link, angles - TURN * np.round((angles - np.mean(link.limits or 0)) / TURN))


class Units:
    def __init__(self, recording: Recording, options: ImportOptions) -> None:
        self._recording, self.options = recording, options
        self.life_size = False  # whether a figure has the size of a person in metres
        self.origin: Floats | None = None  # (3,) m, subtracted from positions; if None, the poses decide
        self.assumed: dict[str, str] = {}  # by option

    def said(self, option: str) -> str:
        """What the researcher said or, failing that, what the format settles."""
        return str(getattr(self.options, option) or self._recording.known.get(option, ""))

    def _unit(self, option: str, column: str) -> str:
        """A column's own name outranks what is said of all columns."""
        stated = stated_unit(column)
        return stated if stated and stated in _FACTORS[option] else self.said(option)

    def _converted(self, option: str, column: str) -> tuple[Floats, str]:
        unit = self._unit(option, column)
        if not unit:
            self.assumed[option] = next(iter(_FACTORS[option]))
        return self._recording.values(column) * _FACTORS[option].get(unit, 1.0), unit

    def metres(self, column: str) -> Floats:
        values, unit = self._converted("length_unit", column)
        if not unit and not self.life_size and (reach := np.abs(values).max()) > _REACH:
            raise Doubt(
                f"Column {column} reaches {reach:.4g}. Is that m, cm or mm?", "length_unit", "m, cm or mm"
            )
        return values

    def radians(self, column: str) -> Floats:
        values, unit = self._converted("angle_unit", column)
        if unit == "percent":
            raise SirlError(f"Column {column} is no joint of a robot, so percent of its range means nothing.")
        if not unit and np.abs(values).max() > TURN + SLACK:
            raise self._which_angle(f"Column {column} reaches {np.abs(values).max():.4g}.")
        return values

    def joints(self, columns: Mapping[str, Link], notes: list[str]) -> dict[str, Floats]:
        """Each column's values in rad or m. The joints with limits show whether the unit can be right."""
        limited = {name: link for name, link in columns.items() if link.limits and link.motion != "prismatic"}
        values = {name: self._joint(name, link, bool(limited)) for name, link in columns.items()}
        self._count_from_middle(values, limited, notes)
        units = {self._unit("angle_unit", name) for name in limited}
        largest = max((np.abs(values[name]).max() for name in limited), default=0)
        for name, link in limited.items():
            lower, upper = np.array(link.limits)
            far = np.abs(values[name]).max() > max(-lower, upper) + TURN
            beyond = (_excess_within_a_turn(link, values[name]) > SLACK).mean()
            # Radians that are read as degrees leave the whole robot within a few degrees of zero.
            if far or (beyond > 0.05 and "" in units) or (beyond > 0.5 and largest < np.radians(TURN)):
                raw = self._recording.values(name)
                raise self._which_angle(
                    f"Column {name} runs from {raw.min():.4g} to {raw.max():.4g}, and joint {link.joint} "
                    f"turns from {lower:.3g} to {upper:.3g} rad ({np.degrees(lower):.0f}° to "
                    f"{np.degrees(upper):.0f}°). Check the robot and the columns' order."
                )
        return values

    def _count_from_middle(
        self, values: dict[str, Floats], links: Mapping[str, Link], notes: list[str]
    ) -> None:
        """LeRobot names its joints JOINT.pos, and counts their degrees from the middle of their range."""
        middles = {
            name: np.mean(link.limits or 0)
            for name, link in links.items()
            if name.endswith(".pos")
            and not name.endswith("gripper.pos")
            and self._unit("angle_unit", name) == "deg"
        }
        if not any(abs(middle) > 1e-3 for middle in middles.values()):
            return
        # Some arms from other makers report plain degrees under the same names. Only the limits can tell.
        centred = max(excess(links[name], values[name] + middle).max() for name, middle in middles.items())
        plain = max(excess(links[name], values[name]).max() for name in middles)
        if plain <= SLACK < centred:
            notes.append("Degrees count from each joint's zero. From its middle they would pass its limits.")
        else:
            values |= {name: values[name] + middle for name, middle in middles.items()}
            notes.append("Degrees count from the middle of each joint's range, as LeRobot has them.")

    def _joint(self, column: str, link: Link, checked_by_limits: bool) -> Floats:
        # As LeRobot has it: an arm joint runs from -100 to 100, and a gripper from 0, also beside degrees.
        unit = self._unit("angle_unit", column)
        if unit == "percent" or (unit == "deg" and column.endswith("gripper.pos")):
            least = 0 if "gripper" in f"{link.joint} {column}".lower() else -100
            share = (self._recording.values(column) - least) / (100 - least)
            lower, upper = link.limits or (-np.pi, np.pi)
            return lower + share * (upper - lower)
        if link.motion == "prismatic":
            values = self.metres(column)
            if link.limits and excess(link, values).max() > 5 * np.ptp(link.limits):
                raise Doubt(
                    f"Column {column} would slide joint {link.joint} to {np.abs(values).max():.4g} m, far "
                    "beyond its limits. What unit is it in?",
                    "length_unit",
                    "m, cm or mm",
                )
            return values
        if checked_by_limits:
            return self._converted("angle_unit", column)[0]
        return self.radians(column)

    @staticmethod
    def _which_angle(finding: str) -> Doubt:
        return Doubt(
            f"{finding} Are angles in radians, in degrees, or in percent of each joint's range as LeRobot "
            "has them?",
            "angle_unit",
            "rad, deg or percent",
        )

    def seconds(self) -> Floats | None:
        """The (rows,) seconds since each trajectory's start, or None without a time or a rate."""
        recording, lengths = self._recording, np.diff(self._recording.starts)
        firsts = np.repeat(recording.starts[:-1], lengths)
        if recording.time and self.options.rate:
            raise SirlError(
                f"The column {recording.time} holds the time. Drop the rate, or set time to none."
            )
        if recording.time is None:
            rate = self.said("rate")
            return (np.arange(len(firsts)) - firsts) / float(rate) if rate else None
        stamps = recording.values(recording.time)
        gaps = np.diff(stamps)[np.diff(firsts) == 0]
        unit = self._unit("time_unit", recording.time)
        if not unit and (gaps > 0).any():
            usual = np.median(gaps[gaps > 0])
            # A date counted from 1970 shows its unit by its size, and no coarser clock ticks in fractions.
            dated = [name for name, each in _FACTORS["time_unit"].items() if 1e9 < stamps[0] * each < 4e9]
            if usual <= 0.5:
                unit = "s"
            elif dated and usual >= 1e-4 * stamps[0] / 4e9:
                unit = dated[0]
            else:
                raise Doubt(
                    f"The time in column {recording.time} advances by about {usual:.4g} a step. In what "
                    "unit? If it only counts steps, set the time to none and give the rate.",
                    "time_unit",
                    listed(_FACTORS["time_unit"]),
                )
            self.assumed["time_unit"] = unit
        return (stamps - stamps[firsts]) * _FACTORS["time_unit"][unit or "s"]
