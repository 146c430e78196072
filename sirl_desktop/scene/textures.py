"""Draws pictures that change with every frame, pixel for pixel."""

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL
from PySide6.QtCore import QRect

from sirl_desktop.scene import shaders
from sirl_desktop.scene.badges import SQUARE
from sirl_desktop.scene.renderer import Buffers


class PicturePainter:
    def __init__(self) -> None:
        self._program, self._buffers = shaders.Program(shaders.PICTURE), Buffers()
        self._textures: dict[int, int] = {}
        self._held: dict[int, NDArray[np.uint8]] = {}  # the picture that each texture has now

    def draw(self, slot: int, picture: NDArray[np.uint8], place: QRect) -> None:
        """`picture` is (height, width, 4) BGRA from the top left. Each `slot` keeps a texture of its own."""
        if slot not in self._textures:
            self._textures[slot] = int(GL.glGenTextures(1))
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._textures[slot])
        held, (height, width, _) = self._held.get(slot), picture.shape
        layout = GL.GL_BGRA, GL.GL_UNSIGNED_BYTE
        if held is None or held.shape != picture.shape:
            for setting in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
                GL.glTexParameteri(GL.GL_TEXTURE_2D, setting, GL.GL_NEAREST)
            GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA, width, height, 0, *layout, picture)
        elif held is not picture:
            GL.glTexSubImage2D(GL.GL_TEXTURE_2D, 0, 0, 0, width, height, *layout, picture)
        self._held[slot] = picture
        GL.glViewport(place.x(), place.y(), place.width(), place.height())
        GL.glUseProgram(self._program.id)
        GL.glDisable(GL.GL_DEPTH_TEST)
        self._buffers.draw(SQUARE)
