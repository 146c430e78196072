import json

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from learning.errors import SirlError
from sirl_desktop.exchange.trajectories.clips.folder import clips_in
from sirl_desktop.exchange.trajectories.clips.preparing import prepare
from sirl_desktop.exchange.trajectories.clips.source import ClipSource
from sirl_desktop.exchange.trajectories.options import Doubt
from sirl_desktop.results.stimuli import PoolReview
from sirl_desktop.study.folder import Study
from sirl_desktop.study.pool.files import read_pool
from tests.sirl_desktop.video.filming import (
    encode,
    film,
    frame_picture,
    frames_of,
    imported,
    lab_files,
    run_of,
    write_table,
)


def prepared(source):
    """The clip, and its frames as RGB pictures."""
    target = source.with_name("prepared.mp4")
    clip = prepare(ClipSource(source), target)
    with av.open(str(target)) as container:
        frames = list(container.decode(video=0))
    assert {frame.rotation for frame in frames} == {0}
    return clip, [frame.to_ndarray(format="rgb24").astype(int) for frame in frames]


def test_the_command_gives_each_trajectory_its_own_clip_and_the_learner_the_same_channels(sirl, tmp_path):
    table, study = lab_files(tmp_path), tmp_path / "étude"
    units = ["--length-unit", "m", "--time-unit", "s"]
    said = sirl("new", study, "--trajectories", table, "--clips", tmp_path / "clips", *units).stdout
    assert "0 = episode_000.mp4, …, 3 = episode_003.mp4" in said
    assert "differ in length" not in said
    assert [frames_of(study, index) for index in range(4)] == [
        run_of(clip, count) for clip, count in enumerate((30, 45, 15, 24))
    ]
    imported(tmp_path / "plain", table, "")
    pool, plain = read_pool(study / "pool"), read_pool(tmp_path / "plain" / "pool")
    assert [clip.seconds for clip in pool.clips] == [1, 1.5, 0.5, 0.8]
    assert pool.channel_names == plain.channel_names
    np.testing.assert_array_equal(pool.states, plain.states)
    np.testing.assert_array_equal(pool.row_times, plain.row_times)
    script = (study / "study.toml").read_text("utf-8")
    assert [word for word in ("animations", "coloured line", "Drag") if word in script] == []
    assert not any(bytes(tmp_path) in path.read_bytes() for path in study.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("ids", "files"),
    [
        (["2", "10", "1"], ["episode_000002.mp4", "episode_000010.mp4", "episode_000001.MOV"]),
        (["demo_1", "demo_11"], ["1.mp4", "11.mp4"]),
        (["run 1", "run 11"], ["Run-01_cam2.mp4", "Run-11_cam2.mp4"]),
        (["reach", "reach_fast"], ["reach.mkv", "reach_fast.mkv"]),
        (["a/0", "b/0"], ["a/0.mp4", "b_0.mp4"]),
        (["ep1", "ep2"], ["ep1/video.mp4", "ep2/video.mp4"]),
        (["v1.5", "v1.05"], ["v1.5.mp4", "v1.05.mp4"]),
        (["caf\u00e9"], ["cafe\u0301.mp4"]),
    ],
)
def test_files_are_matched_by_name_and_never_by_order(tmp_path, ids, files):
    for name in (*files, "._" + files[0].replace("/", ""), "notes.txt", "unused.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [each.file for each in clips_in(tmp_path, ids)] == [tmp_path / name for name in files]


@pytest.mark.parametrize(
    ("ids", "files", "message"),
    [
        (["0", "1"], ["1.mp4", "2.mp4"], "no clip for trajectory 0.*match no trajectory: 2.mp4"),
        (["1"], ["cam1_take7.mp4"], "no clip for trajectory 1"),
        (["good_1"], ["bad_1.mp4"], "no clip for trajectory good_1"),
        (["1"], ["front/1.mp4", "top/1.mp4"], "any of front/1.mp4, top/1.mp4"),
        (["good_1", "bad_1"], ["1.mp4"], "trajectory good_1 or of bad_1"),
        (["1"], ["1.txt"], "holds no video files"),
    ],
)
def test_a_pairing_that_is_in_doubt_is_refused(tmp_path, ids, files, message):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    with pytest.raises(SirlError, match=message):
        clips_in(tmp_path, ids)


def test_a_column_names_the_clips_in_one_row_or_in_all(tmp_path):
    names = ["zebra.mp4", "apple pie.mov", "mid.mkv"]
    for clip, name in enumerate(names):
        film(tmp_path / "phone" / name, clip, 9)

    def cell(episode, step):
        return "" if episode == 1 and step else f"phone\\{names[episode]}"

    imported(tmp_path / "study", write_table(tmp_path / "runs.csv", [9] * 3, cell), "video")
    assert [frames_of(tmp_path / "study", index) for index in range(3)] == [run_of(n, 9) for n in range(3)]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (lambda episode, step: f"{episode + step // 5}.mp4", "Row 7 of runs.csv names the clip 1.mp4"),
        (lambda episode, step: f"{episode}.mp4" if episode else "", "trajectory 0 has nothing under video"),
        (lambda episode, step: f"{episode // 2}.mp4", "Trajectories 0 and 1 have the same clip"),
        (lambda episode, step: f"{episode}.mp4", r"0\.mp4 is missing"),
    ],
)
def test_a_column_with_a_mistake_is_refused(tmp_path, cell, message):
    with pytest.raises(SirlError, match=message):
        imported(tmp_path / "study", write_table(tmp_path / "runs.csv", [9] * 3, cell), "video")


