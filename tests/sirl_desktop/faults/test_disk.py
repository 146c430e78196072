import errno
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from safetensors.numpy import save_file

from learning.errors import SirlError
from sirl_desktop.disk.atomic import filling, write_text
from sirl_desktop.exchange.export import export
from sirl_desktop.jobs.errors import explain
from sirl_desktop.jobs.home import home
from sirl_desktop.jobs.job import ignore
from sirl_desktop.results.overview import read_overview
from sirl_desktop.results.request import Request
from sirl_desktop.results.training import open_trainer, train
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.answers import read_log
from sirl_desktop.study.editing import ScriptDraft
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.restoring import restore
from sirl_desktop.study.session.start import resume_session, start_session
from sirl_desktop.study.simulation import play
from sirl_desktop.study.store.backups import KEPT
from sirl_desktop.study.store.copies import copies
from sirl_desktop.study.store.records import Event
from sirl_desktop.study.withdrawal import withdraw
from sirl_desktop.study.workstation import change_settings, load_settings

THREE = '[[phase]]\nkind = "similarity"\nqueries = 3\n'
CONSENT = '[[phase]]\nkind = "consent"\ntext = "May we?"\n'
PCA = Request(methods=("pca",))


def take_part(study, participant):
    play(start_session(study, participant), study.pool, "typical", 0)
    assert secure_answers(study.folder) == []


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_answer_that_cannot_be_saved_is_saved_as_given_once_the_fault_is_mended(make_study, fault):
    study, now = make_study(THREE + THREE), [0.0]
    session = start_session(study, "P1", clock=lambda: now[0])
    session.answer("choice", 0)
    session.answer("choice", 1)
    session.stopwatch.start()
    session.count("replays")
    now[0] += 2
    with fault(study.folder) as advice:
        session.answer("choice", 2)  # the last of its phase
        assert advice in session.screen.detail
        now[0] += 600
        session.retry()
        assert advice in session.screen.detail
    session.retry()
    assert (session.screen.query.phase, session.screen.query.position) == (1, 0)
    with Study(study.folder) as again:
        again.check()
        answers = [entry.answer for entry in read_log(again.store)]
        assert len(again.store.events(kind="completed")) == 1
    assert [each.pane for each in answers] == [0, 1, 2]
    assert (answers[-1].response_seconds, answers[-1].replays) == (2, 1)


def test_a_full_store_says_so_and_the_step_that_was_half_done_is_done_once(make_study):
    study = make_study(CONSENT.replace("May we?", "May we? " * 5000) + THREE)
    session = start_session(study, "P1")
    study.store.execute("PRAGMA max_page_count = 1")
    session.proceed()
    assert ("Free some space" in session.screen.detail, session.stored) == (True, False)
    session.retry()  # on a new connection, which has no such limit
    assert [each.kind for each in study.store.select(Event)] == ["consented", "completed"]


def test_nobody_is_sat_down_and_nothing_is_changed_during_a_fault(make_study, fault):
    study = make_study(CONSENT + THREE)
    take_part(study, "P1")
    before, draft = files(study.folder), ScriptDraft(study)
    draft.set(("title",), "New " * 1000)
    with fault(study.folder) as advice:
        for action in (lambda: start_session(study, "P2"), draft.save, lambda: withdraw(study, "P1")):
            with pytest.raises(SirlError, match=advice):
                action()
        assert advice in " ".join(secure_answers(study.folder))
    assert files(study.folder) == before


def test_training_that_meets_a_fault_says_so_and_makes_no_folder_in_the_way(make_study, fault):
    study = make_study(THREE)
    take_part(study, "P1")
    with (
        open_trainer(study.folder, PCA, ignore) as trainer,
        fault(study.folder),
        pytest.raises((SirlError, OSError)) as caught,
    ):
        trainer.results()
    assert str(study.folder) in explain(caught.value)
    assert train(study.folder, PCA)


def test_the_second_backup_is_made_when_the_first_cannot_be(make_study, drive):
    study = make_study(THREE)
    play(start_session(study, "P1"), study.pool, "typical", 0)
    (study.folder / "backups").touch()
    [warning] = secure_answers(study.folder)
    assert warning.startswith("The backup failed")
    assert len(copies(next(drive.iterdir()))) == 1


