import shutil

import pytest

from learning.errors import SirlError
from sirl_desktop.exchange.answers.importer import import_answers
from sirl_desktop.exchange.export import export
from sirl_desktop.results.overview import read_overview
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.answers import read_log
from sirl_desktop.study.folder import Study
from sirl_desktop.study.restoring import restore
from sirl_desktop.study.script.changes import effects_of_edit
from sirl_desktop.study.session.screens import End
from sirl_desktop.study.session.start import resume_session, start_session
from sirl_desktop.study.simulation import simulate, trials
from sirl_desktop.study.withdrawal import withdraw
from tests.sirl_desktop.loop.sitting import phase

FIRST, SECOND = phase("preference", 3), phase("visit") + phase("preference", 2) + phase("rating", 2)


def sit_through(session):
    for _ in trials(session):
        session.answer("choice", 0)
    assert session.screen == End("finished")


def progress(study):
    [person] = read_overview(study, "real").people
    return person.answered, person.planned, person.session.finished_at is not None


@pytest.fixture
def visited(make_study):
    """Quokka has finished the first visit, and the second was written afterwards."""
    study = make_study(FIRST)
    sit_through(start_session(study, "Quokka"))
    with pytest.raises(SirlError, match=r"already finished.*add a visit phase"):
        resume_session(study, "Quokka")
    study.script_path.write_text(FIRST + SECOND)
    return study


def test_each_visit_ends_before_the_next_and_simulated_people_make_them_all(make_study):
    study = make_study(FIRST + SECOND + phase("visit") + phase("rating", 1))
    sit_through(start_session(study, "P1"))
    assert progress(study) == (3, 3, True)
    assert effects_of_edit(study.store, study.read_script()) == []
    for answered in (7, 8):
        sit_through(resume_session(study, "p1"))
        assert progress(study) == (answered, answered, True)
    with pytest.raises(SirlError, match="already finished"):
        resume_session(study, "P1")
    simulate(study.folder, 1)
    assert len(read_log(study.store)) == 16


def test_a_return_keeps_what_earlier_answers_meant_and_takes_new_phases_and_their_words(visited):
    words = 'words = { preference_prompt = "Which is worse?", rating_prompt = "Wie gut?" }\n'
    visited.script_path.write_text(words + phase("preference", 9) + SECOND)
    earlier, session = read_log(visited.store), resume_session(visited, "Quokka")
    assert (session.screen.title, progress(visited)) == ("Welcome back", (3, 7, False))
    assert session.script.words.preference_prompt == "Which movement do you prefer?"
    assert session.script.words.rating_prompt == "Wie gut?"
    session.proceed()
    session.answer("choice", 1)
    session.leave()
    sit_through(resume_session(visited, "Quokka"))
    log = read_log(visited.store)
    assert [each.answer for each in log[:3]] == [each.answer for each in earlier]
    assert len({each.query.shown for each in log}) == len(log) == 7
    assert len(visited.store.sessions()) == 1


def test_phases_that_do_not_fit_a_persons_own_script_change_nothing(visited):
    scenario = '[[scenario]]\nname = "a"\ntext = "b"\n'
    visited.script_path.write_text(scenario + FIRST + phase("visit", settings='text = "{scenario}"'))
    with pytest.raises(SirlError, match="Visit 2 does not fit the script that Quokka began with"):
        resume_session(visited, "Quokka")
    assert progress(visited) == (3, 3, True)


def test_one_withdrawal_erases_every_visit(visited):
    secure_answers(visited.folder)
    sit_through(resume_session(visited, "Quokka"))
    secure_answers(visited.folder)
    withdraw(visited, "Quokka")
    assert read_log(visited.store) == []
    assert not [path for path in visited.folder.rglob("*.sqlite") if b"Quokka" in path.read_bytes()]


def test_copies_merge_whichever_of_them_has_the_later_visit(visited, tmp_path):
    shutil.copytree(visited.folder, tmp_path / "copy")
    export(visited.folder, tmp_path / "before")
    session = resume_session(visited, "Quokka")
    session.proceed()
    session.answer("choice", 0)
    session.leave()
    export(visited.folder, tmp_path / "after")
    import_answers(visited.folder, tmp_path / "before")
    import_answers(tmp_path / "copy", tmp_path / "after")
    with Study(tmp_path / "copy") as copy:
        assert progress(copy) == progress(visited) == (4, 7, False)
        assert read_log(copy.store) == read_log(visited.store)


def test_a_store_put_back_to_before_a_visit_is_restored_with_it(visited):
    earlier = visited.store.path.read_bytes()
    sit_through(resume_session(visited, "Quokka"))
    secure_answers(visited.folder)
    log = read_log(visited.store)
    visited.close()
    visited.store.path.write_bytes(earlier)
    restore(visited.folder)
    with Study(visited.folder) as study:
        assert (read_log(study.store), progress(study)) == (log, (7, 7, True))
