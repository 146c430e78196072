import csv

import numpy as np
import pytest

import learning
from learning.errors import SirlError
from learning.planning.correction import Corrector, why_not_correctable
from sirl_desktop.exchange.answers.importer import import_answers
from sirl_desktop.exchange.export import export
from sirl_desktop.exchange.trajectories.importer import import_study
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.results.fitting.feedback import Feedback, embedding_by
from sirl_desktop.results.inspection import space_in
from sirl_desktop.results.personal import learn_person, reward_of
from sirl_desktop.results.request import Request, Selection
from sirl_desktop.results.training import train
from sirl_desktop.study.answers import read_log, used_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.movements import read_movement
from sirl_desktop.study.script.reader import parse_script
from sirl_desktop.study.session.start import start_session
from sirl_desktop.study.simulation import simulate, trials
from sirl_desktop.study.store.salvage import salvage
from sirl_desktop.study.store.tables import read_rows
from sirl_desktop.study.withdrawal import withdraw
from tests.conftest import cache_of
from tests.sirl_desktop.loop.sitting import answer_up_to, phase

HIGH = '[[scenario]]\nname = "high"\ntext = "High."\nweights = { table_height = 1 }\n'


@pytest.fixture
def answered(make_study, small_pool):
    """P1 gave the ratings 5, 1 and 3, lifted one path (twice, with an undo), and left another as it was."""
    study = make_study(phase("rating", 3) + phase("correction", 3, "allow_skip = true"))
    session = start_session(study, "P1")
    for point in (4, 0, 2):
        session.answer("choice", point)
    original = small_pool.trajectory(session.screen.query.a)
    session.correct(original, 0.5)
    session.undo()
    session.correct(lifted := Corrector(small_pool).bent(original, 20, np.array([0, 0, 0.1])), 0.1)
    session.answer("tie")
    session.answer("skip")
    return study, lifted


def test_ratings_and_standing_corrections_become_pairs_that_are_never_tested(answered, small_pool):
    study, lifted = answered
    used = used_answers(study.store, "real")
    best, worst, middling, corrected, _ = (entry.query.a for entry in used.entries)
    feedback, encoder = Feedback.of(used), learning.fit_encoder(small_pool.trajectories, [], method="pca")
    assert np.array_equal(feedback.corrected[0].states, lifted.states)
    embeddings, pairs, ties, scorable = feedback.on(
        encoder.embed(small_pool.trajectories), embedding_by(encoder, small_pool)
    )
    assert pairs.tolist() == [[best, worst], [middling, worst], [best, middling], [400, 401]]
    assert (ties.any(), scorable.any(), len(used.pairs)) == (False, False, 0)
    # The opposite of a lift goes down about as far.
    up, down = embeddings[400:] - embeddings[corrected]
    assert np.linalg.norm(up + down) < 0.3 * np.linalg.norm(up)


def test_an_answer_of_another_kind_is_refused(make_study, small_pool):
    session = start_session(make_study(phase("rating", 1, "points = 3") + phase("correction", 1)), "P1")
    for wrong in (("choice", 3), ("tie",), ("skip",)):
        with pytest.raises(SirlError, match="cannot be answered"):
            session.answer(*wrong)
    with pytest.raises(SirlError, match="cannot be answered with a correction"):
        session.correct(small_pool.trajectory(0), 0.1)
    session.answer("choice", 2)
    with pytest.raises(SirlError, match="cannot be answered"):
        session.answer("choice", 0)  # it would be a correction without a movement


def test_they_are_exported_imported_salvaged_and_withdrawn(answered, make_study, tmp_path):
    study, lifted = answered
    export(study.folder, out := tmp_path / "out")

    def column(table, name):
        with (out / f"{table}.csv").open(encoding="utf-8-sig") as file:
            return [row[name] for row in csv.DictReader(file)]

    assert column("rating", "rating") == ["5", "1", "3"]
    assert column("correction", "metres") == ["0.1", "0"]
    with np.load(out / "movements.npz") as movements:
        assert np.array_equal(movements[column("correction", "movement")[0]], lifted.states)
    copy = make_study()
    import_answers(copy.folder, out)
    assert read_log(copy.store) == read_log(study.store)
    assert salvage(study.store.path.read_bytes())["corrections"] == read_rows(study.store)["corrections"]

    text = read_log(study.store)[4].correction.movement
    assert read_movement(text).times is None
    withdraw(study, "P1")
    assert text[:200].encode() not in study.store.path.read_bytes()


