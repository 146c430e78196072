import json
import shutil
from collections import Counter

import numpy as np
import pytest

from learning.errors import SirlError
from learning.queries.preference import choose_pair
from learning.resources import resource
from sirl_desktop.exchange.answers.lossless import lossless_text, read_lossless
from sirl_desktop.results.fitting.active_queries import publish
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.training import train
from sirl_desktop.study.administration import set_excluded, set_kind
from sirl_desktop.study.answers import read_log
from sirl_desktop.study.script.reader import parse_script
from sirl_desktop.study.session import queries as asking
from sirl_desktop.study.session.active_embedding import awaits_publishing, own_copy
from sirl_desktop.study.session.planning import plan_queries
from sirl_desktop.study.session.screens import End
from sirl_desktop.study.session.start import resume_session, start_session
from sirl_desktop.study.simulation import play, simulate, trials
from sirl_desktop.study.store.backups import back_up
from sirl_desktop.study.store.merging import merge
from sirl_desktop.study.store.records import Query
from sirl_desktop.study.templates import template_script
from sirl_desktop.study.withdrawal import withdraw
from tests.conftest import cache_of

SCENARIO = '[[scenario]]\nname = "high"\ntext = "High."\nweights = { table_height = 1 }\n'
ACTIVE = '[[phase]]\nkind = "preference"\nqueries = 20\nchoose = "mutual-information"\n'
TRIPLETS = '[[phase]]\nkind = "similarity"\nqueries = 10\nchoose = "information-gain"\n'
SIMULATED = Selection(kind="simulated")


@pytest.fixture
def trained(make_study):
    """A study with an encoder from sim-001's answers, and then the given phases as its script."""

    def make(phases, method="pca"):
        study = make_study(SCENARIO + '[[phase]]\nkind = "similarity"\nqueries = 60')
        simulate(study.folder, 1)
        study.script_path.write_text(SCENARIO + phases.replace("choose =", f'encoder = "{method}"\nchoose ='))
        train(study.folder, Request(selection=SIMULATED, methods=(method,)))
        return study

    return make


def queries(study, session):
    return study.store.select(Query, session=session.record.uuid)


def finished(study, name="S", kind="simulated"):
    play(session := start_session(study, name, kind), study.pool, "typical", 0)
    return session


def answer(session, count):
    for _, _ in zip(range(count), trials(session), strict=False):
        session.answer("choice", 0)


def test_the_random_share_is_spread_evenly_and_holds_the_shared_queries():
    script = parse_script(ACTIVE + "random_share = 0.25\nshared = 2")
    plan = plan_queries(script, 0, script.phase[0], "p", 400)
    assert [place for place, each in enumerate(plan) if not each.active] == [3, 7, 11, 15, 19]
    assert Counter(each.chosen_by for each in plan) == {"mutual-information": 15, "random": 3, "shared": 2}


def test_only_jaco_active_is_active(jaco_pool):
    def counts(text):
        return [each.active_count for each in parse_script(text, jaco_pool).phase if hasattr(each, "queries")]

    assert counts(template_script("jaco-study")) == [0, 0, 0, 0]
    assert counts(resource("templates/jaco-active.toml").read_text(encoding="utf-8")) == [0, 70, 0, 36]


def test_each_query_names_its_method_and_the_sessions_copy_of_the_encoder(trained):
    study = trained(TRIPLETS + ACTIVE, "sirl-fast")
    session = finished(study)
    copy, stored = (
        own_copy(study.store, session.record.uuid, 1, None),
        cache_of(study, "simulated").latest_fit("sirl-fast")[0].embeddings,
    )
    assert copy.name.startswith("sirl-fast:")
    assert np.corrcoef(copy.values.ravel(), (stored - stored.mean(axis=0)).ravel())[0, 1] > 0.99999
    assert Counter((each.chosen_by, each.encoder) for each in queries(study, session)) == {
        ("information-gain", copy.name): 7,
        ("mutual-information", copy.name): 14,
        ("random", None): 9,
    }
    assert len({frozenset(each.shown) for each in queries(study, session)}) == 30


