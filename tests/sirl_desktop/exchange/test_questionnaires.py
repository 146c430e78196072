"""Scores, means and Cronbach's α, against values worked by hand."""

import csv

import numpy as np
import pytest

from sirl_desktop.exchange.export import export
from sirl_desktop.exchange.questionnaires import (
    cronbach_alpha,
    questionnaire_tables,
    subscale_scores,
    summaries,
)
from sirl_desktop.exchange.report import write_report
from sirl_desktop.study.administration import set_excluded
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.store.records import SessionRecord

TRUST = """
[[phase]]
kind = "questionnaire"
title = "Robot"

[[phase.question]]
name = "grid"
kind = "likert"
text = "It was"
points = 5
low = "No"
high = "Yes"
subscale = "All"
items = [
    { name = "a", text = "steady", subscale = "Trust" },
    { name = "b", text = "scary", subscale = "Trust", reverse = true },
    { name = "c", text = "quick" },
]
"""
# With b reversed, Trust has the rows (1, 2), (2, 1), (3, 4) and (4, 3). Each item's variance is 5/3, and that
# of the totals 3, 3, 7, 7 is 16/3. So α = 2 (1 − 10/16) = 0.75, and the scores have mean 2.5 and SD √(4/3).
REPLIES = {"P1": "145", "P2": "255", "P3": "325", "P4": "435", "gap": "5 5", "asleep": "515"}


def take(study, participant, *pages):
    session = start_session(study, participant)
    for page in pages:
        session.proceed(dict(zip("abc", page, strict=True)))
    return session


def tables(study):
    return {
        each.title: each.rows for each in questionnaire_tables(study.store, study.store.select(SessionRecord))
    }


@pytest.fixture
def study(make_study):
    study = make_study(TRUST)
    for participant, replies in REPLIES.items():
        take(study, participant, replies)
    set_excluded(study, "asleep", "Asleep")
    return study


def test_scores_reverse_items_and_leave_out_gaps_and_excluded_people(study):
    found = tables(study)
    total, trust = found["Questionnaire scores"]
    # With 3 and 3 degrees of freedom, the tables of F give 15.44 at 97.5%.
    assert trust == ["Robot (phase 1)", "Trust", "2", "1 to 5", "4", "2.50", "1.15", "0.75 [-2.86, 0.98]"]
    assert total[1:6] == ["All", "3", "1 to 5", "4", "3.33"]
    assert found["Robot (phase 1)"][1] == [
        "It was scary (1 No to 5 Yes; reversed in scores)",
        "4",
        "3.50",
        "1.29",
        "2 (1), 3 (1), 4 (1), 5 (1)",
    ]


def exported(study, folder, name):
    export(study.folder, folder)
    with (folder / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_export_has_each_reply_each_score_and_alpha(study, tmp_path):
    reply = exported(study, tmp_path / "a", "questionnaire")[1]
    assert [reply[key] for key in ("question", "question_text", "value", "scored")] == [
        "b",
        "It was scary",
        "4",
        "2",
    ]
    scores = [each for each in exported(study, tmp_path / "b", "scores") if each["subscale"] == "Trust"]
    assert {each["participant"]: (each["mean"], each["sum"], each["used"]) for each in scores} == {
        "P1": ("1.5", "3", "1"),
        "P2": ("1.5", "3", "1"),
        "P3": ("3.5", "7", "1"),
        "P4": ("3.5", "7", "1"),
        "gap": ("", "", "0"),
        "asleep": ("5.0", "10", "0"),
    }
    trust = exported(study, tmp_path / "c", "subscales")[1]
    assert [float(trust[key]) for key in ("participants", "mean", "alpha")] == pytest.approx([4, 2.5, 0.75])


def test_the_export_has_negative_ratings_as_numbers_and_each_answers_speed(make_study, tmp_path):
    study = make_study(
        TRUST.replace("points = 5", "minimum = -3") + '[[phase]]\nkind = "similarity"\nqueries = 3'
    )
    session = take(study, "P1", ["-2", "0", ""])
    session.stopwatch.start()
    session.set_speed(0.5)
    session.answer("choice", 0)
    session.stopwatch.start()
    session.answer("choice", 0)
    session.answer("choice", 0)  # never drawn
    assert [each["value"] for each in exported(study, tmp_path / "a", "questionnaire")] == ["-2", "0"]
    assert [each["playback_speed"] for each in exported(study, tmp_path / "b", "log")] == ["0.5", "1.0", ""]


def test_the_report_shows_the_scores(make_study, tmp_path):
    study = make_study(TRUST + '[[phase]]\nkind = "similarity"\nqueries = 10')
    for participant in ("P1", "P2", "P3", "P4"):
        session = take(study, participant, REPLIES[participant])
        for number in range(10):
            session.answer("choice", number % 3)
    write_report(study.folder, tmp_path / "report.html")
    assert "<td>0.75 [-2.86, 0.98]</td>" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_an_edit_never_rescores_or_joins_earlier_replies(study):
    before = tables(study)["Questionnaire scores"]
    study.script_path.write_text(TRUST.replace(", reverse = true", ""), encoding="utf-8")
    take(study, "later", "155")
    after = tables(study)["Questionnaire scores"]
    assert after[:2] == before
    assert after[3][:6] == ["Robot (phase 1), version 2", "Trust", "2", "1 to 5", "1", "3.00"]


def test_before_and_after_stay_apart_and_are_pooled_across_an_added_phase(make_study):
    study = make_study(TRUST * 2)
    take(study, "P1", "151", "511")
    study.script_path.write_text('[[phase]]\nkind = "break"\n' + TRUST * 2, encoding="utf-8")
    take(study, "P2", "   ", "241", "421")
    found = summaries(subscale_scores(study.store, study.store.select(SessionRecord)))
    assert [(each.participants, each.mean) for each in found if each.subscale == "Trust"] == [
        (2, 1.5),
        (2, 4.5),
    ]


def test_a_between_design_has_a_mean_for_each_condition(make_study):
    study = make_study('condition = [{ name = "Slow" }, { name = "Fast" }]\n' + TRUST)
    for participant in ("P1", "P2"):
        session = start_session(study, participant)
        session.proceed({"a": "5", "b": "1"} if "Slow" in session.record.conditions else {"a": "1", "b": "3"})
    found = summaries(subscale_scores(study.store, study.store.select(SessionRecord)))
    assert {each.condition: each.mean for each in found if each.subscale == "Trust"} == {
        "": 3.5,
        "Fast": 2,
        "Slow": 5,
    }


@pytest.mark.parametrize("rows", [[[1, 2], [2, 3]], [[1], [2], [3]], [[1, 3], [2, 2], [3, 1]]])
def test_there_is_no_alpha_for_two_people_one_item_or_equal_totals(rows):
    assert cronbach_alpha(rows) is None


def test_guessers_seldom_get_an_interval_above_zero():
    guesses = np.random.default_rng(0).integers(1, 8, size=(400, 12, 4)).tolist()
    assert 0.005 < np.mean([cronbach_alpha(rows).low > 0 for rows in guesses]) < 0.05
