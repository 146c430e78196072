import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from learning.errors import SirlError
from sirl_desktop.exchange.answers.importer import import_answers
from sirl_desktop.exchange.export import export
from sirl_desktop.results.overview import read_overview
from sirl_desktop.study.administration import set_excluded
from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.screens import End, Page
from sirl_desktop.study.session.start import resume_session, start_session
from sirl_desktop.study.store.tables import layouts
from sirl_desktop.study.withdrawal import withdraw
from tests.sirl_desktop.importing.samples import write_csv

SCRIPT = """
scenario = [{ name = "high", text = "High", weights = { table_height = 1 } }]
phase = [
    { kind = "consent", text = "May we?" },
    { kind = "similarity", queries = 4, repeats = 1, catch = 1 },
    { kind = "preference", queries = 3, allow_tie = true },
    { kind = "questionnaire", question = [{ name = "why", kind = "text", text = "Why?" }] },
]
"""
TRIPLETS = [
    ["participant", "similar_a", "similar_b", "odd"],
    ["Ann", 1, 2, 3],
    ["Bo", 9, 8, 7],
    ["Ann", 6, 5, 4],
]


def answer(session, most=99, pane=1):
    while not isinstance(screen := session.screen, End) and most:
        if isinstance(screen, Page):
            session.proceed({"why": "=Because, “so”"})
        else:
            tie = screen.query.kind == "preference" and screen.query.position == 1
            session.answer(*(("tie",) if tie else ("choice", pane)))
            most -= 1
    return session


def contents(study):
    return {table.name: table.read(study.store) for table in layouts(study.store)}


@pytest.fixture
def pool(small_pool):
    return replace(
        small_pool,
        states=small_pool.states[: small_pool.starts[20]],
        starts=small_pool.starts[:21],
        source_ids=small_pool.source_ids[:20],
        features=small_pool.features[:20],
    )


@pytest.fixture
def here(make_study, pool):
    return make_study(SCRIPT, pool)


@pytest.fixture
def there(here, tmp_path):
    with Study(shutil.copytree(here.folder, tmp_path / "second workstation")) as copy:
        yield copy


@pytest.fixture
def carry(tmp_path):
    def run(source, target, **options):
        export(source.folder, tmp_path / "out")
        return "\n".join(import_answers(target.folder, tmp_path / "out", **options))

    return run


def test_every_table_and_column_arrives_once_even_those_added_later(here, there, carry):
    for study in (here, there):
        study.store.execute("ALTER TABLE queries ADD COLUMN gain REAL")
        study.store.execute(
            "CREATE TABLE drawings (query TEXT REFERENCES queries ON DELETE CASCADE, ink BLOB)"
        )
    answer(start_session(there, "Zoë"))
    answer(start_session(there, "P2"), 3).undo()
    set_excluded(there, "P2", "Asleep")
    there.store.execute("UPDATE queries SET gain = 0.1 + 0.2")
    there.store.execute("INSERT INTO drawings SELECT uuid, x'00ff' FROM queries")
    assert "Added 12 answers and 2 sessions" in carry(there, here)
    assert contents(here) == contents(there)
    assert "Nothing was added" in carry(there, here)
    assert contents(here) == contents(there)


def test_an_export_holds_one_kind_and_one_for_sharing_has_no_lossless_file(here, tmp_path):
    answer(start_session(here, "P1"))
    answer(start_session(here, "colleague", "pilot"))
    export(here.folder, tmp_path / "real")
    text = (tmp_path / "real/answers.json").read_text()
    assert "colleague" not in text
    assert len(json.loads(text)["tables"]["answers"]["rows"]) == 9
    with pytest.raises(SirlError, match="real sessions, not pilot"):
        import_answers(here.folder, tmp_path / "real", "pilot")
    export(here.folder, tmp_path / "shared", share=True)
    assert not (tmp_path / "shared/answers.json").exists()


