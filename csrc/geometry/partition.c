/* Clustering, second step: takes the primitives in Morton order (morton.c), and cuts that list into clusters
 * (cluster.h), which every later stage works on. The list is first cut into large pieces, one for each task.
 *
 * Primitives that share a code are in no useful order, so a long run of them is sorted again in a finer grid before
 * it is cut. That is what keeps clusters small in far-apart groups and in very uneven clouds. */
#include "geometry/mesh.h"
#include "pool.h"

#define PIECE 16384 /* the most primitives in one task */
#define HASH_BITS 12
#define AHEAD 16                      /* how many primitives ahead their indices are prefetched */
#define CROWDED (2 * PR_CLUSTER_SIZE) /* more primitives than this with one code are sorted again */
#define MOST_REFINEMENTS 8            /* one within another; this bounds the time that any input can take */

typedef struct {
    int64_t first, end;
    PrPartition own;                               /* its clusters; their rows go straight to the whole */
    int64_t first_span, first_vertex, first_group; /* where its arrays go in the whole */
    int refinements;                               /* how often its primitives have been sorted again */
    int failed;
} Piece;

typedef struct {
    const PrMesh *mesh;
    uint64_t *items; /* NULL for the primitives' own order */
    PrPartition *out;
    PrBuffer pieces;
    int64_t piece_count;
    int threads;
} Builder;

/* What one task keeps while it cuts its piece. */
typedef struct {
    const Builder *builder;
    int64_t end; /* of the piece; the items past it are another task's to change */
    PrPartition out;
    /* A hash table of where a vertex may be in the cluster. On a collision the vertex is merely listed twice. */
    uint8_t places[1 << HASH_BITS];
} Cutter;

/* Makes one cluster of as many primitives from `first` as fit. Returns the first one left over, or -1 if memory ran
 * out. */
static int64_t add_cluster(Cutter *cutter, int64_t first, int64_t end) {
    const Builder *builder = cutter->builder;
    PrPartition *out = &cutter->out;
    uint8_t *places = cutter->places;
    const int64_t piece_end = cutter->end;
    const PrMesh mesh = *builder->mesh;
    const uint64_t *items = builder->items;
    PrSpan *spans = pr_reserve(&out->spans, (size_t)(out->count + 1) * sizeof *spans);
    uint32_t *vertices = pr_reserve(&out->vertices, (size_t)(out->vertex_slots + PR_CLUSTER_SIZE) * sizeof *vertices);
    uint8_t *corners = pr_reserve(&out->corners, (size_t)out->groups * PR_GROUP_BYTES + 4 * PR_CLUSTER_SIZE);
    if (!spans || !vertices || !corners)
        return -1;
    vertices += out->vertex_slots, corners += PR_GROUP_BYTES * out->groups;
    memset(vertices, 0xFF, PR_CLUSTER_SIZE * sizeof *vertices);
    uint32_t *rows = (uint32_t *)builder->out->rows.data + first, used = 0;
    unsigned count = 0;
    if (mesh.corners == 1 && !mesh.indices && mesh.primitive_count <= mesh.vertex_count) { /* a point is its vertex */
        used = count = end - first < PR_CLUSTER_SIZE ? (unsigned)(end - first) : PR_CLUSTER_SIZE;
        for (unsigned i = 0; i < count; i++)
            vertices[i] = rows[i] = (uint32_t)(items ? items[first + i] : (uint64_t)(first + i));
        for (unsigned i = 0; i < count; i++)
            memset(corners + 4 * i, (int)i, 4);
    }
    for (; first + count < end && count < PR_CLUSTER_SIZE && used + (uint32_t)mesh.corners <= PR_CLUSTER_SIZE;
         count++) {
        uint32_t row = rows[count] = (uint32_t)(items ? items[first + count] : (uint64_t)(first + count));
        if (items && mesh.indices && first + count + AHEAD < piece_end)
            __builtin_prefetch(mesh.indices + (uint32_t)items[first + count + AHEAD] * (size_t)mesh.corners);
        uint8_t *corner = corners + 4 * count;
        corner[3] = (uint8_t)count;
        uint32_t place = 0;
        for (int i = 0; i < 3; i++) {
            if (i < mesh.corners) {
                uint32_t vertex = vertex_of(&mesh, row, i), hash = vertex * 0x9E3779B1u >> (32 - HASH_BITS);
                uint32_t is_new = vertices[places[hash]] != vertex;
                place = places[hash] ^ ((places[hash] ^ used) & -is_new);
                vertices[place] = vertex, places[hash] = (uint8_t)place, used += is_new;
            }
            corner[i] = (uint8_t)place;
        }
    }
    PR_ASSERT_RANGE(count, 1, PR_CLUSTER_SIZE);
    PR_ASSERT_RANGE(used, 1, PR_CLUSTER_SIZE);
    spans[out->count++] = (PrSpan){out->vertex_slots, out->groups, first, (int32_t)used, (int32_t)count};
    for (; used % 8; used++)
        vertices[used] = vertices[used - 1];
    for (unsigned lane = count; lane % 8; lane++)
        memcpy(corners + 4 * lane, corners + 4 * (count - 1), 4);
    out->vertex_slots += used, out->groups += (count + 7) / 8;
    return first + count;
}

