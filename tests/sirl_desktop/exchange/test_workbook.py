import numpy as np
import openpyxl

from sirl_desktop.exchange.sheets import Column, Sheet
from sirl_desktop.exchange.workbook import write_workbook


def read_back(tmp_path, *sheets):
    write_workbook(tmp_path / "book.xlsx", sheets, lambda _: None)
    return openpyxl.load_workbook(tmp_path / "book.xlsx")


def test_values_keep_their_kind_and_text_is_never_a_formula(tmp_path):
    values = [1, 1.0, None, np.int64(7), -2.5e-9, "=1+1", " <a & {0}>\n", "größer 🙂", "12"]
    page = read_back(tmp_path, Sheet("a & b", [Column("value", "", lambda each: each)], values))["a & b"]
    assert [cell.value for cell in page["A"]] == ["value", *values]
    assert "".join(cell.data_type for cell in page["A"]) == "snnnnnssss"
    assert (page["A1"].font.b, page["A2"].font.b, page.freeze_panes) == (True, False, "A2")


def test_what_a_workbook_cannot_hold_does_not_spoil_it(tmp_path):
    columns = [Column(str(number), "", lambda each: each) for number in range(30)]
    book = read_back(
        tmp_path, Sheet("empty", columns, []), Sheet("odd", columns, ["a\x07", np.nan, "x" * 40_000])
    )
    assert book["empty"].max_row == 1
    assert [cell.value for cell in book["odd"]["AD"]] == ["29", "a_x0007_", "=#NUM!", "x" * 32_767]
