# What the stages hand to one another. Data flows one way: items, draws, entries by tile, samples, pixels.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from pyraster._native.buffer cimport PrBuffer
from pyraster._native.cluster cimport PrFrustum, PrUnprojection, PrVertex
from pyraster._native.kernels cimport PrKernels
from pyraster._native.lighting cimport PrEnvironment, PrLighting
from pyraster._native.output cimport PrToneSettings
from pyraster._native.packet cimport PrQueues
from pyraster._native.shader cimport PR_MAX_ATTRIBUTES, PrBinding, PrBuiltins, PrShader, PrStage
from pyraster._native.tile cimport PrDeferred, PrLensTile, PrPattern, PrSmallTriangles, PrTile
from pyraster.geometry.clusters cimport Attribute, MeshData


cdef enum Output:  # in the order of outputs.OUTPUTS
    COLOR, LINEAR, DEPTH, INSTANCE, TRIANGLE, BARYCENTRIC, NORMAL, POSITION, UV, OUTPUT_COUNT

cdef enum Failure:
    NO_FAILURE, NO_MEMORY, INTERRUPTED, TOO_MANY_LAYERS, TOO_MANY_CLUSTERS

cdef enum:
    MAX_SIDE = 16384  # pixels; with the widest line, this stays inside the guard band
    MAX_TILES_A_SIDE = 256
    MAX_TILE_ENTRIES = 1 << 24  # what an id has room for
    MAX_ENTRIES = 1 << 26  # in all the tiles; each takes 40 bytes
    MAX_TILE_FRAGMENTS = 1 << 23
    SCRATCH_REGION = 64 * 64 * 24  # bytes: a tile of the widest output
    SKIPPED = -1  # a rank: the draw adds nothing to this pass


cdef struct Part:  # a geometry with a material
    const MeshData* mesh
    const PrShader* shader
    int slot  # the same for parts with the same shader
    int position_input, color_input  # places in `inputs`, or -1
    Attribute inputs[PR_MAX_ATTRIBUTES]


cdef struct Item:  # a part in the world
    double m[12]
    int part, instance
    float size


cdef struct Items:
    const Item* items
    const Part* parts
    const int64_t* first_octets  # by item, and then the total; an octet is eight clusters
    int count, slot_count, register_count
    bint any_uses_draw


cdef struct View:
    int width, height
    bint mirrored
    double rotation[16]  # from eye-relative space to the camera's
    double projection[16]  # OpenGL's, for shaders
    double rows[16]  # from eye-relative space to X, Y, K and W
    PrFrustum frustum
    PrUnprojection unprojection


cdef struct Draw:  # an item in a view
    float matrix[16]  # from the clusters' space to X, Y, K and W
    const Part* part
    float turn[9]  # for normals, by column: the inverse transpose, scaled so that float32 can square what it gives
    float half_width, margin  # of points and lines: in the real image, and at most in view coordinates
    signed char shape, depth_mode, kept_winding, mirrored


cdef struct BinEntry:  # a cluster in a tile
    int32_t draw, cluster
    float nearest
    uint16_t groups, tile
    uint8_t blocks[4]  # left, top, right, bottom, inclusive


cdef struct Bins:  # the entries from one run of clusters
    PrBuffer found, by_tile, ends
    size_t count, reported  # the second is what `Pass.entry_count` has of the first
    char padding[40]  # keeps two threads' counts off one cache line


cdef struct PlacedLensTile:
    PrLensTile lens
    int32_t centre[2]
    int32_t box[4]


cdef struct LensTiles:  # a distorting lens
    const PlacedLensTile* tiles
    float stretch  # the most that any tile's lengthens a step along an axis
    float low[2][MAX_TILES_A_SIDE]  # the view coordinates that each column, and each row, of tiles reaches
    float high[2][MAX_TILES_A_SIDE]


cdef struct BoundStage:  # registers, and what they were last made ready for
    PrBuffer registers
    const PrStage* stage
    int draw
    PrBinding binding
    PrBuiltins builtins


cdef struct Worker:  # a thread's scratch memory
    PrVertex vertices[128]  # the arrays come first, where they start on cache lines
    int32_t tile_xy[128]
    float homogeneous[4 * 128]
    PrSmallTriangles small
    PrDeferred deferred
    PrTile tile
    PrQueues queues
    int left, top  # of the tile, in pixels
    int entry_count, opaque_count, drawn_count  # `drawn` lists places in `entries`, the opaque ones first
    int flat_count  # of the triangles held back in `flat_layers`; -1 where none may be
    bint has_layers
    bint is_blank  # the samples have not been cleared yet
    bint any_reordered  # some fragment's place in the order does not follow from its depth
    bint polls  # this is the thread that Python's signal handlers run in
    int64_t rasterized
    BoundStage vertex, fragment
    PrBuffer samples, accumulation, packets, heads, used, scratch, flat_layers
    PrBuffer entries, order, drawn, shader_of, seen, record_of, records, fragments, layers, sort_keys, lookup


cdef struct Control:  # shared by all the passes of one call
    int failure
    double next_poll


cdef struct Pass:
    Items scene
    View view
    PrPattern pattern
    const LensTiles* lens  # or NULL
    const PrLighting* lighting
    bint is_shadow
    PrToneSettings tone
    const uint32_t* background_image  # or NULL
    const PrEnvironment* skybox  # or NULL
    char* outputs[9]  # NULL where not wanted
    bint streams  # the outputs are more than the caches hold
    int columns, rows  # of tiles

    const PrKernels* kernels
    Control* control
    Worker** workers
    Draw* draws
    Bins* bins
    int bins_count
    size_t entry_count


cdef extern from *:
    """
    #define pr_load_flag(flag) __atomic_load_n(flag, __ATOMIC_RELAXED)
    #define pr_store_flag(flag, value) __atomic_store_n(flag, value, __ATOMIC_RELAXED)
    #define pr_add_shared(total, more) __atomic_add_fetch((size_t *)(total), more, __ATOMIC_RELAXED)
    """
    size_t pr_add_shared(const size_t* total, size_t more) noexcept nogil
    int pr_load_flag(const int* flag) noexcept nogil
    void pr_store_flag(int* flag, int value) noexcept nogil
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil
    int lowest_bit "__builtin_ctz"(unsigned bits) noexcept nogil


cdef inline bint fail(const Pass* p, Failure failure) noexcept nogil:
    pr_store_flag(&p.control.failure, failure)
    return False


cdef inline size_t pixel_bytes(int output) noexcept nogil:
    if output == POSITION:
        return 24
    return 16 if output == LINEAR else 12 if output == BARYCENTRIC or output == NORMAL else 8 if output == UV else 4
