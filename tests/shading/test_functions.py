"""Every function against NumPy in float64, within the accuracy that docs/shaders.md states."""

import operator

import numpy as np
import pytest

from pyraster import shading as sl
from shader_tools import computed

COUNT = 1000
HALF_ULP = 2.0**-24


def even(low, high, *shape):
    return lambda rng: rng.uniform(low, high, (COUNT, *shape))


def wide(low, high, signs=(1,)):
    return lambda rng: 10 ** rng.uniform(low, high, COUNT) * rng.choice(signs, COUNT)


def halves(rng):
    return rng.integers(-6, 7, COUNT) / 2


def rough(rng):
    return np.where(rng.random(COUNT) < 0.3, halves(rng), wide(-3, 12, (1, -1))(rng))


def bits(rng):
    return rng.integers(0, 2, (COUNT, 3)) * rng.uniform(-2, 2, (COUNT, 3))


def unit(rng):
    vectors = rng.normal(size=(COUNT, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def matrix(size):
    return lambda rng: np.eye(size) * 3 + rng.uniform(-0.6, 0.6, (COUNT, size, size))


def dot(a, b):
    return (a * b).sum(-1, keepdims=True)


def smoothstep(low, high, x):
    return np.polyval([-2, 3, 0, 0], np.clip((x - low) / (high - low), 0, 1))


def refract(incident, normal, eta):
    """By Snell's law on the part along the surface."""
    along = (incident - normal * dot(incident, normal)) * eta[:, None]
    return np.where(dot(along, along) > 1, 0, along - normal * np.sqrt(np.abs(1 - dot(along, along))))


SMALL, ANY = even(-1, 1), wide(-15, 15, (1, -1))
VEC2, VEC3, VEC4 = (even(-1, 1, size) for size in (2, 3, 4))

# The function, NumPy's, the arguments, and the relative and absolute error allowed.
CASES = {
    "add": (operator.add, np.add, [ANY, ANY], HALF_ULP, 0),
    "subtract": (operator.sub, np.subtract, [ANY, ANY], HALF_ULP, 0),
    "multiply": (operator.mul, np.multiply, [ANY, ANY], HALF_ULP, 0),
    "divide": (operator.truediv, np.divide, [ANY, ANY], HALF_ULP, 0),
    "negate": (operator.neg, np.negative, [ANY], 0, 0),
    "floor_divide": (operator.floordiv, np.floor_divide, [halves, even(0.1, 2)], 0, 0),
    "mod": (sl.mod, np.mod, [even(-9, 9), wide(-1, 1, (1, -1))], 0, 1e-6),
    "and": (operator.and_, np.logical_and, [bits, bits], 0, 0),
    "or": (operator.or_, np.logical_or, [bits, bits], 0, 0),
    "xor": (operator.xor, np.logical_xor, [bits, bits], 0, 0),
    "not": (operator.invert, np.logical_not, [bits], 0, 0),
    "any": (sl.any, lambda x: x.any(1), [bits], 0, 0),
    "all": (sl.all, lambda x: x.all(1), [bits], 0, 0),
    "less_than": (sl.less_than, np.less, [halves, halves], 0, 0),
    "less_than_equal": (sl.less_than_equal, np.less_equal, [halves, halves], 0, 0),
    "greater_than": (sl.greater_than, np.greater, [halves, halves], 0, 0),
    "greater_than_equal": (sl.greater_than_equal, np.greater_equal, [halves, halves], 0, 0),
    "equal": (sl.equal, np.equal, [halves, halves], 0, 0),
    "not_equal": (sl.not_equal, np.not_equal, [halves, halves], 0, 0),
    "isnan": (lambda a, b: sl.isnan(a / b), lambda a, b: (a == 0) & (b == 0), [halves, halves], 0, 0),
    "isinf": (lambda a, b: sl.isinf(a / b), lambda a, b: (a != 0) & (b == 0), [halves, halves], 0, 0),
    "where": (sl.where, np.where, [bits, VEC3, VEC3], 0, 0),
    "abs": (sl.abs, np.abs, [ANY], 0, 0),
    "sign": (sl.sign, np.sign, [rough], 0, 0),
    "floor": (sl.floor, np.floor, [rough], 0, 0),
    "ceil": (sl.ceil, np.ceil, [rough], 0, 0),
    "trunc": (sl.trunc, np.trunc, [rough], 0, 0),
    "round": (sl.round, np.rint, [rough], 0, 0),
    "fract": (sl.fract, lambda x: x % 1, [rough], HALF_ULP, 0),
    "modf": (lambda x: sl.vec2(*sl.modf(x)), lambda x: np.transpose(np.modf(x)), [rough], 0, 0),
    "fma": (sl.fma, lambda a, b, c: a * b + c, [SMALL] * 3, 0, 2e-7),
    "min": (sl.min, np.minimum, [ANY, ANY], 0, 0),
    "max": (sl.max, np.maximum, [ANY, ANY], 0, 0),
    "clamp": (sl.clamp, np.clip, [SMALL, even(-1, 0), even(0, 1)], 0, 0),
    "step": (sl.step, np.less_equal, [halves, halves], 0, 0),
    "mix": (sl.mix, lambda a, b, t: a + (b - a) * t, [SMALL, SMALL, even(0, 1)], 0, 2e-7),
    "smoothstep": (sl.smoothstep, smoothstep, [even(-1, -0.1), even(0.1, 1), SMALL], 0, 4e-7),
    "sqrt": (sl.sqrt, np.sqrt, [wide(-37, 38)], HALF_ULP, 0),
    "inversesqrt": (sl.inversesqrt, lambda x: x**-0.5, [wide(-37, 38)], 2e-7, 0),
    "exp": (sl.exp, np.exp, [even(-87, 88)], 2e-7, 0),
    "exp2": (sl.exp2, np.exp2, [even(-126, 127)], 2e-7, 0),
    "log": (sl.log, np.log, [wide(-37, 38)], 4e-7, 0),
    "log near 1": (sl.log, np.log, [even(0.5, 2)], 4e-7, 0),
    "log2": (sl.log2, np.log2, [wide(-37, 38)], 3e-7, 0),
    "pow": (sl.pow, np.power, [even(0.5, 2), even(-2, 2)], 3e-7 * (1 + 2), 0),
    "pow, far from 1": (sl.pow, np.power, [wide(-3, 3), even(-10, 10)], 3e-7 * (1 + 100), 0),
    "pow of a negative": (sl.pow, np.power, [even(-2, -0.5), halves], 3e-7 * (1 + 3), 0),
    "radians": (sl.radians, np.radians, [ANY], 2e-7, 0),
    "degrees": (sl.degrees, np.degrees, [ANY], 2e-7, 0),
    "sin": (sl.sin, np.sin, [wide(-4, 5, (1, -1))], 0, 2e-7),
    "cos": (sl.cos, np.cos, [wide(-4, 5, (1, -1))], 0, 2e-7),
    "tan": (sl.tan, np.tan, [even(-10, 10)], 5e-7, 0),
    "asin": (sl.asin, np.arcsin, [SMALL], 4e-7, 0),
    "acos": (sl.acos, np.arccos, [SMALL], 4e-7, 0),
    "atan": (sl.atan, np.arctan, [wide(-4, 4, (1, -1))], 3e-7, 0),
    "atan2": (sl.atan2, np.arctan2, [rough, rough], 3e-7, 0),
    "sinh": (sl.sinh, np.sinh, [wide(-4, 1.9, (1, -1))], 3e-7, 2e-7),
    "cosh": (sl.cosh, np.cosh, [wide(-4, 1.9, (1, -1))], 3e-7, 2e-7),
    "tanh": (sl.tanh, np.tanh, [wide(-4, 4, (1, -1))], 3e-7, 2e-7),
    "asinh": (sl.asinh, np.arcsinh, [wide(-4, 30, (1, -1))], 3e-7, 2e-7),
    "acosh": (sl.acosh, np.arccosh, [lambda rng: 1 + wide(-4, 30)(rng)], 3e-7, 2e-7),
    "atanh": (sl.atanh, np.arctanh, [SMALL], 3e-7, 2e-7),
    "dot": (sl.dot, lambda a, b: (a * b).sum(1), [VEC4, VEC4], 0, 4e-7),
    "cross": (sl.cross, np.cross, [VEC3, VEC3], 0, 2e-7),
    "length": (sl.length, lambda a: np.linalg.norm(a, axis=1), [VEC3], 2e-7, 0),
    "distance": (sl.distance, lambda a, b: np.linalg.norm(a - b, axis=1), [VEC2, VEC2], 2e-7, 0),
    "normalize": (sl.normalize, lambda a: a / np.sqrt(dot(a, a)), [VEC3], 3e-7, 0),
    "normalize a vec4": (sl.normalize, lambda a: a / np.sqrt(dot(a, a)), [VEC4], 3e-7, 0),
    "reflect": (sl.reflect, lambda i, n: i - 2 * dot(i, n) * n, [VEC3, unit], 0, 6e-7),
    "refract": (sl.refract, refract, [unit, unit, even(0.5, 1.5)], 0, 1e-4),  # ill-conditioned at the critical angle
    "faceforward": (sl.faceforward, lambda n, i, r: -n * np.sign(dot(i, r)), [VEC3] * 3, 0, 0),
    "mat4 @ vec4": (operator.matmul, lambda m, v: np.einsum("nij,nj->ni", m, v), [matrix(4), VEC4], 0, 1e-6),
    "vec3 @ mat3": (operator.matmul, lambda v, m: np.einsum("ni,nij->nj", v, m), [VEC3, matrix(3)], 0, 1e-6),
    "mat3 @ mat3": (operator.matmul, np.matmul, [matrix(3)] * 2, 0, 2e-6),
    "matrix_comp_mult": (sl.matrix_comp_mult, np.multiply, [matrix(2)] * 2, HALF_ULP, 0),
    "outer_product": (sl.outer_product, lambda a, b: a[:, :, None] * b[:, None], [VEC2, VEC2], HALF_ULP, 0),
    "transpose": (sl.transpose, lambda m: m.transpose(0, 2, 1), [matrix(3)], 0, 0),
    "determinant": (sl.determinant, np.linalg.det, [matrix(4)], 5e-7, 0),
    "inverse": (sl.inverse, np.linalg.inv, [matrix(3)], 0, 2e-7),
    "inverse of a mat4": (lambda m: sl.inverse(m)[1], lambda m: np.linalg.inv(m)[:, 1], [matrix(4)], 0, 2e-7),
}


@pytest.mark.parametrize("name", CASES)
def test_agrees_with_numpy_and_has_the_same_bits_everywhere(name, each_isa):
    function, reference, makers, relative, absolute = CASES[name]
    rng = np.random.default_rng(1)
    arguments = [make(rng).astype(np.float32) for make in makers]
    with np.errstate(invalid="ignore"):
        expected = reference(*(argument.astype(float) for argument in arguments))
    first, *others = each_isa(lambda: computed(function, *arguments))
    np.testing.assert_allclose(first, expected, relative, absolute)
    for other in [*others, computed(function, *arguments, stage="vertex")]:
        np.testing.assert_array_equal(other, first)
    for stage in ("uniform", "constant"):
        once = computed(function, *(argument[:2] for argument in arguments), stage=stage)
        np.testing.assert_allclose(once, expected[:2], relative, absolute)


@pytest.mark.parametrize(
    "name", ["floor", "ceil", "trunc", "abs", "sqrt", "exp", "exp2", "log", "log2", "tanh", "atan"]
)
def test_infinities_nan_and_zero(name, each_isa):
    top, bottom = np.float32([(1, 0), (-1, 0), (0, 0), (0, 1), (-1, 1), (1, 1), (1e30, 1), (-1e30, 1)]).T
    with np.errstate(all="ignore"):
        expected = getattr(np, name.replace("atan", "arctan"))(top / bottom)
    for result in each_isa(lambda: computed(lambda a, b: getattr(sl, name)(a / b), top, bottom)):
        np.testing.assert_allclose(result, expected, 3e-7)


def test_powers_at_their_edges():
    base, exponent = np.float32([(0, 0), (0, 2.5), (0, -1), (1, 1e30), (-1, 3), (-2, 0.5), (2, 200), (2, -200)]).T
    np.testing.assert_array_equal(computed(sl.pow, base, exponent), [1, 0, np.inf, 1, -1, np.nan, np.inf, 0])


@pytest.mark.parametrize("exponent", [*range(-3, 11), 0.5, 2.2])
def test_constant_powers(exponent):
    x = np.linspace(0.5, 2, 50, dtype=np.float32) * (-1 if isinstance(exponent, int) else 1)
    np.testing.assert_allclose(
        computed(lambda a: a**exponent, x), x.astype(float) ** exponent, 3e-7 * (1 + abs(exponent))
    )


def test_a_sine_has_the_same_bits_beside_its_cosine_and_beside_any_other_angle():
    """Angles beyond about 12,868 are reduced in more steps."""
    rng = np.random.default_rng(0)
    near = np.r_[rng.uniform(-9, 9, 200), np.linspace(12860, 12876, 33), -np.linspace(12860, 12876, 33)]
    near = near.astype(np.float32)
    sines, cosines = computed(sl.sin, near).astype(np.float32), computed(sl.cos, near).astype(np.float32)
    np.testing.assert_allclose([sines, cosines], [np.sin(near.astype(float)), np.cos(near.astype(float))], 0, 2e-7)
    for angles in near[:200], np.column_stack([near, np.full_like(near, 9e4)]).ravel():
        together = computed(lambda x: sl.sin(x) - 2 * sl.cos(x), angles)[:: 1 + (len(angles) > 200)]
        np.testing.assert_array_equal(together, (sines - 2 * cosines)[: len(together)])


def test_sine_is_never_beyond_one():
    peaks = np.float32(np.pi / 2) + np.arange(-4000, 4000, 7, dtype=np.float32) * 2**-23
    assert np.abs(computed(sl.sin, peaks)).max() == 1


def test_sine_stays_in_range_far_out():
    assert np.abs(computed(lambda x: sl.vec2(sl.sin(x), sl.cos(x)), np.geomspace(1e5, 3e38, 500))).max() <= 1


def test_zero_vector_normalizes_to_zero():
    for width in (2, 3, 4):
        assert not computed(sl.normalize, np.zeros((1, width))).any()


def test_where_ignores_the_side_not_taken():
    assert computed(lambda x: sl.where(x > 0, sl.sqrt(x), 1 / x), [4, -2]).tolist() == [2, -0.5]


def test_max_and_clamp_remove_nan():
    assert computed(lambda x: sl.vec2(sl.max(sl.sqrt(x), 3), sl.clamp(sl.sqrt(x), 1, 2)), [-1]).tolist() == [[3, 1]]
