from libc.stdint cimport int32_t, uint8_t


cdef extern from "raster/tile.h" nogil:
    enum:
        PR_TILE, PR_BLOCK_COLUMNS, PR_BLOCK_ROWS, PR_BLOCKS, PR_MAX_SAMPLES, PR_MAX_REACH
        PR_SMALL_BLOCKS, PR_SMALL_POINT
        PR_DEPTH_OPAQUE, PR_DEPTH_CUTOUT, PR_DEPTH_SORTED, PR_DEPTH_OVERLAY, PR_DEPTH_UNDERLAY
        PR_SHAPE_TRIANGLE, PR_SHAPE_LINE, PR_SHAPE_POINT, PR_SHAPE_WIRE
        PR_STYLE_SQUARE, PR_STYLE_ROUND, PR_STYLE_SPHERE, PR_STYLE_STRIP, PR_STYLE_LOOP, PR_STYLE_CONTOUR

    ctypedef struct PrSamples:
        float depth_key[8]
        int32_t id[8]

    ctypedef struct PrPattern:
        int sample_count, color_samples, centre, reach
        bint is_depth_only
        int32_t dx[17]
        int32_t dy[17]

    ctypedef struct PrFragment:
        float depth_key[8]
        int32_t id
        unsigned short sample, depth_mode

    ctypedef struct PrLensBoxes:
        pass

    ctypedef struct PrLensTile:
        PrLensBoxes* boxes
        float* positions
        float stretch[4]

    ctypedef struct PrPlacement:
        float values[4]

    ctypedef struct PrTile:
        const PrPattern* pattern
        const PrLensTile* lens
        int width, height
        int32_t centre[2]
        int32_t box[4]
        float far_key
        PrSamples* samples
        PrFragment* fragments
        size_t fragment_count
        PrPlacement* placements

    ctypedef struct PrRasterState:
        int shape, depth_mode, kept_winding
        float half_width, nearest
        int32_t first_id
        int style, sides
        const float* sizes

    int pr_piece_count(const PrRasterState* state)

    ctypedef struct PrTriangle:
        float x[3]
        float y[3]
        float depth_key[3]
        int32_t id

    ctypedef struct PrTriangleArrays:
        int count

    ctypedef struct PrDeferred:
        PrTriangleArrays thin, through_lens
        int large_count, clip_count
        PrTriangle large[256]
        uint8_t clip[128]

    ctypedef struct PrSmallTriangles:
        int block_count
