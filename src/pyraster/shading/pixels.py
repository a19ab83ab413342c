"""The shader functions that involve the pipeline: interpolation, derivatives, textures, discarding and lighting."""

from __future__ import annotations

from pyraster.errors import ShaderError
from pyraster.shading import functions
from pyraster.shading.context import FLAT, NOPERSPECTIVE, Interpolated, TextureUniform, current
from pyraster.shading.derivatives import derivatives
from pyraster.shading.graph import Scalar
from pyraster.shading.values import Operand, Value, as_value, vector_of


def flat(value: Operand) -> Interpolated:
    """Marks a varying that takes its triangle's first vertex's value everywhere."""
    return Interpolated(as_value(value), FLAT)


def noperspective(value: Operand) -> Interpolated:
    """Marks a varying that is interpolated evenly across the screen."""
    return Interpolated(as_value(value), NOPERSPECTIVE)


def dfdx(x: Operand) -> Value:
    """The rate of change per pixel, rightward."""
    return _derivative("dfdx", x, 0)


def dfdy(x: Operand) -> Value:
    """The rate of change per pixel, downward, the way that `coord.y` grows."""
    return _derivative("dfdy", x, 1)


def fwidth(x: Operand) -> Value:
    """abs(dfdx(x)) + abs(dfdy(x)): about how much x changes across one pixel."""
    return abs(_derivative("fwidth", x, 0)) + abs(dfdy(x))


def _derivative(user: str, x: Operand, axis: int) -> Value:
    known, value = current(user, fragment_only=True).derivatives[axis], as_value(x)
    return Value(derivatives(value._scalars, axis, known), value._shape)


def discard_if(condition: Operand) -> None:
    """Leaves the pixel undrawn, in every output and in shadows, where the condition holds."""
    context = current("discard_if", fragment_only=True)
    [context.discard] = (Value((context.discard,)) | vector_of("discard_if's condition", condition, 1))._scalars


def mapped(texture: TextureUniform, uv: Value) -> Value:
    """Through the texture's own offset, rotation and scale."""
    return functions.vec2(*(row @ functions.vec3(uv, 1) for row in texture._mapping)) if texture._mapping else uv


def _texture(user: str, texture: object) -> TextureUniform:
    if not isinstance(texture, TextureUniform):
        raise ShaderError(f"{user} needs a uniform that holds a Texture, such as u.image, got {texture!r:.120}")
    return texture


def texture_size(texture: TextureUniform) -> Value:
    """The width and height in texels."""
    return as_value(_texture("texture_size", texture)._size)


def sample(texture: TextureUniform, uv: Operand, level: Operand = None) -> Value:
    """Linear RGBA. Without `level`, a fragment shader picks the mip level, and a vertex shader takes the largest."""
    context = current("sample")
    place = mapped(_texture("sample", texture), vector_of("sample's coordinates", uv, 2))
    if level is None and context.in_fragment:
        operation, rest = "sample", (*dfdx(place)._scalars, *dfdy(place)._scalars)
    else:
        operation, rest = "sample_level", vector_of("sample's level", 0 if level is None else level, 1)._scalars
    *color, alpha = context.graph.call(operation, (*place._scalars, *rest), texture._index)
    return Value((*color, 1.0 if texture._is_opaque else alpha))


def sample_channels(texture: TextureUniform, uv: Value, count: int) -> list[Scalar]:
    """All 4, 8 or 12 channels of an atlas, in a fragment shader."""
    place = mapped(texture, uv)
    operands = (*place._scalars, *dfdx(place)._scalars, *dfdy(place)._scalars)
    return current("sample").graph.call("sample" if count == 4 else f"sample{count}", operands, texture._index)


def lit(model: str, position: Operand, *inputs: Operand) -> Value:
    """One of csrc/shade/calls.h's calls that read the frame's light, at an eye-relative position."""
    scalars = (scalar for value in (position, *inputs) for scalar in as_value(value)._scalars)
    return Value(current(model).graph.call(model, scalars))


def surface_inputs(user: str, position: Operand, normal: Operand) -> tuple[Value, Value, Value]:
    eye = current(user, fragment_only=True).builtin("camera_position")
    direction = vector_of(f"{user}'s normal", normal, 3)
    return vector_of(f"{user}'s position", position, 3) - eye, direction, direction


def lambert(position: Operand, normal: Operand, color: Operand = 1.0) -> Value:
    """What a `LambertMaterial` reflects of the scene's lights, shadows included. Vectors are in world space."""
    return lit("diffuse", *surface_inputs("lambert", position, normal)) * functions.vec3(color)


def phong(
    position: Operand, normal: Operand, color: Operand = 1.0, specular: Operand = 0.04, shininess: Operand = 30.0
) -> Value:
    """As `lambert`, for a `PhongMaterial`."""
    rest = functions.vec3(color), functions.vec3(specular), vector_of("shininess", shininess, 1)
    return lit("phong", *surface_inputs("phong", position, normal), *rest)
