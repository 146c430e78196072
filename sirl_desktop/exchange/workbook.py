"""Writes sheets as an xlsx workbook (ECMA-376): plain values under a bold, frozen row of names.

Spreadsheet libraries make an object of every cell, which took most of a large export's time. Here each
distinct value is turned into XML once. Nothing goes to temporary files, so no answer leaves the study.
"""

import math
import re
import zipfile
from collections.abc import Sequence
from functools import lru_cache
from numbers import Real
from pathlib import Path
from string import ascii_uppercase
from xml.sax.saxutils import escape, quoteattr

from learning.progress import Progress
from sirl_desktop.exchange.sheets import Sheet

# Excel refuses a workbook with more. The CSV files have no such limits.
_MOST_ROWS, _MOST_CHARACTERS = 1_048_576, 32_767
_COLUMN_WIDTH = 18  # characters
# A character that XML cannot hold is written as _xHHHH_, so an underscore that looks like one is too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONSHIPS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_FONT = '<sz val="11"/><name val="Calibri"/>'
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="2"><font>{_FONT}</font><font><b/>{_FONT}</font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
_BOLD = ' s="1"'  # the second of those `cellXfs`


def write_workbook(path: Path, sheets: Sequence[Sheet], progress: Progress) -> None:
    parts = {f"worksheets/sheet{number}.xml": "worksheet" for number in range(1, len(sheets) + 1)}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def write(name: str, xml: str) -> None:
            archive.writestr(name, f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{xml}')

        write(
            "[Content_Types].xml",
            _content_types({"workbook.xml": "sheet.main", "styles.xml": "styles"} | parts),
        )
        write("_rels/.rels", _relationships({"xl/workbook.xml": "officeDocument"}))
        write("xl/_rels/workbook.xml.rels", _relationships(parts | {"styles.xml": "styles"}))
        write("xl/workbook.xml", _list_of(sheets))
        write("xl/styles.xml", _STYLES)
        for done, (part, sheet) in enumerate(zip(parts, sheets, strict=True)):
            progress(done / len(sheets))
            write(f"xl/{part}", _worksheet(sheet))


def _content_types(parts: dict[str, str]) -> str:
    family = "application/vnd.openxmlformats"
    overrides = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{family}-officedocument.spreadsheetml.{kind}+xml"/>'
        for part, kind in parts.items()
    )
    return (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{family}-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>'
    )


def _relationships(parts: dict[str, str]) -> str:
    entries = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONSHIPS}/{kind}" Target="{part}"/>'
        for number, (part, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{entries}</Relationships>'


def _list_of(sheets: Sequence[Sheet]) -> str:
    entries = "".join(
        f'<sheet name={quoteattr(sheet.name)} sheetId="{number}" r:id="rId{number}"/>'
        for number, sheet in enumerate(sheets, 1)
    )
    return (
        f'<workbook {_MAIN} xmlns:r="{_RELATIONSHIPS}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{entries}</sheets></workbook>"
    )


def _worksheet(sheet: Sheet) -> str:
    letters = [first + second for first in ("", *ascii_uppercase) for second in ascii_uppercase]
    letters = letters[: len(sheet.columns)]
    cells = "".join(f'<c r="{letter}{{0}}"{{{place}}}' for place, letter in enumerate(letters, 1))
    row = f'<row r="{{0}}">{cells}</row>'.format
    cell = lru_cache(maxsize=None, typed=True)(_cell)
    header = row(1, *(_BOLD + cell(column.name) for column in sheet.columns))
    rows = sheet.rows[: _MOST_ROWS - 1]
    body = "".join([row(number, *map(cell, values)) for number, values in enumerate(rows, 2)])
    return (
        f'<worksheet {_MAIN}><dimension ref="A1:{letters[-1]}{len(rows) + 1}"/>'
        '<sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f'<cols><col min="1" max="{len(letters)}" width="{_COLUMN_WIDTH}" customWidth="1"/></cols>'
        f"<sheetData>{header}{body}</sheetData></worksheet>"
    )


def _cell(value: object) -> str:
    """What follows a cell's address. Text is never a formula or a link."""
    if value is None:
        return "/>"
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v></c>'
    if isinstance(value, Real) and math.isfinite(value):
        return f"><v>{value}</v></c>"
    text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value)[:_MOST_CHARACTERS])
    return f' t="inlineStr"><is><t xml:space="preserve">{escape(text)}</t></is></c>'
