"""Flags and defaults, with pyrender's values."""

DEFAULT_Z_NEAR = 0.05
DEFAULT_Z_FAR = 100.0
DEFAULT_SCENE_SCALE = 2.0

# These describe pyrender's use of OpenGL. Scripts read and set them, but they change nothing here.
MAX_N_LIGHTS = 4
SHADOW_TEX_SZ = 2048
TEXT_PADDING = 20
TARGET_OPEN_GL_MAJOR, TARGET_OPEN_GL_MINOR = 4, 1
MIN_OPEN_GL_MAJOR, MIN_OPEN_GL_MINOR = 3, 3
FLOAT_SZ = UINT_SZ = 4


class RenderFlags:
    """Combine them with `|`."""

    NONE = 0
    DEPTH_ONLY = 1 << 0
    OFFSCREEN = 1 << 1
    FLIP_WIREFRAME = 1 << 2
    ALL_WIREFRAME = 1 << 3
    ALL_SOLID = 1 << 4
    SHADOWS_DIRECTIONAL = 1 << 5
    SHADOWS_POINT = 1 << 6
    SHADOWS_SPOT = 1 << 7
    SHADOWS_ALL = SHADOWS_DIRECTIONAL | SHADOWS_POINT | SHADOWS_SPOT
    VERTEX_NORMALS = 1 << 8
    FACE_NORMALS = 1 << 9
    SKIP_CULL_FACES = 1 << 10
    RGBA = 1 << 11
    FLAT = 1 << 12
    SEG = 1 << 13


class BufFlags:
    """The bits of `Primitive.buf_flags`: which arrays it has."""

    POSITION = 0
    NORMAL, TANGENT, TEXCOORD_0, TEXCOORD_1, COLOR_0, JOINTS_0, WEIGHTS_0 = 1, 2, 4, 8, 16, 32, 64


class TexFlags:
    """The bits of `Material.tex_flags`: which textures it has."""

    NONE = 0
    NORMAL, OCCLUSION, EMISSIVE, BASE_COLOR, METALLIC_ROUGHNESS, DIFFUSE, SPECULAR_GLOSSINESS = 1, 2, 4, 8, 16, 32, 64


class ProgramFlags:
    NONE, USE_MATERIAL, VERTEX_NORMALS, FACE_NORMALS = 0, 1, 2, 4


class TextAlign:
    CENTER, CENTER_LEFT, CENTER_RIGHT = 0, 1, 2
    BOTTOM_LEFT, BOTTOM_RIGHT, BOTTOM_CENTER = 3, 4, 5
    TOP_LEFT, TOP_RIGHT, TOP_CENTER = 6, 7, 8


class GLTF:
    """The filters, wrapping modes and kinds of primitive of glTF 2.0."""

    NEAREST, LINEAR = 9728, 9729
    NEAREST_MIPMAP_NEAREST, LINEAR_MIPMAP_NEAREST, NEAREST_MIPMAP_LINEAR, LINEAR_MIPMAP_LINEAR = range(9984, 9988)
    CLAMP_TO_EDGE, MIRRORED_REPEAT, REPEAT = 33071, 33648, 10497
    POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)
