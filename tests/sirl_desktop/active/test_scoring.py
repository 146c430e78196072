import numpy as np
import pytest

import learning
from learning.errors import SirlError
from sirl_desktop.exchange.methods_text import departures, methods_paragraph
from sirl_desktop.results import scoring as bench_module
from sirl_desktop.results.analysis import analyse
from sirl_desktop.results.dry_run import _answer
from sirl_desktop.results.overview import read_overview
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.training import open_bench, train
from sirl_desktop.study.simulation import simulate

SCRIPT = """
[[scenario]]
name = "high"
text = "High."
weights = { table_height = 1 }

[[scenario]]
name = "low"
text = "Low."
weights = { table_height = -1 }

[[phase]]
kind = "similarity"
queries = 20
preselected = [[1, 2, 3]]
choose = "information-gain"
encoder = "pca"

[[phase]]
kind = "preference"
queries = 30
preselected = [[1, 2]]
choose = "volume-removal"
random_share = 0.4
encoder = "pca"
"""


def request(**changes):
    return Request(selection=Selection(kind="simulated"), **{"methods": ("pca",), "splits": 8} | changes)


@pytest.fixture
def study(make_study):
    study = make_study(SCRIPT)
    simulate(study.folder, 1)
    train(study.folder, request())
    simulate(study.folder, 2)
    return study


def rows(array):
    return set(map(tuple, np.asarray(array).reshape(-1, np.shape(array)[-1]).tolist()))


def given(bench, person, kind, *chosen_by):
    uuid, entries = bench.answers.sessions[person].uuid, bench.answers.of(kind)
    return {e.ordered for e in entries if e.session.uuid == uuid and e.query.chosen_by in chosen_by}


@pytest.mark.parametrize("reward", ["bayes-linear", "few-shot"])
def test_tpa_tests_on_random_queries_alone_and_trains_on_none_of_those(study, monkeypatch, reward):
    bench, fits, tests = open_bench(study, request(reward=reward, splits=30)), [], []
    fit_rewards = learning.fit_rewards
    monkeypatch.setattr(
        learning, "fit_rewards", lambda *a, **k: fits.append((a[1], k)) or fit_rewards(*a, **k)
    )
    monkeypatch.setattr(bench_module, "pair_accuracy", lambda reward, points, pairs: tests.append(pairs) or 0)
    bench.tpa(bench.fit("pca"), 1)
    [(training, named)] = fits
    assert rows(tests) == given(bench, 1, "preference", "random")
    assert rows(training) == given(bench, 1, "preference", "random", "volume-removal", "preselected")
    assert not any(rows(test) & rows(own) for test, own in zip(tests, training, strict=True))
    if reward == "few-shot":
        earlier = [rows(pairs) for pairs, _ in named["settings"]["earlier"]]
        assert earlier == [rows(bench.preferences(other)[0]) for other in (0, 2)]


def test_triplet_accuracy_uses_random_queries_alone(study, monkeypatch):
    bench = open_bench(study, request())
    monkeypatch.setattr(bench_module, "triplet_accuracy", lambda points, triplets: rows(triplets))
    assert len(given(bench, 2, "similarity", "information-gain")) == 13
    assert bench.triplet_accuracies(None, []) == {
        person: given(bench, person, "similarity", "random", "fallback-random") for person in range(3)
    }


def test_too_few_random_queries_give_no_tpa(make_study):
    study = make_study(SCRIPT.replace("random_share = 0.4", "random_share = 0.05"))
    simulate(study.folder, 1)
    assert train(study.folder, request())[0].tpa is None


def test_each_scenario_is_scored_with_its_own_demonstrations(study):
    low, high = np.argsort(study.pool.features[:, 0]).reshape(2, -1)[:, ::40].tolist()

    def tpa(**marked):
        entries = ", ".join(
            f'{{ trajectories = {each}, scenario = "{name}" }}' for name, each in marked.items()
        )
        study.script_path.write_text(f"{SCRIPT}demonstrations = [{entries}]")
        bench = open_bench(study, request(reward="max-entropy"))
        fitted = bench.fit("pca")._replace(embeddings=study.pool.features)
        return np.mean([bench.tpa(fitted, person) for person in bench.choosers])

    assert tpa(low=low, high=high) > 0.7
    assert tpa(low=high, high=low) < 0.3
    with pytest.raises(SirlError, match=r'none are marked for low.*scenario = "low"'):
        tpa(high=high)


@pytest.mark.parametrize(
    ("reward", "words"),
    [
        ("gaussian-process", ") trained on 70%"),
        ("few-shot", "meta-trained on the other participants"),
        ("max-margin", "from demonstrations alone"),
        ("max-entropy-prior", "started from demonstrations"),
    ],
)
def test_the_analysis_runs_and_the_methods_paragraph_says_what_was_done(study, reward, words):
    study.script_path.write_text(SCRIPT + "demonstrations = [{ trajectories = [4, 8, 15] }]")
    analysis, script = analyse(study.folder, request(reward=reward)), study.read_script()
    assert np.mean(analysis.tpa["Simulated"]["pca"]) > 0.55
    text = methods_paragraph(script, study.pool, read_overview(study, "simulated"), analysis, 1)
    assert words in text
    assert "26 were chosen by information gain" in text
    assert "51 were chosen by volume removal" in text
    assert "(17 of them) on principal components" in text
    assert "The thesis drew every query at random." in departures(script, study.pool, analysis)


def test_a_dry_run_chooses_with_encoders_trained_on_its_earlier_people(make_study):
    study = make_study(SCRIPT)
    chosen = _answer(study.read_script(), study.pool, 2, 0, [0, 0]).of("preference")
    assert {(e.session.participant, e.query.encoder.split(":")[0]) for e in chosen if e.query.encoder} == {
        ("0000", "fallback-pca"),
        ("0001", "pca"),
    }
