"""Puts panes on the screen, redrawing only the part of each in which something has moved.

Smoothing edges is most of a frame's cost on software OpenGL, and most of a pane stands still.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from OpenGL import GL
from PySide6.QtCore import QRect, QSize
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLFramebufferObjectFormat

from learning.arrays import Floats
from sirl_desktop.scene.camera import Camera, centred_on, project
from sirl_desktop.scene.renderer import Posed, Renderer
from sirl_desktop.scene.stage import Stage
from sirl_desktop.scene.track import Track

_SAMPLES = 4
Colour = tuple[float, ...]


@dataclass(frozen=True)
class Pane:
    rect: QRect  # device pixels, y upwards
    shown: Sequence[Posed]
    background: Colour


class Compositor:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._renderer = stage, Renderer(stage)
        self.software = any(name in GL.glGetString(GL.GL_RENDERER) for name in (b"llvmpipe", b"Software"))
        self.matrix: Floats = np.eye(4)  # world to clip, before any shift to a track's own centre
        self._size = QSize()
        self._view: object = None
        self._drawn: dict[int, tuple[object, QRect, bytes]] = {}

    def use(self, stage: Stage) -> None:
        self._stage = stage
        self._renderer.use(stage)

    def draw(self, size: QSize, panes: Sequence[Pane], camera: Camera, smooth: bool, gap: Colour) -> None:
        """Brings its own picture up to date."""
        if size != self._size:
            self._size, self._picture, self._fine = size, _framebuffer(size, 0), _framebuffer(size, _SAMPLES)
        tracks = [each.track for pane in panes for each in pane.shown]
        if (view := (size, camera, smooth, gap, tracks, [pane.rect for pane in panes])) != self._view:
            self._view, self._drawn = view, {}
            self._renderer.keep_only(tracks)
            self._frame(camera, panes[0], tracks)
            self._picture.bind()
            fill(QRect(0, 0, size.width(), size.height()), gap)

        (self._fine if smooth else self._picture).bind()
        changed = [self._redraw(number, pane) for number, pane in enumerate(panes)]
        GL.glDisable(GL.GL_SCISSOR_TEST)
        for rect in changed if smooth else ():
            _copy(self._fine.handle(), self._picture.handle(), rect)

    def show(self, target: int) -> None:
        """Copies the picture to framebuffer `target`, which stays bound."""
        _copy(self._picture.handle(), target, QRect(0, 0, self._size.width(), self._size.height()))
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, target)

    def _frame(self, camera: Camera, pane: Pane, tracks: list[Track]) -> None:
        """Fits one view to all panes, so that all have the same scale."""
        if self._stage.scene.camera == "fixed":
            framed = [self._stage.framed, *(track.framed for track in tracks)]
        elif len(pane.shown) == 1:
            framed = [self._stage.framed, *(track.framed_about_centre for track in tracks)]
        else:  # overlaid tracks share the ground, so each is shown where it really is
            framed = [track.framed for track in tracks]
        self.matrix, eye = camera.matrix(np.vstack(framed), pane.rect.width() / pane.rect.height())
        self._to_eye = eye - framed[0].mean(axis=0)

    def _redraw(self, number: int, pane: Pane) -> QRect:
        centre = pane.shown[0].centre if len(pane.shown) == 1 else np.zeros(3)
        matrix = centred_on(self.matrix, centre)
        moving, backdrop = self._moving_rect(pane, matrix), (pane.background, centre.tolist())
        drawn, before, posed = self._drawn.get(number, (None, QRect(), b""))
        poses = b"".join(each.poses.tobytes() for each in pane.shown)
        self._drawn[number] = backdrop, moving, poses
        if (drawn, posed) == (backdrop, poses):
            return QRect()
        rect = moving.united(before).intersected(pane.rect) if drawn == backdrop else pane.rect
        if not rect.isEmpty():
            fill(rect, pane.background)
            GL.glViewport(pane.rect.x(), pane.rect.y(), pane.rect.width(), pane.rect.height())
            self._renderer.draw(matrix.astype(np.float32), self._to_eye, pane.shown)
        return rect

    def _moving_rect(self, pane: Pane, matrix: Floats) -> QRect:
        """The pixels that the links which move at all, and their shadows, cover now."""
        corners = np.vstack(
            [self._stage.world_corners(poses)[track.moving] for track, poses, _ in pane.shown]
        )
        if not len(corners):
            return QRect()
        points = np.vstack([*corners, *self._stage.dropped(corners)])
        pixels = project(matrix, points).clip(0, 1) * (pane.rect.width(), pane.rect.height())
        (left, bottom), (width, height) = (
            pixels.min(axis=0).astype(int) - 3,
            np.ptp(pixels, axis=0).astype(int) + 8,
        )
        return QRect(pane.rect.x() + left, pane.rect.y() + bottom, width, height)


def fill(rect: QRect, colour: Colour) -> None:
    """Clears `rect`, and confines drawing to it."""
    GL.glEnable(GL.GL_SCISSOR_TEST)
    GL.glScissor(rect.x(), rect.y(), rect.width(), rect.height())
    GL.glClearColor(*(*colour, 1))
    GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)


def _framebuffer(size: QSize, samples: int) -> QOpenGLFramebufferObject:
    form = QOpenGLFramebufferObjectFormat()
    form.setAttachment(QOpenGLFramebufferObject.Attachment.CombinedDepthStencil)
    form.setSamples(samples)
    return QOpenGLFramebufferObject(size, form)


def _copy(source: int, target: int, rect: QRect) -> None:
    GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, source)
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, target)
    box = rect.x(), rect.y(), rect.x() + rect.width(), rect.y() + rect.height()
    GL.glBlitFramebuffer(*box, *box, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
