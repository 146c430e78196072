"""Panes that play each trajectory's clip in place of its 3D scene, under the same one clock.

Threads decode the next frames and scale them to their panes while the window shows the present ones. A frame
is drawn only once every pane has its picture, so the panes cannot drift apart.
"""

import math
from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from OpenGL import GL
from PySide6.QtCore import QPoint, QRect, QSize, Qt, QTimer

from learning.worlds.clip import MOST_FRAMES_A_SECOND
from learning.worlds.pool import Pool
from sirl_desktop.scene.compositor import fill
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.textures import PicturePainter
from sirl_desktop.scene.track import PANE_COLOURS, rgb
from sirl_desktop.scene.view import SceneView
from sirl_desktop.study.pool.decoding import ClipReader, Picture
from sirl_desktop.study.script.phases import Aid

_DECODERS = ThreadPoolExecutor(3, "clips")  # one for each pane
_ROUNDING = 1e-6  # of a frame; without it, a frame's first moment could give the frame before


class ClipPane:
    """One clip's timing, and the one picture of it that is ready or on its way."""

    def __init__(self, pool: Pool, trajectory: int, seconds: float | None) -> None:
        self.clip, self._reader = pool.clips[trajectory], ClipReader(pool, trajectory)
        self.seconds = seconds or self.clip.seconds
        self._asked: tuple[tuple[int, int, int], Future[Picture]] | None = None

    def place_in(self, pane: QRect) -> QRect:
        """The largest rectangle of the clip's own shape, in the middle of the pane."""
        size = QSize(self.clip.width, self.clip.height).scaled(
            pane.size(), Qt.AspectRatioMode.KeepAspectRatio
        )
        size = QSize(max(2, size.width() // 2 * 2), max(2, size.height()))  # an odd width scales slowly
        margin = (pane.size() - size) / 2
        return QRect(pane.topLeft() + QPoint(margin.width(), margin.height()), size)

    def ask(self, moment: float, place: QRect) -> Future[Picture]:
        """The picture at that second of the playback. A clip that has ended stays on its last frame."""
        number = min(int(moment / self.seconds * self.clip.frames + _ROUNDING), self.clip.frames - 1)
        wanted = number, place.width(), place.height()
        self.wait()
        if self._asked is None or self._asked[0] != wanted or self._asked[1].exception():
            self._asked = wanted, _DECODERS.submit(self._reader.picture, *wanted)
        return self._asked[1]

    def wait(self) -> None:
        if self._asked:
            wait([self._asked[1]])

    def close(self) -> None:
        self.wait()
        self._reader.close()


class ClipView(SceneView):
    """It has no camera, no overlay and no aids."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.panes: list[ClipPane] = []
        self._complete = False
        self._next_frame = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._next_frame.timeout.connect(self.update)

    @property
    def pane_count(self) -> int:
        return len(self.panes)

    @property
    def is_drawn(self) -> bool:
        """Whether the latest frame had every pane's picture."""
        return self._complete

    def show_trajectories(
        self,
        trajectories: Sequence[int],
        aids: Collection[Aid],
        seconds: float | None = None,
        letters: Sequence[str] = (),
        colours: Sequence[str] = PANE_COLOURS,
        rows: int = 1,
        pool: Pool | None = None,
    ) -> None:
        for pane in self.panes:
            pane.close()
        self.panes = [ClipPane(pool or self.stage.pool, each, seconds) for each in trajectories]
        self._complete = False
        self._play([pane.seconds for pane in self.panes], letters, colours, rows)

    def initializeGL(self) -> None:
        super().initializeGL()
        self._painter = PicturePainter()

    def paintGL(self) -> None:
        scale, playback = self.devicePixelRatio(), self.playback
        rects, whole = self.pane_rects(scale), QRect(QPoint(), self.size() * scale)
        fill(whole, tuple(rgb(self.gap_colour)))
        if not self.panes:
            return
        places = [pane.place_in(rect) for pane, rect in zip(self.panes, rects, strict=True)]
        if not self._complete:  # the clock does not run while the files are being opened
            wait(self._ask(playback.position, places))
            playback.hold()
        self._complete = False
        playback.advance()
        step = self._step()
        tick = math.floor(playback.position / step)
        moment = tick * step if playback.position < playback.duration else playback.duration
        pictures = [each.result() for each in self._ask(moment, places)]
        if playback.playing:
            self._ask((tick + 1) * step, places)
            due = playback.seconds_until(min((tick + 1) * step, playback.duration))
            self._next_frame.start(max(0, math.ceil(1000 * due)))
        for number, (rect, place, picture) in enumerate(zip(rects, places, pictures, strict=True)):
            fill(rect, self.background_of(number))
            self._painter.draw(number, picture, place)
        GL.glDisable(GL.GL_SCISSOR_TEST)
        self._decorate(rects, scale)
        self._complete = True

    def _ask(self, moment: float, places: list[QRect]) -> list[Future[Picture]]:
        return [pane.ask(moment, place) for pane, place in zip(self.panes, places, strict=True)]

    def _step(self) -> float:
        """The seconds of playback from one drawing to the next, which come at most 30 times a second.

        It is a whole number of frames of the quickest clip, or a whole part of one, so that motion is even.
        """
        frame = min(pane.seconds / pane.clip.frames for pane in self.panes)
        shortest = self.playback.speed / MOST_FRAMES_A_SECOND
        return (
            frame * math.ceil(shortest / frame) if frame < shortest else frame / math.floor(frame / shortest)
        )
