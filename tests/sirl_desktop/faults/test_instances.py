"""Several programs on one study, and programs that are killed."""

import stat
import subprocess
import sys

import pytest

from learning.errors import SirlError
from sirl_desktop.jobs.job import Job
from sirl_desktop.study.answers import kind_log
from sirl_desktop.study.folder import Study
from sirl_desktop.study.session.start import resume_session, start_session
from sirl_desktop.study.store.records import SessionRecord
from sirl_desktop.study.store.store import Store
from sirl_desktop.study.withdrawal import withdraw
from tests.benchmarks.kills import Lab, hidden

CONSENT = '[[phase]]\nkind = "consent"\ntext = "May we?"\n'
THREE = '[[phase]]\nkind = "similarity"\nqueries = 3\n'
SITTING = """
import sys
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.folder import Study
session = start_session(Study(sys.argv[1]), "Quokka-41")
while True:
    print(flush=True)
    input()
    session.proceed()
"""


def test_a_participant_is_in_one_program_at_a_time_and_a_killed_one_blocks_nobody(make_study):
    study, pipe = make_study(CONSENT + THREE), subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", SITTING, study.folder], stdin=pipe, stdout=pipe) as other:
        other.stdout.readline()
        with pytest.raises(SirlError, match="open in another window"):
            start_session(study, " quokka-41")  # before consent, with nothing in the store
        other.stdin.write(b"\n")
        other.stdin.flush()
        other.stdout.readline()
        for action in (resume_session, withdraw):
            with pytest.raises(SirlError, match="open in another window"):
                action(study, "Quokka-41")
        start_session(study, "Someone else").leave()
        assert "quokka" not in str(hidden(study.folder)).lower()
        other.kill()
    [stale] = hidden(study.folder)
    assert (study.folder / stale).stat().st_mode & stat.S_IWOTH  # so that any account can take it over
    (session := resume_session(study, "Quokka-41")).leave()
    assert (session.screen.reason, hidden(study.folder)) == ("left", [])


def test_a_long_simulation_lets_a_participant_write_between_its_people(make_study):
    study = make_study(THREE.replace("3", "300"))
    session = start_session(study, "P1")
    job = Job("sirl_desktop.study.simulation:simulate", study.folder, 1000)
    try:
        next(job.messages(wait=True))
        for _ in range(10):
            session.answer("choice", 0)
    finally:
        job.cancel()
    assert len(kind_log(study.store, "real")) == 10
    assert len(study.store.select(SessionRecord)) < 40


def test_a_withdrawal_that_is_cut_short_at_any_copy_can_be_repeated(tmp_path, small_pool, monkeypatch):
    lab, erase = Lab(tmp_path, small_pool, 0), Store.erase
    name, calls = lab.take_part(), []

    def interrupted(store, sessions):
        if sessions - store.withdrawn() and calls.append(store.path) is None and len(calls) == 2:
            raise KeyboardInterrupt
        erase(store, sessions)

    monkeypatch.setattr(Store, "erase", interrupted)
    with Study(lab.study) as study:
        with pytest.raises(KeyboardInterrupt):
            withdraw(study, name)
        withdraw(study, name)
    assert lab.holders(name) == []


def test_killing_the_real_commands_loses_nothing(tmp_path, small_pool, qapp):
    """A few of the kills that tests/benchmarks/kills.py makes 1,000 of."""
    lab = Lab(tmp_path, small_pool, seed=1)
    for kill in (lab.session, lab.session, lab.answers, lab.export, lab.backup, lab.withdraw, lab.migrate):
        kill()
    assert lab.total["session"] == 2
    assert lab.sittings["session"].given
