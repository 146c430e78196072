"""A table of true features reaches the right trajectories, or is refused."""

import pytest

from learning.errors import SirlError
from sirl_desktop.exchange.trajectories.feature_table import read_features
from tests.sirl_desktop.importing.samples import write_csv

SHUFFLED, NUMBERED = (3, 0, 4, 2, 1), ["0", "1", "2", "3", "4"]


def features(tmp_path, header, row, ids=NUMBERED):
    """Trajectory n has an effort of 2.5 n squared."""
    rows = [[*header, "effort"], *([*row(place, n), 2.5 * n * n] for place, n in enumerate(SHUFFLED))]
    table = read_features(write_csv(tmp_path / "f.csv", rows))
    return dict(zip(table.cells, (16 * table.of(ids)).T.tolist(), strict=True))


RIGHT = {"effort": [0, 1, 4, 9, 16]}


@pytest.mark.parametrize("name", ["", "idx", "clip", "Clip ID", "Unnamed: 0", "#", "No.", "stimulus", "traj"])
def test_labels_under_any_usual_heading_match_the_rows_and_are_no_feature(tmp_path, name):
    assert features(tmp_path, [name], lambda place, n: [n]) == RIGHT
    assert features(tmp_path, [name], lambda place, n: [f"{n}.0"]) == RIGHT


def test_labels_outrank_a_count_of_the_rows(tmp_path):
    assert features(tmp_path, ["", "index", "clip"], lambda place, n: [place, place, n]) == RIGHT
    names = [f"walk {n}" for n in range(5)]
    assert features(tmp_path, ["", "gait"], lambda place, n: [place, f"Walk {n}"], names) == RIGHT


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        (["which"], lambda place, n: [n], "column which looks like"),
        (["which"], lambda place, n: [n + 1], "column which looks like"),
        (["which"], lambda place, n: [f"walk_{n}"], "column which looks like"),
        (["", "which"], lambda place, n: [place, n], "column which looks like"),
        (["clip", "video"], lambda place, n: [place, n], "clip and video could both"),
        (["", "clip"], lambda place, n: [place, n + 1], "no row for trajectory 0"),
        ([""], lambda place, n: [n + 1], "no row for trajectory 0"),
    ],
)
def test_labels_that_are_in_doubt_are_never_matched_by_row(tmp_path, header, row, cause):
    with pytest.raises(SirlError, match=cause):
        features(tmp_path, header, row)


def test_a_ranking_is_a_feature_beside_a_column_of_labels(tmp_path):
    found = features(tmp_path, ["trajectory", "rank"], lambda place, n: [n, 4 - n])
    assert found == RIGHT | {"rank": [16, 12, 8, 4, 0]}
