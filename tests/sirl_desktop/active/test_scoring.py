import numpy as np
import pytest

from learning.errors import SirlError
from learning.evaluation import preference_accuracy, preferences
from sirl_desktop.exchange.export import export
from sirl_desktop.exchange.reporting.departures import departures
from sirl_desktop.exchange.reporting.design import script_versions
from sirl_desktop.exchange.reporting.methods import methods_paragraphs
from sirl_desktop.results.analysis import analyse
from sirl_desktop.results.dry_run import _answer
from sirl_desktop.results.fitting.scoring import Scorer
from sirl_desktop.results.overview import read_overview
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.snapshot import take_snapshot
from sirl_desktop.results.training import train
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


def scorer_of(study, **changes):
    snapshot = take_snapshot(study, request().selection)
    return snapshot.answers, Scorer.of_snapshot(snapshot, request(**changes))


def given(answers, person, kind, *chosen_by):
    uuid = answers.sessions[person].uuid
    return {e.ordered for e in answers.of(kind) if e.session.uuid == uuid and e.query.chosen_by in chosen_by}


@pytest.mark.parametrize("reward", ["bayes-linear", "few-shot"])
def test_tpa_tests_on_random_queries_alone_and_trains_on_none_of_those(study, monkeypatch, reward):
    (answers, scorer), fits, tests = scorer_of(study, reward=reward, splits=30), [], []
    fit_rewards = preferences.fit_rewards
    monkeypatch.setattr(
        preferences, "fit_rewards", lambda *a, **k: fits.append((a[1], k)) or fit_rewards(*a, **k)
    )
    monkeypatch.setattr(preferences, "pair_accuracy", lambda reward, points, pairs: tests.append(pairs) or 0)
    scorer.tpa(1, study.pool.features)
    [(training, named)] = fits
    assert rows(tests) == given(answers, 1, "preference", "random")
    assert rows(training) == given(answers, 1, "preference", "random", "volume-removal", "preselected")
    assert not any(rows(test) & rows(own) for test, own in zip(tests, training, strict=True))
    if reward == "few-shot":
        earlier = [rows(pairs) for pairs, _ in named["settings"]["earlier"]]
        assert earlier == [rows(scorer.preferences(other)[0]) for other in (0, 2)]


def test_triplet_accuracy_uses_random_queries_alone(study):
    answers, scorer = scorer_of(study)
    assert len(given(answers, 2, "similarity", "information-gain")) == 13
    for fold in scorer.folds():
        [person] = fold.left_out
        assert rows(scorer.triplets[fold.test]) == given(
            answers, person, "similarity", "random", "fallback-random"
        )


def test_the_export_of_an_active_study_gives_the_same_tpa_as_training(study, tmp_path):
    [result] = train(study.folder, request())
    export(study.folder, tmp_path / "out", "simulated")
    with (
        np.load(tmp_path / "out/answers.npz") as answers,
        np.load(tmp_path / "out/embeddings.npz") as embeddings,
    ):
        people = [answers["pair_participants"] == name for name in np.unique(answers["pair_participants"])]
        tpa = [
            preference_accuracy(
                embeddings["pca"],
                answers["pairs"][own],
                answers["ties"][own],
                splits=8,
                scorable=answers["pair_scorable"][own],
            ).mean()
            for own in people
        ]
        assert answers["triplet_scorable"].sum() == 19 + 6 + 6
    assert np.mean(tpa) == result.tpa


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
        _, scorer = scorer_of(study, reward="max-entropy")
        return np.mean([scorer.tpa(person, study.pool.features) for person in scorer.choosers])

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
    analysis, overview = analyse(study.folder, request(reward=reward)), read_overview(study, "simulated")
    assert np.mean(analysis.tpa["Simulated"]["pca"]) > 0.55
    text = " ".join(methods_paragraphs(script_versions(overview), study.pool, overview, analysis))
    assert words in text
    assert "26 were chosen by information gain" in text
    assert "51 were chosen by volume removal" in text
    assert "(17 of them) on principal components" in text
    assert "The thesis drew every query at random." in departures(
        script_versions(overview), study.pool, analysis
    )


def test_the_departures_say_when_the_reward_network_was_given_a_rescaled_embedding(study):
    analysis, overview = analyse(study.folder, request()), read_overview(study, "simulated")

    def says_so(**changes):
        origin = analysis.origin.model_copy(update={"request": request(**changes)})
        found = departures(
            script_versions(overview), study.pool, analysis.model_copy(update={"origin": origin})
        )
        return any("rescaled before the reward network" in each for each in found)

    assert says_so(reward="network")
    assert not says_so(reward="network", settings={"network": {"input_size": "0"}})
    assert not says_so()


def test_a_dry_run_chooses_with_encoders_trained_on_its_earlier_people(make_study):
    study = make_study(SCRIPT)
    chosen = _answer(study.read_script(), study.pool, 2, 0, [0, 0])[0].of("preference")
    assert {(e.session.participant, e.query.encoder.split(":")[0]) for e in chosen if e.query.encoder} == {
        ("0000", "fallback-pca"),
        ("0001", "pca"),
    }