LENGTHS = (20, 37, 11)


def lerobot(folder, version, cameras=("front", "top")):
    """The camera `top` shows clip 3 + episode, and `front` clip `episode`."""
    keys = [f"observation.images.{each}" for each in cameras]
    info = {"codebase_version": version, "fps": 30, "chunks_size": 2, "total_episodes": 3}
    info["features"] = {key: {"dtype": "video"} for key in keys}
    info["features"]["observation.state"] = {"dtype": "float32", "names": ["x", "y", "z"]}
    rows = [
        {"episode_index": episode, "timestamp": step / 30, "observation.state": [step / 50, episode / 9, 0.3]}
        for episode, count in enumerate(LENGTHS)
        for step in range(count)
    ]
    for name in ("data/chunk-000", "meta/episodes/chunk-000"):
        (folder / name).mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist(rows), folder / "data/chunk-000/file-000.parquet")
    episodes = {"episode_index": [0, 1, 2]}
    for key in keys:
        first = 3 if key.endswith("top") else 0
        pictures = [[frame_picture(first + each, n) for n in range(LENGTHS[each])] for each in range(3)]
        if version == "v2.1":
            info["video_path"] = (
                "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4"
            )
            for each in range(3):
                encode(folder / f"videos/chunk-00{each // 2}/{key}/episode_00000{each}.mp4", pictures[each])
            continue
        info["video_path"] = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
        encode(folder / f"videos/{key}/chunk-000/file-000.mp4", pictures[0] + pictures[1])
        encode(folder / f"videos/{key}/chunk-000/file-001.mp4", pictures[2], codec="libsvtav1")
        places = {"chunk_index": [0, 0, 0], "file_index": [0, 0, 1], "from_timestamp": [0, 20 / 30, 0]}
        places["to_timestamp"] = [20 / 30, 57 / 30, 11 / 30]
        episodes |= {f"videos/{key}/{name}": values for name, values in places.items()}
    if version == "v3.0":
        pq.write_table(pa.table(episodes), folder / "meta/episodes/chunk-000/file-000.parquet")
    (folder / "meta" / "info.json").write_text(json.dumps(info))
    return folder


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_a_lerobot_episode_gets_exactly_its_own_frames_from_the_chosen_camera(tmp_path, version):
    data = lerobot(tmp_path / "set", version)
    assert "give clips: front or top" in imported(tmp_path / "plain", data, "")
    for unclear in ("videos", data / "videos", "side"):
        with pytest.raises(Doubt, match=r"front, .*top"):
            imported(tmp_path / "study", data, unclear)
    imported(tmp_path / "study", data, "top")
    assert [frames_of(tmp_path / "study", index) for index in range(3)] == [
        run_of(3 + episode, count) for episode, count in enumerate(LENGTHS)
    ]


def test_clips_are_cut_where_their_trajectories_are_even_within_a_shared_file(tmp_path):
    study = tmp_path / "study"
    imported(study, lerobot(tmp_path / "set", "v3.0", ["front"]), "videos", split_every=10, keep_every=2)
    pool = read_pool(study / "pool")
    assert pool.source_ids == ("0/0-9", "0/10-19", "1/0-9", "1/10-19", "1/20-29", "2/0-9")
    assert [frames_of(study, index) for index in range(6)] == [
        run_of(clip, start, start + 10) for clip, start in ((0, 0), (0, 10), (1, 0), (1, 10), (1, 20), (2, 0))
    ]


def test_a_lerobot_set_that_is_incomplete_or_points_elsewhere_is_refused(tmp_path):
    data = lerobot(tmp_path / "set", "v3.0", ["front"])
    film(next(data.rglob("file-000.mp4")), 0, 30)
    with pytest.raises(SirlError, match=r"stops at 1\.0 s, and should go on to 1\.9 s"):
        imported(tmp_path / "study", data, "front")
    film(tmp_path / "outside.mp4", 0, 60)
    info = json.loads((data / "meta/info.json").read_text())
    (data / "meta/info.json").write_text(json.dumps(info | {"video_path": "../outside.mp4"}))
    with pytest.raises(SirlError, match="outside its own folder"):
        imported(tmp_path / "study", data, "front")
    next((data / "meta/episodes").rglob("*.parquet")).unlink()
    with pytest.raises(SirlError, match="does not say where each episode's video is"):
        imported(tmp_path / "study", data, "front")


