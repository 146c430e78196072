"""True features from a table with one row a trajectory."""

import unicodedata
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.worlds.measures import scaled
from sirl_desktop.exchange.limits import MAX_TRAJECTORIES, require_within
from sirl_desktop.exchange.tables.files import read_tables
from sirl_desktop.exchange.tables.names import listed
from sirl_desktop.exchange.tables.numbers import NUMBER, not_a_number, numbers
from sirl_desktop.exchange.trajectories.episodes import EPISODE_NAMES
from sirl_desktop.exchange.trajectories.sources import FORMATS

MAX_FEATURES = 100
_ID_NAMES = EPISODE_NAMES | {"id", "source_id", "file", "filename", "name", "index"}


class FeatureTable(NamedTuple):
    source: str
    ids: list[str] | None  # none where no column names the trajectories
    cells: dict[str, list[str]]
    mark: str

    def of(self, source_ids: Sequence[str]) -> Floats:
        """(n, features) in [0, 1]."""
        rows, columns = self._rows(source_ids), []
        for name, cells in self.cells.items():
            values = numbers([cells[row] for row in rows], self.mark)
            if not np.isfinite(values).all():
                index = int(np.isfinite(values).argmin())
                raise SirlError(
                    f"In {self.source}, feature {name} of trajectory {source_ids[index]} "
                    f"{not_a_number(cells[rows[index]])}. Give it a number, or delete the column."
                )
            columns.append(scaled(name, values))
        return np.column_stack(columns)

    def _rows(self, source_ids: Sequence[str]) -> list[int]:
        if self.ids is None:
            # Row order serves only where the trajectories are numbered, and so have an order of their own.
            if list(source_ids) == list(map(str, range(len(next(iter(self.cells.values())))))):
                return list(range(len(source_ids)))
            raise SirlError(
                f"{self.source} needs a row for each of the {len(source_ids):,} trajectories, and a column "
                f"named trajectory that says whose it is: {listed(source_ids, 3)}."
            )
        rows: dict[str, int] = {}
        for row, name in enumerate(self.ids):
            if name.strip() and rows.setdefault(_key(name), row) != row:
                raise SirlError(f"{self.source} has two rows for trajectory {name}.")
        if missing := [name for name in source_ids if _key(name) not in rows]:
            raise SirlError(
                f"{self.source} has no row for trajectory {listed(missing, 3)}. It has {listed(self.ids, 3)}."
            )
        return [rows[_key(name)] for name in source_ids]


def _key(name: str) -> str:
    """A file's name stands for its trajectory with or without the ending, as any system spells it."""
    # macOS keeps an accent apart from its letter in the names of files.
    name = unicodedata.normalize("NFC", name).casefold().replace("\\", "/").strip()
    ending = Path(name).suffix
    return " ".join((name.removesuffix(ending) if ending in FORMATS else name).split())


def read_features(path: Path) -> FeatureTable:
    with closing(read_tables(path.expanduser())) as tables:
        table = next(tables)
        require_within(table.source, len(table.columns) - 1, MAX_FEATURES, "features")
        cells: dict[str, list[str]] = {name: [] for name in table.columns}
        for batch in table.batches():
            for name, column in cells.items():
                column += batch.cells[name]
                require_within(table.source, len(column), MAX_TRAJECTORIES, "rows or more")
    # Every such column is set aside, since an ID must never pass for a feature.
    ids = [
        cells.pop(name)
        for name in sorted(cells, key=lambda each: each not in EPISODE_NAMES)
        if name in _ID_NAMES
    ]
    # By name, so that the columns' order does not matter; one without any number holds remarks.
    cells = {name: cells[name] for name in sorted(cells) if any(map(NUMBER.fullmatch, cells[name]))}
    if not cells:
        raise SirlError(f"{table.source} has no column of features.")
    return FeatureTable(table.source, ids[0] if ids else None, cells, table.mark)
