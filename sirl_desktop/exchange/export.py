"""Writes a study's answers as CSV, xlsx and a lossless file, and its arrays as npz."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter

from learning.encoders import ENCODERS
from learning.errors import SirlError
from sirl_desktop.disk.atomic import filling
from sirl_desktop.exchange.answers.lossless import LOSSLESS_NAME, lossless_text
from sirl_desktop.exchange.sheets import Sheet, build_sheets, participant_names
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.results.cache import read_embeddings
from sirl_desktop.results.overview import Overview, read_overview
from sirl_desktop.results.request import Selection
from sirl_desktop.study.answers import AnswerSet, elsewhere
from sirl_desktop.study.folder import Study, is_vacant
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
    if share and target.is_dir() and not is_vacant(target):
        raise SirlError(
            f"{target} is not empty. Export for sharing to a new folder, so that nothing private is in it."
        )
    _refuse_another_kind(target / "sessions.csv", kind)
    with Study(folder) as study:
        with study.store.transaction(write=False):
            overview = read_overview(study, kind)
            if not overview.people:
                raise SirlError(elsewhere(study.store, kind))
            sheets = build_sheets(study.store, overview, share)
            lossless = None if share else lossless_text(study.store, kind)
        with filling(target) as scratch, ThreadPoolExecutor(1) as beside:
            written, arrays = [], beside.submit(_write_arrays, scratch, study, overview, share)
            if lossless:
                written.append(scratch / LOSSLESS_NAME)
                written[-1].write_text(lossless, encoding="utf-8")
            for sheet in sheets:
                written.append(scratch / f"{sheet.name}.csv")
                _write_csv(written[-1], sheet)
            written.append(scratch / "study.xlsx")
            _write_workbook(written[-1], sheets, report)
            report(Progress(0.9, "Writing the arrays"))
            written += arrays.result()
    return [target / path.name for path in written]


def _refuse_another_kind(earlier: Path, kind: SessionKind) -> None:
    if earlier.is_file():
        with earlier.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            found = next(csv.DictReader(file), {}).get("session_kind", kind)
        if found != kind:
            raise SirlError(f"{earlier.parent} holds an export of {found} sessions. Choose another folder.")


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula; a leading apostrophe keeps it text."""
    return (
        f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
    )


def _write_csv(path: Path, sheet: Sheet) -> None:
    # The byte order mark is what makes Excel read UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [[column.name for column in sheet.columns], *(map(_inert, row) for row in sheet.rows)]
        )


def _write_workbook(path: Path, sheets: list[Sheet], report: Report) -> None:
    content = io.BytesIO()
    # In memory, because the library's temporary files would leave answers outside the study.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for done, sheet in enumerate(sheets):
            report(Progress(0.1 + 0.6 * done / len(sheets), "Writing the workbook"))
            page = book.add_worksheet(sheet.name)
            # Text is never a formula or a link.
            page.add_write_handler(str, lambda page, *cell: page.write_string(*cell))
            page.freeze_panes(1, 0)
            page.set_column(0, len(sheet.columns) - 1, 18)
            page.write_row(0, 0, [column.name for column in sheet.columns], bold)
            for number, row in enumerate(sheet.rows, 1):
                page.write_row(number, 0, row)
    path.write_bytes(content.getvalue())


def _write_arrays(folder: Path, study: Study, overview: Overview, share: bool) -> list[Path]:
    files = {folder / f"{name}.npz": arrays for name, arrays in _arrays(study, overview, share).items()}
    for path, arrays in files.items():
        np.savez(path, allow_pickle=False, **arrays)
    return list(files)


def _arrays(study: Study, overview: Overview, share: bool) -> dict[str, dict[str, Any]]:
    pool, names, used = study.pool, participant_names(overview, share), overview.used
    if share:
        used = AnswerSet(sorted(used.entries, key=lambda entry: names[entry.session.uuid]))
    who = np.array([names[session.uuid] for session in used.sessions], str)
    stimuli: dict[str, Any] = {"channel_names": pool.channel_names, "source_ids": pool.source_ids}
    if isinstance(pool.trajectories, list):
        stimuli |= {
            "states": np.concatenate(pool.trajectories),
            "starts": pool.starts,
            "times": pool.row_times,
        }
    else:
        stimuli |= {"trajectories": pool.trajectories, "times": pool.times}
    if pool.features is not None:
        stimuli |= {"features": pool.features, "feature_names": pool.feature_names}
    stored = {method: read_embeddings(study, Selection(kind=overview.kind), method) for method in ENCODERS}
    return {
        "answers": {
            "triplets": used.triplets,
            "triplet_participants": who[used.people("similarity")],
            "pairs": used.pairs,
            "ties": used.ties,
            "pair_participants": who[used.people("preference")],
        },
        "pool": {name: array for name, array in stimuli.items() if array is not None},
        # Stale ones stay behind: they would not match the answers beside them.
        "embeddings": {
            method: each[0] for method, each in stored.items() if each and each[1].answers == used.fingerprint
        },
    }