def test_a_session_is_brought_up_to_date_but_two_versions_of_it_are_refused(here, there, carry):
    answer(start_session(there, "P1"), 3)
    carry(there, here)
    resumed = resume_session(there, "P1")
    answer(resumed, 1).undo()
    answer(resumed, pane=0)
    assert "Nothing was added" in carry(here, there)
    carry(there, here)
    assert contents(here) == contents(there)
    answer(start_session(there, "P2"), 3)
    carry(there, here)
    for study in (here, there):
        answer(resume_session(study, "P2"), 1)
    before = contents(here)
    with pytest.raises(SirlError, match="session of P2 was carried on both"):
        carry(there, here)
    assert contents(here) == before


def test_a_clashing_id_is_refused_until_it_gets_a_prefix(here, there, carry):
    answer(start_session(here, "p1"))
    for name in ("P0", "P1"):
        answer(start_session(there, name))
    before = contents(here)
    with pytest.raises(SirlError, match="already has a real session of p1"):
        carry(there, here)
    assert contents(here) == before
    carry(there, here, prefix="lab2-")
    set_excluded(here, "lab2-P0", "Asleep")
    assert "differs in the exclusion of P0" in carry(there, here)
    assert [each.participant for each in used_answers(here.store, "real").sessions] == ["lab2-P1", "p1"]


def test_a_different_pool_or_a_changed_file_is_refused(here, make_study, pool, carry, tmp_path):
    answer(start_session(here, "P1"))
    with pytest.raises(SirlError, match="different pool"):
        carry(here, make_study(SCRIPT, replace(pool, states=pool.states[::-1])))
    path = tmp_path / "out/answers.json"
    text = path.read_text()
    for changed, reason in [
        (text.replace("P1", "P9"), "edited or damaged"),
        (text[:-40], "cut short"),
        (text.replace('"version": 2', '"version": 3', 1), "newer release"),
    ]:
        path.write_text(changed)
        with pytest.raises(SirlError, match=reason):
            import_answers(here.folder, path)


def test_a_withdrawal_holds_in_both_directions(here, there, carry):
    for name in ("stays", "left-here", "left-there"):
        answer(start_session(there, name))
    carry(there, here)
    withdraw(here, "left-here")
    withdraw(there, "left-there")
    answer(start_session(here, "twin"))
    answer(start_session(there, "twin"))
    with pytest.raises(SirlError, match="twin"):
        carry(there, here)
    assert here.store.session_of("left-there")
    account = carry(there, here, prefix="x")
    assert "Erased 1" in account
    assert "Left out 1" in account
    assert len(here.store.withdrawn()) == 2
    assert not any(b"left-" in file.read_bytes() for file in here.folder.rglob("*.*"))


def test_exported_tables_give_the_same_answers_and_add_nothing_to_their_own_study(here, there, tmp_path):
    for name in ("=P1", "P2"):
        answer(start_session(here, name))
    export(here.folder, tmp_path / "out")
    for name in ("similarity.csv", "preference.csv", "study.xlsx"):
        added = import_answers(there.folder, tmp_path / "out" / name, "real")[0]
        assert ("Nothing" in added) == (name == "study.xlsx")
        assert "Nothing" in import_answers(here.folder, tmp_path / "out" / name, "real")[0]
    original, copy = (used_answers(study.store, "real") for study in (here, there))
    for array in ("triplets", "pairs", "ties"):
        assert np.array_equal(getattr(original, array), getattr(copy, array))
    assert [(each.participant, each.scenario) for each in copy.sessions] == [("=P1", "high"), ("P2", "high")]