def test_without_an_encoder_of_its_own_kind_a_session_states_its_fallback(trained):
    study = trained(TRIPLETS + ACTIVE + ACTIVE + 'fallback = "random"')
    asked = queries(study, finished(study, kind="real"))
    assert {
        (each.phase, each.chosen_by, str(each.encoder).split(":")[0])
        for each in asked
        if each.chosen_by != "random"
    } == {
        (0, "fallback-random", "None"),
        (1, "mutual-information", "fallback-pca"),
        (2, "fallback-random", "None"),
    }


def first_query(study, name, kind="simulated"):
    return start_session(study, name, kind).screen.query


def test_exploring_with_other_settings_changes_no_ones_queries(trained):
    study = trained(ACTIVE)
    before = first_query(study, "before").encoder
    for changes in ({"settings": {"pca": {"dimensions": 1}}}, {"seed": 5}):
        train(study.folder, Request(selection=SIMULATED, methods=("pca",), **changes))
        assert first_query(study, f"after {changes}").encoder == before


def test_training_publishes_what_the_script_names_even_if_it_was_not_asked_for(make_study):
    study = make_study(SCENARIO + '[[phase]]\nkind = "similarity"\nqueries = 20')
    simulate(study.folder, 1)
    study.script_path.write_text(SCENARIO + ACTIVE + 'encoder = "random"')
    assert awaits_publishing(study, study.read_script(), "simulated")
    train(study.folder, Request(selection=SIMULATED, methods=("pca",)))
    assert not awaits_publishing(study, study.read_script(), "simulated")
    assert first_query(study, "S").encoder.startswith("random:")


@pytest.mark.parametrize(
    "remove",
    [lambda study: set_excluded(study, "P1", "asleep"), lambda study: set_kind(study, "P1", "pilot")],
)
def test_no_embedding_chooses_once_someone_in_it_has_left_the_results(make_study, remove):
    study = make_study(SCENARIO + ACTIVE + 'encoder = "pca"')
    kept = [finished(study, name, "real").record.uuid for name in ("P1", "P2")][1]
    publish(study.folder, "real")
    remove(study)
    assert first_query(study, "P3", "real").encoder.startswith("fallback-pca:")
    assert awaits_publishing(study, study.read_script(), "real")
    publish(study.folder, "real")
    session = start_session(study, "P4")
    assert json.loads(own_copy(study.store, session.record.uuid, 0, None).trained_on) == [kept]


def test_damaged_results_do_not_stop_a_session(trained):
    study = trained(ACTIVE)
    (study.folder / "results/simulated/published/pca.embeddings").write_bytes(b"cut short")
    assert start_session(study, "S", "simulated").screen.query.encoder.startswith("fallback-pca:")


def test_resuming_after_the_results_are_gone_asks_what_an_unbroken_session_asks(trained):
    whole, broken = trained(ACTIVE), trained(ACTIVE)
    answer(expected := start_session(whole, "S", "simulated"), 20)
    answer(first := start_session(broken, "S", "simulated"), 8)
    shutil.rmtree(broken.folder / "results")
    resumed = resume_session(broken, "S")
    assert next(trials(resumed)).query == first.screen.query
    answer(resumed, 12)
    assert [(q.shown, q.encoder) for q in queries(broken, resumed)] == [
        (q.shown, q.encoder) for q in queries(whole, expected)
    ]


def test_the_choice_sees_standing_active_answers_and_none_that_can_be_scored(trained, monkeypatch):
    seen = []
    monkeypatch.setattr(
        asking, "choose_pair", lambda *given, **more: seen.append(given) or choose_pair(*given, **more)
    )
    study = trained(ACTIVE + "allow_skip = true\nallow_tie = true")
    session = start_session(study, "S", "simulated")
    first = session.screen.query
    session.answer("choice", 0)
    second = session.screen.query
    session.undo()
    assert session.screen.query == first
    session.answer("choice", 1)
    assert session.screen.query == second  # it has been shown, so it is not chosen again
    session.answer("tie")
    session.answer("skip")
    assert session.screen.query.chosen_by == "random"
    session.answer("choice", 0)
    _, pairs, ties, *_ = seen[-1]
    assert (pairs.tolist(), ties.tolist()) == ([[first.b, first.a], [second.a, second.b]], [False, True])


