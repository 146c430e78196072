"""Turns a lab's video into a study's clip: upright, small, evenly timed and quick to seek.

Every frame is decoded on the way, which finds a broken file. Sound and metadata, such as where a phone was,
stay behind.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.filter import Graph
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from learning.errors import SirlError
from learning.worlds.clip import LONG_SIDE, LONGEST_SECONDS, MOST_FRAMES_A_SECOND, SHORT_SIDE, Clip
from sirl_desktop.exchange.trajectories.clips.source import ClipSource
from sirl_desktop.study.pool.clips import file_hash
from sirl_desktop.study.pool.decoding import KEY_FRAME_EVERY, Picture, open_video

_CONTAINERS = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,ogg,gif"}
_ENCODING = {
    "preset": "veryfast",
    "crf": "22",
    "coder": "cavlc",  # a little larger than the default, and twice as quick to decode
    "maxrate": "6M",  # bits a second, which bounds the work of decoding however noisy the picture is
    "bufsize": "6M",
    "x264-params": f"keyint={KEY_FRAME_EVERY}:scenecut=0:bframes=0:cpu-independent=1",
}
_SLACK_SECONDS = 0.25  # an undamaged file may end this long before the time that it states
_HIGH_DYNAMIC_RANGE = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)  # phones record it by default

Filter = tuple[str, str]  # FFmpeg's name for it, and its arguments


def prepare(source: ClipSource, target: Path) -> Clip:
    with _opened(source) as container:
        rate = _rate(container.streams.video[0])
        rate /= math.ceil(rate / MOST_FRAMES_A_SECOND)
        frames, width, height = _write(_converted(container, source, rate), rate, target)
    return Clip(
        sha256=file_hash(target), frames=frames, seconds=float(frames / rate), width=width, height=height
    )


def first_picture(source: ClipSource, height: int) -> Picture:
    """The first frame, upright and `height` pixels high."""
    with _opened(source) as container:
        frame = next(_converted(container, source, Fraction(30), map_tones=False))
    width = max(1, round(height * frame.width / frame.height))
    return np.ascontiguousarray(frame.reformat(width, height, "bgra").to_ndarray(), np.uint8)


def require_openable(source: ClipSource) -> None:
    """Finds most broken files at once, from their headers."""
    with _opened(source):
        pass


def _broken(source: ClipSource, reason: str) -> SirlError:
    return SirlError(f"The clip {source.file} {reason}. Put a good copy in its place.")


@contextmanager
def _opened(source: ClipSource) -> Iterator[InputContainer]:
    if not source.file.is_file():
        raise SirlError(f"The clip {source.file} is missing.")
    if not source.file.stat().st_size:
        raise _broken(source, "is empty")
    try:
        with source.file.open("rb") as file, open_video(file, _CONTAINERS) as container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise _broken(source, "holds no video that can be decoded")
            _require_short(source, _stated_end(container, source) - source.start)
            yield container
    except av.FFmpegError as error:
        raise _broken(source, "is damaged, was not fully copied, or is not a video") from error


def _require_short(source: ClipSource, seconds: float) -> None:
    if seconds > LONGEST_SECONDS:
        raise SirlError(
            f"The clip {source.file} lasts more than {LONGEST_SECONDS // 60} minutes, which is the limit. "
            "Trim it, or cut the trajectories up with --split-every."
        )


def _rate(stream: av.VideoStream) -> Fraction:
    """Frames a second, where none was dropped."""
    return Fraction(stream.guessed_rate or stream.average_rate or 30).limit_denominator(1001) or Fraction(1)


def _stated_end(container: InputContainer, source: ClipSource) -> float:
    """The second at which the clip should end, or 0 where nothing says."""
    stream = container.streams.video[0]
    if source.end is not None:
        return source.end
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if len(container.streams) > 1:  # the file's duration may be that of the sound
        return 0
    return ((container.duration or 0) - (container.start_time or 0)) / av.time_base


def _decoded(container: InputContainer, source: ClipSource) -> Iterator[av.VideoFrame]:
    """The frames between the source's start and end, timed from the first of them."""
    stream = container.streams.video[0]
    stream.thread_count = 1  # with more, FFmpeg does not always say that a frame is damaged
    tick, zero = stream.time_base or Fraction(1, 30), stream.start_time or 0
    interval = 1 / float(_rate(stream))
    if source.start:
        container.seek(zero + int(source.start / tick), stream=stream)
    first, reached = None, 0.0
    for frame in container.decode(stream):
        # AVI stores no times of showing, and FFmpeg's guesses at them can be out of order.
        stamp = frame.dts if container.format.name == "avi" else frame.pts
        stamp = zero + round(reached / tick) if stamp is None else stamp
        seconds = float((stamp - zero) * tick)
        reached = seconds + (float(frame.duration * tick) or interval)
        # A frame belongs where its middle is, since the stated times are rounded.
        if seconds + interval / 2 < source.start:
            continue
        if source.end is not None and seconds + interval / 2 > source.end:
            break
        if frame.is_corrupt:
            raise _broken(source, f"is damaged at {seconds:.1f} s")
        _require_short(source, seconds - source.start)
        first = stamp if first is None else first
        frame.pts, frame.time_base = stamp - first, tick
        frame.duration = max(1, round(interval / tick))  # only the last one's counts
        yield frame
    if first is None:
        raise _broken(source, f"has no picture from {source.start:.1f} s on")
    if reached < (end := _stated_end(container, source)) - _SLACK_SECONDS:
        raise _broken(source, f"stops at {reached:.1f} s, and should go on to {end:.1f} s")