def test_files_that_belong_together_are_replaced_together(tmp_path):
    def write(text, failing):
        with filling(tmp_path / "out") as scratch:
            (scratch / "a").write_text(text)
            if failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            (scratch / "b").write_text(text)

    write("old", False)
    with pytest.raises(SirlError, match=r"out: No space left on device\. Free some space"):
        write("new", True)
    assert list(files(tmp_path / "out").values()) == [b"old"] * 2


def test_the_scratch_of_a_killed_writer_is_swept_and_that_of_a_living_one_is_not(tmp_path):
    code = "import sys, pathlib, sirl_desktop.disk.atomic as f\n"
    code += "with f.scratch_folder(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    command = [sys.executable, "-c", code, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write_text(tmp_path / "a", "")
        assert len(list(tmp_path.iterdir())) == 3
        writer.kill()
    write_text(tmp_path / "a", "")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


@pytest.mark.parametrize("kept", [0, 50, 5000, -4096, -1, None])
def test_a_truncated_or_lost_store_is_named_and_restored_from_the_newest_sound_backup(make_study, kept):
    study = make_study(THREE)
    for participant in ("P1", "P2"):
        take_part(study, participant)
    secure_answers(study.folder)
    log, path = read_log(study.store), study.store.path
    with pytest.raises(SirlError, match="is sound"):
        restore(study.folder)
    study.close()
    evidence = path.read_bytes()[:kept]
    for each in (path, copies(study.folder)[-1]):
        each.unlink() if kept is None else each.write_bytes(evidence)
    with pytest.raises(SirlError, match="sirl restore"):
        Study(study.folder)
    assert "answers-00002" in restore(study.folder)
    with Study(study.folder) as restored:
        assert read_log(restored.store) == log
        if kept is not None:
            [aside] = (study.folder / "backups").glob("damaged-*")
            assert aside.read_bytes() == evidence
            assert f"{aside} is damaged and cannot be cleaned" in " ".join(withdraw(restored, "P1"))


def test_the_command_restores_the_second_place_into_a_whole_study(make_study, drive, sirl):
    study = make_study(THREE)
    take_part(study, "P1")
    [second] = drive.iterdir()
    assert "Sessions in it: 1; answers: 3." in sirl("restore", second).stdout
    with Study(second) as restored:
        restored.check()
        assert read_log(restored.store) == read_log(study.store)


def test_nobody_answers_into_a_store_that_is_damaged_within(make_study):
    study = make_study(THREE)
    take_part(study, "P1")
    [(page,)] = study.store.execute("SELECT rootpage FROM sqlite_master WHERE name = 'responses'")
    with study.store.path.open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(bytes(4096))
    with Study(study.folder) as again, pytest.raises(SirlError, match="is damaged"):
        start_session(again, "P2")


def test_a_backup_with_answers_that_the_store_lacks_is_never_rotated_out(make_study):
    study = make_study(THREE)
    for participant in ("P1", "P2"):
        take_part(study, participant)
    first, second = copies(study.folder)
    shutil.copy(first, study.store.path)  # the wrong one, by hand
    for _ in range(KEPT + 1):
        secure_answers(study.folder)
    assert (first.exists(), second.exists()) == (False, True)


@pytest.mark.parametrize("name", ["pool.json", "trajectories", "meshes", "features"])
def test_a_truncated_pool_is_named_and_does_not_reach_the_second_backup(make_study, drive, name):
    study = make_study(THREE)
    take_part(study, "P1")
    [path], [second] = (study.folder / "pool").glob(f"{name}*"), drive.iterdir()
    good = files(second / "pool")
    path.write_bytes(path.read_bytes()[:-9])
    assert "is missing or damaged" in secure_answers(study.folder)[0]
    assert files(second / "pool") == good
    shutil.copytree(second / "pool", study.folder / "pool", dirs_exist_ok=True)
    assert secure_answers(study.folder) == []


def newer_store(folder):
    with closing(sqlite3.connect(folder / "answers.sqlite")) as db:
        db.execute("PRAGMA user_version = 3")