@pytest.mark.parametrize("kind", ["rating", "correction"])
def test_simulated_people_give_it_and_a_reward_is_learned_from_it_alone(make_study, small_pool, kind):
    study = make_study(HIGH + phase("similarity", 100) + phase(kind, 60 if kind == "rating" else 30))
    [name] = simulate(study.folder, 1, preset="exact")
    angles = small_pool.states[:, :7].reshape(-1, 21, 7)
    scores = reward_of(study.folder, name).score(angles)
    assert np.corrcoef(scores, small_pool.features[:, 0])[0, 1] > 0.9
    assert scores.mean() == pytest.approx(0, abs=0.01)
    assert learn_person(study.folder, name).is_clear
    cache = cache_of(study, "simulated")
    inspected = space_in(cache, "sirl-fast").rewards(
        cache.snapshot.answers, study.store.session_of(name).uuid
    )
    assert inspected == pytest.approx(scores, abs=0.01)
    with pytest.raises(SirlError, match="has given 0"):
        reward_of(study.folder, name, feedback=["preference"])


def test_a_study_of_ratings_alone_says_so(make_study):
    study = make_study(phase("rating", 4))
    simulate(study.folder, 2)
    assert (
        "8 rating answers"
        in train(study.folder, Request(selection=Selection(kind="simulated")))[0].origin.label
    )


@pytest.mark.parametrize(
    ("offset", "refused"), [(lambda path: path + 0.05, True), (lambda path: -path, False)]
)
def test_a_carried_object_cannot_be_corrected_but_a_passer_by_can(tmp_path, offset, refused):
    paths = np.random.default_rng(0).normal(0, 0.02, (6, 10, 3)).cumsum(axis=1) + np.array([0, 0, 1])
    np.save(tmp_path / "runs.npy", np.dstack([paths, offset(paths)]))
    options = ImportOptions(trajectories=(tmp_path / "runs.npy",), hand="0:3", object=("cup=3:6",))
    import_study(tmp_path / "study", options, lambda _: None)
    with Study(tmp_path / "study") as study:
        assert ("'cup' goes along" in str(why_not_correctable(study.pool))) == refused


def test_guessed_ratings_and_corrections_show_no_taste(make_study):
    study = make_study(phase("similarity", 10) + phase("rating", 60) + phase("correction", 5))
    people = simulate(study.folder, 4, preset="random")
    assert not any(learn_person(study.folder, each, "pca").is_clear for each in people)


@pytest.mark.parametrize("kind", ["rating", "correction"])
def test_tpa_is_trained_on_it(make_study, small_pool, wants_it_high, kind):
    """Someone prefers high movements, and then rates low ones well or pushes every path down."""
    study = make_study(phase("similarity", 60) + phase("preference", 10) + phase(kind, 30))
    session, request, corrector = (
        start_session(study, "P1"),
        Request(methods=("sirl-fast",)),
        Corrector(small_pool),
    )
    answer_up_to(session, kind, wants_it_high)
    before = train(study.folder, request)[0].tpa
    for trial in trials(session):
        if trial.scale:
            session.answer("choice", 4 - wants_it_high.rating(trial.query.a, 5))
        else:
            session.correct(
                corrector.bent(small_pool.trajectory(trial.query.a), 20, np.array([0, 0, -0.2])), 0.2
            )
    after, from_the_cache = (train(study.folder, request)[0].tpa for _ in range(2))
    assert from_the_cache == after < before - 0.2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (phase("rating", 3, "points = 10"), "points: it should be less than or equal to 9"),
        (phase("rating", 3, "allow_tie = true"), "allow_tie is for preference phases"),
        (phase("correction", 3, "catch = 1"), "catch trials are for similarity phases"),
        (phase("similarity", 9) + phase("validation", 2), "it needs a reward"),
        (phase("rating", 9) + phase("validation", 2, 'methods = ["pca"]'), "and then its rivals"),
        (phase("rating", 9) + phase("validation", 2, 'methods = ["pca", "nope"]'), "'nope' is no encoder"),
        (phase("visit") + phase("rating", 3), "put the first visit's phases before it"),
    ],
)
def test_a_mistake_in_a_new_phase_is_named(small_pool, text, message):
    with pytest.raises(SirlError, match=message):
        parse_script(text, small_pool)
