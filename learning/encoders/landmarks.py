"""Which channels make up what a participant saw: points, orientations, and the unit of each channel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from learning.errors import SirlError

ChannelGroups = Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Landmarks:
    points: dict[str, tuple[int, ...]] = field(default_factory=dict)  # x, y, z; the traced point first
    orientations: dict[str, tuple[int, ...]] = field(default_factory=dict)  # a rotation matrix, row by row
    units: tuple[str, ...] = ()  # one for each channel, or none at all

    def named(self) -> dict[str, tuple[int, ...]]:
        """The three channels of every point, and of every axis of every orientation."""
        axes = {
            f"{name}’s {axis} axis": rotation[column::3]
            for name, rotation in self.orientations.items()
            for column, axis in enumerate("xyz")
        }
        return self.points | axes


def as_landmarks(
    points: ChannelGroups | None,
    orientations: ChannelGroups | None,
    units: Sequence[str] | None,
    channels: int,
) -> Landmarks:
    if units is not None and len(units) != channels:
        raise SirlError(f"There are {len(units)} units for {channels} channels.")
    return Landmarks(
        _checked(points, "points", 3, channels),
        _checked(orientations, "orientations", 9, channels),
        () if units is None else tuple(map(str, units)),
    )


def _checked(groups: ChannelGroups | None, what: str, size: int, channels: int) -> dict[str, tuple[int, ...]]:
    if groups is None:
        return {}
    if not isinstance(groups, Mapping):
        raise SirlError(f"{what} must be a dict from a name to {size} channel indices, not {groups!r}.")
    checked = {}
    for name, group in groups.items():
        indices = list(group) if np.iterable(group) else []
        usable = all(isinstance(index, int | np.integer) and 0 <= index < channels for index in indices)
        if not usable or not len(set(indices)) == len(indices) == size:
            raise SirlError(
                f"{what}[{name!r}] must be {size} different channel indices from 0 to {channels - 1}, "
                f"not {group!r}."
            )
        checked[str(name)] = tuple(map(int, indices))
    return checked
