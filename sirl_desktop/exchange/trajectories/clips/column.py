"""Clips that a column of the trajectories' own table names."""

from collections.abc import Collection, Sequence
from pathlib import Path

from learning.arrays import Ints
from learning.errors import SirlError
from sirl_desktop.exchange.tables.names import folded
from sirl_desktop.exchange.tables.table import Batch
from sirl_desktop.exchange.trajectories.clips.source import ClipSource


class ClipColumn:
    """Collects each trajectory's file name, which may stand in one of its rows or in all of them."""

    def __init__(self, typed: str, columns: Collection[str], table: Path) -> None:
        self.name = folded(typed) if folded(typed) in columns else None
        self._table = table
        self._cells: dict[int, str] = {}  # by the trajectory's number in the table

    def add(self, batch: Batch, codes: Ints | None) -> None:
        """`codes` (rows,) number each row's trajectory. Without them the table is one trajectory."""
        if self.name is None:
            return
        owners = [0] * len(batch.row_numbers) if codes is None else codes.tolist()
        cells = map(str.strip, batch.cells[self.name])
        for row, owner, cell in zip(batch.row_numbers, owners, cells, strict=True):
            if cell and self._cells.setdefault(owner, cell) != cell:
                raise SirlError(
                    f"Row {row} of {self._table.name} names the clip {cell}, and an earlier row of the same "
                    f"trajectory names {self._cells[owner]}. A trajectory has one clip."
                )

    def sources(self, ids: Sequence[str]) -> list[ClipSource]:
        """A name that is not absolute is taken from the table's own folder."""
        if self.name is None:
            return []
        for number, name in enumerate(ids):
            if number not in self._cells:
                raise SirlError(f"In {self._table.name}, trajectory {name} has nothing under {self.name}.")
        names = (self._cells[number].replace("\\", "/") for number in range(len(ids)))
        return [ClipSource(self._table.parent / name) for name in names]
