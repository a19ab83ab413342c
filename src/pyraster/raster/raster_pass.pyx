"""Runs the stages that draw a draw list from one view, in two parallel steps.

Takes the list (draw_list.pyx), a view (viewpoint.pyx), the lights (light_setup.pyx) and the arrays to fill. First the
threads share the clusters, in cull.pyx; then they share the tiles, in tile_loop.pyx. If glass is in view,
backdrop.pyx draws what lies behind it before that.
"""

cimport numpy as cnp
from libc.float cimport FLT_MAX
from libc.math cimport fabs
from libc.stdlib cimport abs as absolute

from pyraster._native.cluster cimport PR_KEY_RECIPROCAL, PR_SUBPIXELS
from pyraster._native.runtime cimport clock, kernels, parallel_for
from pyraster._native.shader cimport PR_MAX_NAMED_OUTPUTS, PR_SOURCE_BARYCENTRIC, PR_SOURCE_NORMAL, PR_SOURCE_UV
from pyraster._native.tile cimport PR_TILE, PrPattern
from pyraster.raster.backdrop cimport draw_backdrop
from pyraster.raster.cull cimport bin_scene
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.lens_table cimport LensTable
from pyraster.raster.light_setup cimport Lighting
from pyraster.raster.state cimport (
    COLOR, INSTANCE, ITEM, LINEAR, MAX_SURFACE_OUTPUTS, NAMED, POINT, TRIANGLE, VARYING, Output,
)
from pyraster.raster.tile_loop cimport draw_tile
from pyraster.raster.viewpoint cimport Viewpoint

from pyraster._color import decoding_table
from pyraster.raster.sample_patterns import SAMPLE_OFFSETS

cnp.import_array()

cdef extern from *:
    """
    #define OUTPUT_NAME(name) #name " "
    """
    const char* POINT_OUTPUTS "PR_POINT_OUTPUTS(OUTPUT_NAME)"

cdef enum:
    CACHED_BYTES = 24 << 20  # outputs larger than this bypass the processor's caches

# What an attachment's `source` may be, as an Output's writer and index.
cdef dict SOURCES = {
    "encoded light": (COLOR, 0),
    "linear light": (LINEAR, 0),
    "instance id": (INSTANCE, 0),
    "draw list item": (ITEM, 0),
    "primitive row": (TRIANGLE, 0),
    "varying barycentric": (VARYING, PR_SOURCE_BARYCENTRIC),
    "varying normal": (VARYING, PR_SOURCE_NORMAL),
    "varying uv": (VARYING, PR_SOURCE_UV),
    "fragment shader": (NAMED, 0),
    **{f"point {name}": (POINT, index) for index, name in enumerate(POINT_OUTPUTS.decode().split())},
}


cdef char* memory_of(cnp.ndarray array, size_t size) except NULL:
    if array is None or not (
        cnp.PyArray_ISCARRAY(array) and cnp.PyArray_ISNUMBER(array) and <size_t>cnp.PyArray_NBYTES(array) == size
    ):
        raise ValueError("an output must be a writable, C-contiguous array of the frame's size")
    return <char*>cnp.PyArray_DATA(array)