/* Where to split a range: at the change of the highest bit in which its codes differ. The curve jumps there, and a
 * cluster across the jump would have a large box. Returns 0 if all the codes are the same. */
static int64_t find_jump(const uint64_t *items, int64_t first, int64_t end) {
    uint64_t differing = items ? (items[first] ^ items[end - 1]) >> 32 : 0;
    if (!differing)
        return 0;
    uint64_t bit = 1ull << (95 - __builtin_clzll(differing));
    int64_t low = first, high = end - 1;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        *(items[middle] & bit ? &high : &low) = middle;
    }
    PR_ASSERT(first < high && high < end && !(items[high - 1] & bit) && items[high] & bit);
    return high;
}

/* As find_jump, but a crowded range with one code is first sorted again, which adds to `refinements`. Returns -1 if
 * memory ran out. */
static int64_t find_split(const Builder *builder, int threads, int64_t first, int64_t end, int *refinements) {
    int64_t jump = find_jump(builder->items, first, end);
    if (jump || !builder->items || end - first <= CROWDED || *refinements == MOST_REFINEMENTS)
        return jump;
    if (!PR_KERNEL(morton_refine)(builder->mesh, threads, builder->items + first, (size_t)(end - first)))
        return -1;
    jump = find_jump(builder->items, first, end);
    *refinements = jump ? *refinements + 1 : MOST_REFINEMENTS; /* with no jump now, they are all in one place */
    return jump;
}

static int cut_clusters(Cutter *cutter, int64_t first, int64_t end, int refinements) {
    int64_t jump = end - first > PR_CLUSTER_SIZE ? find_split(cutter->builder, 1, first, end, &refinements) : 0;
    if (jump)
        return jump > 0 && cut_clusters(cutter, first, jump, refinements) &&
               cut_clusters(cutter, jump, end, refinements);
    while (first >= 0 && first < end)
        first = add_cluster(cutter, first, end);
    return first >= 0;
}

static int cut_pieces(Builder *builder, int64_t first, int64_t end, int refinements) {
    int64_t jump = end - first > PIECE ? find_split(builder, builder->threads, first, end, &refinements) : 0;
    if (jump)
        return jump > 0 && cut_pieces(builder, first, jump, refinements) && cut_pieces(builder, jump, end, refinements);
    for (; first < end; first += PIECE) {
        Piece *pieces = pr_reserve(&builder->pieces, (size_t)(builder->piece_count + 1) * sizeof *pieces);
        if (!pieces)
            return 0;
        pieces[builder->piece_count++] =
            (Piece){.first = first, .end = end - first < PIECE ? end : first + PIECE, .refinements = refinements};
    }
    return 1;
}

static void build_piece(void *context, int64_t index, __attribute__((unused)) int worker) {
    const Builder *builder = context;
    Piece *piece = (Piece *)builder->pieces.data + index;
    Cutter cutter = {.builder = builder, .end = piece->end};
    /* Room for about what points need, since growing step by step would copy the arrays many times. */
    size_t count = (size_t)(piece->end - piece->first);
    pr_reserve(&cutter.out.vertices, count * sizeof(uint32_t)), pr_reserve(&cutter.out.corners, 4 * count);
    piece->failed = !cut_clusters(&cutter, piece->first, piece->end, piece->refinements);
    piece->own = cutter.out;
}

