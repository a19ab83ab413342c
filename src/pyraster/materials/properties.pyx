"""A material's settings, and how a change reaches its shaders.

Most changes drop the shaders, which the next frame compiles again. A new number instead gives each shader a successor
with other uniforms, unless its code was chosen by that number.

No lock is taken. A value and the dict of shaders are stored together with no Python code between, so under the GIL
every thread sees both or neither. That dict is always a new one, so that a compilation under way in another thread
files its stale result in the old one.
"""

cimport numpy as cnp
from libc.string cimport memcpy

from pyraster.shading.shader cimport Shader

from sys import intern

from pyraster._color import decoding_table

cnp.import_array()

cdef float[256] LINEAR = decoding_table().tolist()  # of each sRGB level


cdef class Setting:
    """A material's property: `check(name, value)` gives what is stored, under the name with an underscore before it."""

    cdef object check, name, stored

    def __init__(self, check):
        self.check = check

    def __set_name__(self, owner, name):
        self.name, self.stored = name, intern(f"_{name}")

    def __get__(self, material, owner):
        return self if material is None else getattr(material, self.stored)

    def __set__(self, material, value):
        store(material.__dict__, material.__dict__, self.stored, self.check(self.name, value), {})


cdef class NumericSetting(Setting):
    """A setting that is a uniform, by default of the same name: a number, or a colour with a `width` of 3 or 4.

    Plain values from 0 to `high` are taken without `check`, which must accept them. With `times`, the uniform is a
    colour times the setting of that name, and a shader has it only if that colour is not black. A lobe is left out of
    the shaders while its setting is `neutral`.
    """

    cdef int width
    cdef double high
    cdef object uniform, neutral, color_key, factor_key

    def __init__(self, check, *, int width=1, double high=1, uniform=None, times=None, neutral=None):
        self.check, self.width, self.high, self.uniform, self.neutral = check, width, high, uniform, neutral
        if times:
            self.color_key, self.factor_key = intern(f"_{uniform}"), intern(f"_{times}")

    def __set__(self, material, value):
        checked = plain_number(value, self.high) if self.width == 1 else plain_color(value, self.width, self.high)
        if checked is None:
            checked = self.check(self.name, value)
        cdef dict state = material.__dict__
        known, old = state.get("_shaders"), state.get(self.stored)
        if not known or old is None or checked is None or (old == self.neutral) != (checked == self.neutral):
            shaders = {}
        elif self.factor_key is not None:
            shaders = self.with_product(known, state, checked)
        else:
            shaders = successors(known, self.uniform or self.name, old, checked)
        store(state, state, self.stored, checked, shaders if state.get("_shaders") is known else {})

    cdef dict with_product(self, dict known, dict state, value):
        cdef tuple old = state[self.color_key], color = old if self.width == 1 else value
        cdef double factor = value if self.width == 1 else state[self.factor_key]
        if any(color) != any(old):
            return {}
        return successors(known, self.uniform, old, (factor * color[0], factor * color[1], factor * color[2]))


class UniformStore:
    """The compiled base of `Uniforms`: a ShaderMaterial's `values`, and how one is set.

    Its subclass gives `_checked(name, value)`, for the values that are not plain.
    """

    __slots__ = ("__weakref__", "_material", "_values")

    def __init__(self, values, material):
        self._values, self._material = values, material

    def __setitem__(self, name, value):
        cdef dict state = self._material.__dict__, values = self._values, shaders = {}
        checked = plain_uniform(value) if type(name) is str and name in values else None
        if checked is None:
            checked = self._checked(name, value)
        known, old = state["_shaders"], values.get(name)
        if known and values is state["_uniforms"] and have_one_shape(old, checked):
            shaders = successors(known, str(name), old, checked)
        store(state, values, name, checked, shaders if state["_shaders"] is known else {})


cdef bint have_one_shape(a, b) noexcept:
    if cnp.PyArray_Check(a):
        return cnp.PyArray_Check(b) and cnp.PyArray_SAMESHAPE(a, b)
    return isinstance(a, (float, bool)) and isinstance(b, (float, bool))


cdef int store(dict state, dict values, key, value, dict shaders) except -1:
    replaced = values.get(key), state.get("_shaders")  # held, because freeing them can run Python code
    values[key], state["_shaders"] = value, shaders
    del replaced
    return 0


cdef struct Doubles:  # a number, a tuple of up to four, or an array
    const double* values
    Py_ssize_t count
    double own[4]


