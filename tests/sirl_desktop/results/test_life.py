"""A study's life in any order: what is shown as current is right, and nobody who withdrew remains."""

import dataclasses
import json
import shutil
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from learning.encoders.registry import FunctionModel, register_encoder
from sirl_desktop.exchange.answers.importer import import_answers
from sirl_desktop.results.records import Result
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.training import train
from sirl_desktop.study.administration import set_excluded, set_kind
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import trials
from sirl_desktop.study.withdrawal import withdraw
from tests.conftest import cache_of

SIZE = 24
SCRIPT = """
planned_participants = {planned}
feature = [{{ name = "{feature}", kind = "{kind}" }}]
scenario = [{{ name = "s", text = "Go.", weights = {{ {feature} = 1 }} }}]

[[phase]]
kind = "similarity"
queries = 5

[[phase]]
kind = "preference"
queries = 6
random_share = 0.6
choose = "{choose}"
encoder = "quick"
"""
SCRIPTS = st.builds(
    SCRIPT.format,
    planned=st.sampled_from([1, 9]),
    feature=st.sampled_from(["pace", "lean"]),
    kind=st.sampled_from(["speed", "tilt"]),
    choose=st.sampled_from(["volume-removal", "random"]),
)
KINDS = st.sampled_from(["real", "pilot"])
WHO = st.integers(0, 9)


def quick(data, settings, rng, progress):
    """It takes no time, and depends on every answer, the seed and the settings."""
    a, b, odd = data.pool.states.mean(axis=1)[data.triplets.T]
    weights = (np.abs(a - odd) - np.abs(a - b)).sum(axis=0) + rng.random(a.shape[1])
    width = int(settings.get("width", 3))
    return FunctionModel(lambda states: (states.mean(axis=1) * weights)[:, -7 - width : -7]), {}


def content(result):
    return result.model_dump(exclude={"origin": {"made_at"}})


class Life(RuleBasedStateMachine):
    def __init__(self, pool, home, seen):
        super().__init__()
        self.pool, self.home, self.seen = pool, Path(tempfile.mkdtemp(dir=home)), seen
        self.numbers, self.withdrawn, self.study = count(), [], None

    @initialize(script=SCRIPTS)
    def begin(self, script):
        self.study = Study(create_study(self.home / "study", script, self.pool))
        for _ in range(2):
            self.session("real", 11)
        self.training("real", 0, 3)

    def teardown(self):
        if self.study:
            self.study.close()

    def someone(self, who):
        sessions = self.study.store.sessions()
        return sessions[who % len(sessions)]

    @rule(kind=KINDS, answers=st.sampled_from([11, 9, 3]))
    def session(self, kind, answers):
        session = start_session(self.study, f"person-{next(self.numbers)}-x", kind)
        included = {each.uuid for each in self.study.store.sessions(kind) if each.excluded is None}
        for _, trial in zip(range(answers), trials(session), strict=False):
            session.answer("choice", int(np.argmax(trial.query.shown)))
        session.leave()
        for (trained_on,) in self.study.store.execute(
            "SELECT trained_on FROM embeddings WHERE session = ?", session.record.uuid
        ):
            assert included.issuperset(json.loads(trained_on))
        assert secure_answers(self.study.folder) == []

    @rule(script=SCRIPTS)
    def edit(self, script):
        self.study.script_path.write_text(script)

    @rule(kind=KINDS, first=st.integers(0, SIZE - 6))
    def table(self, kind, first):
        name = f"person-{next(self.numbers)}-x"
        rows = [f"{name},{each},{each + 1},{each + 3}" for each in range(first, first + 3)]
        (self.home / "answers.csv").write_text("\n".join(["participant,similar_a,similar_b,odd", *rows]))
        import_answers(self.study.folder, self.home / "answers.csv", kind, by_id=False)

    @precondition(lambda self: self.study.store.sessions())
    @rule(who=WHO, reason=st.sampled_from(["asleep", None]))
    def exclusion(self, who, reason):
        set_excluded(self.study, self.someone(who).participant, reason)

    @precondition(lambda self: self.study.store.sessions())
    @rule(who=WHO, kind=KINDS)
    def kind_change(self, who, kind):
        set_kind(self.study, self.someone(who).participant, kind)

    @precondition(lambda self: self.study.store.sessions())
    @rule(who=WHO)
    def withdrawal(self, who):
        self.withdrawn.append(session := self.someone(who))
        withdraw(self.study, session.participant)

    @rule(kind=KINDS, seed=st.integers(0, 1), width=st.integers(2, 3))
    def training(self, kind, seed, width):
        chosen = {"selection": Selection(kind=kind), "seed": seed, "settings": {"quick": {"width": width}}}
        if cache_of(self.study, kind).snapshot.answers.entries:
            train(self.study.folder, Request(methods=("quick",), splits=2, **chosen))

    @invariant()
    def what_is_current_equals_a_computation_from_nothing(self):
        for kind in ("real", "pilot"):
            cache = cache_of(self.study, kind)
            for result in cache.read_all("*", Result):
                self.seen["current" if cache.is_current(result.origin) else "stale"] += 1
                if cache.is_current(result.origin):
                    fresh = self.home / "fresh"
                    shutil.copytree(
                        self.study.folder,
                        fresh,
                        ignore=shutil.ignore_patterns("results", "backups", ".sirl-*"),
                    )
                    assert [content(each) for each in train(fresh, result.origin.request)] == [
                        content(result)
                    ]
                    with Study(fresh) as copy:
                        again = cache_of(copy, kind).latest_fit("quick")[0]
                    assert np.array_equal(cache.latest_fit("quick")[0].embeddings, again.embeddings)
                    shutil.rmtree(fresh)

    @invariant()
    def no_file_holds_someone_who_withdrew(self):
        files = [path for path in self.study.folder.rglob("*") if path.is_file()]
        for session in self.withdrawn:
            self.seen["withdrawn"] += 1
            for path in files:
                assert session.participant.encode() not in path.read_bytes(), path
                assert "results" not in path.parts or session.uuid.encode() not in path.read_bytes(), path


def test_a_studys_life(small_pool, tmp_path):
    pool = dataclasses.replace(
        small_pool,
        states=small_pool.states[: small_pool.starts[SIZE]],
        starts=small_pool.starts[: SIZE + 1],
        source_ids=small_pool.source_ids[:SIZE],
        features=small_pool.features[:SIZE],
    )
    register_encoder("quick", "Quick", quick)
    seen = Counter()
    lives = settings(max_examples=10, stateful_step_count=12, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Life(pool, tmp_path, seen), settings=lives)
    assert min(seen[each] for each in ("current", "stale", "withdrawn")) >= 10
