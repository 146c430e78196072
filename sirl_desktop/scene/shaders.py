"""The three small GLSL 1.20 programs. Lighting is per vertex, which software OpenGL does cheaply."""

from OpenGL import GL
from OpenGL.GL.shaders import compileShader

ATTRIBUTES = ("position", "normal", "colour")

LIT = (
    """
    attribute vec3 position, normal, colour;
    uniform mat4 camera, pose;
    uniform vec3 eye;
    uniform vec4 tint;
    varying vec3 shade;
    void main() {
        vec4 world = pose * vec4(position, 1.0);
        vec3 facing = normalize(mat3(pose) * normal), to_eye = normalize(eye);
        vec3 key = normalize(to_eye + vec3(-to_eye.y * 0.7, to_eye.x * 0.7, 1.1));
        float light = 0.57 + 0.12 * facing.z + 0.37 * max(dot(facing, key), 0.0);
        vec3 base = mix(colour, tint.rgb, tint.a);
        // Dark parts show their form only by their sheen.
        float sheen = pow(max(dot(facing, normalize(key + to_eye)), 0.0), 9.0);
        shade = base * light + sheen * 0.3 * (1.0 - max(base.r, max(base.g, base.b)));
        gl_Position = camera * world;
    }
    """,
    "varying vec3 shade; void main() { gl_FragColor = vec4(shade, 1.0); }",
)

# Flattens a solid straight down onto a level rectangle, so that a shadow shows position seen from above.
SHADOW = (
    """
    attribute vec3 position;
    uniform mat4 camera, pose, to_surface;
    uniform float height;
    varying vec2 within;
    void main() {
        vec4 world = vec4((pose * vec4(position, 1.0)).xy, height, 1.0);
        within = (to_surface * world).xy;
        gl_Position = camera * world;
    }
    """,
    """
    uniform vec3 shade;
    varying vec2 within;
    void main() {
        if (max(abs(within.x), abs(within.y)) > 0.5) discard;
        gl_FragColor = vec4(shade, 1.0);
    }
    """,
)

# Fills the viewport with a texture.
PICTURE = (
    """
    attribute vec3 position;
    varying vec2 place;
    void main() { place = vec2(0.5, -0.5) * position.xy + 0.5; gl_Position = vec4(position.xy, 0.0, 1.0); }
    """,
    "uniform sampler2D picture; varying vec2 place; void main() { "
    "gl_FragColor = texture2D(picture, place); }",
)


class Program:
    """A linked program; `program["name"]` is the location of a uniform."""

    def __init__(self, sources: tuple[str, str]) -> None:
        self.id = GL.glCreateProgram()
        for source, stage in zip(sources, (GL.GL_VERTEX_SHADER, GL.GL_FRAGMENT_SHADER), strict=True):
            GL.glAttachShader(self.id, compileShader(f"#version 120\n{source}", stage))
        for location, name in enumerate(ATTRIBUTES):
            GL.glBindAttribLocation(self.id, location, name)
        GL.glLinkProgram(self.id)
        if not GL.glGetProgramiv(self.id, GL.GL_LINK_STATUS):
            raise RuntimeError(GL.glGetProgramInfoLog(self.id))
        self._locations: dict[str, int] = {}

    def __getitem__(self, name: str) -> int:
        if name not in self._locations:
            self._locations[name] = GL.glGetUniformLocation(self.id, name)
        return self._locations[name]
