"""A compiled material, as the pipeline reads it."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc

from pyraster._native.fragment_filter cimport PR_MAX_CLIP_PLANES
from pyraster._native.lighting cimport PrTexture
from pyraster._native.shader cimport (
    PR_ALPHA_ADD, PR_ALPHA_BLEND, PR_MAX_ATTRIBUTES, PR_MAX_NAMED_OUTPUTS, PR_MAX_VARYINGS, PR_NOPERSPECTIVE,
    PR_SIDE_BACK, PR_SOURCE_BARYCENTRIC, PR_SOURCE_COLOR, PR_SOURCE_FACING, PR_SOURCE_NORMAL, PR_SOURCE_POSITION,
    PR_SOURCE_SCALAR, PR_SOURCE_TANGENT, PR_SOURCE_UV, PR_SOURCE_UV2, PR_SOURCE_VERTEX, PrVarying,
)
from pyraster.shading.program cimport Program
from pyraster.shading.texels cimport Sampler

from pyraster._native.revisions import next_revision
from pyraster.errors import ShaderError

MAX_ATTRIBUTES = PR_MAX_ATTRIBUTES
MAX_CLIP_PLANES = PR_MAX_CLIP_PLANES
MAX_NAMED_OUTPUTS = PR_MAX_NAMED_OUTPUTS
MAX_VARYINGS = PR_MAX_VARYINGS
SOURCES = {  # each with its greatest width
    "position": (PR_SOURCE_POSITION, 3),
    "normal": (PR_SOURCE_NORMAL, 3),
    "tangent": (PR_SOURCE_TANGENT, 4),
    "uv": (PR_SOURCE_UV, 2),
    "uv2": (PR_SOURCE_UV2, 2),
    "color": (PR_SOURCE_COLOR, 4),
    "front_facing": (PR_SOURCE_FACING, 1),
    "barycentric": (PR_SOURCE_BARYCENTRIC, 3),
    "scalar": (PR_SOURCE_SCALAR, 1),
    "vertex": (PR_SOURCE_VERTEX, 4),
}


cdef int require(bint condition, str fault) except -1:
    if not condition:
        raise ShaderError(f"invalid shader: {fault}")
    return 0


cdef int optional_registers(Program program, int first, int count) except -2:
    if first != -1:
        require(program is not None, "registers of a stage that is absent")
        program.check_registers(first, count)
    return first


cdef class Linked:
    """The stages of a shader and the checked registers of their inputs and outputs, shared by all materials like it."""

    cdef PrShader data
    cdef readonly object interface
    cdef tuple programs, attribute_names, returned
    cdef dict places
    cdef tuple texture_reads
    cdef int uniform_count, texture_count

    def __cinit__(self, interface):
        cdef Program vertex = interface.vertex, position = interface.position, fragment = interface.fragment, program
        cdef Program named = interface.named, cutout = interface.cutout
        self.interface, self.programs = interface, (vertex, position, fragment, named, cutout)
        self.returned = tuple(interface.returned)
        self.places = {name: tuple(each) for name, each in interface.places.items()}
        require(fragment is not None and (vertex is not None or position is None), "a missing stage")
        reads = set()
        for program in self.programs:
            if program is not None:
                self.uniform_count = max(self.uniform_count, program.data.uniform_count)
                self.texture_count = max(self.texture_count, program.texture_count)
                reads |= program.texture_reads
        self.texture_reads = tuple(reads)
        for program in (vertex, position):
            require(program is None or not program.uses_lighting, "lighting in a vertex stage")
        self.data.fragment = fragment.stage
        if vertex is not None:
            self.data.vertex = vertex.stage
        if position is not None:
            self.data.position = position.stage
        self.data.world_normal = optional_registers(vertex, interface.world_normal, 3)
        self.data.discard = optional_registers(fragment, interface.discard, 1)
        self.data.glass = optional_registers(fragment, interface.glass, 1)
        self.data.coord = optional_registers(fragment, interface.coord, 4)
        self.data.alpha_mode = interface.alpha_mode
        require(0 <= self.data.alpha_mode <= PR_ALPHA_ADD, "an unknown alpha mode")
        require(self.data.glass < 0 or self.data.alpha_mode == PR_ALPHA_BLEND, "glass that is not blended")
        self.set_attributes(tuple(interface.attributes), vertex, position)
        self.set_varyings(tuple(interface.varyings), vertex, fragment)
        if named is not None:
            self.set_named(named, tuple(interface.named_places))
        if cutout is not None:
            self.data.cutout, self.data.cutout_varying_count = cutout.stage, interface.cutout_varying_count
            require(0 <= self.data.cutout_varying_count <= self.data.varying_count, "too many varyings")
            self.check_fragment_inputs(cutout)

    cdef int check_fragment_inputs(self, Program program) except -1:
        """For a further stage that takes the same inputs."""
        cdef int i, first
        optional_registers(program, self.data.coord, 4)
        for i in range(self.data.varying_count):
            varying = &self.data.varyings[i]
            for first in (varying.value, varying.ddx, varying.ddy):
                optional_registers(program, first, varying.width)
        return 0

    cdef int set_named(self, Program named, tuple places) except -1:
        cdef int i, first, width
        require(len(places) <= PR_MAX_NAMED_OUTPUTS, "too many outputs")
        self.data.named = named.stage
        self.data.fragment.uses_draw |= named.stage.uses_draw  # the two stages share their packets
        self.check_fragment_inputs(named)
        for i in range(len(places)):
            first, width = places[i]
            require(0 <= width <= 4, "an output's width")
            if width:
                named.check_registers(first, width)
            self.data.named_registers[i], self.data.named_widths[i] = first, width
        return 0

    cdef int set_attributes(self, tuple attributes, Program vertex, Program position) except -1:
        cdef int i, first, width
        require(len(attributes) <= (0 if vertex is None else PR_MAX_ATTRIBUTES), "too many attributes")
        self.attribute_names = tuple([attribute[0] for attribute in attributes])
        self.data.attribute_count = len(attributes)
        for i in range(len(attributes)):
            _, first, width, moves_vertices = attributes[i]
            require(1 <= width <= 4, "an attribute's width")
            vertex.check_registers(first, width)
            if moves_vertices:
                require(position is not None, "registers of a stage that is absent")
                position.check_registers(first, width)
                self.data.position_inputs |= 1u << i
            self.data.attribute_registers[i], self.data.attribute_widths[i] = first, width
        return 0

    cdef int set_varyings(self, tuple varyings, Program vertex, Program fragment) except -1:
        cdef PrVarying* varying
        cdef int i, widest
        require(len(varyings) <= PR_MAX_VARYINGS, "too many varyings")
        self.data.varying_count = len(varyings)
        for i in range(len(varyings)):
            given, varying = varyings[i], &self.data.varyings[i]
            require(given.source in SOURCES, "an unknown source")
            varying.source, widest = SOURCES[given.source]
            varying.interpolation, varying.width = given.interpolation, given.width
            require(0 <= varying.interpolation <= PR_NOPERSPECTIVE, "an unknown interpolation")
            require(1 <= varying.width <= widest, "a varying's width")
            if varying.source == PR_SOURCE_VERTEX:
                require(vertex is not None, "registers of a stage that is absent")
                varying.vertex_register = given.vertex_register
                vertex.check_registers(varying.vertex_register, varying.width)
            varying.value = optional_registers(fragment, given.value, varying.width)
            varying.ddx = optional_registers(fragment, given.ddx, varying.width)
            varying.ddy = optional_registers(fragment, given.ddy, varying.width)
        return 0


@cython.freelist(8)  # a change of a uniform frees one and makes another
cdef class Shader:
    """One material's programs, uniforms, textures and state. Immutable, so a frame can hold it without the GIL."""

    def __cinit__(
        self, Linked linked not None, uniforms, tuple samplers not None, int side=0, bint depth_test=True,
        bint depth_write=True, bint wireframe=False, bint casts_shadows=True, bint needs_unwelding=False, cut=None,
        scalar=None,
    ):
        """`uniforms` is a list of floats, or another shader of `linked` to copy them and the later arguments from.

        `cut` is a material's `Cut`, and `scalar` the name and the limits of the attribute that it shows.
        """
        cdef const double[:, ::1] planes
        cdef Shader source = uniforms if type(uniforms) is Shader and (<Shader>uniforms).linked is linked else None
        require(source is not None or len(<list?>uniforms) >= linked.uniform_count, "too few uniforms")
        require(len(samplers) >= linked.texture_count, "too few textures")
        require(0 <= side <= PR_SIDE_BACK, "an unknown side")
        self.data = linked.data if source is None else source.data
        self.data.textures = NULL  # the source's block is not this one's to free
        self.linked, self.samplers, self.revision = linked, samplers, next_revision()
        self.returned, self.attribute_names = linked.returned, linked.attribute_names
        if source is not None:
            self.cut, self.scalar, self.clip_planes = source.cut, source.scalar, source.clip_planes
            self.needs_unwelding = source.needs_unwelding
        else:
            self.data.side, self.data.wireframe, self.data.casts_shadows = side, wireframe, casts_shadows
            self.data.depth_test, self.data.depth_write = depth_test, depth_write
            self.cut, self.scalar, self.needs_unwelding = cut, scalar, needs_unwelding
            if cut is not None:
                self.clip_planes = planes = cut.planes
                require(0 < planes.shape[0] <= PR_MAX_CLIP_PLANES and planes.shape[1] == 4, "the clip planes")
                self.data.clip_planes, self.data.clip_plane_count = &planes[0, 0], planes.shape[0]

        cdef Py_ssize_t i
        # One block holds the textures' addresses and then the uniforms.
        cdef size_t size = len(samplers) * sizeof(void*) + linked.uniform_count * sizeof(float)
        cdef const PrTexture** pointers = <const PrTexture**>PyMem_Malloc(size)
        if not pointers:
            raise MemoryError
        cdef float* values = <float*>(pointers + len(samplers))
        self.data.textures, self.data.uniforms = pointers, values
        for i in range(len(samplers)):
            require(isinstance(samplers[i], Sampler), "a texture with no texels")
            pointers[i] = &(<Sampler>samplers[i]).data
        for i, channels in linked.texture_reads:
            require(pointers[i].channels == channels, "a texture with the wrong number of channels")
        for i in range(linked.uniform_count):
            values[i] = <float>uniforms[i] if source is None else source.data.uniforms[i]

    cdef Shader successor(self, str name, const double* old, const double* new, Py_ssize_t count):
        """The shader for the same material once the `count` floats of one value have changed from `old` to `new`.

        It is this one if it has no such value, and None if the change calls for other code.
        """
        cdef Py_ssize_t i
        cdef tuple place = (<Linked>self.linked).places.get(name)
        if place is None:
            return self
        for i in <tuple?>place[1]:
            if not 0 <= i < count or (old[i] < 1) != (new[i] < 1):
                return None
        for i in <tuple?>place[2]:
            if not 0 <= i < count or old[i] != new[i]:
                return None
        cdef Shader result = self.copy(self.samplers)
        cdef float* values = result.uniform_at(place[0], count)
        for i in range(count):
            values[i] = new[i]
        return result

    cdef Shader copy(self, tuple samplers):
        """Its uniforms may be changed until a frame uses it."""
        return Shader.__new__(Shader, self.linked, self, samplers)

    cdef float* uniform(self, str name, Py_ssize_t count) except? NULL:
        """Room for `count` floats of that value; NULL if there is no such value."""
        cdef tuple place = (<Linked>self.linked).places.get(name)
        return NULL if place is None else self.uniform_at(place[0], count)

    cdef float* uniform_at(self, Py_ssize_t first, Py_ssize_t count) except NULL:
        require(0 <= first <= (<Linked>self.linked).uniform_count - count, "too few uniforms")
        return <float*>self.data.uniforms + first

    def __dealloc__(self):
        PyMem_Free(<void*>self.data.textures)