def test_a_table_may_grow_but_not_change_and_brings_nobody_back(here, tmp_path):
    def run(rows, kind="pilot"):
        return import_answers(here.folder, write_csv(tmp_path / "t.csv", rows, delimiter=";"), kind)

    with pytest.raises(SirlError, match="--kind"):
        run(TRIPLETS, None)
    run([["Lab 2"], [], [name.upper() for name in TRIPLETS[0]], *TRIPLETS[1:3]])
    assert run(TRIPLETS) == ["Added 1 answer and 0 sessions."]
    assert used_answers(here.store, "pilot").triplets.tolist() == [[1, 2, 3], [6, 5, 4], [9, 8, 7]]
    with pytest.raises(SirlError, match="session of Bo, with other answers"):
        run([TRIPLETS[0], ["Cy", 1, 2, 3], ["bo", 9, 7, 8]])
    assert not here.store.session_of("Cy")
    withdraw(here, "Ann")
    assert "Left out 1" in run(TRIPLETS)[1]
    assert not here.store.session_of("Ann")


def test_catch_trials_and_names_in_a_table(here, tmp_path):
    names = here.pool.source_ids
    rows = [
        ["participant", "kind", "similar_a", "similar_b", "odd"],
        [0, "catch", names[3], names[3], names[5]],
    ]
    rows += [[0, "test", names[index], names[index + 1], names[19]] for index in range(18)] * 2
    import_answers(here.folder, write_csv(tmp_path / "t.csv", rows), "real", by_id=True)
    overview = read_overview(here, "real")
    assert overview.used.triplets[:2].tolist() == [[0, 1, 19], [1, 2, 19]]
    assert (overview.people[0].catches, overview.people[0].flags) == ((1, 1), [])


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([*TRIPLETS, ["Bo", 1, 2, 20]], "Row 5 of t.csv: odd is '20'.* 0 to 19"),
        ([*TRIPLETS, ["Bo", 1, 2, -1]], "odd is '-1'"),
        ([*TRIPLETS, ["Bo", 1, 2, 2]], "stands twice"),
        ([*TRIPLETS, ["", 1, 2, 3]], "participant is empty"),
        ([*TRIPLETS, ["a\x1bb", 1, 2, 3]], "printable"),
        ([["participant", "a", "b", "c"], *TRIPLETS[1:]], "needs the columns"),
        ([[*TRIPLETS[0], "session_kind"], [*TRIPLETS[1], "simulated"]], "never mixed"),
        ([["participant", "preferred", "other", "tie"], ["Bo", 1, 2, "maybe"]], "tie is 'maybe'"),
        (
            [[*TRIPLETS[0], "block"], [*TRIPLETS[1], "Practice"]],
            "block is 'Practice', and that column is not",
        ),
        ([[*TRIPLETS[0], "was_excluded"], [*TRIPLETS[1], 1]], "was_excluded is '1'"),
        ([[*TRIPLETS[0], "valid"], [*TRIPLETS[1], "FALSE"]], "valid is 'FALSE'"),
        ([*TRIPLETS, ["NA", 1, 2, 3]], "stands for a missing value"),
        ([[*TRIPLETS[0], "count"], [*TRIPLETS[1], 10**8]], "the limit is 1,000,000"),
    ],
)
def test_a_bad_table_adds_nothing(here, tmp_path, rows, reason):
    before = contents(here)
    with pytest.raises(SirlError, match=reason):
        import_answers(here.folder, write_csv(tmp_path / "t.csv", rows), "real")
    assert contents(here) == before


def test_a_chosen_query_stays_unscored_when_a_second_table_adds_to_its_session(here, tmp_path):
    pairs = [
        ["participant", "preferred", "other", "chosen_by"],
        ["Ann", 1, 2, "mutual-information"],
        ["Ann", 3, 4, "random"],
    ]
    for rows in (pairs, TRIPLETS):
        import_answers(here.folder, write_csv(tmp_path / "answers.csv", rows), "real")
    answers = used_answers(here.store, "real")
    assert (len(answers.triplets), answers.scorable("preference").tolist()) == (3, [False, True])


