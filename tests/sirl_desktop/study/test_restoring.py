"""Stores that are damaged or put back to an older copy."""

import re
import shutil
from contextlib import closing

import pytest

from learning.errors import SirlError
from sirl_desktop.exchange.export import export
from sirl_desktop.study.administration import set_excluded, set_notes
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.answers import read_log, session_log, used_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.restoring import restore
from sirl_desktop.study.session.start import resume_session, start_session
from sirl_desktop.study.simulation import play, simulate
from sirl_desktop.study.store.backups import STEPS_PER_BACKUP
from sirl_desktop.study.store.connection import DamagedStore, OutdatedStore
from sirl_desktop.study.store.copies import copies
from sirl_desktop.study.store.salvage import salvage
from sirl_desktop.study.store.store import Store
from sirl_desktop.study.store.tables import read_rows
from sirl_desktop.study.withdrawal import withdraw

SHORT = '[[phase]]\nkind = "similarity"\nqueries = 6\n'
LONG = f'[[phase]]\nkind = "consent"\ntext = "{"May we? " * 700}"\n' + SHORT.replace("6", "60")


def take_part(study, participant):
    play(start_session(study, participant), study.pool, "typical", 0)
    assert secure_answers(study.folder) == []


def zeroed(content, start, length=512):
    return content[:start] + bytes(length) + content[start + length :]


def people(study):
    return {each.participant: len(session_log(study.store, each.uuid)) for each in study.store.sessions()}


def test_whichever_sector_is_zeroed_the_store_is_refused_or_reads_the_same(make_study, tmp_path):
    study = make_study(LONG)
    take_part(study, "P1")
    set_notes(study, "P1", "Wore a sombrero. " * 400)
    whole, content, refused = read_rows(study.store), study.store.path.read_bytes(), 0
    assert salvage(content) == whole
    for start in range(0, len(content), 512):
        if (damaged := zeroed(content, start)) == content:
            continue
        (tmp_path / "copy").write_bytes(damaged)
        assert all(row in whole[table] for table, rows in salvage(damaged).items() for row in rows)
        try:
            with closing(Store(tmp_path / "copy")) as copy:
                copy.verify()
                assert read_rows(copy) == whole
        except DamagedStore:
            refused += 1
    assert refused > 100


def test_whatever_reads_answers_refuses_a_zeroed_sector(make_study, sirl, tmp_path):
    study = make_study(LONG)
    take_part(study, "P1")
    content = study.store.path.read_bytes()
    place = content.index(read_log(study.store)[30].answer.answered_at.encode())
    study.store.path.write_bytes(zeroed(content, place // 512 * 512))
    for action in (
        lambda: used_answers(study.store, "real"),
        lambda: export(study.folder, tmp_path / "out"),
        lambda: withdraw(study, "P1"),
    ):
        with pytest.raises(SirlError, match=r"is damaged\. `sirl restore`"):
            action()
    assert "is damaged" in sirl("status", study.folder, fails=True).stderr
    assert "is damaged" in secure_answers(study.folder)[0]
    assert len(copies(study.folder)) == 1


@pytest.mark.parametrize("backed_up", [True, False])
def test_restoring_salvages_what_reads_and_says_whose_answers_are_gone(make_study, backed_up):
    study = make_study(LONG)
    simulate(study.folder, 1)
    if backed_up:
        secure_answers(study.folder)
    simulate(study.folder, 2)
    set_excluded(study, "sim-001", "Asleep")
    log, content = read_log(study.store), study.store.path.read_bytes()
    answer = log[90].answer
    place = content.index(f"{answer.uuid}{answer.query}".encode())
    study.close()
    study.store.path.write_bytes(zeroed(zeroed(content, place // 512 * 512), 0))
    account = restore(study.folder)
    with Study(study.folder) as restored:
        restored.check()
        kept = read_log(restored.store)
        assert restored.store.study_uuid == study.store.study_uuid
    lost = [entry for entry in log if entry not in kept]
    assert (len(kept) + len(lost), log[90] in lost, len(lost) <= 6) == (180, True, True)
    assert re.search(r"gone for good from: (.*)\.", account)[1] == f"sim-002 ({len(lost)})"


def test_a_killed_session_has_a_backup_in_both_places(make_study, drive):
    study = make_study(SHORT.replace("6", "60"))
    session = start_session(study, "P1")
    for _ in range(2):
        for _ in range(STEPS_PER_BACKUP):
            session.answer("choice", 0)
        session.close()  # which waits for the backup, and makes none
    [home] = drive.iterdir()
    assert (len(copies(study.folder)), len(copies(home))) == (1, 1)
    study.store.path.unlink()
    for folder in (home, study.folder):
        restore(folder)
        with Study(folder) as restored:
            assert people(restored) == {"P1": 2 * STEPS_PER_BACKUP}


@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_store_put_back_is_noticed_and_its_people_brought_back(make_study, drive, whole_folder, sirl):
    study = make_study(SHORT)
    take_part(study, "P1")
    older = study.store.path.read_bytes()
    take_part(study, "P2")
    log = read_log(study.store)
    study.store.path.write_bytes(older)
    if whole_folder:
        copies(study.folder)[-1].unlink()
    simulate(study.folder, 1)
    secure_answers(study.folder)  # so the newest backups lack P2 as well
    for action in (
        study.check,
        lambda: start_session(study, "P3"),
        lambda: withdraw(study, "P2"),
        lambda: used_answers(study.store, "real"),
    ):
        with pytest.raises(OutdatedStore, match=r"answers of 1 participant .* `sirl restore`"):
            action()
    assert "older than its backups" in sirl("status", study.folder, fails=True).stderr
    assert restore(study.folder).startswith("Answers brought back from the backups: 6, of P2.")
    study.check()
    assert (read_log(study.store)[:12], people(study)["sim-001"]) == (log, 6)


def test_an_id_or_a_query_used_again_meanwhile_loses_neither_version(make_study, tmp_path):
    study = make_study(SHORT)
    start_session(study, "P1").answer("choice", 0)
    elsewhere = shutil.copytree(study.folder, tmp_path / "laptop")
    play(resume_session(study, "P1"), study.pool, "typical", 0)
    take_part(study, "P2")
    set_excluded(study, "P1", "Asleep")
    secure_answers(study.folder)
    with Study(elsewhere) as laptop:
        (session := resume_session(laptop, "P1")).proceed()
        session.answer("choice", 1)
        take_part(laptop, "P2")
    study.store.path.write_bytes((elsewhere / "answers.sqlite").read_bytes())
    account = restore(study.folder)
    study.check()
    assert people(study) == {"P1": 6, "P2": 6, "P2 (2)": 6}
    assert study.store.session_of("P1").excluded == "Asleep"
    assert "so the first is now P2 (2)" in account
    assert "P1 answered some queries twice" in account


def test_two_copies_of_a_study_keep_apart_in_the_second_place(make_study, drive, tmp_path):
    study = make_study(SHORT)
    take_part(study, "Quokka")
    with Study(shutil.copytree(study.folder, tmp_path / "copy")) as copy:
        copy.script_path.write_text("seed = 1\n" + SHORT)
        take_part(copy, "There")
        take_part(study, "Here")
        copy.check()
    withdraw(study, "Quokka")
    found = []
    for home in sorted(drive.iterdir()):
        assert not any(b"Quokka" in path.read_bytes() for path in copies(home))
        with closing(Store(copies(home)[-1])) as newest:
            found.append(
                ([each.participant for each in newest.sessions()], (home / "study.toml").read_text())
            )
    assert found == [(["Here"], SHORT), (["There"], "seed = 1\n" + SHORT)]
