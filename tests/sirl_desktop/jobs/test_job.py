import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import pytest

from learning.errors import SirlError
from sirl_desktop.jobs.job import Job, Progress
from sirl_desktop.jobs.workers import Workers

HERE = "tests.sirl_desktop.jobs.test_job"


def count_to(last, report):
    for number in range(1, last + 1):
        report(Progress(number / last))
    return os.getpid()


def refuse(report):
    raise SirlError("No answers.")


def crash(report):
    os._exit(9)


def linger(report):
    report(Progress(0, item=os.getpid()))
    time.sleep(600)


def alive(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


def test_a_job_runs_elsewhere_and_reports_progress():
    seen = []
    assert Job(f"{HERE}:count_to", 4).result(seen.append) != os.getpid()
    assert [each.fraction for each in seen] == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("function", "message"), [("refuse", "^No answers.$"), ("crash", "stopped unexpectedly")]
)
def test_a_failure_comes_back_as_a_message(function, message):
    with pytest.raises(SirlError, match=message):
        Job(f"{HERE}:{function}").result()


def test_cancelling_ends_the_process():
    job = Job(f"{HERE}:linger")
    pid = next(job.messages(wait=True)).item
    assert alive(pid)
    job.cancel()
    assert not alive(pid)
    assert not job.running


def test_a_job_dies_with_its_parent():
    code = f"""
from sirl_desktop.jobs.job import Job
Job("{HERE}:linger").result(lambda progress: print(progress.item, flush=True))
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    for _ in range(400):
        if alive(pid):
            time.sleep(0.05)
    assert not alive(pid)


def scale(factor, number, progress):
    if number < 0:
        raise SirlError("Too small.")
    time.sleep(0.2)  # progress is passed on ten times a second
    progress(0.5)
    time.sleep(0.2)
    return factor * number, os.getpid()


def share_out(numbers, report):
    workers = Workers(2, 10)
    futures = [workers.submit(scale, each, lambda done: report(Progress(done))) for each in numbers]
    report(Progress(1, item=[each.result() for each in futures]))
    time.sleep(600)


def test_workers_are_other_processes_that_die_with_the_job():
    job = Job(f"{HERE}:share_out", [1, 2, 3])
    *steps, last = islice(job.messages(wait=True), 4)
    values, pids = zip(*last.item, strict=True)
    assert ([each.fraction for each in steps], values) == ([0.5] * 3, (10, 20, 30))
    assert all(map(alive, pids))
    job.cancel()
    for _ in range(400):
        if any(map(alive, pids)):
            time.sleep(0.05)
    assert not any(map(alive, pids))


def test_a_workers_failure_is_the_jobs():
    with pytest.raises(SirlError, match=r"^Too small\.$"):
        Job(f"{HERE}:share_out", [1, -1, 2, 3]).result()


def test_starting_a_job_leaves_the_environment_as_it_was():
    before = dict(os.environ)
    Job(f"{HERE}:count_to", 1).result()
    assert dict(os.environ) == before
