"""Kills the real commands at random moments, and checks what they leave.

`make benchmark ONLY=kills`, or on a display `python -m tests.benchmarks.kills [SEED ...]`, with 100 a seed.
"""

import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from learning.worlds.jaco import load_pool
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.answers import read_log
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.movements import read_movement
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import play
from sirl_desktop.study.store.backups import KEPT
from sirl_desktop.study.store.copies import copies
from sirl_desktop.study.workstation import change_settings
from tests.benchmarks.puppet import checksum

KILLS = {"session": 250, "loop": 300, "train": 50, "new": 50, "generate": 60, "migrate": 80, "answers": 60}
KILLS |= {"export": 30, "report": 20, "backup": 50, "withdraw": 50}
VERSION_1 = Path(__file__).parents[1] / "stored" / "version-1"
SCRIPT = """
[[phase]]
kind = "consent"
text = "May we?"

[[phase]]
kind = "similarity"
queries = 25
break_every = 10

[[phase]]
kind = "similarity"
queries = 25
"""
LOOP_SCRIPT = """
phase = [
    { kind = "similarity", queries = 3 },
    { kind = "rating", queries = 6 },
    { kind = "correction", queries = 5 },
    { kind = "validation", queries = 6 },
    { kind = "visit" },
    { kind = "preference", queries = 3 },
    { kind = "validation", queries = 3, ask = "rating" },
]
"""
PATIENCE_SECONDS = 120  # only a failure waits this long


def hidden(folder):
    """Scratch files and locks, less what is inside them."""
    names = (path.relative_to(folder) for path in folder.rglob("*"))
    outermost = (name for name in names if not any(part.startswith(".") for part in name.parent.parts))
    return [name for name in outermost if name.name.startswith(".") or name.suffix == ".partial"]


def survivors(leader):
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, _, session, *_ = status.read_text().rpartition(")")[2].split()
            found += [status.parent.name] * (int(session) == leader and state != "Z")
    return found


def require_whole(folder):
    """Every file that a person would see can be read to its end."""
    for path in folder.rglob("*"):
        if path.is_dir() or any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix in (".safetensors", ".embeddings", ".encoder"):
            load_file(path)
        elif path.suffix in (".npz", ".xlsx"):
            with zipfile.ZipFile(path) as archive:
                assert archive.testzip() is None, path
        elif path.suffix == ".sqlite":
            with closing(sqlite3.connect(path)) as db:
                assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], path
                assert db.execute("SELECT count(*) FROM study").fetchone() == (1,), path
        elif ending := {".html": b"</html>", ".svg": b"</svg>", ".pdf": b"%%EOF"}.get(path.suffix):
            assert path.read_bytes().rstrip().endswith(ending), path


def as_shown(entry):
    planned = [read_movement(each.movement) for each in entry.proposals if each.movement]
    return [*entry.query.shown, *map(checksum, planned)]


def as_answered(entry):
    return checksum(read_movement(entry.correction.movement)) if entry.correction else entry.answer.pane


@dataclass
class Sitting:
    """Someone who is killed in the window again and again, until they have answered everything."""

    study: Path
    queries: int
    participant: str | None = None
    given: list = field(
        default_factory=list
    )  # the kind, what was shown, the answer, and whether it was undone
    shown: dict = field(default_factory=dict)  # by phase and position


