"""Decoding video with PyAV, which only the `video` extra installs.

FFmpeg follows playlists and references to other files and to servers. So it is handed an open file and never
a name, may read only plain containers, and is allowed no protocol with which to open anything further.
"""

import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from learning.worlds.clip import LONG_SIDE
from learning.worlds.pool import Pool
from sirl_desktop.study.pool.clips import clip_file, clip_problem

KEY_FRAME_EVERY = 15  # frames of a stored clip, so a jump decodes no more than that
_STORED = {
    "format_whitelist": "mp4",
    "codec_whitelist": "h264",
    "max_pixels": str(LONG_SIDE**2),
    "skip_frame": "all",  # while opening, when FFmpeg would decode some to learn what the header says too
}

Picture = NDArray[np.uint8]  # (height, width, 4): blue, green, red and alpha, from the top left


def open_video(file: BinaryIO, limits: dict[str, str]) -> InputContainer:
    """`limits` are FFmpeg's options, and must have a `format_whitelist`."""
    return av.open(file, "r", options=limits | {"protocol_whitelist": "none"}, metadata_errors="replace")


class ClipReader:
    """Any frame of one of a pool's clips, the next one most quickly. One thread may use it at a time."""

    def __init__(self, pool: Pool, index: int) -> None:
        self._pool, self._index, self._clip = pool, index, pool.clips[index]
        self._container: InputContainer | None = None
        self._following: Iterator[av.VideoFrame] = iter(())
        self._latest: tuple[int, av.VideoFrame] | None = None
        self._scaler, self._opened = VideoReformatter(), ExitStack()
        weakref.finalize(self, self._opened.close)

    def close(self) -> None:
        """The next frame that is asked for opens the file again."""
        self._container, self._following, self._latest = None, iter(()), None
        self._opened.close()

    def picture(self, number: int, width: int, height: int) -> Picture:
        scaled = self._scaler.reformat(self.frame(number), width, height, "bgra", threads=1)
        return np.ascontiguousarray(scaled.to_ndarray(), np.uint8)

    def frame(self, number: int) -> av.VideoFrame:
        try:
            return self._decode(number)
        except (av.FFmpegError, OSError, LookupError, StopIteration) as error:
            self.close()
            raise clip_problem(self._pool, self._index, "cannot be played") from error

    def _open(self) -> InputContainer:
        file = self._opened.enter_context(clip_file(self._pool, self._index).open("rb"))
        container = self._opened.enter_context(open_video(file, _STORED))
        decoder = container.streams.video[0].codec_context
        if decoder is None or decoder.name != "h264":
            raise LookupError("a stored clip is H.264")
        decoder.thread_count = 1  # each pane has a thread already
        decoder.options = {"max_pixels": _STORED["max_pixels"]}
        return container

    def _decode(self, number: int) -> av.VideoFrame:
        if self._container is None:
            self._container = self._open()
        stream, key_frame = self._container.streams.video[0], number - number % KEY_FRAME_EVERY
        if self._latest is None or not key_frame - 1 <= self._latest[0] <= number:
            # The aim is the middle of the key frame's time, so that rounding cannot land before it.
            seconds = (key_frame + 0.5) * self._clip.seconds / self._clip.frames
            self._container.seek(round(seconds / (stream.time_base or 1)), stream=stream)
            self._following = self._container.decode(stream)
            self._latest = key_frame, next(self._following)
        while self._latest[0] < number:
            self._latest = self._latest[0] + 1, next(self._following)
        if self._latest[1].is_corrupt:
            raise LookupError(f"frame {number} is damaged")
        return self._latest[1]
