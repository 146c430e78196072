"""Every command on one study, in an order in which each finds what it needs."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np

from sirl_desktop.study.folder import STORE_NAME, Study
from tests.benchmarks.application import show, timed
from tests.benchmarks.application.starting import FIRST_PAINT
from tests.benchmarks.application.studies import (
    SIZES,
    answered,
    copy_of,
    count_as,
    own_trajectories,
    unanswered,
)


class AlwaysA(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": "A"}}]}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def instant_model():
    with HTTPServer(("127.0.0.1", 0), AlwaysA) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def command(name, *words, runs=1, code=None):
    """The command is the second word of `name`."""
    verb = name.split()[1].rstrip(",")
    before = os.times()
    seconds = np.median([timed(verb, *words, code=code) for _ in range(runs)])
    cpu = (
        os.times().children_user + os.times().children_system - before.children_user - before.children_system
    )
    show(name, seconds, "s", cpu / runs)


def commands(scratch, size):
    folder, who = unanswered(scratch, size), ("--participant", "sim-001")
    empty = copy_of(folder, scratch)
    with Study(folder) as study:
        has_task, has_scenarios = study.pool.task, study.read_script().scenario
        count, is_generated = len(study.pool), study.read_script().generate
    command("sirl new", scratch / "new", "--template", SIZES[size].template)
    if is_generated:
        command("sirl generate", scratch / "new")
    command("sirl stimuli", folder)
    own = ("--trajectories", own_trajectories(folder, scratch), "--hand", "0:3")
    command("sirl new --trajectories", scratch / "own", *own)
    command("sirl simulate", folder, "--participants", SIZES[size].participants)
    count_as(folder, "real")
    command("sirl status", folder, runs=5)
    command("sirl check", folder)
    command("sirl words")
    command("sirl train", folder)
    command("sirl neighbors", folder, 0)
    command("sirl neighbors --save", folder, 0, "--save", scratch / "neighbours.png")
    command("sirl inspect", folder, "--dimension", 1, "--disagreements", *who * bool(has_scenarios))
    if has_task:
        command("sirl clone, 10 rollouts", folder, "--rollouts", 10)
    else:
        plan = scratch / "plan.csv"
        command("sirl plan", folder, *who, "--like", 0, "--out", plan)
        command("sirl rank", folder, *who, "--trajectories", plan)
    if size != "large":
        analysis(scratch, folder)
    command("sirl export", folder, scratch / "export")
    command("sirl import-answers", empty, scratch / "export")
    command("sirl run, until painted", folder, "--participant", "newcomer", code=FIRST_PAINT)
    command("sirl preview, until painted", folder, code=FIRST_PAINT)
    if has_scenarios:
        with instant_model() as url:
            command("sirl ask-model", folder, "--endpoint", url, "--model", "instant")
    np.save(embedding := scratch / "embedding.npy", np.random.default_rng(0).normal(size=(count, 6)))
    command("sirl import-embedding", folder, embedding, "--name", "mine")
    command("sirl mark", folder, *who, "--notes", "Left-handed")
    command("sirl withdraw", folder, *who)
    (folder / STORE_NAME).unlink()
    command("sirl restore", folder)


def analysis(scratch, folder):
    command("sirl analyse, after train", folder)
    command("sirl report, after that", folder, scratch / "report.html")
    command("sirl dry-run", folder)


def slow(scratch):
    """What takes minutes."""
    folder = answered(scratch, "large")
    command("sirl train --curve", folder, "--curve")
    analysis(scratch, folder)
    command("sirl reproduce --quick", "--quick", "--out", scratch / "reproduction")
