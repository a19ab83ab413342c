# cython: boundscheck=False, wraparound=False
"""The first stage: flattens a scene graph into a list of items, each a world matrix with a geometry and a shader.

Takes the scene's root, and has geometry/clusters.pyx cut each new geometry into clusters of up to 128 primitives.
Hands the list to raster_pass.pyx, by way of the snapshot. Later changes to the scene do not reach the list.
"""

cimport numpy as cnp
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.pose cimport PrPose, PrWorld, pr_affine_multiply, pr_compose_world, pr_local_matrix
from pyraster._native.runtime cimport parallel_for
from pyraster._native.tile cimport PR_STYLE_SPHERE
from pyraster.geometry.clusters cimport Clusters, arrays_of, attribute_of
from pyraster.materials.access cimport compile_shader, known_shader
from pyraster.math.vectors cimport normalize
from pyraster.raster.batch_poses cimport Poses
from pyraster.scene.node cimport AUTO_ID, DRAWABLE, LABEL, LIGHT, LightNode, prefetch, prefetch_node

import os
import threading

import numpy as np

from pyraster.errors import LimitError
from pyraster.materials.base import prepare_textures
from pyraster.scene.drawables import MAX_DRAWS
from pyraster.scene.lights import DIRECTIONAL
from pyraster.scene.styles import cap_deriver

cnp.import_array()

cdef Py_ssize_t most_draws = MAX_DRAWS
MAX_LIGHTS = 1 << 16
MAX_PRIMITIVES = 1 << 36

deforming = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=deforming.acquire, after_in_parent=deforming.release, after_in_child=deforming.release)


cdef enum:
    ITEMS_A_RUN = 512
    SIBLINGS_AHEAD = 6


cdef struct Inherited:
    int instance
    bint shown


cdef struct Origin:  # of an item
    PyObject* node
    const double* matrix  # of an instance, or NULL
    int part, instance


cdef void place_run(void* context, int64_t run, int worker) noexcept nogil:
    cdef const Origin* origins = <Origin*>(<DrawList>context).origins.data
    cdef Item* items = <Item*>(<DrawList>context).items.data
    cdef PyObject* node
    cdef PrWorld world
    cdef int i, count = (<DrawList>context).data.count
    for i in range(run * ITEMS_A_RUN, min((run + 1) * ITEMS_A_RUN, count)):
        node = origins[i].node
        prefetch_node(origins[min(i + 4, count - 1)].node)
        if (<Node>node).current:
            world = (<Node>node).cached
        else:
            pr_compose_world(&(<Node>(<Node>node).parent_link).cached, &(<Node>node).pose, &world)
        if origins[i].matrix:
            pr_affine_multiply(world.m, origins[i].matrix, items[i].m)
        else:
            memcpy(items[i].m, world.m, sizeof(world.m))
        items[i].part, items[i].instance, items[i].size = origins[i].part, origins[i].instance, (<Drawable>node)._size


cdef inline void* reserved(PrBuffer* buffer, size_t size) except NULL:
    cdef void* data = pr_reserve(buffer, size)
    if not data:
        raise MemoryError("no memory for the list of what the scene draws")
    return data