def test_indices_with_an_exponent_are_read_unless_digits_may_have_been_rounded_away(here, tmp_path):
    path, header = tmp_path / "answers.csv", "participant,preferred,other,tie"
    np.savetxt(path, [[7, 12, 0, 0], [7, 3, 10, 1]], delimiter=",", header=header)
    import_answers(here.folder, path, "real")
    answers = used_answers(here.store, "real")
    assert (answers.pairs.tolist(), answers.ties.tolist()) == ([[12, 0], [3, 10]], [False, True])
    for cell in ("1E+01", "1.25E+01"):
        with pytest.raises(SirlError, match=r"Row 2.*preferred is"):
            import_answers(here.folder, write_csv(path, [header.split(","), ["Bo", cell, 2, 0]]), "real")


@pytest.mark.parametrize("name", ["study.xlsx", "similarity.csv", "preference.csv", "alone.csv", "bare.csv"])
@pytest.mark.parametrize("answered", [3, 99])
def test_the_studys_own_earlier_tables_do_not_revive_someone(here, tmp_path, name, answered):
    answer(start_session(here, "Stays"))
    session = answer(start_session(here, "Quokka"), answered)
    export(here.folder, out := tmp_path / "out")
    answer(session)
    withdraw(here, "Quokka")
    lines = (out / "similarity.csv").read_text(encoding="utf-8-sig").splitlines()
    (tmp_path / "alone.csv").write_text("\n".join(lines))
    write_csv(tmp_path / "bare.csv", [line.split(",")[:5] for line in (lines[0], *reversed(lines[1:]))])
    path = out / name if (out / name).exists() else tmp_path / name
    if (name, answered) == ("alone.csv", 3):
        with pytest.raises(SirlError, match="cannot show whether Quokka did"):
            import_answers(here.folder, path, "real")
    elif (name, answered) == ("bare.csv", 3):  # only an edited part of their answers gets by, with a warning
        assert "check that none is in it" in import_answers(here.folder, path, "real")[-1]
        return
    else:
        assert import_answers(here.folder, path, "real")[0].startswith("Nothing was added")
    assert [each.participant for each in here.store.sessions()] == ["Stays"]


def test_a_workbook_still_brings_new_people_after_a_withdrawal(here, there, carry, tmp_path):
    answer(start_session(there, "Quokka"))
    carry(there, here)
    answer(start_session(there, "New"))
    export(there.folder, tmp_path / "out")
    withdraw(here, "Quokka")
    assert "Left out 1" in import_answers(here.folder, tmp_path / "out/study.xlsx", "real")[1]
    assert [each.participant for each in here.store.sessions()] == ["New"]


def test_what_stays_of_someone_from_a_table_does_not_follow_from_their_id(here, there, tmp_path):
    pairs = write_csv(tmp_path / "pairs.csv", [["participant", "preferred", "other"], ["Ann", 1, 2]])
    traces = []
    for study, odd in ((here, 3), (there, 4)):
        import_answers(study.folder, write_csv(tmp_path / "t.csv", [TRIPLETS[0], ["Ann", 1, 2, odd]]), "real")
        if study is here:
            import_answers(study.folder, pairs, "real")
        withdraw(study, "Ann")
        traces.append({line for path in study.folder.glob("*.txt") for line in path.read_text().split()})
    assert (len(traces[0]), traces[0] & traces[1]) == (2, set())
    assert "Left out 1" in import_answers(here.folder, pairs, "real")[1]


