# What the draw list may ask of a material. These are inlined, so a frame runs no Python for each material.

from pyraster.shading.shader cimport Shader


cdef inline Shader known_shader(material, tuple key):
    """None if the material has not been compiled for `key`, which holds the arguments of `Material._compile`."""
    return (<dict?>material._shaders).get(key)


cdef inline Shader compile_shader(material, tuple key):
    known = material._shaders  # read first, so that a change made meanwhile leaves this result in the old dict
    shader = known[key] = material._compile(*key)
    if shader is None:
        raise TypeError("a material must compile to a shader")
    return <Shader?>shader