def newer_session(folder):
    with closing(sqlite3.connect(folder / "answers.sqlite")) as db, db:
        db.execute("UPDATE scripts SET json = json_set(json, '$.novelty', 1)")


def newer_script(folder):
    (folder / "study.toml").write_text("version = 2\nnovelty = 1\n" + THREE.replace("similarity", "ranking"))


def newer_pool(folder):
    (folder / "pool" / "pool.json").write_text('{"version": 99}')


@pytest.mark.parametrize("change", [newer_store, newer_session, newer_script, newer_pool])
def test_what_a_newer_release_wrote_is_refused_in_one_line_and_left_as_it_is(make_study, change):
    study = make_study(THREE)
    take_part(study, "P1")
    change(study.folder)
    before = files(study.folder)
    with pytest.raises(SirlError, match=r"^[^\n]*newer release[^\n]*$"), Study(study.folder) as again:
        again.check()
    with pytest.raises(SirlError, match=r"newer release|is sound"):
        restore(study.folder)
    assert files(study.folder) == before


@pytest.mark.parametrize(("text", "message"), [('{"version": 2}', "newer release"), ('{"sec', "damaged")])
def test_settings_that_cannot_be_read_are_never_overwritten(drive, text, message):
    (home() / "settings.json").write_text(text)
    with pytest.raises(SirlError, match=message):
        change_settings(theme="dark")
    assert (home() / "settings.json").read_text() == text


@pytest.mark.parametrize("jump", [timedelta(days=-400), timedelta(minutes=-5), timedelta(minutes=15)])
def test_a_clock_that_jumps_upsets_no_order_duration_or_backup(make_study, drive, monkeypatch, jump):
    class Jumped(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + jump

    study, now = make_study(THREE), [0.0]
    for _ in range(KEPT):
        secure_answers(study.folder)
    session = start_session(study, "P1", clock=lambda: now[0])
    for pane in range(3):
        session.stopwatch.start()
        now[0] += 10
        session.answer("choice", pane)
        for module in ("store.records", "session.machine", "store.backups"):
            monkeypatch.setattr(f"sirl_desktop.study.{module}.datetime", Jumped)
    answers = [entry.answer for entry in read_log(study.store)]
    assert [(each.pane, each.response_seconds) for each in answers] == [(0, 10), (1, 10), (2, 10)]
    assert sorted(answers, key=lambda each: each.answered_at) == answers
    assert read_overview(study, "real").people[0].seconds == pytest.approx(20)

    study.script_path.write_text(edited := "seed = 1\n" + THREE)
    os.utime(study.script_path, (Jumped.now().timestamp(),) * 2)
    assert secure_answers(study.folder) == []
    [second] = drive.iterdir()
    assert (second / "study.toml").read_text() == edited
    assert len(copies(second)) == KEPT
    restore(second)
    with Study(second) as restored:
        assert len(read_log(restored.store)) == 3


@pytest.mark.parametrize("name", ["a b?mode=ro#c %41 [x]* 'é' 研究 دراسة 🤖", os.fsdecode(b"caf\xe9")])
def test_any_folder_name_works_from_session_to_withdrawal(tmp_path, small_pool, name):
    (parent := tmp_path / name / name).mkdir(parents=True)
    change_settings(second_backup=parent)
    assert load_settings().second_backup == parent
    with Study(create_study(parent / name, THREE, small_pool)) as study:
        start_session(study, "P1").leave()
        play(resume_session(study, "P1"), study.pool, "typical", 0)
        assert secure_answers(study.folder) == []
        train(study.folder, PCA)
        assert all(path.is_file() for path in export(study.folder, parent / "out"))
        assert len(withdraw(study, "P1")) == 1
    assert {path.name for path in tmp_path.iterdir()} == {name, "workstation"}


def test_output_to_a_file_is_utf_8_whatever_the_code_page(sirl):
    assert "Can’t tell" in sirl("words", env=os.environ | {"PYTHONIOENCODING": "cp437"}).stdout


def test_features_of_another_pool_are_refused(make_study, small_pool):
    study = make_study(THREE)
    save_file({"features": small_pool.features[:-1]}, study.folder / "pool" / "features.safetensors")
    with pytest.raises(SirlError, match="missing or damaged"):
        study.check()
