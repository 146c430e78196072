"""Errors that nobody expected: in plain words on screen, and in the log without anyone's data."""

import os
import signal
import threading

import pytest

from learning.errors import SirlError
from sirl_desktop.jobs.errors import explain
from sirl_desktop.jobs.home import home
from sirl_desktop.jobs.job import Job
from sirl_desktop.study.session.start import start_session

HERE = "tests.sirl_desktop.faults.test_errors"
SECRET = "Quokka-41"


def look_up(participant, report=None):
    try:
        {}[participant]
    except KeyError as error:
        error.add_note(participant)
        raise RuntimeError(participant) from error


def in_a_thread(participant, report):
    (thread := threading.Thread(target=look_up, args=[participant], name=participant)).start()
    thread.join()


def segfault(participant, report):
    os.kill(os.getpid(), signal.SIGSEGV)


def logged():
    text = (home() / "errors.log").read_text()
    assert SECRET.lower() not in text.lower()
    return text


@pytest.mark.parametrize(
    ("function", "place"), [("look_up", "KeyError"), ("in_a_thread", "look_up"), ("segfault", "in segfault")]
)
def test_an_error_or_crash_in_a_job_is_told_and_logged(function, place):
    with pytest.raises(SirlError, match=r"Saved answers are safe.*errors\.log") as caught:
        Job(f"{HERE}:{function}", SECRET).result()
    assert SECRET not in str(caught.value)
    assert place in logged()


def test_an_error_in_a_command_is_told_and_logged(make_study, sirl):
    study = make_study()
    start_session(study, SECRET).leave()
    study.store.execute("UPDATE events SET at = ?", SECRET)
    [line] = sirl("status", study.folder, fails=True).stderr.splitlines()
    assert line.startswith("Something unexpected went wrong")
    assert "_time_spent" in logged()


def test_an_error_that_repeats_is_logged_once_and_a_log_that_cannot_be_written_hides_nothing(monkeypatch):
    with pytest.raises(RuntimeError) as caught:
        look_up(SECRET)
    assert explain(caught.value) == explain(caught.value)
    assert logged().count("SIRL Desktop") == 1
    monkeypatch.setenv("SIRL_HOME", str(home() / "errors.log"))
    message = explain(caught.value)
    assert ("could not be written" in message, "in look_up" in message, SECRET in message) == (
        True,
        True,
        False,
    )
