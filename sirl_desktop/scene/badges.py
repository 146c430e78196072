"""The lettered discs that name each trajectory, so that colour is never the only cue."""

import numpy as np
from OpenGL import GL
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPen

from sirl_desktop.scene import shaders
from sirl_desktop.scene.renderer import Buffers
from sirl_desktop.scene.stage import Painted

SQUARE = Painted(
    np.pad(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32), ((0, 0), (0, 7))),
    np.array([0, 1, 2, 0, 2, 3], np.uint32),
)


_MOST_TEXTURES = 64


class Badges:
    def __init__(self) -> None:
        self._program, self._buffers = shaders.Program(shaders.PICTURE), Buffers()
        self._textures: dict[tuple[str, str, int, int], tuple[int, int]] = {}

    def draw(self, text: str, colour: str, x: int, y: int, height: int, widest: int = 1000) -> int:
        """Draws a badge with its bottom left corner at (x, y), in device pixels. Returns its width."""
        if (key := (text, colour, height, widest)) not in self._textures:
            if len(self._textures) == _MOST_TEXTURES:
                GL.glDeleteTextures([self._textures.pop(next(iter(self._textures)))[0]])
            image = _paint(*key)
            self._textures[key] = _upload(image), image.width()
        texture, width = self._textures[key]
        GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
        GL.glViewport(x, y, width, height)
        GL.glUseProgram(self._program.id)
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        self._buffers.draw(SQUARE)
        GL.glDisable(GL.GL_BLEND)
        return width


def _paint(text: str, colour: str, height: int, widest: int) -> QImage:
    """A disc for a letter; it stretches to hold longer text."""
    font = QFont()
    font.setBold(len(text) < 3)
    font.setPixelSize(max(1, round(height * 0.52)))
    metrics = QFontMetrics(font)
    if len(text) > 1:
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, widest - height * 3 // 4)
    width = height if len(text) < 2 else metrics.horizontalAdvance(text) + height * 3 // 4
    image = QImage(width, height, QImage.Format.Format_RGBA8888_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("white"), height / 22))
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(image.rect().adjusted(1, 1, -1, -1), height / 2 - 1, height / 2 - 1)
        painter.setFont(font)
        painter.drawText(image.rect(), Qt.AlignmentFlag.AlignCenter, text)
    return image


def _upload(image: QImage) -> int:
    texture = int(GL.glGenTextures(1))
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
    size, pixels = (image.width(), image.height()), bytes(image.constBits())
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA, *size, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
    return texture
