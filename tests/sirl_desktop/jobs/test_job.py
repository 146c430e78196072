import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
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
    progress(0.5)
    return factor * number, os.getpid()


def share_out(numbers, report):
    with closing(Workers(f"{HERE}:scale", 10)) as workers, ThreadPoolExecutor(2) as threads:
        done = list(threads.map(partial(workers.call, progress=lambda done: report(Progress(done))), numbers))
        report(Progress(1, item=done))
        time.sleep(600)


def test_a_crew_works_in_other_processes_that_die_with_the_job():
    job = Job(f"{HERE}:share_out", [1, 2, 3])
    *steps, last = islice(job.messages(wait=True), 4)
    values, pids = zip(*last.item, strict=True)
    assert ([each.fraction for each in steps], values, len(set(pids))) == ([0.5] * 3, (10, 20, 30), 2)
    job.cancel()
    for _ in range(400):
        if any(map(alive, pids)):
            time.sleep(0.05)
    assert not any(map(alive, pids))


def test_a_crews_failure_is_the_jobs():
    with pytest.raises(SirlError, match=r"^Too small\.$"):
        Job(f"{HERE}:share_out", [1, -1, 2, 3]).result()


def test_starting_a_job_leaves_the_environment_as_it_was():
    before = dict(os.environ)
    Job(f"{HERE}:count_to", 1).result()
    assert dict(os.environ) == before