class Lab:
    """A study with a second backup place. Each method named in `KILLS` is one kill and its checks."""

    def __init__(self, root, pool, seed):
        self.root, self.chance, self.total = root, random.Random(seed), Counter()
        self.study = create_study(root / "study", SCRIPT, pool)
        (root / "drive").mkdir()
        change_settings(second_backup=root / "drive")
        self.durations, self.people = {}, 0
        loop = create_study(root / "loop", LOOP_SCRIPT, pool)
        self.sittings = {"session": Sitting(self.study, 50), "loop": Sitting(loop, 29)}
        for _ in range(3):
            self.take_part()

    def new_id(self):
        self.people += 1
        return f"Quokka-{self.people:04}"

    def take_part(self):
        with Study(self.study) as study:
            play(start_session(study, name := self.new_id()), study.pool, "typical", 0)
        assert secure_answers(self.study) == []
        return name

    def log(self, of=None, but=None, folder=None):
        with Study(folder or self.study) as study:
            study.check()
            log = [entry for entry in read_log(study.store) if entry.session.participant != but]
        return [entry for entry in log if of in (None, entry.session.participant)]

    def start(self, module, *words):
        command = [sys.executable, "-m", module, *map(str, words)]
        return subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
        )

    def finish(self, *words):
        with self.start("sirl_desktop", *words) as process:
            output = process.stdout.read()
        assert process.returncode == 0, output

    def end(self, process, name):
        """Kills that one process; its children must go by themselves. Returns the rest of its output."""
        process.kill()
        killed, deadline = process.wait() == -9, time.monotonic() + PATIENCE_SECONDS
        while survivors(process.pid):
            assert time.monotonic() < deadline, "a child outlived its parent"
            time.sleep(0.01)
        output = process.stdout.read()
        assert killed or process.returncode == 0, output
        self.total[name] += killed
        self.total["kills that left a scratch folder or a journal"] += killed and bool(
            self.writing() - self.earlier
        )
        require_whole(self.root)
        # At most what the one process had open: a session's lock, and a scratch folder with its lock.
        assert max(Counter(name.parent for name in hidden(self.root)).values(), default=0) <= 3
        return output

    def writing(self):
        found = set()
        with suppress(OSError):  # folders come and go meanwhile
            for path in self.root.rglob("*"):
                if path.name.endswith("-journal") or ("unfinished" in path.name and path.is_dir()):
                    found.add((path, path.stat().st_mtime_ns))
        return found

    def kill(self, name, *words):
        """Half of the time at any moment; else just after it is seen writing, which is brief and at stake."""
        self.earlier = self.writing()
        with self.start("sirl_desktop", *words) as process:
            if name in self.durations and self.chance.random() < 0.5:
                time.sleep(self.chance.uniform(0.3, 1) * self.durations[name])
            else:
                began = time.monotonic()
                while process.poll() is None and not self.writing() - self.earlier:
                    time.sleep(0.001)
                self.durations[name] = 1.3 * (time.monotonic() - began)
                time.sleep(10 ** self.chance.uniform(-3, -1))
            self.end(process, name)

    def harmless(self, name, *words):
        before = [entry.answer for entry in self.log()]
        self.kill(name, *words)
        assert [entry.answer for entry in self.log()] == before

    def session(self):
        self.sit("session")

    def loop(self, after=None):
        """In a study with ratings, corrections, validations and a second visit."""
        self.sit("loop", after)

    def sit(self, name, after=None):
        """With `after`, the kill comes as soon as an answer of that kind is under way."""
        sitting = self.sittings[name]
        sitting.participant, self.earlier = sitting.participant or self.new_id(), self.writing()
        with self.start(
            "tests.benchmarks.puppet", "run", sitting.study, "--participant", sitting.participant
        ) as run:
            lines = []
            if after:
                # The query that follows the answer is then seen, and perhaps answered too.
                while not (len(lines) > 1 and lines[-2].startswith(f'["answer", "{after}"')):
                    lines.append(run.stdout.readline())
                    assert lines[-1], lines
            elif name in self.durations and self.chance.random() < 0.15:  # while it starts or resumes
                time.sleep(self.chance.uniform(0.5, 1) * self.durations[name])
            else:
                began, lines = time.monotonic(), [run.stdout.readline(), run.stdout.readline()]
                self.durations[name] = time.monotonic() - began
                lines += [
                    run.stdout.readline() for _ in range(self.chance.randrange(2, sitting.queries // 2))
                ]
                deadline, aiming = time.monotonic() + self.chance.uniform(0, 0.15), self.chance.random() < 0.5
                while time.monotonic() < deadline:
                    if aiming and (sitting.study / "answers.sqlite-journal").exists():
                        break
            lines += self.end(run, name).splitlines()
        steps = [json.loads(line) for line in lines if line.startswith('["')]
        assert all(step[0] != "interrupted" for step in steps), steps
        self.compare(sitting, steps)

    def compare(self, sitting, steps):
        """The store has every step that was followed by another screen, and perhaps the last one."""
        before, earlier = sitting.given, set(sitting.shown)
        for step, *details in steps:
            before = sitting.given
            if step == "answer":
                sitting.given = [*sitting.given, (*details, False)]
            elif step == "undo":
                sitting.given = [*sitting.given[:-1], (*sitting.given[-1][:3], True)]
            elif details:
                place, shown = tuple(details[0]), details[1]
                assert sitting.shown.setdefault(place, shown) == shown, "a query changed after it was shown"
                self.total["queries shown again, and the same"] += place in earlier
        log = self.log(of=sitting.participant, folder=sitting.study)
        stored = [
            (each.query.kind, as_shown(each), as_answered(each), bool(each.answer.undone_at)) for each in log
        ]
        assert stored in (sitting.given, before), "an answer was lost or doubled"
        standing = [(each.query.phase, each.query.position) for each in log if not each.answer.undone_at]
        counts = Counter(phase for phase, _ in standing)
        assert standing == [
            (phase, position) for phase in sorted(counts) for position in range(counts[phase])
        ]
        self.total["answers and undos in the window"] += sum(step[0] != "seen" for step in steps)
        sitting.given = stored
        with Study(sitting.study) as study:
            record, script = study.store.session_of(sitting.participant), study.read_script()
            if record and record.finished_at and study.store.script(record.script) == script:
                failures = study.store.events(record.uuid, "planning_failed")
                assert len(standing) == sitting.queries or any(
                    "ended before" in each.text for each in failures
                )
                self.total["plans that came late or failed"] += len(failures)
                sitting.participant, sitting.given, sitting.shown = None, [], {}

    def train(self):
        self.harmless("train", "train", self.study, "--seed", self.chance.randrange(1000))

    def new(self):
        folder, source = self.root / "own", self.root / "runs.npy"
        if not source.exists():
            np.save(source, np.random.default_rng(0).normal(0, 0.01, (4000, 50, 3)).cumsum(axis=1))
        self.kill("new", "new", folder, "--trajectories", source, "--hand", "0:3")
        if folder.exists():
            with Study(folder) as study:
                study.check()
                assert len(study.pool) == 4000
            shutil.rmtree(folder)

    def generate(self):
        folder, count = self.root / "generated", self.chance.randrange(20, 60)
        if not folder.exists():
            self.finish("new", folder, "--template", "handover", "--generate", 10)
        with Study(folder) as study:
            before = len(study.pool)
        script = folder / "study.toml"
        script.write_text(re.sub(r"(?m)^count = \d+", f"count = {count}", script.read_text()))
        self.kill("generate", "generate", folder)
        with Study(folder) as study:
            study.check()
            assert len(study.pool) in (before, count)

    def migrate(self):
        """Importing an export upgrades a store of version 1."""
        shutil.rmtree(folder := self.root / "old", ignore_errors=True)
        before = self.log(folder=shutil.copytree(VERSION_1 / "study", folder))
        self.kill("migrate", *(words := ("import-answers", folder, VERSION_1 / "answers.json")))
        assert self.log(folder=folder) == before
        with Study(folder) as study:
            self.total["migrations that were undone"] += study.store.version == 1
        self.finish(*words)
        with Study(folder) as study:
            assert (study.store.version, read_log(study.store)) == (2, before)

    def answers(self):
        name, table, before = self.new_id(), self.root / "table.csv", len(self.log())
        rows = "".join(
            f"{name},{a},{b},{c}\n" for a, b, c in (self.chance.sample(range(99), 3) for _ in range(300))
        )
        table.write_text(f"participant,similar_a,similar_b,odd\n{rows}")
        self.kill("answers", *(words := ("import-answers", self.study, table, "--kind", "pilot")))
        assert len(self.log()) - before in (0, 300)
        self.finish(*words)
        assert len(self.log()) - before == 300

    def export(self):
        self.take_part()
        self.harmless("export", "export", self.study, out := self.root / "export")
        counts = set()
        if (out / "similarity.csv").exists():
            counts.add(len((out / "similarity.csv").read_bytes().splitlines()) - 1)
        if (out / "answers.npz").exists():
            with np.load(out / "answers.npz") as arrays:
                counts.add(len(arrays["triplets"]))
        assert len(counts) < 2, "files of two exports lie side by side"
        self.finish("export", self.study, out)
        assert hidden(out) == []

    def report(self):
        self.harmless("report", "report", self.study, self.root / "report" / "report.html")

    def backup(self):
        self.harmless(
            "backup", "mark", self.study, "--participant", "Quokka-0001", "--notes", self.chance.random()
        )
        assert 1 <= len(copies(self.study)) <= KEPT + 1

    def withdraw(self):
        name = self.take_part()
        others = self.log(but=name)
        self.kill("withdraw", *(words := ("withdraw", self.study, "--participant", name)))
        assert self.log(but=name) == others
        if self.log(of=name):
            self.finish(*words)
        assert self.holders(name) == []

    def holders(self, text):
        files = (path for folder in (self.study, self.root / "drive") for path in folder.rglob("*"))
        return [path for path in files if path.is_file() and text.encode() in path.read_bytes()]

    def tidy(self):
        """Once each command has run to its end again, nothing of the kills is left."""
        self.finish("train", self.study)
        self.finish("report", self.study, self.root / "report" / "report.html")
        self.finish("new", self.root / "own", "--trajectories", self.root / "runs.npy", "--hand", "0:3")
        self.finish("generate", self.root / "generated")
        with Study(self.root / "loop") as study:
            start_session(study, self.new_id()).leave()
        assert secure_answers(self.root / "loop") == []
        self.take_part()
        assert hidden(self.root) == []


def one_round(seed):
    """A tenth of the kills, in a new lab, since the checks slow down as a study grows."""
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["SIRL_HOME"] = f"{temporary}/home"
        lab = Lab(Path(temporary), load_pool("jaco-study"), seed)
        while wanted := [name for name, count in KILLS.items() for _ in range(count // 10 - lab.total[name])]:
            getattr(lab, lab.chance.choice(wanted))()  # a command that ends before its kill does not count
        lab.tidy()
        assert (Path(temporary) / "home" / "errors.log").read_text() == ""
    return lab.total


if __name__ == "__main__":
    total = Counter()
    for seed in list(map(int, sys.argv[1:])) or range(10):
        total += one_round(seed)
        print("Nothing lost, doubled, half-written or left running, so far:")
        for name, count in sorted(total.items()):
            print(f"  {name:<50}{count:>6}", flush=True)