cdef object read_doubles(value, Doubles* out):
    """Returns what `out.values` may point into."""
    cdef Py_ssize_t i
    if cnp.PyArray_Check(value):
        if not (cnp.PyArray_TYPE(value) == cnp.NPY_DOUBLE and cnp.PyArray_ISCARRAY_RO(value)):
            value = cnp.PyArray_ContiguousFromAny(value, cnp.NPY_DOUBLE, 0, 0)
        out.values, out.count = <double*>cnp.PyArray_DATA(value), cnp.PyArray_SIZE(value)
    elif isinstance(value, tuple):
        out.values, out.count = out.own, min(len(<tuple>value), 4)
        for i in range(out.count):
            out.own[i] = (<tuple>value)[i]
    else:
        out.values, out.count, out.own[0] = out.own, 1, value
    return value


cdef dict successors(dict known, str name, old, new):
    """The shaders with one uniform's value changed from `old` to `new`, less those whose code would be another."""
    cdef dict result = known.copy()
    cdef Doubles before, after
    cdef bint any_dropped = False
    old, new = read_doubles(old, &before), read_doubles(new, &after)
    if before.count != after.count:
        return {}
    for key, shader in result.items():
        if shader is not None:
            shader = result[key] = (<Shader?>shader).successor(name, before.values, after.values, after.count)
        any_dropped |= shader is None
    return {key: shader for key, shader in result.items() if shader is not None} if any_dropped else result


# The usual ways to write a value, read without NumPy's conversions. Each gives None for all else, right or wrong.

cdef inline bint is_float(value) noexcept:
    return isinstance(value, (float, cnp.floating))


cdef object plain_number(value, double high):
    if is_float(value) or (type(value) is int and 0 <= value <= 1):
        number = float(value)
        return number if 0 <= <double>number <= high else None


cdef int read_vector(value, double* out) except -1:
    """Gives the length of two to four floats, or 0. Whole numbers above 1 may be a mistake, so they are not taken."""
    cdef Py_ssize_t i, count
    cdef float narrow
    if type(value) is tuple or type(value) is list:
        parts = tuple(value)
        count = len(parts)
        for i in range(count if count <= 4 else 0):
            part = parts[i]
            if not (is_float(part) or (type(part) is int and 0 <= part <= 1)):
                return 0
            out[i] = part
    elif is_vector(value, cnp.NPY_DOUBLE) or is_vector(value, cnp.NPY_FLOAT):
        count = cnp.PyArray_DIM(value, 0)
        for i in range(count):
            if cnp.PyArray_TYPE(value) == cnp.NPY_DOUBLE:
                memcpy(out + i, cnp.PyArray_GETPTR1(value, i), sizeof(double))
            else:
                memcpy(&narrow, cnp.PyArray_GETPTR1(value, i), sizeof(float))
                out[i] = narrow
    else:
        return 0
    return count if 2 <= count <= 4 else 0


cdef inline bint is_vector(value, int kind) noexcept:
    return (
        cnp.PyArray_CheckExact(value) and cnp.PyArray_NDIM(value) == 1 and cnp.PyArray_DIM(value, 0) <= 4
        and cnp.PyArray_TYPE(value) == kind and cnp.PyArray_ISNOTSWAPPED(value)
    )


cdef int read_bytes(value, double* out) except -1:
    """As `read_vector`, for a colour in sRGB."""
    if not is_vector(value, cnp.NPY_UINT8) or cnp.PyArray_DIM(value, 0) < 3:
        return 0
    cdef int i, count = cnp.PyArray_DIM(value, 0)
    cdef float full = 255
    for i in range(count):
        level = (<unsigned char*>cnp.PyArray_GETPTR1(value, i))[0]
        out[i] = LINEAR[level] if i < 3 else <float>(level / full)
    return count


cdef object plain_color(value, int width, double high):
    cdef double[4] parts = [0, 0, 0, 1]
    cdef int i
    if (read_vector(value, parts) or read_bytes(value, parts)) < 3 or not 0 <= parts[3] <= 1:
        return None
    for i in range(3):
        if not 0 <= parts[i] <= high:
            return None
    if width == 3:
        return parts[0], parts[1], parts[2]
    return parts[0], parts[1], parts[2], parts[3]


cdef object plain_uniform(value):
    """A float, or a new array of two to four."""
    cdef double[4] parts
    cdef cnp.npy_intp i, count
    if is_float(value):
        return float(value) if abs(<double>value) <= 3e38 else None
    count = read_vector(value, parts)
    for i in range(count):
        if not abs(parts[i]) <= 3e38:
            return None
    if count:
        array = cnp.PyArray_EMPTY(1, &count, cnp.NPY_DOUBLE, 0)
        memcpy(cnp.PyArray_DATA(array), parts, count * sizeof(double))
        return array
