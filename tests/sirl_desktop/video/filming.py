"""Real H.264 files whose every frame says which clip it is from, and which frame it is."""

from fractions import Fraction

import av
import numpy as np

from sirl_desktop.exchange.trajectories.importer import import_study
from sirl_desktop.exchange.trajectories.options import ImportOptions

COLOURS = [(200, 30, 30), (30, 160, 40), (40, 60, 210), (220, 200, 40), (170, 40, 180), (30, 190, 200)]
BITS = 8


def frame_picture(clip, number, width=128, height=72):
    """The top half has the clip's colour. The bottom half has the frame's number in stripes of binary."""
    picture = np.empty((height, width, 3), np.uint8)
    picture[: height // 2] = COLOURS[clip]
    picture[height // 2 :] = 255 * (number >> (np.arange(width) * BITS // width) & 1)[:, None]
    return picture


def read_picture(picture):
    """The clip and the frame number of an RGB picture, or None if it is no such frame."""
    height, width = picture.shape[:2]
    errors = np.abs(np.array(COLOURS) - picture[height // 4, width // 2].astype(int)).max(axis=1)
    stripes = picture[3 * height // 4, ((np.arange(BITS) + 0.5) * width / BITS).astype(int), 0]
    return (int(errors.argmin()), int((stripes > 127) @ 2 ** np.arange(BITS))) if errors.min() < 12 else None


def encode(path, pictures, rate=30, codec="libx264", stamps=None, set_up=None, **opening):
    """`stamps` are in frames. `set_up(container, stream)` runs before anything is written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", **opening) as container:
        stream = container.add_stream(codec, rate)
        stream.height, stream.width = pictures[0].shape[:2]
        if set_up:
            set_up(container, stream)
        for stamp, picture in zip(stamps or range(len(pictures)), pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = stamp, 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def film(path, clip, frames=30, **settings):
    return encode(path, [frame_picture(clip, number) for number in range(frames)], **settings)


def write_table(path, frames, column=None, timed=True):
    """A hand's path for each number of `frames`, at 30 Hz. `column(episode, step)` fills a column `video`."""
    lines = ["episode,x,y,z" + (",time" if timed else "") + (",Video" if column else "")]
    for episode, count in enumerate(frames):
        for step in range(count):
            cells = [episode, step / 90, episode * step / 300, 0.3 + np.sin(step / 9 + episode) / 9]
            cells += [step / 30] if timed else []
            cells += [column(episode, step)] if column else []
            lines.append(",".join(map(str, cells)))
    path.write_text("\n".join(lines))
    return path


def lab_files(folder, frames=(30, 45, 15, 24)):
    """A table, and a folder `clips` with a file for each of its episodes."""
    for episode, count in enumerate(frames):
        film(folder / "clips" / f"episode_{episode:03}.mp4", episode, count)
    return write_table(folder / "runs.csv", frames)


def imported(study, trajectories, clips, **options):
    """Returns the import's account."""
    said = {"trajectories": [trajectories], "clips": str(clips), "hand": "x,y,z"}
    said |= {"length_unit": "m", "time_unit": "s"}
    return " ".join(import_study(study, ImportOptions.of(said | options)))


def frames_of(study, index):
    """What each frame of a study's clip shows, decoded apart from the program's own reader."""
    with av.open(str(study / "pool" / "clips" / f"{index:06}.mp4")) as container:
        return [read_picture(frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]


def run_of(clip, *span):
    return [(clip, number) for number in range(*span)]
