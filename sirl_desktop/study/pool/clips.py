"""A pool's video files, and the checks that find a missing or broken one before a participant sits down.

Each is named by its trajectory's number, so nothing that a study says can lead to another file.
"""

import hashlib
import shutil
from contextlib import closing, suppress
from pathlib import Path

from learning.errors import SirlError
from learning.extras import installed, missing_extra
from learning.worlds.pool import Pool
from sirl_desktop.disk.atomic import filling, write_text
from sirl_desktop.disk.safe_paths import file_within
from sirl_desktop.jobs.home import home

CLIPS_NAME = "clips"  # within the pool's folder
# A clip and its recording are said to differ if their durations are further apart than both of these.
_APART_SECONDS, _APART_SHARE = 0.5, 0.1


def clip_path(folder: Path | None, index: int) -> Path:
    if folder is None:
        raise ValueError("this pool has no folder of clips")
    return folder / f"{index:06}.mp4"


def clip_file(pool: Pool, index: int) -> Path:
    """The file of a trajectory's clip. It is an ordinary one, within the pool's folder."""
    path = clip_path(pool.clip_folder, index)
    if (file := file_within(path.parent.parent, path)) is None:
        raise clip_problem(pool, index, "is missing")
    return file


def clip_problem(pool: Pool, index: int, what: str) -> SirlError:
    return SirlError(
        f"{clip_path(pool.clip_folder, index)}, the clip of trajectory {pool.source_ids[index]}, {what}. "
        "The answers are not affected. Copy the folder pool/clips from the second backup, or from another "
        "copy of the study."
    )


def unequal_lengths(pool: Pool) -> dict[int, str]:
    """Both durations, for each trajectory whose clip and recording may not belong together."""
    if not pool.clips or pool.row_times is None:
        return {}
    recorded = pool.row_times[pool.starts[1:] - 1].tolist()
    return {
        index: f"{clip.seconds:.1f} s of video, {seconds:.1f} s recorded"
        for index, (clip, seconds) in enumerate(zip(pool.clips, recorded, strict=True))
        if abs(clip.seconds - seconds) > max(_APART_SECONDS, _APART_SHARE * seconds)
    }


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def copy_clips(pool: Pool, folder: Path) -> None:
    if pool.clips and pool.clip_folder != folder:
        require_intact_clips(pool)
        with filling(folder) as scratch:
            for index in range(len(pool.clips)):
                shutil.copyfile(clip_file(pool, index), clip_path(scratch, index))


def require_intact_clips(pool: Pool) -> None:
    """Reads every clip, and raises unless all are what the study was made with. It needs no decoder."""
    for index, clip in enumerate(pool.clips):
        if file_hash(clip_file(pool, index)) != clip.sha256:
            _record_of(pool).unlink(missing_ok=True)  # a failing disk changes a file and not its times
            raise clip_problem(pool, index, "is damaged or has been replaced")


def require_playable_clips(pool: Pool, thorough: bool = False) -> None:
    """Raises unless this computer can play all of the pool's clips.

    Unless `thorough`, files that passed here before and have not been touched since are not read again.
    """
    if not pool.clips:
        return
    if not installed("av"):
        raise missing_extra("video", "Playing this study's clips")
    from sirl_desktop.study.pool.decoding import ClipReader

    record, state = _record_of(pool), _state_on_disk(pool)
    passed_before = record.is_file() and record.read_bytes() == state.encode()
    if thorough or not passed_before:
        require_intact_clips(pool)
    for index in range(len(pool.clips) if thorough else 1):
        with closing(ClipReader(pool, index)) as reader:
            reader.frame(0)
    if not passed_before:
        with suppress(SirlError):  # without the record, the next check only takes longer
            write_text(record, state)


def _record_of(pool: Pool) -> Path:
    """The note that the clips have passed. In the study, it would vouch for copies that nobody has read."""
    return home() / "checked-clips" / hashlib.sha256(bytes(clip_path(pool.clip_folder, 0))).hexdigest()[:16]


def _state_on_disk(pool: Pool) -> str:
    """A hash that changes when any clip's file is written to, replaced or removed."""
    digest = hashlib.sha256()
    for index, clip in enumerate(pool.clips):
        path = clip_path(pool.clip_folder, index)
        with suppress(FileNotFoundError):
            found = path.stat()
            digest.update(f"{clip.sha256} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns};".encode())
    return digest.hexdigest()
