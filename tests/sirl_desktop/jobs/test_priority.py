"""Jobs give way to a running session, and to nothing else."""

import os
import threading
import time
from pathlib import Path

from sirl_desktop.jobs.job import Job, Progress
from sirl_desktop.jobs.priority import (
    LOW_PRIORITY,
    give_way_to_sessions,
    session_comes_first,
    session_running,
)
from sirl_desktop.jobs.workers import Workers

HERE = "tests.sirl_desktop.jobs.test_priority"
USUAL = os.getpriority(os.PRIO_PROCESS, 0)


def describe(shared=None, task=None, progress=None):
    watching = any(give_way_to_sessions.__name__ in each.name for each in threading.enumerate())
    return os.getpid(), watching


def linger_with_a_worker(report):
    workers = Workers(1, None)
    report(Progress(0, item=[describe(), workers.submit(describe, None, print).result()]))
    time.sleep(600)


def start(**options):
    job = Job(f"{HERE}:linger_with_a_worker", **options)
    return job, *zip(*next(job.messages(wait=True)).item, strict=True)


def priorities(pids):
    threads = [int(each.name) for pid in pids for each in Path(f"/proc/{pid}/task").iterdir()]
    return {os.getpriority(os.PRIO_PROCESS, each) for each in threads}


def test_every_thread_of_a_running_job_and_its_workers_gives_way_once_a_session_starts(until):
    job, pids, watching = start()
    assert (priorities(pids), watching) == ({USUAL}, (True, True))
    with session_comes_first():
        until(lambda: priorities(pids) == {max(USUAL, LOW_PRIORITY)})
    job.cancel()


def test_a_job_that_the_session_waits_for_does_not_give_way():
    with session_comes_first():
        job, pids, watching = start(urgent=True)
        assert (priorities(pids), watching) == ({USUAL}, (False, False))
    job.cancel()


def test_a_session_comes_first_from_filling_the_screen_until_its_end(qapp, sit_down):
    assert not session_running()
    _, window = sit_down('[[phase]]\nkind = "break"', lambda window: window.present(qapp.primaryScreen()))
    assert session_running()
    window.session.leave()
    window.follow_session()
    assert not session_running()
