"""A pool's video files, and the checks that find a missing or broken one before a participant sits down.

Each is named by its trajectory's number, so nothing that a study says can lead to another file.
"""

import hashlib
from contextlib import closing, suppress
from pathlib import Path

from learning.errors import SirlError
from learning.extras import installed, missing_extra
from learning.worlds.pool import Pool
from sirl_desktop.disk.atomic import filling, write_text
from sirl_desktop.disk.safe_paths import file_within
from sirl_desktop.jobs.home import home

CLIPS_NAME = "clips"  # within the pool's folder
_LARGEST_BYTES = 2**30  # far more than the longest clip takes


def clip_path(folder: Path | None, index: int) -> Path:
    if folder is None:
        raise ValueError("this pool has no folder of clips")
    return folder / f"{index:06}.mp4"


def read_clip(pool: Pool, index: int) -> bytes:
    """The content of a trajectory's clip, if it is what the study was made with."""
    path = clip_path(pool.clip_folder, index)
    file = file_within(path.parent.parent, path)
    content = file.read_bytes() if file and file.stat().st_size <= _LARGEST_BYTES else b""
    if hashlib.sha256(content).hexdigest() != pool.clips[index].sha256:
        raise SirlError(
            f"{path}, the clip of trajectory {pool.source_ids[index]}, "
            f"{'is damaged or has been replaced' if file else 'is missing'}. The answers are not affected. "
            "Copy the folder pool/clips from the second backup, or from another copy of the study."
        )
    return content


def copy_clips(pool: Pool, folder: Path) -> None:
    if pool.clips and pool.clip_folder != folder:
        with filling(folder) as scratch:
            for index in range(len(pool.clips)):
                clip_path(scratch, index).write_bytes(read_clip(pool, index))


def require_intact_clips(pool: Pool) -> None:
    """Reads every clip. It needs no decoder."""
    for index in range(len(pool.clips)):
        read_clip(pool, index)


def require_playable_clips(pool: Pool, thorough: bool = False) -> None:
    """Raises unless this computer can play all of the pool's clips.

    Unless `thorough`, files that passed here before and have not been touched since are not read again.
    """
    if not pool.clips:
        return
    if not installed("av"):
        raise missing_extra("video", "Playing this study's clips")
    from sirl_desktop.study.pool.decoding import ClipReader

    # The record stays on this computer: in the study it would vouch for copies that nobody has read.
    record = home() / "checked-clips" / hashlib.sha256(bytes(clip_path(pool.clip_folder, 0))).hexdigest()[:16]
    state = _state_on_disk(pool)
    known = not thorough and record.is_file() and record.read_bytes() == state.encode()
    if not known:
        record.unlink(missing_ok=True)
        require_intact_clips(pool)
    for index in range(len(pool.clips) if thorough else 1):
        with closing(ClipReader(pool, index)) as reader:
            reader.frame(0)
    if not known:
        with suppress(SirlError):  # without the record, the next check only takes longer
            write_text(record, state)


def _state_on_disk(pool: Pool) -> str:
    """A hash that changes when any clip's file is written to, replaced or removed."""
    digest = hashlib.sha256()
    for index, clip in enumerate(pool.clips):
        path = clip_path(pool.clip_folder, index)
        with suppress(FileNotFoundError):
            found = path.stat()
            digest.update(f"{clip.sha256} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns};".encode())
    return digest.hexdigest()