@pytest.mark.parametrize(("turns", "mirrored"), [(-1, False), (1, False), (2, False), (0, True), (1, True)])
def test_a_phone_clip_comes_out_upright_and_without_its_sound_or_place(tmp_path, turns, mirrored):
    upright = frame_picture(1, 0b00010111, 72, 128)
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -turns)

    def as_a_phone(container, stream):
        stream.set_display_rotation(90 * turns, hflip=mirrored)  # anticlockwise, and then mirrored
        container.metadata["location"] = "+48.8577+002.2950/"
        sound = container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        container.mux([*sound.encode(silence), *sound.encode(None)])

    source = encode(tmp_path / "IMG_0001.MOV", [stored] * 3, set_up=as_a_phone)
    assert b"+48.8577" in source.read_bytes()
    clip, pictures = prepared(source)
    assert (clip.width, clip.height, clip.frames) == (72, 128, 3)
    assert np.abs(pictures[0] - upright).mean() < 6
    with av.open(str(tmp_path / "prepared.mp4")) as container:
        assert [stream.type for stream in container.streams] == ["video"]
        assert not any("location" in key for key in container.metadata)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"rate": 25, "frames": 5}, [0, 1, 2, 3, 4]),
        ({"rate": 60, "frames": 12}, [0, 2, 4, 6, 8, 10]),
        ({"frames": 8, "stamps": [0, 1, 2, 3, 6, 7, 8, 9]}, [0, 1, 2, 3, 3, 3, 4, 5, 6, 7]),  # dropped frames
        ({"frames": 4, "format": "mpegts"}, [0, 1, 2, 3]),  # its times do not begin at 0
        ({"frames": 12, "format": "avi"}, list(range(12))),
        ({"frames": 4, "format": "webm", "codec": "libvpx-vp9"}, [0, 1, 2, 3]),
        ({"frames": 1}, [0]),
    ],
)
def test_a_clip_keeps_its_timing_at_an_even_rate_of_at_most_30(tmp_path, settings, expected):
    film(tmp_path / "source.mp4", 2, **settings)
    (tmp_path / "pool" / "clips").mkdir(parents=True)
    clip = prepare(ClipSource(tmp_path / "source.mp4"), tmp_path / "pool" / "clips" / "000000.mp4")
    assert frames_of(tmp_path, 0) == [(2, number) for number in expected]
    assert clip.seconds == pytest.approx(len(expected) / min(30, settings.get("rate", 30)))


def test_a_large_clip_is_brought_down_to_720p_either_way_up(tmp_path):
    for stored, expected in (((1920, 1080), (1280, 720)), ((1080, 1920), (720, 1280))):
        clip, _ = prepared(encode(tmp_path / "large.mp4", [frame_picture(0, 0, *stored)]))
        assert (clip.width, clip.height) == expected


def noisy(path):
    pictures = list(np.random.default_rng(0).integers(0, 255, (30, 72, 128, 3), np.uint8))
    return bytearray(encode(path, pictures, options={"movflags": "faststart"}).read_bytes())


@pytest.mark.parametrize("harm", ["empty", "text", "cut short", "zeroed", "playlist"])
def test_a_broken_clip_is_named_and_no_study_is_left(tmp_path, harm):
    table, path = lab_files(tmp_path, [6] * 3), tmp_path / "clips" / "episode_001.mp4"
    content = noisy(path)
    middle = len(content) // 2
    harmed = {
        "empty": b"",
        "text": b"version https://git-lfs.github.com/spec/v1\n",
        "cut short": content[:middle],
        "zeroed": content[:middle] + bytes(4000) + content[middle + 4000 :],
        "playlist": b"ffconcat version 1.0\nfile episode_000.mp4\n",
    }
    path.write_bytes(harmed[harm])
    with pytest.raises(SirlError, match=r"The clip .*episode_001\.mp4 (is empty|is damaged|stops at)"):
        imported(tmp_path / "study", table, tmp_path / "clips")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["clips", "runs.csv"]


def test_a_clip_of_another_length_than_its_recording_is_pointed_out(tmp_path):
    table = lab_files(tmp_path, [6] * 3)
    film(tmp_path / "clips" / "episode_002.mp4", 2, 60)
    assert "for trajectory 2 (2.0 s of video, 0.2 s recorded). Check" in imported(
        tmp_path / "study", table, tmp_path / "clips"
    )
    with Study(tmp_path / "study") as study:
        assert "Trajectory 2 (2) may have the wrong clip" in " ".join(PoolReview.of(study).warnings())


def test_recordings_without_times_last_as_long_as_their_clips(tmp_path):
    lab_files(tmp_path, [6, 15, 30])
    table = write_table(tmp_path / "runs.csv", [3] * 3, timed=False)
    imported(tmp_path / "study", table, tmp_path / "clips", time_unit="")
    expected = [[0, 0.1, 0.2], [0, 0.25, 0.5], [0, 0.5, 1]]
    np.testing.assert_allclose(read_pool(tmp_path / "study" / "pool").times, expected)
    with pytest.raises(Doubt, match="--rate"):
        imported(tmp_path / "cut", table, tmp_path / "clips", time_unit="", split_every=2)
