"""CSV and xlsx: one long table with an episode column, or a file or sheet for each trajectory."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from learning.arrays import Floats
from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.exchange.limits import MAX_TRAJECTORIES, MAX_VALUES, require_within
from sirl_desktop.exchange.tables.files import TEXT_SUFFIXES, read_tables
from sirl_desktop.exchange.tables.numbers import NUMBER, moment, not_a_number, numbers
from sirl_desktop.exchange.tables.table import Batch, InputTable
from sirl_desktop.exchange.trajectories.clips.column import ClipColumn
from sirl_desktop.exchange.trajectories.formats import pose_text
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.exchange.trajectories.reading.episodes import Labels, by_episode, landmarks
from sirl_desktop.exchange.trajectories.reading.recording import Recording


def read(path: Path, name: str, options: ImportOptions, progress: Progress) -> Iterator[Recording]:
    # Numbers that are typed for the columns of a pose text mean their places, whatever its comments say.
    by_number = bool(re.match(r"\d+($|[:,])", options.time or options.hand))
    found = [
        (table.sheet, _recording(table, path, name, options))
        for table in read_tables(path, options.sheet, progress, comment_header=not by_number)
    ]
    if path.suffix.lower() in TEXT_SUFFIXES:
        found = [(sheet, pose_text.recognised(each, options)) for sheet, each in found]
    # A sheet of notes has few of the columns that the sheets of data have.
    largest = max((each for _, each in found), key=lambda each: each.starts[-1] * len(each.columns))
    usual = set(largest.columns)
    kept = {sheet: each for sheet, each in found if 2 * len(usual & set(each.columns)) > len(usual)}
    notes = [
        f"Left out {each.source}, which has other columns." for sheet, each in found if sheet not in kept
    ]
    for sheet, each in kept.items():
        yield replace(
            each, ids=each.ids if each.episode or len(kept) == 1 else [sheet], notes=each.notes + notes
        )


def _recording(table: InputTable, path: Path, name: str, options: ImportOptions) -> Recording:
    marks = landmarks(table.columns, options)
    blocks: dict[str, list[Floats]] = {column: [] for column in table.columns if column not in marks.episode}
    clips = ClipColumn(options.clips, table.columns, path)
    blocks.pop(clips.name or "", None)
    bad_cells: dict[str, str] = {}
    seen: dict[str, int] = {}
    codes, rows, dated = [], 0, False
    for batch in table.batches():
        rows += len(batch.row_numbers)
        require_within(table.source, rows * len(table.columns), MAX_VALUES, "values or more")
        for column, parts in blocks.items():
            cells = batch.cells[column]
            if column in bad_cells:  # it can have no role now, and a column of words is slow to try
                parts.append(np.broadcast_to(0.0, len(cells)))
                continue
            if column == marks.time and not parts:
                dated = not NUMBER.fullmatch(cells[0])
            clock = dated and column == marks.time
            parts.append(np.array(list(map(moment, cells))) if clock else numbers(cells, table.mark))
            if not (finite := np.isfinite(parts[-1])).all():
                bad = int(finite.argmin())
                parts[-1][bad + 1 :] = 0
                bad_cells[column] = (
                    f"row {batch.row_numbers[bad]} of {table.source} {not_a_number(cells[bad])}"
                )
        if marks.episode:
            codes.append(
                np.array([seen.setdefault(each, len(seen)) for each in _labels(table, batch, marks.episode)])
            )
            require_within(table.source, len(seen), MAX_TRAJECTORIES, "trajectories or more")
        clips.add(batch, codes[-1] if codes else None)
    columns = {column: np.concatenate(blocks.pop(column) or [np.empty(0)]) for column in list(blocks)}
    labels = Labels(np.concatenate(codes), list(seen)) if codes else None
    known = table.known | ({"time_unit": "s"} if dated else {})
    if "frame_rate" in known and not (options.time or options.rate):  # a capture may have skipped frames
        if not 0 < (rate := float(known["frame_rate"])) < 1e6:
            raise SirlError(f"{table.source} states no usable frame rate under its title.")
        columns["time"], marks, known["time_unit"] = columns["frame"] / rate, marks._replace(time="time"), "s"
    recording = by_episode(table.source, name, columns, marks, labels).checked(bad_cells)
    return replace(recording, known=known, clips=clips.sources(recording.ids))


@lru_cache(256)
def _label(cell: str) -> str:
    """One spelling of a label: with plain single spaces, and a whole number as 2 and not 2.0 or 2.00e+00."""
    label = " ".join(cell.split())
    if re.fullmatch(r"\d{1,15}\.0+|\d\.\d+e\+0\d", label) and float(label).is_integer():
        return str(int(float(label)))
    return label


def _labels(table: InputTable, batch: Batch, episode: tuple[str, ...]) -> Iterator[str]:
    parts = [list(map(_label, batch.cells[column])) for column in episode]
    for column, cells in zip(episode, parts, strict=True):
        if "" in cells:
            row = batch.row_numbers[cells.index("")]
            raise SirlError(f"Row {row} of {table.source} has no {column}. Fill it in, or delete the row.")
    return map("/".join, zip(*parts, strict=True))
