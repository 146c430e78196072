"""What stays true of a study that has clips."""

import hashlib
import json
import os
import shutil
import sys
import traceback
from dataclasses import replace

import av
import pytest

from learning.errors import SirlError
from sirl_desktop.exchange.report import write_report
from sirl_desktop.participant.preview import PreviewWindow
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.folder import Study, create_study
from sirl_desktop.study.pool import clips
from sirl_desktop.study.pool.decoding import ClipReader
from sirl_desktop.study.restoring import restore
from sirl_desktop.study.session.start import resume_session, start_session
from sirl_desktop.study.simulation import trials
from tests.sirl_desktop.video.filming import film, imported, lab_files, read_picture


def clip_file(study, index):
    return study.folder / "pool" / "clips" / f"{index:06}.mp4"


def flip_a_byte(path):
    """Its size and its time of change stay as they were."""
    before, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def answer_all(study, participant):
    session = start_session(study, participant)
    for trial in trials(session):
        session.answer("choice", trial.query.position % 3)


def test_any_frame_can_be_read_in_any_order(study):
    reader = ClipReader(study.pool, 1)
    for number in (0, 1, 14, 15, 44, 30, 29, 29, 3, 16, 31):
        assert read_picture(reader.picture(number, 203, 99)[..., 2::-1]) == (1, number)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (os.remove, "is missing"),
        (flip_a_byte, "is damaged or has been replaced"),
        (lambda path: shutil.copyfile(path.with_name("000000.mp4"), path), "is damaged or has been replaced"),
    ],
)
def test_a_missing_or_changed_clip_is_found_before_anyone_sits_down(qapp, study, harm, message):
    session = start_session(study, "P1")  # the clips pass once, and are harmed later
    session.answer("choice", 0)
    session.leave()
    harm(clip_file(study, 2))
    for begin in (
        lambda: start_session(study, "P2"),
        lambda: resume_session(study, "P1"),
        lambda: PreviewWindow(study.read_script(), study.pool),
        study.check,
    ):
        with pytest.raises(SirlError, match=rf"000002\.mp4, the clip of trajectory 2, {message}"):
            begin()
    assert [each.participant for each in study.store.sessions()] == ["P1"]


def test_the_check_command_names_a_missing_clip(study, sirl):
    clip_file(study, 3).unlink()
    assert (
        "000003.mp4, the clip of trajectory 3, is missing" in sirl("check", study.folder, fails=True).stderr
    )


def test_a_later_session_does_not_read_untouched_clips_again_and_a_check_does(study, monkeypatch):
    read, real = [], clips.file_hash
    monkeypatch.setattr(clips, "file_hash", lambda path: read.append(int(path.stem)) or real(path))
    for participant in ("P1", "P2"):
        start_session(study, participant).leave()
    assert read == [0, 1, 2, 3]
    study.check()
    assert read == [0, 1, 2, 3] * 2


def test_without_the_extra_nobody_sits_down_and_the_rest_works(qapp, study, tmp_path, monkeypatch):
    table = lab_files(tmp_path / "lab", [3] * 3)
    answer_all(study, "P1")
    monkeypatch.setitem(sys.modules, "av", None)
    for begin in (
        lambda: imported(tmp_path / "new", table, tmp_path / "lab" / "clips"),
        lambda: start_session(study, "P2"),
        lambda: PreviewWindow(study.read_script(), study.pool),
        study.check,
    ):
        with pytest.raises(SirlError, match=r'pip install "\.\[video\]"'):
            begin()
    assert secure_answers(study.folder) == []
    start_session(study, "robot", "simulated").leave()


def test_a_clip_cannot_be_swapped_under_the_answers_even_with_its_hash(study):
    description = json.loads((study.folder / "pool" / "pool.json").read_bytes())
    film(clip_file(study, 0), 5)
    description["clips"][0]["sha256"] = hashlib.sha256(clip_file(study, 0).read_bytes()).hexdigest()
    for changed in (description, description | {"clips": []}):
        (study.folder / "pool" / "pool.json").write_text(json.dumps(changed))
        with Study(study.folder) as again, pytest.raises(SirlError, match="not the one that this study was"):
            again.check()


def test_the_second_backup_has_the_clips_and_a_damaged_one_never_replaces_its_copy(study, drive):
    answer_all(study, "P1")
    assert secure_answers(study.folder) == []
    flip_a_byte(clip_file(study, 1))
    [warning] = secure_answers(study.folder)
    assert "000001.mp4" in warning
    [home] = drive.iterdir()
    restore(home)
    with Study(home) as restored:
        restored.check()
        assert (restored.pool.clip_folder, len(restored.store.answer_uuids())) == (home / "pool" / "clips", 3)


def test_a_clip_that_is_a_link_out_of_the_study_is_refused(study, tmp_path):
    clip_file(study, 0).symlink_to(clip_file(study, 0).rename(tmp_path / "outside.mp4"))
    with pytest.raises(SirlError, match="uses nothing outside its own folder"):
        Study(study.folder)
    with pytest.raises(SirlError, match="is missing"):
        ClipReader(study.pool, 0).frame(0)


def test_a_playlist_in_a_clips_place_is_not_followed_though_all_hashes_agree(study, tmp_path):
    content = b"ffconcat version 1.0\nfile 000000.mp4\nduration 1\n"
    clip_file(study, 3).write_bytes(content)
    last = study.pool.clips[3].model_copy(update={"sha256": hashlib.sha256(content).hexdigest()})
    pool = replace(study.stored_pool, clips=(*study.pool.clips[:3], last))
    with (
        Study(create_study(tmp_path / "theirs", study.script_path.read_text(), pool)) as theirs,
        pytest.raises(SirlError, match="trajectory 3, cannot be played") as refusal,
    ):
        theirs.check()
    with av.open(str(clip_file(study, 3))) as unguarded:  # left to itself, FFmpeg does follow it
        assert read_picture(next(unguarded.decode(video=0)).to_ndarray(format="rgb24")) == (0, 0)
    assert "open_video" in [each.name for each in traceback.extract_tb(refusal.value.__cause__.__traceback__)]


def test_the_report_says_that_participants_saw_video(study, tmp_path):
    for participant in ("P1", "P2", "P3", "P4"):
        answer_all(study, participant)
    write_report(study.folder, tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "played side by side as video clips without sound, on one clock. The analysis used the" in text
    assert "participants saw video" in text
    assert "in 3D" not in text
