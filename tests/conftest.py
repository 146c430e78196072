import dataclasses
import os
import random
import subprocess
import sys
from itertools import count
from uuid import UUID

import pytest
from hypothesis import settings

from learning.encoders import ENCODERS
from learning.worlds.jaco import load_pool
from sirl_desktop.results.cache import Cache
from sirl_desktop.results.request import Selection
from sirl_desktop.results.snapshot import take_snapshot
from sirl_desktop.scene.application import start_application
from sirl_desktop.study.folder import Study, create_study

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

SHORT_SCRIPT = """
seed = 7

[[scenario]]
name = "high"
text = "Keep the mug **high**."
weights = { table_height = 1 }

[[scenario]]
name = "low-and-far"
text = "Keep the mug low and away from the laptop."
weights = { table_height = -1, laptop_closeness = -1 }

[[phase]]
kind = "similarity"
queries = 40
shared = 5
repeats = 10
catch = 5

[[phase]]
kind = "preference"
queries = 40
"""


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    """Tests use the real focus and keyboard layout, so each parallel worker gets an X display of its own.

    It is started here and not in the worker, because Qt ends a process whose display goes before it does.
    """
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "2800x1600x24", "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    node.config.add_cleanup(server.communicate)
    node.config.add_cleanup(server.terminate)
    node.workerinput["display"] = f":{int(server.stdout.readline())}"


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        os.environ["DISPLAY"] = config.workerinput["display"]


@pytest.fixture(autouse=True)
def workstation(tmp_path, monkeypatch):
    """No test reads or writes the developer's own settings."""
    monkeypatch.setenv("SIRL_HOME", str(tmp_path / "workstation"))


@pytest.fixture(autouse=True)
def repeatable_sessions(monkeypatch):
    """A person's queries are drawn from their session's random UUID. In tests it is seeded."""
    chance = random.Random(0)

    def seeded_uuid():
        uuid = str(UUID(int=chance.getrandbits(128), version=4))
        return f"{uuid[:14]}8{uuid[15:]}"

    monkeypatch.setattr("sirl_desktop.study.session.start.new_session_uuid", seeded_uuid)


@pytest.fixture(autouse=True)
def table_as_before():
    """No test's registered encoder outlasts it."""
    before = set(ENCODERS)
    yield
    for name in set(ENCODERS) - before:
        del ENCODERS[name]


def cache_of(study, kind="real"):
    return Cache(study, take_snapshot(study, Selection(kind=kind)))


@pytest.fixture(scope="session")
def qapp():
    return start_application()


@pytest.fixture(scope="session")
def jaco_pool():
    return load_pool("jaco-study")


@pytest.fixture(scope="session")
def small_pool(jaco_pool):
    size = 400
    return dataclasses.replace(
        jaco_pool,
        states=jaco_pool.states[: jaco_pool.starts[size]],
        starts=jaco_pool.starts[: size + 1],
        source_ids=jaco_pool.source_ids[:size],
        features=jaco_pool.features[:size],
    )


@pytest.fixture
def make_study(tmp_path, small_pool):
    """Makes and opens a real study folder from a script's text."""
    opened, numbers = [], count()

    def make(script=SHORT_SCRIPT, pool=small_pool):
        opened.append(Study(create_study(tmp_path / f"étude {next(numbers)}", script, pool)))
        return opened[-1]

    yield make
    for study in opened:
        study.close()


@pytest.fixture
def sirl():
    """Runs the command in a process of its own."""

    def run(*words, fails=False, env=None):
        command = [sys.executable, "-m", "sirl_desktop", *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
        assert bool(done.returncode) == fails, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
