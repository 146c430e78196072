"""Draws the stage and its tracks into the current viewport."""

from collections.abc import Sequence
from ctypes import c_void_p
from typing import NamedTuple

import numpy as np
from OpenGL import GL

# Unwrapped: the wrapper's care for client-side arrays, which are not used, costs a tenth of a frame.
from OpenGL.raw.GL.VERSION.GL_2_0 import glVertexAttribPointer

from learning.arrays import Floats
from sirl_desktop.scene import shaders
from sirl_desktop.scene.stage import Painted, Stage
from sirl_desktop.scene.track import Track

_IDENTITY = np.eye(4, dtype=np.float32)
_SEEN_THROUGH = 0.45
_BODY_SHADOW = (0.77, 0.71, 0.62)  # the most that each colour channel keeps in a body's shadow


class Posed(NamedTuple):
    track: Track
    poses: Floats  # (links, 4, 4) float32, at the moment drawn
    centre: Floats  # (3,) m by which the camera is shifted when this track has a pane to itself


class Buffers:
    """Keeps on the graphics card whatever was drawn lately."""

    def __init__(self) -> None:
        self._ids: dict[Painted, tuple[int, int]] = {}

    def draw(self, solid: Painted) -> None:
        fresh = solid not in self._ids
        if fresh:
            self._ids[solid] = tuple(GL.glGenBuffers(2))
        targets = (GL.GL_ARRAY_BUFFER, GL.GL_ELEMENT_ARRAY_BUFFER)
        for target, buffer, data in zip(
            targets, self._ids[solid], (solid.vertices, solid.indices), strict=True
        ):
            GL.glBindBuffer(target, buffer)
            if fresh:
                GL.glBufferData(target, data.nbytes, data, GL.GL_STATIC_DRAW)
        for location in range(len(shaders.ATTRIBUTES)):
            glVertexAttribPointer(location, 3, GL.GL_FLOAT, False, 36, c_void_p(12 * location))
        GL.glDrawElements(GL.GL_TRIANGLES, len(solid.indices), GL.GL_UNSIGNED_INT, None)

    def keep_only(self, solids: set[Painted | None]) -> None:
        for solid in self._ids.keys() - solids:
            GL.glDeleteBuffers(2, np.array(self._ids.pop(solid)))


class Renderer:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._buffers = stage, Buffers()
        self._lit, self._shadow = shaders.Program(shaders.LIT), shaders.Program(shaders.SHADOW)
        for location in range(len(shaders.ATTRIBUTES)):
            GL.glEnableVertexAttribArray(location)

    def use(self, stage: Stage) -> None:
        self._stage = stage

    def keep_only(self, tracks: Sequence[Track]) -> None:
        aids = {solid for track in tracks for solid in (track.solid, track.shadow)}
        self._buffers.keep_only(aids | set(self._stage.solids.values()))

    def draw(self, camera: Floats, to_eye: Floats, shown: Sequence[Posed]) -> None:
        """Several tracks share one scene, each actor tinted in its own colour."""
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_CULL_FACE)
        GL.glUseProgram(self._lit.id)
        GL.glUniformMatrix4fv(self._lit["camera"], 1, True, camera)
        GL.glUniform3f(self._lit["eye"], *to_eye)
        for number, (track, poses, _) in enumerate(shown):
            for link, solid in self._stage.solids.items():
                same = [
                    np.array_equal(poses[link], other.poses[link])
                    for other in shown
                    if other.track is not track
                ]
                if not any(same[:number]):
                    GL.glUniform4fv(self._lit["tint"], 1, (*track.colour, 0 if all(same) else 0.45))
                    self._draw(self._lit, solid, poses[link])
            if track.solid:
                GL.glUniform4f(self._lit["tint"], 0, 0, 0, 0)
                self._draw(self._lit, track.solid, _IDENTITY)
        if self._stage.scene.arrows:
            self._draw_hidden([each for each in shown if not each.track.seconds])
        self._draw_shadows(camera, [each for each in shown if each.track.shadow])

    def _draw_hidden(self, states: Sequence[Posed]) -> None:
        """A state never moves into view, so its point, goal and arrows show through what hides them."""
        stage = self._stage
        GL.glDepthFunc(GL.GL_GREATER)
        GL.glDepthMask(False)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendColor(0, 0, 0, _SEEN_THROUGH)
        GL.glBlendFunc(GL.GL_CONSTANT_ALPHA, GL.GL_ONE_MINUS_CONSTANT_ALPHA)
        GL.glUniform4f(self._lit["tint"], 0, 0, 0, 0)
        for track, poses, _ in states:
            if track.solid:
                self._draw(self._lit, track.solid, _IDENTITY)
            for link in stage.solids.keys() & {stage.traced, *stage.plumbed}:
                self._draw(self._lit, stage.solids[link], poses[link])
        GL.glDisable(GL.GL_BLEND)
        GL.glDepthFunc(GL.GL_LESS)

    def _draw_shadows(self, camera: Floats, shown: Sequence[Posed]) -> None:
        program, stage = self._shadow, self._stage
        GL.glUseProgram(program.id)
        GL.glUniformMatrix4fv(program["camera"], 1, True, camera)
        GL.glDepthMask(False)
        for link, surface in stage.surfaces.items() if shown else ():
            to_world = shown[0].poses[link] @ np.column_stack(
                [np.diag([*surface.size, 1, 0])[:, :3], [*surface.centre, 1]]
            )
            GL.glUniformMatrix4fv(program["to_surface"], 1, True, np.linalg.inv(to_world).astype(np.float32))
            GL.glUniform1f(program["height"], to_world[2, 3] + 0.001 * stage.size)
            if to_world[2, 3] <= stage.ground + 1e-6:
                # Taking the minimum darkens once, however many triangles overlap.
                GL.glEnable(GL.GL_BLEND)
                GL.glBlendEquation(GL.GL_MIN)
                GL.glUniform3f(program["shade"], *_BODY_SHADOW)
                for _, poses, _ in shown:
                    for caster in stage.solids.keys() & set(np.flatnonzero(stage.of_actor)):
                        self._draw(program, stage.solids[caster], poses[caster])
                GL.glBlendEquation(GL.GL_FUNC_ADD)
                GL.glDisable(GL.GL_BLEND)
            for track, _, _ in shown:
                GL.glUniform3f(program["shade"], *(0.3 * track.colour + 0.33))
                if track.shadow:
                    self._draw(program, track.shadow, _IDENTITY)
        GL.glDepthMask(True)

    def _draw(self, program: shaders.Program, solid: Painted, pose: Floats) -> None:
        GL.glUniformMatrix4fv(program["pose"], 1, True, pose)
        self._buffers.draw(solid)