cdef class RasterPass(Job):
    """`arrays` maps attachments to their arrays. Shaders' outputs come in the order that the draw list names them."""

    def __cinit__(
        self, DrawList scene not None, Viewpoint viewpoint not None, Lighting lighting not None, dict arrays not None,
        int samples=1, bint is_shadow=False,
    ):
        cdef Pass* p = &self.data
        cdef int i
        p.scene, p.view, p.lighting, p.is_shadow = scene.data, viewpoint.data, &lighting.data, is_shadow
        p.columns, p.rows = (p.view.width + PR_TILE - 1) // PR_TILE, (p.view.height + PR_TILE - 1) // PR_TILE
        p.tone.exposure = 1
        for i in range(2):
            p.view.frustum.sample_box[2 + i] = (p.view.height if i else p.view.width) * (PR_SUBPIXELS // 2)
            p.view.frustum.sample_box[i] = -p.view.frustum.sample_box[2 + i]
        self.owners = [scene, lighting]
        self.set_outputs(arrays)
        self.set_pattern(samples if p.color.data or p.linear.data else 0)

    cdef int set_outputs(self, dict arrays) except -1:
        cdef Pass* p = &self.data
        cdef size_t total = 0, pixels = <size_t>p.view.width * p.view.height
        cdef int named_count = 0
        cdef Output output
        p.color, p.linear = Output(NULL, 4, 0, COLOR, 0), Output(NULL, 16, 0, LINEAR, 0)
        for attachment, array in arrays.items():
            output.writer, output.index = <tuple>SOURCES[attachment.source]
            output.pixel_bytes, output.background = attachment.pixel_bytes, <int>attachment.background
            output.data = memory_of(array, output.pixel_bytes * pixels)
            self.owners.append(array)
            total += output.pixel_bytes * pixels
            if output.writer == NAMED:
                output.index, named_count = named_count, named_count + 1
            if output.writer == COLOR:
                p.color = output
            elif output.writer == LINEAR:
                p.linear = output
            elif p.surface_output_count < MAX_SURFACE_OUTPUTS and named_count <= PR_MAX_NAMED_OUTPUTS:
                p.surface_outputs[p.surface_output_count] = output
                p.surface_output_count += 1
            else:
                raise ValueError("a pass has too many outputs")
        p.streams = total > CACHED_BYTES
        return 0

    cdef int set_pattern(self, int color_samples) except -1:
        """Outputs other than the colour need a sample at the pixel's centre, which a multisample pattern lacks."""
        cdef PrPattern* pattern = &self.data.pattern
        cdef int i
        self.offsets = SAMPLE_OFFSETS[max(color_samples, 1)]
        pattern.centre = 0 if self.data.surface_output_count else -1
        if color_samples > 1 and self.data.surface_output_count:
            pattern.centre, self.offsets = color_samples, (*self.offsets, (0, 0))
        pattern.color_samples, pattern.sample_count = color_samples, len(self.offsets)
        for i in range(pattern.sample_count):
            pattern.dx[i], pattern.dy[i] = self.offsets[i]
            pattern.reach = max(pattern.reach, absolute(pattern.dx[i]), absolute(pattern.dy[i]))
        return 0

    def set_lens(self, LensTable table not None):
        """Moves the samples off their grid. The table must have been made for this pass's size and `offsets`."""
        cdef Pass* p = &self.data
        if (table.width, table.height, table.sample_count) != (p.view.width, p.view.height, p.pattern.sample_count):
            raise ValueError("the lens table is for another size of image or number of samples")
        p.lens, p.view.frustum.sample_box = &table.data, table.sample_box
        self.owners.append(table)

    def round_depth(self, int bits):
        """To whole numbers of that many bits between the near and far planes, as in OpenGL's depth buffer."""
        frustum = &self.data.view.frustum
        if frustum.far_key <= -FLT_MAX:
            raise ValueError("depth_bits needs a far plane on an orthographic camera: give it a finite `far`")
        self.data.key_step = (<double>frustum.near_key - frustum.far_key) / ((1 << bits) - 1)

    def find_all_receivers(self):
        """Has a pass with no colour find blended surfaces that write no depth, since shadows fall on them too."""
        self.data.finds_all_receivers = True

    def skip_tests(self, *, bint face_culling=False, bint depth_test=False, bint depth_range=False):
        """Turns tests off for every draw of a pass with colour, so that the debugger can see what they remove.

        `depth_range` moves the near and far planes out of the way.
        """
        cdef Pass* p = &self.data
        p.skips_face_culling, p.skips_depth_test = face_culling, depth_test
        if depth_range:
            p.view.frustum.near_key = 1e6 * (fabs(p.view.frustum.near_key) + 1)
            p.view.frustum.far_key = 0 if p.view.unprojection.key_kind == PR_KEY_RECIPROCAL else -FLT_MAX

    def set_tone_and_background(self, int tone_mapping, float exposure, background):
        """`background` is linear straight RGBA, or an RGB or RGBA uint8 image, or None for the environment's."""
        cdef Pass* p = &self.data
        cdef Lighting lighting = self.owners[1]
        cdef const unsigned char[:, :, ::1] image
        cdef const float[::1] table
        cdef float[4] color
        cdef int i
        p.tone.tone_mapping, p.tone.exposure = tone_mapping, exposure
        if background is None:
            p.skybox = &lighting.environment if lighting.shows_environment else NULL
        elif isinstance(background, tuple):
            color = background
            p.color.background = p.tone.background_bytes = kernels().encode_color(color)
            for i in range(4):
                p.tone.background[i] = color[i] * (color[3] if i < 3 else 1)
        else:
            image, table = background, decoding_table()
            if (image.shape[0], image.shape[1]) != (p.view.height, p.view.width) or image.shape[2] not in (3, 4):
                raise ValueError(
                    f"background must be an image of the frame's size, {p.view.width}x{p.view.height}, got "
                    f"{image.shape[1]}x{image.shape[0]}: resize it, or leave out width and height"
                )
            p.background_image, p.background_channels = &image[0, 0, 0], image.shape[2]
            p.tone.srgb_to_linear = &table[0]
            self.owners += image, table

    cdef bint bin(self, Scratch* scratch, Control* control, int threads, bint polls) noexcept nogil:
        """Does all that comes before the tiles."""
        cdef Pass* p = &self.data
        p.kernels, p.control, p.backdrop = kernels(), control, NULL
        if p.scene.any_glass and p.pattern.color_samples and not p.is_shadow:
            if not draw_backdrop(p, scratch, threads, polls):
                return False
        return bin_scene(p, scratch, threads, polls)

    cdef void execute(self, Scratch* scratch, Control* control, int threads, bint polls) noexcept nogil:
        cdef Pass* p = &self.data
        cdef double start = clock()
        cdef int i
        if not self.bin(scratch, control, threads, polls):
            return
        self.bin_seconds = clock() - start
        parallel_for(p.columns * p.rows, threads, draw_tile, p)
        self.tile_seconds = clock() - start - self.bin_seconds
        for i in range(p.bins_count):
            self.binned += p.bins[i].count
        for i in range(min(threads, p.columns * p.rows)):
            self.rasterized += p.workers[i].rasterized
            self.flat_tiles += p.workers[i].flat_tiles


def statistics_of(DrawList scene not None, list passes not None):
    """The fields of a frame's `Stats`, after its passes have run."""
    cdef long long binned = 0, rasterized = 0
    cdef double bin_seconds = 0, tile_seconds = 0
    cdef RasterPass done
    for each in passes:
        done = <RasterPass?>each
        binned, rasterized = binned + done.binned, rasterized + done.rasterized
        bin_seconds, tile_seconds = bin_seconds + done.bin_seconds, tile_seconds + done.tile_seconds
    return scene.data.count, scene.triangle_count, binned, rasterized, bin_seconds, tile_seconds