cdef inline void prefetch_later_sibling(PyObject* node) noexcept:
    """Guesses its address: siblings are usually made in one loop, and so lie evenly spaced in memory."""
    cdef size_t after = <size_t>(<Node>node).next_sibling
    cdef size_t line, guess = after + SIBLINGS_AHEAD * (after - <size_t>node)
    for line in range(sizeof(PrPose) // 64, sizeof(Drawable) // 64 + 1):  # the walk does not read the pose
        prefetch(<void*>(guess + 64 * line))


cdef inline size_t hashed(const void* source, const void* material) noexcept:
    return ((<uint64_t>source + 31 * <uint64_t>material) * 0x9E3779B97F4A7C15ULL) >> 32


cdef const void* rows_of(cnp.ndarray rows, int kind, Py_ssize_t size) except NULL:
    if cnp.PyArray_TYPE(rows) != kind or not cnp.PyArray_ISCARRAY_RO(rows) or cnp.PyArray_SIZE(rows) != size:
        raise ValueError("an InstancedMesh's arrays were changed in place: assign `matrices` or `instance_ids` instead")
    return cnp.PyArray_DATA(rows)


cdef void copy_world_pose(Node source, Node target) noexcept:
    cdef int i
    source.refresh()
    target.pose.rotation = source.cached.orientation
    for i in range(3):
        target.pose.position[i] = source.cached.m[4 * i + 3]


cdef void aim_through_scale(Node light, PrWorld* pose) noexcept:
    """Makes the orientation a turn that takes +Z to where the light's and its ancestors' matrices take it."""
    cdef double[12] m
    cdef PrWorld above
    pr_local_matrix(&light.pose, m)
    if light.parent_link:
        (<Node>light.parent_link).world(&above)
        pr_affine_multiply(above.m, m, above.m)
        m = above.m
    cdef double[3] back = [m[2], m[6], m[10]]
    if normalize(back, 3) > 0:
        pose.orientation = [-back[1], back[0], 0, 1 + back[2]]
        if normalize(pose.orientation, 4) < 1e-9:
            pose.orientation = [1, 0, 0, 0]


cdef class DrawList:
    """The subtree of `root`, with the nodes of `poses` as they are in one frame of a batch.

    `is_occluded` says that it will block the environment's light, so that its shaders need their positions.
    """

    def __cinit__(
        self, Node root not None, Node camera not None, bint with_ids, int threads,
        tuple shader_outputs not None=(), Poses poses=None, int frame=0, bint is_occluded=False,
    ):
        self.sources, self.owners, self.emissions, self.labels, self.slots, self.styles = [], [], [], [], {}, {}
        if with_ids:
            self.drawn_nodes, self.named, self.own_ids, self.listed_ids, self.unnamed = [], [], [], [], []
            self.part_arrays = []
        self.camera = Node.__new__(Node)
        self.grow_table()
        if poses is not None:
            poses.apply(frame)
        try:
            self.walk(root)
            self.place_items(threads)
            copy_world_pose(camera, self.camera)
        finally:
            if poses is not None:
                poses.restore()
        if self.any_own_part and poses is not None:
            with deforming:  # a skin is posed in Python, so another batch could mistake these poses for the scene's
                poses.apply(frame)
                try:
                    self.open_own_parts()
                finally:
                    poses.restore()
        elif self.any_own_part:
            self.open_own_parts()
        cdef bint has_local_light = is_occluded
        for emission in self.emissions:
            self.has_shadows |= <bint>emission.shadows
            has_local_light |= self.has_shadows or emission.kind != DIRECTIONAL
        self.shader_key = has_local_light, shader_outputs
        self.resolve_parts(0, threads)
        self.count_octets()

    def __dealloc__(self):
        pr_release(&self.items)
        pr_release(&self.origins)
        pr_release(&self.parts)
        pr_release(&self.first_octets)
        pr_release(&self.table)
        pr_release(&self.light_poses)
        pr_release(&self.label_poses)

    cdef int walk(self, Node root) except -1:
        """Runs no Python code and creates no container, so no thread or finaliser can change the tree meanwhile."""
        cdef PrBuffer path
        cdef PyObject* node = <PyObject*>root
        cdef Inherited own = Inherited(self.inherited_id(root), True)
        cdef size_t depth = 0
        cdef bint with_ids = self.named is not None
        memset(&path, 0, sizeof(path))
        try:
            while True:
                (<Inherited*>reserved(&path, (depth + 1) * sizeof(Inherited)))[depth] = own
                own.shown = own.shown and (<Node>node).shown
                if with_ids:
                    own.instance = self.own_id(<Node>node) or own.instance
                if (<Node>node).kind == DRAWABLE:
                    if with_ids and not own.instance and (<Drawable>node)._instance_ids is None:
                        self.unnamed.append(<object>node)
                    if own.shown:
                        self.add_items(<Drawable>node, own.instance or (-len(self.unnamed) if with_ids else 0))
                elif (<Node>node).kind == LIGHT:
                    self.has_light = True
                    if own.shown:
                        self.add_light(<Node>node)
                elif (<Node>node).kind == LABEL and own.shown:
                    self.add_label(<LabelNode>node)
                if (<Node>node).first_child:
                    node, depth = (<Node>node).first_child, depth + 1
                    continue
                while depth and not (<Node>node).next_sibling:
                    node, depth = (<Node>node).parent_link, depth - 1
                if not depth:
                    return 0
                prefetch_later_sibling(node)
                node, own = (<Node>node).next_sibling, (<Inherited*>path.data)[depth]
        finally:
            pr_release(&path)

    cdef int place_items(self, int threads) except -1:
        """The GIL stays held, so that no node changes while the threads read them."""
        reserved(&self.items, self.data.count * sizeof(Item))
        parallel_for((self.data.count + ITEMS_A_RUN - 1) // ITEMS_A_RUN, threads, place_run, <void*>self)
        return 0

    cdef int inherited_id(self, Node root) except? -1:
        cdef PyObject* above = root.parent_link
        if self.named is None:
            return 0
        while above and not (<Node>above).instance:
            above = (<Node>above).parent_link
        return self.own_id(<Node>above) if above else 0

    cdef int own_id(self, Node node) except? -1:
        """0 if it has none. An automatic one is minus its place in `unnamed`, from 1, until `give_ids` is called."""
        listed = (<Drawable>node)._instance_ids if node.kind == DRAWABLE else None
        if node.instance > 0 or listed is not None:
            self.named.append(node)
            self.own_ids.append(max(node.instance, 0))
            self.listed_ids.append(listed)
        if node.instance != AUTO_ID:
            return node.instance
        self.unnamed.append(node)
        return -len(self.unnamed)

    cdef int add_light(self, Node node) except -1:
        cdef Py_ssize_t count = len(self.emissions)
        if count >= MAX_LIGHTS:
            raise LimitError(f"a scene may show {MAX_LIGHTS:,} lights: hide or merge some")
        if (<LightNode>node)._emission is not None:
            node.world(<PrWorld*>reserved(&self.light_poses, (count + 1) * sizeof(PrWorld)) + count)
            self.emissions.append((<LightNode>node)._emission)
            if (<LightNode>node)._emission.follows_scale:
                aim_through_scale(node, <PrWorld*>self.light_poses.data + count)
        return 0

    cdef int add_label(self, LabelNode node) except -1:
        cdef Py_ssize_t count = len(self.labels)
        node.world(<PrWorld*>reserved(&self.label_poses, (count + 1) * sizeof(PrWorld)) + count)
        self.labels.append(node._sprites)
        return 0

    cdef int add_items(self, Drawable node, int instance) except -1:
        cdef const double* matrices = NULL
        cdef const int32_t* ids = NULL
        cdef Py_ssize_t i, count = 1
        if node._matrices is not None:
            count = cnp.PyArray_SIZE(<cnp.ndarray?>node._matrices) // 16
            matrices = <const double*>rows_of(node._matrices, cnp.NPY_FLOAT64, 16 * count)
            if node._instance_ids is not None:
                ids = <const int32_t*>rows_of(node._instance_ids, cnp.NPY_INT32, count)
        if self.data.count + count > most_draws:
            raise LimitError(f"a scene may show {MAX_DRAWS:,} meshes and instances: merge some into one geometry")
        cdef bint has_own_part = node._deformer is not None or node._style is not None
        cdef int part = self.part_of(node if has_own_part else node._geometry, node._material)
        cdef size_t total = self.data.count + count
        cdef Origin* origin = <Origin*>reserved(&self.origins, total * sizeof(Origin)) + self.data.count
        self.any_own_part |= has_own_part
        if matrices or not node.parent_link:
            node.refresh()
        elif not (<Node>node.parent_link).current:  # the last step is left to `place_items`, which has all the threads
            (<Node>node.parent_link).refresh()
        for i in range(count):
            origin[i].node, origin[i].part, origin[i].instance = <PyObject*>node, part, ids[i] if ids else instance
            origin[i].matrix = matrices + 16 * i if matrices else NULL
            if self.drawn_nodes is not None:
                self.drawn_nodes.append(node)
        self.data.count += count
        return 0

    cdef int part_of(self, source, material) except -1:
        cdef int* table = <int*>self.table.data
        cdef size_t at = hashed(<void*>source, <void*>material) & self.table_mask
        while table[at] >= 0:
            if (PyList_GET_ITEM(self.sources, 2 * table[at]) == <PyObject*>source
                    and PyList_GET_ITEM(self.sources, 2 * table[at] + 1) == <PyObject*>material):
                return table[at]
            at = (at + 1) & self.table_mask
        cdef int part = len(self.sources) // 2
        self.sources.append(source)
        self.sources.append(material)
        table[at] = part
        if 2 * <size_t>part > self.table_mask:
            self.grow_table()
        return part

    cdef int grow_table(self) except -1:
        self.table_mask = 4 * self.table_mask | 63
        cdef int* table = <int*>reserved(&self.table, (self.table_mask + 1) * sizeof(int))
        cdef size_t at
        cdef int part
        memset(table, 0xFF, (self.table_mask + 1) * sizeof(int))
        for part in range(len(self.sources) // 2):
            at = hashed(PyList_GET_ITEM(self.sources, 2 * part), PyList_GET_ITEM(self.sources, 2 * part + 1))
            while table[at & self.table_mask] >= 0:
                at += 1
            table[at & self.table_mask] = part
        return 0

    cdef int open_own_parts(self) except -1:
        """Replaces each node among the sources by its geometry as it is posed now, and notes its style."""
        cdef Drawable node
        cdef int part
        for part in range(len(self.sources) // 2):
            if isinstance(self.sources[2 * part], Drawable):
                node = self.sources[2 * part]
                self.sources[2 * part] = node._geometry if node._deformer is None else node._deformer(node)
                self.styles[part] = style = node._style
                if style is not None and style.deriver_of is not None:
                    self.add_deriver(part, style.deriver_of(node))
        return 0

    cdef int add_deriver(self, int part, deriver) except -1:
        if self.derivers is None:
            self.derivers = {}
        self.derivers[part] = deriver
        return 0

    cdef int resolve_parts(self, int first, int threads) except -1:
        cdef Py_ssize_t i, count = len(self.sources) // 2
        cdef Part* parts = <Part*>reserved(&self.parts, count * sizeof(Part))
        cdef bint textures_are_ready = False
        cdef Shader shader
        has_local_light, shader_outputs = self.shader_key
        for i in range(first, count):
            arrays, material = arrays_of(self.sources[2 * i]), self.sources[2 * i + 1]
            if self.part_arrays is not None:
                self.part_arrays.append(arrays)
            features, style = arrays.features, self.styles.get(i) if self.styles else None
            if style is not None and style.kind == PR_STYLE_SPHERE:
                features = features._replace(is_spheres=True)
            key = features, has_local_light, shader_outputs
            shader = known_shader(material, key)
            if shader is None:
                if not textures_are_ready:
                    prepare_textures(self.sources[2 * i + 1 :: 2], threads)
                    textures_are_ready = True
                shader = compile_shader(material, key)
            self.bind_part(parts + i, arrays, shader, style, threads)
            parts[i].slot = self.slots.setdefault(shader, len(self.slots))
            if shader.cut is not None and shader.cut.caps and features.corners == 3:
                self.add_deriver(i, cap_deriver(arrays, shader.cut))
        self.data.parts, self.data.slot_count = parts, len(self.slots)
        self.shaders = list(self.slots)
        return 0

    cdef int bind_part(self, Part* part, arrays, Shader shader, style, int threads) except -1:
        cdef int i
        if arrays.makes_tangents:
            arrays = arrays.with_tangents[0]
        if shader.needs_unwelding:
            arrays = arrays.unwelded
        ordered = not (shader.data.depth_test and shader.data.depth_write)
        cdef Clusters clusters = (<dict?>arrays.prepared).get(ordered)
        if clusters is None:
            clusters = <Clusters?>arrays.clusters(ordered, threads)
        self.owners.append(clusters)
        part.mesh_revision, part.shader_revision = clusters.revision, shader.revision
        part.mesh, part.shader, part.position_input, part.color_input = &clusters.data, &shader.data, -1, -1
        for i in range(shader.data.attribute_count):
            name = shader.attribute_names[i]
            rows = arrays.attribute(name)
            self.owners.append(rows)
            part.inputs[i] = attribute_of(rows, clusters.vertex_count)
            part.position_input = i if name == "position" else part.position_input
            part.color_input = i if name == "color" else part.color_input
        part.style = 0 if style is None else style.kind
        part.is_derived, part.sizes, part.scalar.values = False, NULL, NULL
        if style is not None and style.sizes is not None:
            if len(style.sizes) != clusters.vertex_count:
                raise ValueError(
                    f"Points have {len(style.sizes)} sizes, but now {clusters.vertex_count} positions: set `size` again"
                )
            self.owners.append(rows := style.sizes[:, None])
            part.sizes = attribute_of(rows, clusters.vertex_count).values
        if shader.scalar is not None:
            name, limits = shader.scalar
            self.owners.append(rows := arrays.scalars(name))
            part.scalar = attribute_of(rows, clusters.vertex_count)
            part.scalar_limits[0], part.scalar_limits[1] = limits or arrays.scalar_range(name)
        self.data.any_glass |= shader.data.glass >= 0
        self.data.any_uses_draw |= shader.data.fragment.uses_draw
        self.data.register_count = max(
            self.data.register_count, shader.data.fragment.register_count, shader.data.vertex.register_count,
            shader.data.position.register_count, shader.data.named.register_count, shader.data.cutout.register_count,
        )
        if shader.returned:
            self.shader_outputs = {*shader.returned, *(self.shader_outputs or ())}
        return 0

    cdef int count_octets(self) except -1:
        cdef int64_t* firsts = <int64_t*>reserved(&self.first_octets, (self.data.count + 1) * sizeof(int64_t))
        cdef int64_t octets = 0, primitives = 0, triangles = 0
        cdef int i
        self.data.items, self.data.first_octets = <Item*>self.items.data, firsts
        for i in range(self.data.count):
            mesh = self.data.parts[self.data.items[i].part].mesh
            firsts[i] = octets
            octets += (mesh.cluster_count + 7) // 8
            primitives += mesh.primitive_count
            triangles += mesh.primitive_count if mesh.corners == 3 else 0
        firsts[self.data.count], self.triangle_count = octets, triangles
        if primitives > MAX_PRIMITIVES:
            raise LimitError(f"a scene may show {MAX_PRIMITIVES:,} triangles, lines and points, got {primitives:,}")
        return 0

    def append_light(self, emission, rotation, position=(0, 0, 0)):
        """Adds a light that is not a node."""
        cdef Py_ssize_t count = len(self.emissions)
        cdef Node node = Node.__new__(Node)
        node.pose.rotation, node.pose.position = tuple(rotation), tuple(position)
        node.world(<PrWorld*>reserved(&self.light_poses, (count + 1) * sizeof(PrWorld)) + count)
        self.emissions.append(emission)
        self.has_shadows |= <bint>emission.shadows

    def label_positions(self):
        """(N, 3), in the world."""
        cdef const PrWorld* poses = <PrWorld*>self.label_poses.data
        return np.array([[poses[i].m[3], poses[i].m[7], poses[i].m[11]] for i in range(len(self.labels))])

    def give_ids(self, const int32_t[::1] ids not None):
        """Gives each of `unnamed` its id."""
        cdef Item* items = <Item*>self.items.data
        cdef int i
        for i in range(self.data.count):
            if -ids.shape[0] <= items[i].instance < 0:
                items[i].instance = ids[-1 - items[i].instance]

    def revisions(self):
        """Bytes that are equal in two lists if their geometries, their materials, or their items' poses are."""
        cdef Py_ssize_t i, part_count = len(self.sources) // 2
        cdef int64_t[:, ::1] parts = np.empty((2, part_count), np.int64)
        cdef double[:, ::1] items = np.empty((self.data.count, 14))
        for i in range(part_count):
            parts[0, i], parts[1, i] = self.data.parts[i].mesh_revision, self.data.parts[i].shader_revision
        for i in range(self.data.count):
            memcpy(&items[i, 0], &self.data.items[i].m[0], 12 * sizeof(double))
            items[i, 12], items[i, 13] = self.data.items[i].part, self.data.items[i].size
        return parts.base[0].tobytes(), parts.base[1].tobytes(), items.base.tobytes()

    def light_revision(self):
        """Equal in two lists if their lights' settings and poses are."""
        cdef size_t size = len(self.emissions) * sizeof(PrWorld)
        return tuple(self.emissions), (<char*>self.light_poses.data)[:size] if size else b""

    def __len__(self):
        return self.data.count
