"""Writes a study's answers as CSV, xlsx and a lossless file, and its arrays as npz."""

import csv
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from os import PathLike
from pathlib import Path

from learning.errors import SirlError
from sirl_desktop.disk.atomic import filling
from sirl_desktop.exchange.answers.lossless import LOSSLESS_NAME, lossless_text
from sirl_desktop.exchange.arrays import write_arrays
from sirl_desktop.exchange.export_folder import Purpose, require_replaceable, write_manifest
from sirl_desktop.exchange.sheets import Sheet, build_sheets
from sirl_desktop.exchange.workbook import write_workbook
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.request import Selection
from sirl_desktop.results.snapshot import Snapshot, take_snapshot
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.records import SessionKind


def export(
    folder: str | PathLike[str],
    out: str | PathLike[str],
    kind: SessionKind = "real",
    share: bool = False,
    report: Report = ignore,
) -> list[Path]:
    """With `share`, leaves out IDs, clock times, free text and the lossless file. Returns the files."""
    target = Path(out).expanduser()
    with Study(folder) as study:
        with study.store.transaction(write=False):
            snapshot = take_snapshot(study, Selection(kind=kind))
            overview = snapshot.overview
            if not overview.people:
                raise SirlError(overview.without_answers)
            if share:
                _require_unlinkable(snapshot)
            sheets = build_sheets(study.store, overview, share)
            lossless = None if share else lossless_text(study.store, kind)
        purpose = Purpose.of(study.store.study_uuid, kind, share)
        require_replaceable(target, purpose, [f"{sheet.name}.csv" for sheet in sheets])  # before the work
        with filling(target) as scratch, ThreadPoolExecutor(1) as beside:
            written, arrays = [], beside.submit(write_arrays, scratch, Cache(study, snapshot), share)
            if lossless:
                written.append(scratch / LOSSLESS_NAME)
                written[-1].write_text(lossless, encoding="utf-8")
            for sheet in sheets:
                written.append(scratch / f"{sheet.name}.csv")
                _write_csv(written[-1], sheet)
            written.append(scratch / "study.xlsx")
            write_workbook(
                written[-1], sheets, lambda done: report(Progress(0.3 + 0.5 * done, "Writing the workbook"))
            )
            report(Progress(0.9, "Writing the arrays"))
            written += arrays.result()
            written.append(write_manifest(scratch, purpose, written))
            require_replaceable(target, purpose, [path.name for path in written])
    return [target / path.name for path in written]


def _require_unlinkable(snapshot: Snapshot) -> None:
    """Release 0.2.0 drew a person's queries from the seed and their ID, so with the seed they can be named.

    No export that keeps their answers can hide that. What can be done is to keep the seed out of the script.
    """
    overview = snapshot.overview
    by_id = [each for each in overview.sessions if each.sampling_key != each.uuid and not each.from_table]
    seeds = {overview.scripts[each.script].seed for each in by_id}
    if overview.kind != "simulated" and snapshot.script.seed in seeds:
        raise SirlError(
            "Some sessions began under release 0.2.0, which drew each person's queries from the script's "
            "seed and their ID. Anyone with study.toml could tell whose answers are whose. Change `seed` in "
            "study.toml (best after the last participant), never publish the old one, and export again."
        )


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula; a leading apostrophe keeps it text."""
    return (
        f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
    )


def _write_csv(path: Path, sheet: Sheet) -> None:
    inert = lru_cache(maxsize=None, typed=True)(_inert)  # Most values recur.
    # The byte order mark is what makes Excel read UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [[column.name for column in sheet.columns], *(map(inert, row) for row in sheet.rows)]
        )
