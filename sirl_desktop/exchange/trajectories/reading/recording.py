"""Numbers as the files have them: named columns, one trajectory after another, with no roles or units yet."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from learning.arrays import Floats, Ints
from learning.errors import SirlError
from learning.trajectories import LARGEST_VALUE
from sirl_desktop.exchange.limits import MAX_COLUMNS, MAX_TRAJECTORIES, MAX_VALUES, require_within
from sirl_desktop.exchange.trajectories.clips.source import ClipSource

_SAMPLE_TRAJECTORIES, _SAMPLE_VALUES = 12, 2_000_000


@dataclass(frozen=True, eq=False)
class Recording:
    source: str  # the file, for messages and to tell equal IDs apart
    columns: dict[str, Floats]  # (rows,) by folded name; the members of an array are named ARRAY/MEMBER
    starts: Ints  # (n + 1,)
    ids: list[str]  # (n,)
    time: str | None = None  # the column that holds it
    episode: tuple[str, ...] = ()  # the columns that told trajectories apart
    known: dict[str, str] = field(default_factory=dict)  # options that the format itself settles
    faults: dict[str, str] = field(default_factory=dict)  # by column, why it cannot be given a role
    notes: list[str] = field(default_factory=list)
    clips: list[ClipSource] = field(default_factory=list)  # (n,), where there is video

    def values(self, column: str) -> Floats:
        if column in self.faults:
            raise SirlError(self.faults[column])
        return self.columns[column].astype(np.float64)

    def place(self, row: int) -> str:
        index = int(np.searchsorted(self.starts, row, "right")) - 1
        return f"Trajectory {self.ids[index]}, step {row - self.starts[index]}"

    def checked(self, cells: dict[str, str] | None = None) -> "Recording":
        """Notes each column's first unusable value. `cells` says by column what a table has there."""
        faults = {}
        for name, values in self.columns.items():
            usable = np.isfinite(values) if name == self.time else np.abs(values) < np.float64(LARGEST_VALUE)
            if not usable.all():
                row = int(usable.argmin())
                what = (cells or {}).get(name, f"{self.source} holds {values[row]:g} there")
                faults[name] = f"{self.place(row)}, column {name} has no usable number: {what}."
        return replace(self, faults=faults)

    def sample(self) -> "Recording":
        """A few trajectories from all over, for a preview."""
        chosen = np.unique(np.linspace(0, len(self.ids) - 1, _SAMPLE_TRAJECTORIES).astype(int)).tolist()
        longest = max(1000, _SAMPLE_VALUES // (len(chosen) * len(self.columns)))
        rows = [np.arange(self.starts[each], self.starts[each + 1])[:longest] for each in chosen]
        return replace(
            self,
            columns={name: values[np.concatenate(rows)] for name, values in self.columns.items()},
            starts=starts_of(map(len, rows)),
            ids=[self.ids[each] for each in chosen],
            clips=[self.clips[each] for each in chosen if self.clips],
        )


def starts_of(lengths: Iterable[int]) -> Ints:
    return np.cumsum([0, *lengths], dtype=np.int64)


def joined(pieces: Iterable[Recording]) -> Recording:
    """Joins recordings, matching their columns by name. A column that one of them lacks can have no role."""
    parts, values, count, names = list[Recording](), 0, 0, dict[str, None]()
    for part in pieces:
        parts.append(part)
        names |= dict.fromkeys(part.columns)
        values, count = values + int(part.starts[-1]), count + len(part.ids)
        require_within("This import", len(names), MAX_COLUMNS, "columns")
        require_within("This import", values * len(names), MAX_VALUES, "values or more")
        require_within("This import", count, MAX_TRAJECTORIES, "trajectories or more")
    if len(parts) == 1:
        return parts[0]
    faults, columns = {}, {}
    for name in names:
        for part in reversed(parts):
            if name in part.faults or name not in part.columns:
                faults[name] = part.faults.get(name, f"{part.source} has no column {name}, as others do.")
        blocks = [part.columns.pop(name, np.broadcast_to(np.nan, part.starts[-1])) for part in parts]
        columns[name] = np.concatenate(blocks)
    if other := next((part for part in parts if part.time != parts[0].time), None):
        raise SirlError(
            f"The time column is {parts[0].time or 'missing'} in {parts[0].source} and "
            f"{other.time or 'missing'} in {other.source}. Import files of one layout."
        )
    ids = [each for part in parts for each in part.ids]
    if len(set(ids)) < len(ids):
        ids = [f"{part.source}/{each}" for part in parts for each in part.ids]
    return replace(
        parts[0],
        source="the files",
        columns=columns,
        starts=starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
        ids=ids,
        known=dict(set.intersection(*(set(part.known.items()) for part in parts))),
        faults=faults,
        clips=[clip for part in parts for clip in part.clips],
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
    )
