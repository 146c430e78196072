"""Decoding video with PyAV, which only the `video` extra installs.

FFmpeg follows playlists and references to other files and to servers. So it is handed an open file and never
a name, may read only plain containers, and is allowed no protocol with which to open anything further.
"""

from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from learning.errors import SirlError
from learning.worlds.clip import LONG_SIDE
from learning.worlds.pool import Pool
from sirl_desktop.study.pool.clips import read_clip

KEY_FRAME_EVERY = 15  # frames of a stored clip, so a jump decodes no more than that
_STORED = {"format_whitelist": "mp4", "codec_whitelist": "h264", "max_pixels": str(LONG_SIDE**2)}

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
        self._scaler = VideoReformatter()

    def close(self) -> None:
        """The next frame that is asked for reads the file again."""
        self._following, self._latest = iter(()), None
        if self._container:
            self._container.close()
        self._container = None

    def picture(self, number: int, width: int, height: int) -> Picture:
        scaled = self._scaler.reformat(self.frame(number), width, height, "bgra", threads=1)
        return np.ascontiguousarray(scaled.to_ndarray(), np.uint8)

    def frame(self, number: int) -> av.VideoFrame:
        try:
            return self._decode(number)
        except (av.FFmpegError, LookupError, StopIteration) as error:
            self.close()
            raise SirlError(
                f"The clip of trajectory {self._pool.source_ids[self._index]} cannot be played: it is not "
                "video as an import writes it. Make the study anew from the original files."
            ) from error

    def _decode(self, number: int) -> av.VideoFrame:
        if self._container is None:
            self._container = open_video(BytesIO(read_clip(self._pool, self._index)), _STORED)
            self._container.streams.video[0].thread_count = 1  # each pane has a thread already
        stream, key_frame = self._container.streams.video[0], number - number % KEY_FRAME_EVERY
        if self._latest is None or not key_frame - 1 <= self._latest[0] <= number:
            # The aim is the middle of the key frame's time, so that rounding cannot land before it.
            seconds = (key_frame + 0.5) * self._clip.seconds / self._clip.frames
            self._container.seek(round(seconds / (stream.time_base or 1)), stream=stream)
            self._following = self._container.decode(stream)
            self._latest = key_frame, next(self._following)
        while self._latest[0] < number:
            self._latest = self._latest[0] + 1, next(self._following)
        return self._latest[1]
