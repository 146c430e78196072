"""True features from a table with one row a trajectory."""

import re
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
from sirl_desktop.exchange.trajectories.reading.episodes import EPISODE_NAMES
from sirl_desktop.exchange.trajectories.reading.sources import FORMATS

MAX_FEATURES = 100
_UNNAMED = "without a heading"
# These may only count the table's rows, so any other column of labels outranks them.
_COUNTER = re.compile(rf"{_UNNAMED}|unnamed.*|\.{{3}}1|level_0|index|idx|ind|i|no\.?|nr\.?|num|number|row")
_LABEL = re.compile(
    r"(clip|video|motion|movement|stimulus|stim|item|sample|take|bag|recording|sequence|seq|segment|source"
    r"|file)_?(id|no|nr|num|number|name)?|id|uid|uuid|key|name|label|.*_(id|idx|index)"
)


class FeatureTable(NamedTuple):
    source: str
    labels: dict[str, list[str]]  # the cells of each column whose name says that it names trajectories
    cells: dict[str, list[str]]  # of each other column that holds numbers
    words: dict[str, list[str]]  # of each other column
    mark: str  # the decimal mark
    headings: dict[str, str]  # as they were written, by folded name

    def of(self, source_ids: Sequence[str]) -> Floats:
        """The (n, features) values of these trajectories, each feature scaled to [0, 1]."""
        return np.column_stack([scaled(name, values) for name, values in self.columns(source_ids).items()])

    def columns(self, source_ids: Sequence[str]) -> dict[str, Floats]:
        """The (n,) values of these trajectories as they were written, under each column's own heading."""
        rows, columns = self._rows(source_ids), {}
        for name, cells in self.cells.items():
            values = numbers([cells[row] for row in rows], self.mark)
            if not np.isfinite(values).all():
                index = int(np.isfinite(values).argmin())
                raise SirlError(
                    f"In {self.source}, feature {name} of trajectory {source_ids[index]} "
                    f"{not_a_number(cells[rows[index]])}. Give it a number, or delete the column."
                )
            columns[self.headings.get(name, name)] = values
        return columns

    def _rows(self, source_ids: Sequence[str]) -> list[int]:
        """The table's row for each trajectory."""
        keys = list(map(_key, source_ids))
        column = self._label_column(set(keys))
        if column is None:
            # Row order serves only where the trajectories are numbered, and so have an order of their own.
            if keys == list(map(str, range(len(next(iter(self.cells.values())))))):
                return list(range(len(keys)))
            raise SirlError(
                f"{self.source} needs a row for each of the {len(source_ids):,} trajectories, and a column "
                f"named trajectory that says whose it is: {listed(source_ids, 3)}."
            )
        labels, rows = (self.labels | self.words)[column], dict[str, int]()
        for row, label in enumerate(labels):
            if label.strip() and rows.setdefault(_key(label), row) != row:
                raise SirlError(f"{self.source} has two rows for trajectory {label}.")
        if missing := [name for name, key in zip(source_ids, keys, strict=True) if key not in rows]:
            raise SirlError(
                f"{self.source} has no row for trajectory {listed(missing, 3)}. "
                f"Its column {column} has {listed(labels, 3)}."
            )
        return [rows[key] for key in keys]

    def _label_column(self, wanted: set[str]) -> str | None:
        """The column that says which trajectory a row is about. It is never guessed among several."""
        keys = {name: list(map(_key, cells)) for name, cells in (self.labels | self.words).items()}
        complete = [name for name in keys if wanted <= set(keys[name])]
        if stated := [name for name in self.labels if name in EPISODE_NAMES]:
            return next((name for name in stated if name in complete), stated[0])
        named = [name for name in self.labels if not _COUNTER.fullmatch(name)]
        telling = [name for name in complete if not _COUNTER.fullmatch(name)]
        if not telling:
            if named:
                return named[0]
            self._require_no_hidden_labels(wanted)
        found = telling or complete or list(self.labels)
        if rival := next((name for name in found if keys[name] != keys[found[0]]), None):
            raise SirlError(
                f"In {self.source}, the columns {found[0]} and {rival} could both say which trajectory a row "
                "is about. Name the right one trajectory."
            )
        return found[0] if found else None

    def _require_no_hidden_labels(self, wanted: set[str]) -> None:
        """Labels under an unknown heading would pass for a feature, and the rows be matched by order."""
        for name, cells in (self.cells | self.words).items():
            keys = set(map(_key, cells))
            # The last number in a label such as clip_07 is taken to count the trajectories.
            counted = {int(found[-1]) for key in keys if (found := re.findall(r"\d{1,9}", key))}
            whole = name in self.words or all(map(str.isdecimal, keys))
            counts = whole and len(counted) == len(cells) == max(counted) - min(counted) + 1
            if wanted <= keys or (counts and min(counted) <= 1):
                raise SirlError(
                    f"In {self.source}, the column {name} looks like the trajectories' labels "
                    f"({listed(cells, 3)}). If so, name it trajectory. If not, add a column of that name."
                )


def _key(label: str) -> str:
    """One spelling of a label. A file's name stands for its trajectory, with or without its ending."""
    # macOS keeps an accent apart from its letter in the names of files.
    label = unicodedata.normalize("NFC", label).casefold().replace("\\", "/").strip()
    if whole := re.fullmatch(r"(\d+)[.,]0+", label):  # pandas writes 3.0 once a column has had a gap
        return whole[1]
    ending = Path(label).suffix
    return " ".join((label.removesuffix(ending) if ending in FORMATS else label).split())


def read_features(path: Path, most: int = MAX_FEATURES) -> FeatureTable:
    with closing(read_tables(path.expanduser())) as tables:
        table = next(tables)
        require_within(table.source, len(table.columns) - 1, most, "features")
        table.keep_unnamed_first_column(_UNNAMED)
        # Sorted by name, so that the order of the columns does not matter.
        columns: dict[str, list[str]] = {name: [] for name in sorted(table.columns)}
        for batch in table.batches():
            for name, column in columns.items():
                column += batch.cells[name]
                require_within(table.source, len(column), MAX_TRAJECTORIES, "rows or more")
    features = FeatureTable(table.source, {}, {}, {}, table.mark, table.headings)
    for name, cells in columns.items():
        if not "".join(cells).strip():
            continue
        if name in EPISODE_NAMES or _COUNTER.fullmatch(name) or _LABEL.fullmatch(name):
            features.labels[name] = cells
        elif any(map(NUMBER.fullmatch, cells)):
            features.cells[name] = cells
        else:
            features.words[name] = cells
    if not features.cells:
        raise SirlError(f"{table.source} has no column of features.")
    return features
