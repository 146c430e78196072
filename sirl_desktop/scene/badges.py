"""The lettered discs that name each trajectory, so that colour is never the only cue."""

import numpy as np
from OpenGL import GL
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen

from sirl_desktop.scene import shaders
from sirl_desktop.scene.renderer import Buffers
from sirl_desktop.scene.stage import Painted

_SQUARE = Painted(
    np.pad(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32), ((0, 0), (0, 7))),
    np.array([0, 1, 2, 0, 2, 3], np.uint32),
)


class Badges:
    def __init__(self) -> None:
        self._program, self._buffers = shaders.Program(shaders.PICTURE), Buffers()
        self._textures: dict[tuple[str, str, int], int] = {}

    def draw(self, text: str, colour: str, x: int, y: int, size: int) -> None:
        """Centred on (x, y), in device pixels from the bottom left."""
        if (text, colour, size) not in self._textures:
            self._textures[text, colour, size] = _upload(_paint(text, colour, size))
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._textures[text, colour, size])
        GL.glViewport(x - size // 2, y - size // 2, size, size)
        GL.glUseProgram(self._program.id)
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        self._buffers.draw(_SQUARE)
        GL.glDisable(GL.GL_BLEND)


def _paint(text: str, colour: str, size: int) -> QImage:
    image = QImage(size, size, QImage.Format.Format_RGBA8888_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    font = QFont()
    font.setBold(True)
    font.setPixelSize(max(1, round(size * 0.56 / max(1, len(text)) ** 0.7)))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("white"), size / 20))
        painter.setBrush(QColor(colour))
        painter.drawEllipse(QRect(2, 2, size - 4, size - 4))
        painter.setFont(font)
        painter.drawText(image.rect(), Qt.AlignmentFlag.AlignCenter, text)
    return image


def _upload(image: QImage) -> int:
    texture = int(GL.glGenTextures(1))
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
    size, pixels = image.width(), bytes(image.constBits())
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA, size, size, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
    return texture
