from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pytest

from tests.sirl_desktop.importing.samples import (
    JOINTS,
    assert_is_the_sample,
    long_rows,
    motions,
    times,
    write_csv,
)


def german(rows):
    return [[str(cell).replace(".", ",") for cell in row] for row in rows]


HEADER, *BODY = long_rows()
SAVED_AS = {
    "clean": ([HEADER, *BODY], ","),
    "semicolons and decimal commas": (german([HEADER, *BODY]), ";"),
    "quoted decimal commas": (german([HEADER, *BODY]), ","),
    "tabs": ([HEADER, *BODY], "\t"),
    "BOM and letter case": ([["\ufeffEpisode", " TIME ", "Turn", "LIFT", "Bend", "Reward"], *BODY], ","),
    "title and empty rows": (
        [["Crane, day 2"], ["Rate", 20], [], HEADER, [""] * 6, *BODY[:7], [], *BODY[7:]],
        ",",
    ),
    "padded title": ([["Crane", *[""] * 5], HEADER, *BODY], ","),
    "row of units": ([HEADER, ["", "s", "rad", "rad", "rad", ""], *BODY], ","),
    "row of units with dashes": ([HEADER, ["-", "s", "rad", "-", "-", "-"], *BODY], ","),
    "tabs under a commented header": ([["#episode", *(f" {name}" for name in HEADER[1:])], *BODY], "\t"),
    "columns reversed": ([row[::-1] for row in (HEADER, *BODY)], ","),
    "pandas index": ([["", *HEADER], *([index, *row] for index, row in enumerate(BODY))], ","),
    "joined files": ([HEADER, *BODY[:5], HEADER, *BODY[5:]], ","),
    "interleaved": ([HEADER, *sorted(BODY, key=lambda row: row[1])], ","),
    "a row logged twice": ([HEADER, *BODY[:3], *BODY[2:]], ","),
    "a column of words": ([[*HEADER, "note"], *([*row, "fine"] for row in BODY)], ","),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it_gives_the_same_study(imported, tmp_path, form):
    rows, separator = SAVED_AS[form]
    pool = imported(write_csv(tmp_path / "runs.csv", rows, delimiter=separator))
    assert_is_the_sample(pool)
    assert pool.recorded_names == JOINTS
    assert pool.source_ids == ("run 0", "run 1", "run 2", "run 3")


def test_files_are_matched_by_column_name_and_sorted_by_number(imported, refused, tmp_path):
    for number, motion in zip((1, 2, 10, 11), motions(), strict=True):
        rows = [["time", *JOINTS], *np.column_stack([times(len(motion)) + number, motion]).tolist()]
        write_csv(tmp_path / "runs" / f"run{number}.csv", [row[:: -1 if number % 2 else 1] for row in rows])
    (tmp_path / "runs" / "README.txt").write_text("Recorded on Monday.")
    pool = imported(tmp_path / "runs")
    assert_is_the_sample(pool)
    assert pool.source_ids == ("run1", "run2", "run10", "run11")
    write_csv(tmp_path / "runs" / "run12.csv", [["time", "turn", "lift"], [0, 0, 0.5]])
    assert "run12.csv has no column bend" in refused(tmp_path / "runs")


def test_a_workbook_may_have_a_sheet_for_each_trajectory(imported, tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    for row in (["setting", "value"], ["speed", 3]):
        book.active.append(row)
    for index, motion in enumerate(motions()):
        sheet = book.create_sheet(f"Run {index}")
        for row in (["Crane"], [], ["Time (ms)", *(f"{joint} [deg]" for joint in JOINTS)]):
            sheet.append(row)
        for row in np.column_stack([1000 * times(len(motion)), np.degrees(motion)]).tolist():
            sheet.append(row)
    book.save(tmp_path / "runs.xlsx")
    pool = imported(tmp_path / "runs.xlsx")
    assert_is_the_sample(pool)
    assert pool.source_ids[0] == "Run 0"
    assert "Left out runs.xlsx, sheet Notes" in imported.account


def test_times_may_be_dates(imported, tmp_path):
    noon = datetime(2025, 3, 1, 12)
    rows = [HEADER, *([row[0], (noon + timedelta(seconds=row[1])).isoformat(), *row[2:]] for row in BODY)]
    assert_is_the_sample(imported(write_csv(tmp_path / "runs.csv", rows)))


def test_a_step_column_orders_the_rows(imported, tmp_path):
    rows = [
        [index, step, *row] for index, each in enumerate(motions()) for step, row in [*enumerate(each)][::-1]
    ]
    pool = imported(write_csv(tmp_path / "runs.csv", [["trajectory", "step", *JOINTS], *rows]))
    assert_is_the_sample(pool, timed=False)


def test_numpy_text_has_numbered_columns(imported, tmp_path):
    np.savetxt(tmp_path / "runs.txt", [[row[-1], *row[1:-1]] for row in BODY])
    assert_is_the_sample(imported(tmp_path / "runs.txt", episode="0", time="1", joints="2:5"))


@pytest.mark.parametrize(
    ("cell", "said"), [("", "is empty"), ("NaN", "'NaN'"), ("inf", "'inf'"), ("#N/A", "'#N/A'")]
)
def test_a_bad_value_is_named_by_trajectory_step_and_column(refused, tmp_path, cell, said):
    rows = long_rows()
    rows[8][3] = cell
    message = refused(write_csv(tmp_path / "runs.csv", rows))
    assert "Trajectory run 1, step 2, column lift" in message
    assert "row 9 of runs.csv" in message
    assert said in message


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "no rows of data"),
        ([HEADER], "no rows of data"),
        ([[*HEADER[:-1], "Lift"], *BODY], "two columns named 'lift'"),
        ([HEADER, *BODY, ["Total", 1, 2, 3, 4, 5]], "labelled Total"),
        ([HEADER, *BODY, ["", *BODY[-1][1:]]], "Row 28 of runs.csv has no episode"),
        ([HEADER, *BODY, [*BODY[-1], 5]], "7 cells under 6"),
        ([row[1:] for row in (HEADER, *BODY)], "step 5: the time goes from 0.75 to 0"),
        (
            [[row[0], *row[2:]] for row in (HEADER, *BODY, BODY[0])],
            "rows of run 0 in runs.csv are not all together",
        ),
        ([[*HEADER[:-1], "trial"], *BODY], "Which column holds the episode: episode, trial"),
        ([HEADER, *BODY[:13]], "needs 3 trajectories"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(refused, tmp_path, rows, cause):
    assert cause in refused(write_csv(tmp_path / "runs.csv", rows))


def test_other_encodings_and_false_workbooks_are_explained(refused, tmp_path):
    (tmp_path / "runs.csv").write_text("episode,größe\n1,2\n", encoding="utf-16")
    assert "not UTF-8" in refused(tmp_path / "runs.csv")
    assert "not an xlsx workbook" in refused((tmp_path / "runs.csv").rename(tmp_path / "runs.xlsx"))
