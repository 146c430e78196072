"""Files that earlier releases wrote. They are never regenerated: a new format gets a new folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from learning import load_encoder, load_reward
from learning.encoders.fast.features.descriptors import Descriptor
from learning.encoders.fast.features.motion import as_motion
from learning.encoders.fast.features.outputs import Outputs
from learning.encoders.fast.features.tracks import Subject
from learning.errors import SirlError
from learning.trajectories import as_trajectories
from sirl_desktop.exchange.answers.importer import import_answers
from sirl_desktop.exchange.export import export
from sirl_desktop.exchange.trajectories.options import ImportOptions
from sirl_desktop.jobs.home import home
from sirl_desktop.results.analysis import Analysis, latest_analysis
from sirl_desktop.results.curve import read_curve
from sirl_desktop.results.methods import imported_embedding
from sirl_desktop.results.records import Result
from sirl_desktop.results.training import train
from sirl_desktop.results.views.findings import findings_sections
from sirl_desktop.results.views.training import results_table
from sirl_desktop.study.answers import read_log, used_answers
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.movements import read_movement
from sirl_desktop.study.pool.decoding import ClipReader
from sirl_desktop.study.pool.files import pool_hash, read_pool
from sirl_desktop.study.pool.reading import stored_reading
from sirl_desktop.study.restoring import restore
from sirl_desktop.study.session.planning import plan_queries
from sirl_desktop.study.session.start import resume_session
from sirl_desktop.study.simulation import trials
from sirl_desktop.study.store.copies import second_places
from sirl_desktop.study.store.records import Query, Response
from sirl_desktop.study.store.tables import read_rows
from sirl_desktop.study.withdrawal import withdraw
from sirl_desktop.study.workstation import load_settings
from tests.conftest import cache_of
from tests.sirl_desktop.video.filming import read_picture

VERSION_1 = Path(__file__).parent / "version-1"
DERIVED = Path(__file__).parent / "version-1-derived"  # from that study, but for `encoders`


@pytest.fixture
def study(tmp_path):
    with Study(shutil.copytree(VERSION_1 / "study", tmp_path / "study")) as opened:
        yield opened


def test_a_version_1_study_opens_whole_resumes_and_trains(study):
    study.check()
    used = used_answers(study.store, "real")
    assert used.triplets[[0, -1]].tolist() == [[4, 3, 5], [7, 6, 1]]
    assert used.pairs.tolist() == [[7, 5], [4, 1], [3, 0], [4, 6], [5, 7], [4, 1]]
    assert (len(used.triplets), used.ties.sum(), len(read_log(study.store))) == (8, 2, 20)
    assert [each.value for each in study.store.select(Response)] == ["Grüße"] * 2
    assert [len(each) for each in study.pool.trajectories] == [3, 4, 5, 3, 4, 5, 3, 4]

    session = resume_session(study, "halfway")
    session.proceed()
    assert (session.screen.query.position, session.screen.query.shown) == (2, (0, 3))
    session.answer("choice", 0)
    assert train(study.folder)[0].origin.preference_answers == 7


def test_a_session_drawn_from_its_id_resumes_with_the_queries_that_it_was_to_get(study):
    record = study.store.session_of("halfway")
    script = study.store.script(record.script)
    asked = [query.shown for query in study.store.select(Query, session=record.uuid, phase=2)]
    plan = plan_queries(script, 2, script.phase[2], record.sampling_key, len(study.pool))
    assert [each.shown for each in plan if each.shown] == [
        shown for shown, each in zip(asked, plan, strict=True) if each.shown
    ]


def test_sessions_drawn_from_their_id_are_shared_only_once_the_seed_has_left_the_script(study, tmp_path):
    with pytest.raises(SirlError, match="Change `seed`"):
        export(study.folder, tmp_path / "out", share=True)
    assert not (tmp_path / "out").exists()
    study.script_path.write_text(
        study.script_path.read_text("utf-8").replace("seed = 3", "seed = 4"), "utf-8"
    )
    assert export(study.folder, tmp_path / "out", share=True)


def test_a_version_1_answers_file_imports_whole(study, tmp_path):
    fresh = create_study(tmp_path / "fresh", study.script_path.read_text(encoding="utf-8"), study.pool)
    import_answers(fresh, VERSION_1 / "answers.json")
    with Study(fresh) as copy:
        assert read_log(copy.store) == read_log(study.store)
        assert copy.store.withdrawn() == study.store.withdrawn() != set()


def test_a_version_1_store_is_read_as_it_is_and_upgraded_whole_when_a_session_needs_that(study):
    content, rows = study.store.path.read_bytes(), read_rows(study.store)
    study.check()
    log = read_log(study.store)
    (study.folder / "nothing.json").write_text("{}")
    with pytest.raises(SirlError, match="is not the answers"):
        import_answers(study.folder, study.folder / "nothing.json")
    assert (study.store.version, study.store.path.read_bytes()) == (1, content)

    with Study(study.folder) as other:
        text = other.script_path.read_text(encoding="utf-8") + '\n[[phase]]\nkind = "visit"\n'
        other.script_path.write_text(text + '[[phase]]\nkind = "rating"\nqueries = 1\n', encoding="utf-8")
        other.store.execute("CREATE VIEW mine AS SELECT a FROM queries")
        other.store.upgrade()
        assert read_rows(other.store) == rows | {"proposals": [], "corrections": []}
        assert len(other.store.execute("SELECT * FROM mine")) == len(rows["queries"])
        [finished] = [each for each in other.store.sessions() if each.finished_at]
        for _ in trials(session := resume_session(other, finished.participant)):
            session.answer("choice", 4)
    study.check()
    assert {each.answer for each in log} < {each.answer for each in read_log(study.store)}
    withdraw(study, finished.participant)  # its queries and answers still go with their session
    assert study.store.execute("PRAGMA foreign_key_check") == []
    assert not study.store.select(Query, session=finished.uuid)


def test_a_damaged_version_1_store_is_not_upgraded_and_can_be_salvaged(study):
    log, path = read_log(study.store), study.store.path
    [(page,)] = study.store.execute("SELECT rootpage FROM sqlite_master WHERE name = 'answers_by_query'")
    with path.open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(bytes(4096))
    with pytest.raises(SirlError, match="damaged"):
        study.store.upgrade()
    study.close()
    restore(study.folder)
    with Study(study.folder) as mended:
        assert (mended.store.version, read_log(mended.store)) == (2, log)


def test_a_version_2_store_and_answers_file_open_whole(study, tmp_path):
    study.close()
    fresh = create_study(
        tmp_path / "fresh", study.script_path.read_text(encoding="utf-8"), read_pool(study.folder / "pool")
    )
    import_answers(fresh, Path(__file__).parent / "store-2" / "answers.json")
    shutil.copy(Path(__file__).parent / "store-2" / "answers.sqlite", study.folder)
    with Study(study.folder) as stored, Study(fresh) as imported:
        stored.check()
        log = read_log(stored.store)
        assert log == read_log(imported.store)
        assert stored.store.script(log[0].session.script).visit_starts == [0, 3]
    assert [(each.query.kind, each.answer.pane) for each in log] == [
        *[("rating", point) for point in (4, 0, 2)],
        ("correction", 0),
        ("validation", 1),
        ("validation", 2),
        ("validation", 0),
    ]
    corrected = read_movement(log[3].correction.movement)
    assert (log[3].correction.metres, corrected.states.shape[0], corrected.states[1, 0]) == (0.25, 3, 0.125)
    assert [(each.method, each.round) for each in log[4].proposals] == [("pca", 0), ("unlearned", 0)]
    assert read_movement(log[4].proposals[1].movement).times.tolist() == [0, 0.5, 1.25]


def test_version_1_results_are_read_whole_and_count_as_stale(study):
    shutil.copytree(DERIVED / "results", study.folder / "results")
    cache = cache_of(study)
    results = cache.read_all("*", Result)
    assert {each.label: round(each.fpe, 4) for each in results} == {"SIRL-fast": 0.0107, "PCA": 0.1142}
    assert results_table(results).title.startswith("Real sessions: 2 participants (1 unfinished)")
    assert not any(cache.is_current(each.origin) for each in results)  # they do not say which revision ran
    assert [each.people for each in read_curve(cache, "bayes-linear").points["pca"]] == [1, 2]
    assert len(latest_analysis(cache).results) == 2
    for method in ("sirl-fast", "pca"):
        encoder = load_encoder(study.folder / "results" / "real" / f"{method}.encoder")
        embeddings = encoder.embed(study.pool.trajectories, study.pool.times)
        np.testing.assert_allclose(embeddings, cache.latest_fit(method)[0].embeddings, atol=1e-4)


@pytest.mark.parametrize("method", ["sirl", "sirl-lstm", "sirl-fast"])
def test_each_kind_of_version_1_encoder_embeds_as_it_did(method):
    expected = json.loads((DERIVED / "encoders" / "expected.json").read_bytes())
    [embedding] = load_encoder(DERIVED / "encoders" / f"{method}.encoder").embed([expected["trajectory"]])
    np.testing.assert_allclose(embedding, expected["embeddings"][method], atol=1e-5)


def test_a_version_1_backup_restores_the_study(study):
    log = read_log(study.store)
    shutil.copytree(DERIVED / "backups", study.folder / "backups")
    study.store.path.unlink()
    restore(study.folder)
    assert read_log(study.store) == log


def test_version_1_settings_still_name_every_backup_place(study):
    shutil.copytree(DERIVED, home(), ignore=shutil.ignore_patterns("results", "backups", "encoders"))
    settings = load_settings()
    assert (settings.recent, settings.screen, settings.theme) == ([Path("/home/lab/étude")], "HDMI-1", "dark")
    assert second_places(study.store.study_uuid) == [Path("/media/old"), Path("/media/usb")]


def test_a_version_2_pool_has_its_task_its_arrow_and_its_hash():
    pool = read_pool(Path(__file__).parent / "version-2" / "pool")
    assert (pool.task, pool.channel_names) == ("gridworld", ["x", "y", "goal_x"])
    assert [arrow.scale for arrow in pool.scene.arrows] == [0.5]
    assert pool_hash(pool).startswith("0dce675fe6f5d899")


def test_a_version_2_encoder_with_corrections_embeds_as_it_did():
    encoder = load_encoder(Path(__file__).parent / "version-2" / "sirl-fast.encoder")
    assert any("learned correction" in line for line in encoder.describe())
    expected = [2.3938, -0.9196, 0.2574, 1.5441, 0.046, 0.1764]
    assert encoder.embed([[[21, 18, 1, 8]]])[0] == pytest.approx(expected, abs=1e-3)


def test_a_session_drawn_from_its_uuid_resumes_and_a_fingerprint_keeps_its_person_out(study, tmp_path):
    later = Path(__file__).parent / "version-1-later"
    study.close()
    shutil.copytree(later / "study", study.folder, dirs_exist_ok=True)
    assert import_answers(study.folder, later / "withdrawn.csv", "real")[1].startswith("Left out 1")
    with Study(study.folder) as again:
        session, shown = resume_session(again, "secret"), []
        for trial in trials(session):
            shown.append(trial.query.shown)
            session.answer("choice", 0)
    assert shown[:4] == [(2, 5, 4), (7, 0, 3), (1, 3, 2), (0, 3, 3)]
    with pytest.raises(SirlError, match="holds an export of pilot sessions"):
        export(study.folder, shutil.copytree(later / "export", tmp_path / "out"))


def test_a_version_4_pool_has_its_clips_and_its_hash():
    pool = read_pool(Path(__file__).parent / "version-4" / "pool")
    assert [clip.frames for clip in pool.clips] == [4, 18, 3]
    assert read_picture(ClipReader(pool, 1).picture(16, 128, 72)[..., 2::-1]) == (1, 16)
    assert pool_hash(pool).startswith("90951296c6ea4d7a")


def test_a_version_3_pool_has_its_figure_its_camera_and_its_hash():
    pool = read_pool(Path(__file__).parent / "version-3" / "pool")
    assert (list(pool.points)[:2], len(pool.scene.bones), pool.scene.camera) == (
        ["hips", "head"],
        9,
        "following",
    )
    assert pool.trajectories[0][-1, pool.points["head"]] == pytest.approx([5, 0, 1.7])
    assert pool_hash(pool).startswith("77512f65d5eb8b7e")


def test_version_2_results_and_version_1_candidates_open_whole(study):
    shutil.copytree(Path(__file__).parent / "version-2-derived", study.folder, dirs_exist_ok=True)
    cache = cache_of(study)
    assert cache.snapshot.candidates["Zögern"].tolist() == [0, 1, 4, 9, 16, 25, 36, 49]
    results = {each.label: each for each in cache.read_all("*", Result)}
    assert (set(results), results["PCA"].triplets_tested) == ({"PCA", "own, imported"}, 8)
    assert results["PCA"].origin.answers == cache.snapshot.fingerprints.answers
    assert cache.latest_fit("pca")[0].settings["dimensions"] == 6
    assert imported_embedding(cache.snapshot, "own").tolist() == np.eye(8, 2).tolist()
    analysis = Analysis.model_validate_json((study.folder / "analysis-of-another-study.json").read_bytes())
    assert findings_sections(analysis.findings)[1].answer.startswith(
        "People went by direction of approach (42%)"
    )


def test_a_version_3_encoder_with_descriptors_thins_embeds_and_describes_as_it_did():
    expected = json.loads((Path(__file__).parent / "version-3" / "sirl-fast.json").read_bytes())
    encoder = load_encoder(Path(__file__).parent / "version-3" / "sirl-fast.encoder")
    [embedding] = encoder.embed([expected["trajectory"]], [expected["times"]])
    assert embedding == pytest.approx(expected["embedding"], abs=1e-3)
    assert encoder.describe() == expected["description"] != []


def test_every_track_and_summary_of_version_3_keeps_its_meaning():
    expected = json.loads((Path(__file__).parent / "version-3" / "sirl-fast.json").read_bytes())
    outputs = Outputs(as_motion(as_trajectories([expected["trajectory"]], [expected["times"]]), np.zeros(6)))
    for track, summary, values in expected["descriptors"]:
        descriptor = Descriptor(Subject(((0, 1, 2),), ((3, 4, 5),), 8), track, summary)
        assert outputs.one(descriptor)[:, 0] == pytest.approx(values, abs=1e-3), descriptor


def test_a_version_4_encoder_with_a_threshold_and_a_coincidence_embeds_and_describes_as_it_did():
    expected = json.loads((Path(__file__).parent / "encoder-4" / "sirl-fast.json").read_bytes())
    encoder = load_encoder(Path(__file__).parent / "encoder-4" / "sirl-fast.encoder")
    assert encoder.embed([expected["trajectory"]])[0] == pytest.approx(expected["embedding"], abs=1e-3)
    assert encoder.describe() == expected["description"] != []


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_reward_scores_joint_angles_as_it_did(jaco_pool, version):
    reward = load_reward(Path(__file__).parent / f"reward-{version}" / "jaco.reward")
    scores, uncertainties = reward.assess(jaco_pool.states[:63, :7].reshape(3, 21, 7))
    assert scores == pytest.approx([2.6007, 2.4285, -0.7206], abs=1e-3)
    assert uncertainties == pytest.approx([0.5753, 0.5682, 0.2639], abs=1e-3)


def test_version_1_of_how_a_pool_was_read_gives_the_same_options():
    reading = stored_reading(Path(__file__).parent / "reward-1")
    expected = ImportOptions(hand="a,b,c", object=("cup=cup_*",), length_unit="mm", up="y", keep_every=2)
    assert (ImportOptions.of(reading.options), reading.origin) == (expected, (5000, 0, 0))