static void join_piece(void *context, int64_t index, __attribute__((unused)) int worker) {
    const Builder *builder = context;
    const Piece *piece = (Piece *)builder->pieces.data + index;
    const PrPartition *own = &piece->own, *out = builder->out;
    PR_ASSERT(piece->first_span + own->count <= out->count && piece->first_group + own->groups <= out->groups);
    PR_ASSERT(piece->first_vertex % 8 == 0 && piece->first_vertex + own->vertex_slots <= out->vertex_slots);
    memcpy((uint32_t *)out->vertices.data + piece->first_vertex, own->vertices.data,
           (size_t)own->vertex_slots * sizeof(uint32_t));
    memcpy((uint8_t *)out->corners.data + PR_GROUP_BYTES * piece->first_group, own->corners.data,
           PR_GROUP_BYTES * (size_t)own->groups);
    for (int64_t i = 0; i < own->count; i++) {
        PrSpan span = ((PrSpan *)own->spans.data)[i];
        span.first_vertex += piece->first_vertex, span.first_group += piece->first_group;
        ((PrSpan *)out->spans.data)[piece->first_span + i] = span;
    }
}

static int make_room_to_join(const Builder *builder) {
    PrPartition *out = builder->out;
    for (Piece *piece = builder->pieces.data, *end = piece + builder->piece_count; piece < end; piece++) {
        if (piece->failed)
            return 0;
        piece->first_span = out->count, piece->first_vertex = out->vertex_slots, piece->first_group = out->groups;
        out->count += piece->own.count, out->vertex_slots += piece->own.vertex_slots, out->groups += piece->own.groups;
    }
    return pr_reserve(&out->spans, (size_t)out->count * sizeof(PrSpan)) &&
           pr_reserve(&out->corners, PR_GROUP_BYTES * (size_t)out->groups) &&
           pr_reserve(&out->vertices, (size_t)out->vertex_slots * sizeof(uint32_t));
}

/* Whether the indices only count up from 0, as a cloud's do. Then they need not be read in the curve's order, in which
 * nearly every one misses the cache. */
static int indices_count_up(const PrMesh *mesh) {
    uint32_t differing = 0, count = (uint32_t)(mesh->primitive_count * mesh->corners);
    for (uint32_t first = 0; first < count && !differing; first += PIECE)
        for (uint32_t i = first, end = count - first < PIECE ? count : first + PIECE; i < end; i++)
            differing |= mesh->indices[i] ^ i;
    return !differing;
}

int PR_KERNEL(partition)(const PrMesh *given, int ordered, int threads, PrPartition *out) {
    PrMesh copy = *given;
    const PrMesh *mesh = &copy;
    if (indices_count_up(given))
        copy.indices = NULL;
    if (!mesh->primitive_count || !mesh->vertex_count)
        return 1;
    PR_ASSERT_RANGE(mesh->corners, 1, 3);
    PR_ASSERT(!out->count && !out->vertex_slots && !out->groups);
    PrBuffer items = {0};
    int done = ordered || mesh->primitive_count <= PR_CLUSTER_SIZE ||
               (pr_reserve(&items, (size_t)mesh->primitive_count * sizeof(uint64_t)) &&
                PR_KERNEL(morton_order)(mesh, threads, items.data));
    Builder builder = {.mesh = mesh, .items = items.data, .out = out, .threads = threads};
    done = done && pr_reserve(&out->rows, (size_t)mesh->primitive_count * sizeof(uint32_t)) &&
           cut_pieces(&builder, 0, mesh->primitive_count, 0);
    if (done)
        pr_parallel_for(builder.piece_count, threads, build_piece, &builder);
    pr_release(&items);
    done = done && make_room_to_join(&builder);
    if (done)
        pr_parallel_for(builder.piece_count, threads, join_piece, &builder);
    for (int64_t i = 0; i < builder.piece_count; i++) {
        PrPartition *own = &((Piece *)builder.pieces.data)[i].own;
        pr_release(&own->spans), pr_release(&own->vertices), pr_release(&own->corners);
    }
    pr_release(&builder.pieces);
    return done;
}
