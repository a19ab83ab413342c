/* The table of vector kernels, through which the Cython loops in src/pyraster/raster/ call the C code. Each .c file in
 * a subfolder is compiled once for each instruction set, with PR_ISA naming it. A header lists its kernels as
 * X(result, name, parameters), and states their contract. In headings, a .pyx file is one of those Cython loops.
 *
 * A triangle passes through these stages, in this order.
 *
 * Clustering      geometry/morton.c, partition.c     once for a geometry: neighbouring triangles become clusters
 * Culling         raster/cull.c                      clusters that cannot be seen are dropped; the rest go to tiles
 * Projection      raster/project.c                   vertices get their screen positions, anew for each tile
 * Set-up          raster/triangle_setup.c            triangles get edge functions and a depth plane
 * Rasterization   raster/small_triangles.h,          each sample learns the depth and id of what it sees
 *                 large_triangles.c,
 *                 first_triangle.c,
 *                 lens_triangles.c,
 *                 thin_triangles.c, points.c
 * Filtering       raster/fragment_filter.c           clip planes, coarse depth, and lines that lie on surfaces
 * Alpha test      shade/cutouts.c                    the samples that a cut-out keeps count as opaque
 * Peeling         raster/peel.c                      for a backdrop, the nearest glass is removed
 * Ordering        raster/sort_fragments.c            what is not opaque is sorted into layers
 * Queueing        shade/queue.c                      visible pixels are gathered into packets, by shader
 * Interpolation   shade/records.c, interpolate.c     each pixel of a packet gets its varyings
 * Shading         shade/interpreter.c                the fragment shader runs, and calls texture/ and shade/brdf.c
 * Blending        shade/blend.c                      layers and samples are added up
 * Output          output/encode.c, surface.c         colours are encoded, and the frame's arrays written */
#ifndef PR_KERNELS_H
#define PR_KERNELS_H

#include "check.h"
#include "differentiable/operations.h"
#include "geometry/partition.h"
#include "output/output.h"
#include "output/screen_pass.h"
#include "raster/flat_layers.h"
#include "raster/fragment_filter.h"
#include "shade/backdrop.h"
#include "shade/calls.h"
#include "shade/cutouts.h"
#include "shade/interpolation.h"
#include "shade/lighting.h"
#include "shade/occlusion.h"

// clang-format off
#define PR_ALL_KERNELS(X) \
    PR_PARTITION_KERNELS(X) \
    PR_CLUSTER_KERNELS(X) \
    PR_TILE_KERNELS(X) \
    PR_FLAT_LAYER_KERNELS(X) \
    PR_FRAGMENT_FILTER_KERNELS(X) \
    PR_PACKET_KERNELS(X) \
    PR_CUTOUT_KERNELS(X) \
    PR_INTERPOLATION_KERNELS(X) \
    PR_SHADER_KERNELS(X) \
    PR_TEXTURE_KERNELS(X) \
    PR_LIGHTING_KERNELS(X) \
    PR_REFLECTION_KERNELS(X) \
    PR_BACKDROP_KERNELS(X) \
    PR_OCCLUSION_KERNELS(X) \
    PR_ACCUMULATION_KERNELS(X) \
    PR_OUTPUT_KERNELS(X) \
    PR_SCREEN_KERNELS(X) \
    PR_OPERATION_KERNELS(X)
// clang-format on

typedef struct {
#define PR_MEMBER(result, name, parameters) result(*name) parameters;
    const char *name;
    PR_ALL_KERNELS(PR_MEMBER)
} PrKernels;

#define PR_PASTE(a, b) a##_##b
#define PR_WITH_ISA(name, isa) PR_PASTE(name, isa)
/* A function's name in this instruction set's build, for defining it and for calls between kernel files. */
#define PR_KERNEL(name) PR_WITH_ISA(pr_##name, PR_ISA)

#ifdef PR_ISA
#define PR_PROTOTYPE(result, name, parameters) result PR_KERNEL(name) parameters;
PR_ALL_KERNELS(PR_PROTOTYPE)
#endif

/* The index-th table that this CPU can run, baseline first; NULL past the last. */
const PrKernels *pr_supported_kernels(int index);

#endif
