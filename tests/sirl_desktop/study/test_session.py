import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from learning.errors import SirlError
from sirl_desktop.study.answers import read_log, used_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.screens import End, Trial
from sirl_desktop.study.session.start import resume_session, start_session
from sirl_desktop.study.store.records import Event, Query, Response, SessionRecord

CONSENT = '[[phase]]\nkind = "consent"\ntext = "May we?"\n'
THREE = '[[phase]]\nkind = "similarity"\nqueries = 3\n'


def test_a_query_is_stored_before_it_is_shown_and_an_answer_before_the_next(make_study):
    study = make_study(THREE)
    session = start_session(study, "P1")
    with Study(study.folder) as elsewhere:
        assert elsewhere.store.select(Query) == [session.screen.query]
        a, b, c = session.screen.query.shown
        session.answer("choice", 0)
        assert used_answers(elsewhere.store, "real").triplets.tolist() == [[b, c, a]]
        assert elsewhere.store.select(Query)[1] == session.screen.query


def test_response_time_runs_from_the_first_frame_and_skips_breaks(make_study):
    study, now = make_study(THREE + "break_every = 1"), [100.0]
    session = start_session(study, "P1", clock=lambda: now[0])
    for _ in range(2):
        for seconds, action in (
            (50, session.stopwatch.start),
            (2, session.stopwatch.pause),
            (30, session.stopwatch.start),
        ):
            now[0] += seconds
            action()
        now[0] += 1
        session.count("replays")
        session.answer("choice", 0)
        assert session.screen.title == "Time for a break?"
        now[0] += 600
        session.proceed()
    assert [(each.answer.response_seconds, each.answer.replays) for each in read_log(study.store)] == [
        (3, 1),
        (3, 1),
    ]


def test_practice_undone_skipped_and_check_answers_stay_out_of_results(make_study):
    study = make_study(THREE + "practice = true\n" + THREE + "allow_skip = true\nrepeats = 1\ncatch = 1")
    session = start_session(study, "P1")
    for _ in range(3):
        session.answer("choice", 0)
    assert not session.screen.can_undo
    first = session.screen.query
    session.answer("choice", 1)
    session.undo()
    assert (session.screen.query, session.screen.can_undo) == (first, False)
    skipped = False
    while isinstance(session.screen, Trial):
        skip = not skipped and session.screen.query.role == "main"
        skipped |= skip
        session.answer(*(("skip",) if skip else ("choice", 2)))
    assert len(read_log(study.store)) == 9
    used = used_answers(study.store, "real").entries
    assert [(each.query.phase, each.query.role, each.answer.pane) for each in used] == [(1, "main", 2)] * 2


@pytest.mark.parametrize("answer", [("tie",), ("skip",), ("choice", 3), ("choice",)])
def test_an_answer_that_is_not_offered_is_refused(make_study, answer):
    with pytest.raises(SirlError, match="cannot be answered"):
        start_session(make_study(THREE), "P1").answer(*answer)


def test_consent_is_recorded_with_its_text(make_study):
    study = make_study(CONSENT + THREE)
    start_session(study, "P1").proceed()
    assert [each.text for each in study.store.events(kind="consented")] == ["May we?"]


@pytest.mark.parametrize("way_out", ["decline", "leave"])
def test_without_consent_nothing_personal_is_stored(make_study, way_out):
    study = make_study('[[phase]]\nkind = "instructions"\ntext = "Hello"\n' + CONSENT + THREE)
    session = start_session(study, "Reluctant-77")
    session.proceed()
    session.set_focus(False)
    getattr(session, way_out)()
    assert isinstance(session.screen, End)
    assert b"reluctant" not in study.store.path.read_bytes().lower()
    assert study.store.select(Event) == []


def test_a_required_question_must_be_answered(make_study):
    study = make_study(
        '[[phase]]\nkind = "questionnaire"\n'
        'question = [{ name = "why", kind = "text", text = "?", required = true }]'
    )
    session = start_session(study, "P1")
    with pytest.raises(SirlError, match="why"):
        session.proceed({"why": "  "})
    session.proceed({"why": "'); DROP TABLE answers; --"})
    assert [each.value for each in study.store.select(Response)] == ["'); DROP TABLE answers; --"]


@pytest.mark.parametrize("again", ["zoé 1", "  ZOÉ 1 ", "Zoe\u0301  1"])
def test_a_used_id_never_starts_a_second_session(make_study, again):
    study = make_study(THREE)
    first = start_session(study, "Zoé 1")
    with pytest.raises(SirlError, match="already has a session"):
        start_session(study, again, "pilot")
    assert resume_session(study, again).record == first.record


def test_resuming_shows_the_instructions_then_the_same_query_under_the_old_script(make_study):
    study = make_study('[[phase]]\nkind = "instructions"\ntext = "Pick two."\n' + THREE)
    session = start_session(study, "P1")
    session.proceed()
    session.answer("choice", 0)
    waiting = session.screen.query
    study.script_path.write_text('seed = 5\n[[phase]]\nkind = "preference"\nqueries = 9')
    resumed = resume_session(study, "P1")
    assert resumed.screen.text == "Pick two."
    resumed.proceed()
    assert (resumed.screen.query, resumed.screen.total) == (waiting, 3)


def test_two_windows_on_one_session_cannot_answer_twice(make_study):
    study = make_study(THREE)
    first = start_session(study, "P1")
    with Study(study.folder) as again:
        second = resume_session(again, "P1")
        second.proceed()
        first.answer("choice", 0)
        second.answer("choice", 1)
    assert "another window" in second.screen.detail
    assert [each.answer.pane for each in read_log(study.store)] == [0]


def test_the_least_filled_scenario_counts_only_included_sessions_of_the_same_kind(make_study):
    scenarios = "".join(f'[[scenario]]\nname = "s{number}"\ntext = "t"\n' for number in range(4))
    study = make_study(scenarios + THREE)
    for number in range(4):
        start_session(study, f"pilot {number}", "pilot")
        start_session(study, f"P{number}")
    real = study.store.sessions("real")
    assert Counter(each.scenario for each in real) == dict.fromkeys(["s0", "s1", "s2", "s3"], 1)
    study.store.update(SessionRecord, real[2].uuid, excluded="asleep")
    assert start_session(study, "P9").record.scenario == real[2].scenario


def test_a_demo_session_is_always_a_pilot(make_study):
    assert start_session(make_study("pilot_only = true\n" + THREE), "P1", "real").record.kind == "pilot"


def test_a_store_that_is_lost_damaged_or_newer_is_named(make_study):
    study = make_study(THREE)
    path, good = study.store.path, study.store.path.read_bytes()
    study.close()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    for damage, message in (
        (lambda: None, "newer release"),
        (lambda: path.write_bytes(good[:5000]), "damaged"),
        (lambda: path.write_bytes(b""), "damaged"),
        (path.unlink, "missing. `sirl restore`"),
    ):
        damage()
        with pytest.raises(SirlError, match=message):
            Study(study.folder)
    assert not path.exists()


def test_another_pool_is_refused(make_study):
    study = make_study(THREE)
    path = study.folder / "pool" / "trajectories.safetensors"
    path.write_bytes(path.read_bytes()[:-4] + b"\0\0\0\0")
    with pytest.raises(SirlError, match="not the one that this study was made with"):
        study.check()
