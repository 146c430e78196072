import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from sirl_desktop.exchange.export import export
from sirl_desktop.results.request import Request
from sirl_desktop.results.training import train
from sirl_desktop.study.administration import set_excluded, set_notes
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.answers import used_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.screens import Trial
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.store.backups import KEPT
from sirl_desktop.study.store.copies import copies
from sirl_desktop.study.withdrawal import withdraw
from sirl_desktop.study.workstation import change_settings

SCRIPT = """
scenario = [{ name = "a", text = "a" }, { name = "b", text = "b" }]

[[phase]]
kind = "questionnaire"
question = [{ name = "about", kind = "text", text = "?" }]

[[phase]]
kind = "similarity"
queries = 8
"""


def take_part(study, participant, about=""):
    session = start_session(study, participant)
    session.proceed({"about": about})
    while isinstance(session.screen, Trial):
        session.answer("choice", 0)
    assert secure_answers(study.folder) == []
    return session.record


def holders(folder, text):
    return [
        path.name
        for path in folder.rglob("*")
        if path.is_file() and text.lower().encode() in path.read_bytes().lower()
    ]


def test_the_second_place_alone_restores_the_study(make_study, drive):
    study = make_study(SCRIPT)
    take_part(study, "P1")
    take_part(study, "P2")
    [home] = drive.iterdir()
    shutil.copy(copies(home)[-1], home / "answers.sqlite")
    with Study(home) as restored:
        restored.check()
        assert (
            used_answers(restored.store, "real").fingerprint == used_answers(study.store, "real").fingerprint
        )


def test_only_the_newest_copies_are_kept(make_study):
    study = make_study(SCRIPT)
    for _ in range(KEPT + 2):
        secure_answers(study.folder)
    assert [int(path.name.split("-")[1]) for path in copies(study.folder)] == list(range(3, KEPT + 3))


def test_a_missing_drive_is_reported_and_the_local_copy_still_made(make_study, drive):
    study = make_study(SCRIPT)
    drive.rmdir()
    assert "Is its drive connected?" in secure_answers(study.folder)[0]
    assert len(copies(study.folder)) == 1
    assert not drive.exists()


def test_a_withdrawn_person_is_nowhere_in_the_bytes(make_study, drive):
    study = make_study(SCRIPT)
    gone = take_part(study, "Quokka-41", "I keep narwhals. " * 600)
    set_notes(study, "Quokka-41", "wore a sombrero")
    set_excluded(study, "Quokka-41", "fell asleep")
    set_excluded(study, "Quokka-41", None)
    take_part(study, "Stays-42")
    train(study.folder, Request(methods=("pca",)))
    assert len(holders(study.folder, "narwhal")) == 3

    change_settings(second_backup=None)  # the place is remembered all the same
    assert "out of reach" in withdraw(study, " quokka-41")[-1]
    for folder in (study.folder, drive):
        for trace in ("Quokka", "narwhal", "sombrero", "fell asleep"):
            assert holders(folder, trace) == []
        assert holders(folder, "Stays-42")
    assert not (study.folder / "results").exists()
    assert study.store.execute("SELECT * FROM withdrawn") == [(gone.uuid,)]
    assert len(used_answers(study.store, "real").triplets) == 8
    assert start_session(study, "Newcomer").record.scenario == gone.scenario


def test_a_drive_that_was_away_is_cleaned_at_its_next_backup(make_study, drive):
    study = make_study(SCRIPT)
    take_part(study, "Quokka-41")
    away = drive.rename(drive.with_name("away"))
    assert "not connected" in withdraw(study, "Quokka-41")[0]
    away.rename(drive)
    take_part(study, "P2")
    assert holders(drive, "Quokka") == []


def test_restoring_an_old_copy_does_not_revive_them(make_study, tmp_path):
    study = make_study(SCRIPT)
    take_part(study, "Quokka-41")
    old = shutil.copy(study.store.path, tmp_path / "kept by hand")
    withdraw(study, "Quokka-41")
    study.close()
    shutil.copy(old, study.store.path)
    with Study(study.folder) as restored:
        assert restored.store.session_of("Quokka-41") is None
    assert holders(study.folder, "Quokka") == []


def test_every_other_copy_in_the_folder_is_cleaned_or_named(make_study):
    study = make_study(SCRIPT)
    take_part(study, "Quokka-41")
    take_part(study, "Stays-42")
    folder, content = study.folder, study.store.path.read_bytes()
    (folder / "old").mkdir()
    for name in ("answers (conflicted copy).sqlite", "old/monday.bak", "backups/by hand.sqlite"):
        (folder / name).write_bytes(content)
    (folder / "old/cut short.db").write_bytes(content[:-5000])
    shutil.make_archive(folder / "old/archive", "zip", folder / "backups")
    export(folder, folder / "out")
    with closing(sqlite3.connect(folder / "my own.db")) as db:
        db.execute("CREATE TABLE mine (x)")
    mine = (folder / "my own.db").read_bytes()

    left = withdraw(study, "Quokka-41")
    assert [line.split(str(folder))[1].split()[0] for line in left[:-1]] == [
        "/old/cut",
        "/old/archive.zip",
        "/out",
    ]
    shutil.rmtree(folder / "out")
    assert holders(folder, "Quokka") == ["cut short.db"]
    assert {"answers (conflicted copy).sqlite", "monday.bak"} < set(holders(folder, "Stays-42"))
    assert (folder / "my own.db").read_bytes() == mine


@pytest.mark.parametrize(("typed", "erased"), [(b"\n", False), (b"y\n", True), (None, True)])
def test_the_command_says_whom_and_asks_only_at_a_terminal(make_study, typed, erased):
    study = make_study(SCRIPT)
    take_part(study, "Quokka-41")
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed or b"")
    command = [sys.executable, "-m", "sirl_desktop", "withdraw", study.folder, "--participant", "quokka-41"]
    done = subprocess.run(
        command, stdin=terminal if typed else subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    os.close(keyboard)
    os.close(terminal)
    assert re.search(
        r"Quokka-41 \(real session of [-\d]+; answers: 8\)", done.stderr if typed else done.stdout
    )
    assert (done.returncode == 0, study.store.session_of("Quokka-41") is None) == (erased, erased)
