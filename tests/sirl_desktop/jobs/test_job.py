import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from learning.errors import SirlError
from sirl_desktop.jobs.job import Job, Progress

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