def _converted(
    container: InputContainer, source: ClipSource, rate: Fraction, map_tones: bool = True
) -> Iterator[av.VideoFrame]:
    """`map_tones` brings HDR to an ordinary monitor's range, which takes seconds to set up."""
    frames = _decoded(container, source)
    first, graph = next(frames), Graph()
    graph.threads = 1
    pixel_aspect = container.streams.video[0].sample_aspect_ratio or Fraction(1)
    entry = (
        f"video_size={first.width}x{first.height}:pix_fmt={first.format.name}:time_base={first.time_base}"
        f":colorspace={first.colorspace}:range={first.color_range}"
    )
    filters = [
        ("buffer", entry),
        ("fps", f"{rate}:eof_action=pass"),
        *_scaling(first, pixel_aspect, map_tones),
        *_righting(first),
    ]
    graph.link_nodes(*(graph.add(*each) for each in filters), graph.add("buffersink")).configure()
    for frame in chain([first], frames, [None]):
        graph.vpush(frame)
        while True:
            try:
                yield graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                break


def _scaling(frame: av.VideoFrame, pixel_aspect: Fraction, map_tones: bool) -> list[Filter]:
    """To square pixels, no more than 720p either way up, and the colours of ordinary HD video."""
    sides = float(frame.width * pixel_aspect), float(frame.height)
    factor = min(1, LONG_SIDE / max(sides), SHORT_SIDE / min(sides))
    width, height = (max(2, 2 * round(side * factor / 2)) for side in sides)  # H.264 needs even sides
    scale = f"{width}:{height}:flags=bicubic+bitexact:out_color_matrix=bt709:out_range=tv"
    if map_tones and frame.color_trc in _HIGH_DYNAMIC_RANGE:
        scale += ":out_transfer=bt709:out_primaries=bt709:intent=relative_colorimetric"
    return [("scale", scale), ("format", "yuv420p"), ("setsar", "1")]


def _righting(frame: av.VideoFrame) -> list[Filter]:
    """A phone stores the picture as its sensor lay, with a matrix that says how to turn or mirror it."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return []
    # A stored point (x, y), with y downwards, is shown at (a x + c y, b x + d y).
    (a, b), (c, d) = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]
    swapped = abs(b) > abs(a)
    across, down = (c, b) if swapped else (a, d)
    steps = {("transpose", "cclock_flip"): swapped, ("hflip", ""): across < 0, ("vflip", ""): down < 0}
    return [step for step, needed in steps.items() if needed]


def _write(frames: Iterator[av.VideoFrame], rate: Fraction, target: Path) -> tuple[int, int, int]:
    """Returns the number of frames, their width and their height."""
    first, count = next(frames), 0
    with target.open("wb") as file, av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", rate, _ENCODING)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = first.width, first.height, "yuv420p"
        stream.colorspace, stream.color_range = Colorspace.ITU709, ColorRange.MPEG
        stream.color_primaries, stream.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        stream.thread_count = 1  # the bytes would otherwise depend on the number of cores
        for frame in chain([first], frames):
            frame.pts, frame.time_base, frame.duration = count, 1 / rate, 1
            frame.pict_type = PictureType.NONE  # the source's own key frames are not kept
            container.mux(stream.encode(frame))
            count += 1
        container.mux(stream.encode(None))
    return count, first.width, first.height
