# What the stages hand to one another, in the order of the flow: items, draws, entries by tile, samples, outputs.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from pyraster._native.backdrop cimport PrBackdrop
from pyraster._native.buffer cimport PrBuffer
from pyraster._native.cluster cimport PrFrustum, PrUnprojection, PrVertex
from pyraster._native.fragment_filter cimport PrLineTest
from pyraster._native.kernels cimport PrKernels
from pyraster._native.lighting cimport PrEnvironment, PrLighting
from pyraster._native.output cimport PrToneSettings
from pyraster._native.packet cimport PrQueues
from pyraster._native.shader cimport PR_MAX_ATTRIBUTES, PrBinding, PrBuiltins, PrShader, PrStage
from pyraster._native.tile cimport PrDeferred, PrLensTile, PrPattern, PrSmallTriangles, PrTile
from pyraster.geometry.clusters cimport Attribute, MeshData


cdef enum Writer:  # the code that fills an output
    COLOR, LINEAR  # from the shaded samples
    POINT  # the kernel write_points
    INSTANCE, ITEM, TRIANGLE  # looked up by the sample's id
    VARYING  # interpolated like a shader's input
    NAMED  # returned by a fragment shader

cdef enum Ownership:  # how many of a tile's pixels this view draws, where a camera has several views
    ALL_PIXELS, SOME_PIXELS, NO_PIXELS

cdef enum Failure:
    NO_FAILURE, NO_MEMORY, INTERRUPTED, TOO_MANY_LAYERS, TOO_MANY_CLUSTERS

cdef enum:
    MAX_SIDE = 16384  # pixels; with the widest line, this stays inside the guard band
    MAX_TILES_A_SIDE = 256
    MAX_TILE_ENTRIES = 1 << 24  # what an id has room for
    MAX_ENTRIES = 1 << 26  # in all the tiles; each takes 40 bytes
    MAX_TILE_FRAGMENTS = 1 << 23
    SCRATCH_REGION = 64 * 64 * 24  # bytes: a tile of the widest output
    MAX_SURFACE_OUTPUTS = 32
    SKIPPED = -1  # a depth mode: the draw adds nothing to this pass


cdef struct Part:  # a geometry with a material, shared by all the items that use both
    const MeshData* mesh
    const PrShader* shader
    int64_t mesh_revision, shader_revision
    int slot  # the same for parts with the same shader
    int position_input, color_input  # places in `inputs`, or -1
    int style  # a PrStyle
    bint is_derived  # made for this frame from its node's geometry, as a cap is, so its primitives have no rows there
    const float* sizes  # as in PrRasterState
    Attribute scalar  # for PR_SOURCE_SCALAR
    double scalar_limits[2]
    Attribute inputs[PR_MAX_ATTRIBUTES]


cdef struct Item:  # a part placed in the world: one mesh, or one instance of it
    double m[12]  # the top three rows of its world matrix
    int part, instance
    float size  # of points and lines, in pixels


cdef struct Items:
    const Item* items
    const Part* parts
    const int64_t* first_octets  # by item, and then the total; an octet is eight clusters
    int count, slot_count, register_count
    bint any_uses_draw  # some fragment shader reads a matrix that differs from item to item
    bint any_glass


cdef struct View:
    int width, height
    bint mirrored
    double pivot_distance  # from which float32 is too coarse for a mesh's offset from the eye
    double rotation[16]  # from eye-relative space to the camera's
    double projection[16]  # from the camera's space to OpenGL's clip space, for shaders
    double rows[16]  # from eye-relative space to X, Y, K and W
    PrFrustum frustum
    PrUnprojection unprojection


