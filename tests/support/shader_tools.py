"""Runs shader code on given numbers through the renderer, and makes random shaders."""

import operator

import numpy as np

import pyraster as pr
from pyraster import shading as sl

FULL_SCREEN = pr.Geometry([(-1, -1, 0), (3, -1, 0), (-1, 3, 0)], uvs=[(0, 1), (2, 1), (0, -1)])


def in_clip_space(v, u):
    return sl.vec4(v.position, 1), {"uv": v.uv}


def painted(fragment, width=1, height=1, **uniforms):
    """The linear RGBA of a fragment shader over a whole frame. `f.uv` runs from the top left to the bottom right."""
    return drawn(pr.ShaderMaterial(in_clip_space, fragment, uniforms), width, height)


def drawn(material, width=1, height=1, geometry=FULL_SCREEN):
    return pr.render(pr.Mesh(geometry, material), pr.MatrixCamera(np.eye(4)), width, height, outputs="linear").linear


def _encoded(x):
    """A frame holds only 0 to 1e30, so a float goes out as its size and a code."""
    is_large = abs(x) > 1e20
    return sl.vec3(sl.where(is_large, abs(x) * 2.0**-32, abs(x)), (x < 0) + 2 * is_large + 4 * sl.isinf(x), sl.isnan(x))


def _decoded(pixels):
    size, code, is_nan = pixels[..., 0].astype(float), pixels[..., 1].astype(int), pixels[..., 2]
    size = np.where(code & 4, np.inf, np.where(code & 2, size * 2.0**32, size))
    return np.where(is_nan, np.nan, np.where(code & 1, -size, size))


def computed(function, *arguments, stage="fragment"):
    """`function` of each row of the arguments, which are scalars, vectors or matrices, worked out in one stage."""
    arguments = [np.asarray(argument, np.float32) for argument in arguments]
    count = len(arguments[0])
    shape = np.shape(function(*(sl.where(1, argument[0], argument[0]) for argument in arguments)))
    results = np.empty((count, *shape))
    for index in np.ndindex(shape):

        def component(*values, index=index):
            return _encoded(function(*values)[index])

        if stage in ("uniform", "constant"):
            pixels = np.array([_once(component, row, stage) for row in zip(*arguments, strict=True)])
        else:
            pixels = _in_lanes(component, arguments, stage)
        results[:, *index] = _decoded(pixels)
    return results


def _once(function, row, stage):
    if stage == "constant":
        return np.asarray(function(*(sl.where(1, value, value) for value in row)))
    uniforms = {f"a{i}": value for i, value in enumerate(row)}
    return painted(lambda f, u: function(*(u[name] for name in uniforms)), **uniforms)[0, 0]


def _in_lanes(function, arguments, stage):
    """One small triangle on each pixel of a row carries that pixel's arguments."""
    count, columns, names = len(arguments[0]), {}, []
    for i, argument in enumerate(arguments):
        parts = argument.transpose(1, 0, 2) if argument.ndim == 3 else [argument]
        names.append([f"a{i}_{row}" for row in range(len(parts))])
        columns.update(zip(names[-1], parts, strict=True))
    x = (np.arange(count)[:, None] + (0.1, 0.9, 0.5)).ravel() * 2 / count - 1
    positions = np.column_stack([x, np.tile((-1, -1, 1), count), 0 * x])
    geometry = pr.Geometry(positions, attributes={name: rows.repeat(3, 0) for name, rows in columns.items()})

    def result(inputs):
        return function(
            *([inputs[name] for name in rows] * sl.vec2(1).x if rows[1:] else inputs[rows[0]] for rows in names)
        )

    def vertex(v, u):
        passed = {"result": result(v)} if stage == "vertex" else {name: v[name] for name in columns}
        return sl.vec4(v.position, 1), {name: sl.flat(value) for name, value in passed.items()}

    material = pr.ShaderMaterial(vertex, lambda f, u: f.result if stage == "vertex" else result(f))
    return drawn(material, count, 1, geometry)[0]


# Each gives the same float32 on NumPy's arrays as in a shader.
_EXACT = [
    *[(2, operator.add), (2, operator.sub), (2, operator.mul)] * 4,
    *[(2, np.minimum), (2, np.maximum), (1, np.abs), (1, np.floor), (1, operator.neg)],
    (2, lambda a, b: a / (np.abs(b) + 1)),
    (1, lambda a: np.sqrt(np.abs(a))),
    (4, lambda a, b, c, d: np.where(a < b, c, d)),
    (4, lambda a, b, c, d: a * b + c * d),
    (7, lambda a, b, c, d, e, f, g: a * b + c * d + e * f + g),
    (8, lambda a, b, c, d, e, f, g, h: a * b + (c * d + e * f + g * h)),
    (3, lambda a, b, c: c - a * b),
    (4, lambda a, b, c, d: a * b - c * d),
]


def random_arithmetic(seed, steps=40):
    """A function of any number of scalars that returns three, with much sharing, for arrays and shaders alike."""

    def function(*inputs):
        rng, values = np.random.default_rng(seed), [*inputs, *np.float32([0, 1, 2, -0.3])]
        for _ in range(steps):
            count, operation = _EXACT[rng.integers(len(_EXACT))]
            picks = [values[-rng.integers(1, len(values) + 1 if rng.random() < 0.6 else 4)] for _ in range(count)]
            result = operation(*picks)
            values.append(
                np.clip(result, np.float32(-50), np.float32(50)) if count > 2 or rng.random() < 0.3 else result
            )
        return values[-1], values[-2] + values[-5], values[rng.integers(len(values))]

    return function


def random_material(seed):
    """A material that draws on every kind of input and instruction."""
    rng = np.random.default_rng(seed)
    mode, model = rng.choice([sl.flat, sl.noperspective, sl.vec3]), rng.choice([sl.lambert, sl.phong, sl.standard])

    def vertex(v, u):
        moved = sl.vec3(random_arithmetic(seed, 6)(*v.position, *sl.sample(u.image, v.uv).rg, u.gain))
        position = v.position + sl.sin(moved) * (0.1 * (seed % 3 > 0))
        return u.mvp @ sl.vec4(position, 1), {
            "moved": mode(moved),
            "uv": v.uv,
            "world_normal": u.world_normal_matrix @ v.normal,
        }

    def fragment(f, u):
        color = sl.vec3(random_arithmetic(seed + 1, 8)(*f.moved, f.coord.x, f.front_facing, u.gain))
        if seed % 2:
            sl.discard_if(sl.fract(f.uv.x * 5) > 0.7)
        return sl.sample(u.image, f.uv) * sl.vec4(model(f.moved, sl.normalize(f.world_normal), abs(color) ** u.gain), 1)

    return pr.ShaderMaterial(vertex, fragment, {"gain": 0.7, "image": pr.Texture(rng.random((4, 4, 3 + seed % 2)))})
