"""Files that earlier releases wrote. They are never regenerated: a new format gets a new folder."""

import shutil
from pathlib import Path

import pytest

from sirl_desktop.exchange.answers.importer import import_answers
from sirl_desktop.results.training import train
from sirl_desktop.study.answers import read_log, used_answers
from sirl_desktop.study.enrolment import resume_session
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.records import Response

VERSION_1 = Path(__file__).parent / "version-1"


@pytest.fixture
def study(tmp_path):
    with Study(shutil.copytree(VERSION_1 / "study", tmp_path / "study")) as opened:
        yield opened


def test_a_version_1_study_opens_whole_resumes_and_trains(study):
    study.check()
    used = used_answers(study.store, "real")
    assert used.triplets[[0, -1]].tolist() == [[4, 3, 5], [7, 6, 1]]
    assert used.pairs.tolist() == [[7, 5], [4, 1], [3, 0], [4, 6], [5, 7], [4, 1]]
    assert (len(used.triplets), used.ties.sum(), len(read_log(study.store))) == (8, 2, 20)
    assert [each.value for each in study.store.select(Response)] == ["Grüße"] * 2
    assert [len(each) for each in study.pool.trajectories] == [3, 4, 5, 3, 4, 5, 3, 4]

    session = resume_session(study, "halfway")
    session.proceed()
    assert (session.screen.query.position, session.screen.query.shown) == (2, (0, 3))
    session.answer("choice", 0)
    assert train(study.folder)[0].origin.preference_answers == 7


def test_a_version_1_answers_file_imports_whole(study, tmp_path):
    fresh = create_study(tmp_path / "fresh", study.script_path.read_text(encoding="utf-8"), study.pool)
    import_answers(fresh, VERSION_1 / "answers.json")
    with Study(fresh) as copy:
        assert read_log(copy.store) == read_log(study.store)
        assert copy.store.withdrawn() == study.store.withdrawn() != set()