@pytest.mark.parametrize(
    "names",
    [list(map(str, range(1, 21))), sorted(map(str, range(20))), sorted(f"demo_{each}" for each in range(20))],
)
def test_numbers_that_could_be_names_or_indices_are_asked_about(make_study, pool, tmp_path, names):
    study = make_study(SCRIPT, replace(pool, source_ids=tuple(names)))
    path = write_csv(tmp_path / "t.csv", TRIPLETS[:2])
    with pytest.raises(SirlError, match=r"could be the trajectory named .*--source-ids.*--indices"):
        import_answers(study.folder, path, "real")
    import_answers(study.folder, path, "real", by_id=True)
    import_answers(study.folder, path, "pilot", "x", by_id=False)
    [named] = used_answers(study.store, "real").triplets
    assert [names[each].removeprefix("demo_") for each in named] == ["1", "2", "3"]
    assert used_answers(study.store, "pilot").triplets.tolist() == [[1, 2, 3]]
    export(study.folder, tmp_path / "out")  # an export's tables are known to hold indices
    assert "Nothing was added" in import_answers(study.folder, tmp_path / "out/study.xlsx", "real")[0]


def test_a_table_as_r_and_people_write_it(make_study, pool, tmp_path):
    study = make_study(SCRIPT, replace(pool, source_ids=tuple(f"run {each}" for each in range(20))))
    header = "Participant Preferred Other Tied Practice Condition Scenario role response_seconds browser"
    rows = [
        header.split(),
        ["Ann Lee", "run 1", "run\u00a02", "TRUE", "FALSE", "Aided", "HIGH", "NA", "", "Firefox"],
        ["ann\u00a0lee", "run 3", "run 4", "NA", "FALSE", "aided ", "NA", "NA", "1.5", "Firefox"],
        ["Ann Lee", "run 5", "run 6", "FALSE", "NA", "NA", "high", "main", "2.5", "Firefox"],
        ["Ann Lee", "run 7", "run 8", "FALSE", "TRUE", "None", "high", "NA", "2.5", "Firefox"],
    ]
    account = import_answers(study.folder, write_csv(tmp_path / "t.csv", rows), "real", by_id=True)
    assert account == ["Added 4 answers and 1 session.", "These columns of t.csv were not read: browser."]
    used = used_answers(study.store, "real")
    assert (used.pairs.tolist(), used.ties.tolist()) == ([[1, 2], [3, 4], [5, 6]], [True, False, False])
    assert [each.query.condition for each in used.entries] == ["Aided", "Aided", None]
    assert [each.answer.response_seconds for each in used.entries] == [None, 1.5, 2.5]
    assert (used.sessions[0].scenario, study.store.conditions()) == ("high", ["Aided", "None"])


@pytest.mark.parametrize(
    "rows",
    [
        [
            ["left", "middle", "right", "odd_left", "odd_middle", "odd_right"],
            [1, 2, 3, 2, 0, 1],
            [4, 2, 5, 0, 1, 0],
        ],
        [["similar_a", "similar_b", "odd", "count"], [2, 3, 1, 2], [1, 2, 3, 1], [4, 5, 2, 1]],
    ],
)
def test_counts_of_votes_are_imported_with_each_query_in_one_session(here, tmp_path, rows):
    path = write_csv(tmp_path / "votes.csv", rows)
    assert "These are not people" in import_answers(here.folder, path, "real")[1]
    used = used_answers(here.store, "real")
    assert sorted(used.triplets.tolist()) == [[1, 2, 3], [2, 3, 1], [2, 3, 1], [4, 5, 2]]
    assert len({each.session.uuid for each in used.entries if 1 in each.ordered}) == 1
    assert "Nothing was added" in import_answers(here.folder, path, "real")[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("salmon.csv", "puid,head,left,right,winner,loser\np0,1,2,3,2,3\n"),
        ("next.csv", "Participant ID,Center,Left,Right,Answer,Alg Label\np0,a.png,b.png,c.png,b.png,Test\n"),
        ("salmon.json", '[{"head": 1, "left": 2, "right": 3, "winner": 2, "puid": "p0"}]'),
        ("next.json", '{"participant_responses": {"p0": [{"target_indices": [], "target_winner": 2}]}}'),
    ],
)
def test_anchored_triplets_are_refused_as_a_different_question(here, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(SirlError, match=r"anchored triplets.*different question"):
        import_answers(here.folder, tmp_path / name, "real")
