"""A record of what a draw list's items add to shadow maps. It outlasts the frame, and keeps no scene alive."""

from libc.string cimport memcpy, memset

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.shader cimport PR_ALPHA_ADD, PR_ALPHA_BLEND, PrShader
from pyraster.raster.draw_list cimport DrawList


cdef void box_of(const Item* item, const Part* part, Box* out) noexcept nogil:
    cdef int axis, k
    for axis in range(3):
        out.centre[axis] = item.m[4 * axis + 3]
        for k in range(3):
            out.centre[axis] += item.m[4 * axis + k] * (part.mesh.origin[k] + part.mesh.whole.centre[k][0])
            out.half_edges[k][axis] = item.m[4 * axis + k] * part.mesh.whole.extent[k][0]


cdef int maps_of(const Part* part) noexcept:
    cdef const PrShader* shader = part.shader
    if part.mesh.corners != 3 or not part.mesh.cluster_count or shader.wireframe:
        return 0
    if not shader.casts_shadows or shader.alpha_mode == PR_ALPHA_ADD:
        return 0
    return SOLID_MAPS | GLASS_MAPS if shader.alpha_mode == PR_ALPHA_BLEND else SOLID_MAPS


cdef class Casters:
    def __cinit__(self, DrawList scene not None):
        cdef Caster* caster = <Caster*>pr_reserve(&self.records, scene.data.count * sizeof(Caster))
        cdef const Item* item
        cdef const Part* part
        cdef int i
        if not caster:
            raise MemoryError("no memory for the list of what casts shadows")
        self.count = scene.data.count
        memset(caster, 0, self.count * sizeof(Caster))
        for i in range(self.count):
            item = scene.data.items + i
            part = scene.data.parts + item.part
            caster[i].maps = maps_of(part)
            if not caster[i].maps:
                continue
            memcpy(caster[i].m, &item.m[0], sizeof(item.m))
            box_of(item, part, &caster[i].box)
            caster[i].mesh_revision, caster[i].is_unbounded = part.mesh_revision, part.shader.position.program != NULL
            # Any other material casts the same shadow, whatever its colour.
            has_holes = part.shader.discard >= 0 or part.shader.clip_plane_count
            if caster[i].is_unbounded or has_holes or caster[i].maps & GLASS_MAPS:
                caster[i].shader_revision = part.shader_revision
            self.has_glass |= caster[i].maps & GLASS_MAPS != 0

    def __dealloc__(self):
        pr_release(&self.records)

    @property
    def nbytes(self):
        return self.records.capacity