cdef struct Draw:  # an item in a view
    float matrix[16]  # from the clusters' space to X, Y, K and W
    const Part* part
    float normal_matrix[9]  # by column: the inverse transpose, scaled so that float32 can square what it gives
    float half_width, margin  # of points and lines: in the real image, and at most in view coordinates
    signed char shape, depth_mode, kept_winding, mirrored
    signed char has_pivot  # its vertices are measured from `pivot` before they are projected (viewpoint.pyx says when)
    float pivot[3]  # in the clusters' space
    float projected_pivot[4]  # X, Y, K and W


cdef struct BinEntry:  # a cluster in a tile
    int32_t draw, cluster
    float nearest  # the largest depth key that it can have
    uint16_t groups, tile  # `groups` has a bit for each group of eight primitives that reaches the tile
    uint8_t blocks[4]  # left, top, right, bottom, inclusive


cdef struct Bins:  # the entries from one run of clusters
    PrBuffer found, by_tile, ends
    size_t count, reported  # `reported` of them have been added to `Pass.entry_count`
    char padding[40]  # keeps two threads' counts off one cache line


cdef struct PlacedLensTile:
    PrLensTile lens
    int32_t centre[2]  # these two are as in PrTile
    int32_t box[4]
    Ownership ownership
    uint64_t owned[64]  # for each row, a bit for each pixel


cdef struct LensTiles:  # where a view's samples lie, when they do not lie on a grid
    const PlacedLensTile* tiles
    bint shares_image  # with other views
    float stretch  # the most pinhole pixels that a step of one real pixel can be, along an axis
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
    const uint64_t* owned  # the tile's pixels that this view may write, or NULL for all
    int entry_count, opaque_count, drawn_count  # `drawn` lists places in `entries`, the opaque ones first
    int flat_count  # of the triangles held back in `flat_layers`; -1 where none may be
    bint cutouts_are_tested  # the visibility buffer has only those samples of cut-outs that passed the alpha test
    bint has_layers  # the accumulation buffer holds something in front of the opaque samples
    bint has_glass  # and its `through_glass` is in use
    int peeled  # the most layers of glass that a sample of the tile lost
    bint spare_is_ready  # `spare_samples` has been cleared for this tile
    PrLineTest line_test  # in use while `tile.placements` is
    bint is_blank  # the samples have not been cleared yet
    bint any_reordered  # some fragment's place in the order does not follow from its depth
    bint polls  # this is the thread that Python's signal handlers run in
    int64_t rasterized, flat_tiles  # counts: of clusters, and of tiles that were blended as flat layers
    BoundStage vertex, fragment
    # workspace.pyx lists these buffers too.
    PrBuffer samples, accumulation, packets, heads, used, scratch, flat_layers
    PrBuffer spare_samples, placements, contour_flags
    PrBuffer entries, order, drawn, shader_of, seen, record_of, records, fragments, layers, sort_keys, lookup


cdef struct Output:  # an attachment that the pass fills
    char* data  # NULL if it is not wanted
    size_t pixel_bytes
    uint32_t background  # each word of a pixel that shows nothing
    Writer writer
    int index  # a place in PR_POINT_OUTPUTS, a PrSource, or a place in PrShader.named_registers


cdef struct Control:  # shared by all the passes of one call
    int failure
    double next_poll


cdef struct Pass:
    Items scene
    View view
    PrPattern pattern
    const LensTiles* lens  # or NULL
    const PrLighting* lighting
    const PrBackdrop* backdrop  # or NULL
    int peels  # the layers of glass that are left out; 0 unless the pass draws a backdrop
    bint is_shadow
    bint finds_all_receivers  # blended surfaces that write no depth are found too, such as a shadow catcher
    bint skips_face_culling, skips_depth_test  # whatever the materials say
    float key_step  # between the depths that a coarse depth buffer can hold; 0 for the usual one
    PrToneSettings tone
    const unsigned char* background_image  # or NULL
    int background_channels  # 3 or 4
    const PrEnvironment* skybox  # or NULL
    Output color, linear
    Output surface_outputs[MAX_SURFACE_OUTPUTS]  # those that describe the nearest surface at each pixel's centre
    int surface_output_count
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
