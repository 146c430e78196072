"""Writes sheets as an xlsx workbook: plain values under a bold, frozen row of names."""

from collections.abc import Sequence
from pathlib import Path

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from learning.progress import Progress
from sirl_desktop.exchange.sheets import Sheet

_COLUMN_WIDTH = 18  # characters


def write_workbook(path: Path, sheets: Sequence[Sheet], progress: Progress) -> None:
    # Rows wait beside the workbook, because the system's temporary folder is no place for answers.
    options = {"constant_memory": True, "tmpdir": path.parent, "nan_inf_to_errors": True}
    try:
        with xlsxwriter.Workbook(path, options) as book:
            bold = book.add_format({"bold": True})
            for done, sheet in enumerate(sheets):
                progress(done / len(sheets))
                page = book.add_worksheet(sheet.name)
                page.freeze_panes(1, 0)
                page.set_column(0, len(sheet.columns) - 1, _COLUMN_WIDTH)
                page.write_row(0, 0, [column.name for column in sheet.columns], bold)
                for number, row in enumerate(sheet.rows, 1):
                    for place, value in enumerate(row):
                        if isinstance(value, str):  # text is never a formula or a link
                            page.write_string(number, place, value)
                        elif value is not None:
                            page.write_number(number, place, value)
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, which is explained like any other
