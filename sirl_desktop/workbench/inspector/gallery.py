"""Rows of trajectories in linked 3D panes, and saving them as a picture or a clip."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import numpy as np
from PIL import Image, ImageDraw
from PySide6.QtCore import QEventLoop, QTimer

from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop.disk.atomic import replacing
from sirl_desktop.results.inspection import Exhibit, Space
from sirl_desktop.scene.application import require_opengl, start_application
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.track import PANE_COLOURS
from sirl_desktop.scene.view import SceneView
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.phases import Aid

COLOURS = dict(zip(("given", "unlike", "like"), PANE_COLOURS, strict=True))
_CLIP_FRAMES, _CLIP_WIDTH = 40, 1200


def study_aids(study: Study) -> frozenset[Aid]:
    """Those that participants get, or all while the script has a mistake in it."""
    try:
        return study.read_script().aids_on()
    except SirlError:
        return frozenset(get_args(Aid))


def show_rows(
    view: SceneView, rows: Sequence[Sequence[Exhibit]], aids: frozenset[Aid], pool: Pool | None = None
) -> None:
    exhibits = [exhibit for row in rows for exhibit in row]
    view.show_trajectories(
        [each.trajectory for each in exhibits],
        aids,
        letters=[each.caption for each in exhibits],
        colours=[COLOURS[each.part] for each in exhibits],
        rows=max(1, len(rows)),
        pool=pool,
    )


def frame_count(path: Path) -> int:
    if path.suffix.lower() not in (".png", ".gif"):
        raise SirlError(f"Name the file .png for a picture or .gif for a clip, not {path.name!r}.")
    return 1 if path.suffix.lower() == ".png" else _CLIP_FRAMES


def stamp_of(space: Space) -> str:
    """Says on a picture where it is from."""
    return f"{space.label}, {space.origin.request.selection.label}" if space.origin else space.label


def film(view: SceneView, count: int, stamp: str) -> Iterator[Image.Image]:
    """One frame is the view as it stands; more run through the playback. Each bears the stamp."""
    for moment in np.linspace(0, view.playback.duration, count) if count > 1 else [view.playback.position]:
        view.playback.seek(float(moment))
        image = view.picture()
        frame = Image.frombytes(
            "RGB",
            (image.width(), image.height()),
            bytes(image.constBits()),
            "raw",
            "RGB",
            image.bytesPerLine(),
        )
        if count > 1:
            frame.thumbnail((_CLIP_WIDTH, _CLIP_WIDTH))
        ImageDraw.Draw(frame).text(
            (8, frame.height - 22), stamp, "black", font_size=14, stroke_width=2, stroke_fill="white"
        )
        yield frame


def save_frames(frames: Sequence[Image.Image], seconds: float, path: Path) -> None:
    with replacing(path) as scratch:
        if len(frames) == 1:
            frames[0].save(scratch)
        else:
            frames[0].save(
                scratch,
                save_all=True,
                append_images=frames[1:],
                duration=max(20, 1000 * seconds / len(frames)),
                loop=0,
            )


def save_rows(study: Study, rows: Sequence[Sequence[Exhibit]], stamp: str, path: Path) -> None:
    """For the command line. It opens a window for a moment, since OpenGL needs one."""
    count = frame_count(path)
    start_application()
    require_opengl()
    view, drawn = SceneView(Stage(study.pool)), QEventLoop()
    show_rows(view, rows, study_aids(study))
    view.resize(1200, 700)
    view.frameSwapped.connect(drawn.quit)
    QTimer.singleShot(10_000, drawn.quit)
    view.show()
    drawn.exec()
    view.playback.seek(view.playback.duration / 2)
    save_frames(list(film(view, count, stamp)), view.playback.duration, path)
    view.close()