def test_stopping_drops_only_active_queries_and_survives_undo_and_resume(trained):
    study = trained(ACTIVE.replace("20", "80") + "stop_below_bits = 0.3\nrepeats = 20", "sirl-fast")
    session, heights = start_session(study, "S", "simulated"), study.pool.features[:, 0]
    while session.screen.total == 100:
        session.answer("choice", int(heights[list(session.screen.query.shown)].argmax()))
    waiting = session.screen
    session.undo()
    session.answer("choice", 0)
    resumed = resume_session(study, "S")
    assert session.screen == next(trials(resumed)) == waiting
    answer(resumed, 100)
    [stop] = study.store.events(kind="stopped_early")
    asked = {each.uuid: each for each in queries(study, session)}
    assert (resumed.screen, int(stop.text), len(asked)) == (
        End("finished"),
        waiting.query.position,
        waiting.total,
    )
    assert sum(each.chosen_by == "random" for each in asked.values()) == 24
    assert max(each.position for each in asked.values() if each.encoder) < int(stop.text)
    repeats = [each for each in asked.values() if each.repeat_of]
    assert 0 < len(repeats) < 20
    assert all(each.shown == asked[each.repeat_of].shown[::-1] for each in repeats)


def test_the_fallback_never_stops_early(make_study):
    study = make_study(SCENARIO + ACTIVE + "stop_below_bits = 0.99")
    assert len(queries(study, finished(study))) == 20


@pytest.mark.parametrize("belief", ["gaussian-process", "max-entropy-prior"])
def test_the_script_sets_the_belief(trained, belief):
    marked = 'demonstrations = [{ trajectories = [1, 2], scenario = "high" }]\n'
    studies = trained(ACTIVE + marked), trained(ACTIVE + marked + f'belief = "{belief}"')
    plain, other = ([each.shown for each in queries(study, finished(study))] for study in studies)
    assert plain[-1] == other[-1]  # a random one
    assert plain != other


def test_withdrawal_erases_copies_trained_on_that_person_for_good(trained, tmp_path):
    study = trained(ACTIVE)
    answer(session := start_session(study, "S", "simulated"), 2)
    trace = own_copy(study.store, session.record.uuid, 0, None).content[100:164]
    back_up(study)
    (tmp_path / "answers.json").write_text(lossless_text(study.store, "simulated"))

    def holders():
        return [path for path in study.folder.rglob("*.sqlite") if trace in path.read_bytes()]

    assert len(holders()) == 2
    withdraw(study, "sim-001")
    with study.store.transaction():
        merge(study.store, read_lossless(tmp_path / "answers.json", study.store))
    answer(session, 2)  # it was running, with the embedding in memory
    assert session.screen.query.chosen_by == "fallback-random"
    assert holders() == []
    answer(resume_session(study, "S"), 20)
    assert read_log(study.store)[-2].query.encoder.startswith("fallback-pca:")
    withdraw(study, "S")
    assert study.store.execute("SELECT * FROM embeddings") == []


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (ACTIVE.replace("mutual-information", "information-gain"), "choose: it should be 'random', 'mutual"),
        (ACTIVE + "random_share = 0", "random_share: it should be greater than 0"),
        (ACTIVE + 'encoder = "sril"', "encoder: 'sril' is no encoder that is installed here; use sirl-fast"),
        (ACTIVE + 'encoder = "bc"', "encoder: 'bc' cannot run on a study"),
        (ACTIVE + "practice = true", "nothing is learned from practice"),
        (ACTIVE + 'belief = "max-entropy-prior"', "add demonstrations"),
        (ACTIVE.replace("mutual-information", "random") + "stop_below_bits = 0.1", "are for active queries"),
    ],
)
def test_mistakes_in_the_script_are_named(script, message):
    with pytest.raises(SirlError, match=message):
        parse_script(script)
