"""A Shot drawn by llvmpipe, given every advantage: instancing, the least shader, and matrices made off the clock."""

import functools

import numpy as np

import mesa_lighting
import pyraster as pr
from mesa_shaders import MAPS, SAMPLERS, Needs, color_stages, depth_stages

MISSING = "llvmpipe is not installed: it needs moderngl, libegl1 and libgl1-mesa-dri"
SRGB8_ALPHA8, FRAMEBUFFER_SRGB = 0x8C43, 0x8DB9
FORMATS = {"color": (4, "f1", "u1"), "depth": (1, "f4", "f4"), "instance": (1, "i4", "i4")}


@functools.cache
def context():
    """None where there is no llvmpipe."""
    try:
        import moderngl

        gl = moderngl.create_standalone_context(backend="egl")
    except Exception:  # moderngl raises nothing narrower
        return None
    return gl if "llvmpipe" in gl.info["GL_RENDERER"] else None


@functools.cache
def program(stages, argument):
    made = context().program(**stages(argument))
    for unit, name in enumerate(SAMPLERS):
        if name in set(made):
            made[name] = unit
    return made


def uploaded(texture, is_color):
    image = texture.image
    image = image if image.shape[2] == 4 else np.dstack([image, np.full(image.shape[:2], 255, "u1")])
    made = context().texture(image.shape[1::-1], 4, image.copy(), internal_format=SRGB8_ALPHA8 if is_color else None)
    made.build_mipmaps()
    return made


def shared_state(node):
    """Equal for the nodes that one draw call can take."""
    material = node.material
    settings = (getattr(material, name, None) for name in (*MAPS, "metallic", "roughness"))
    return node.geometry, type(material), material is not None and material.opacity < 1, *settings


class Instances:
    """The nodes that one draw call takes."""

    def __init__(self, nodes, numbers, shot, upload):
        gl, geometry = context(), nodes[0].geometry
        materials = [node.material or pr.UnlitMaterial() for node in nodes]
        self.nodes, self.material = nodes, materials[0]
        self.mode = {pr.Mesh: gl.TRIANGLES, pr.Lines: gl.LINES, pr.Points: gl.POINTS}[type(nodes[0])]
        self.point_size = getattr(nodes[0], "size", 1)
        self.flags = gl.DEPTH_TEST | gl.CULL_FACE * (self.material.side == "front")
        self.flags |= gl.BLEND * (self.material.opacity < 1)
        maps = {name: texture for name in MAPS if (texture := getattr(self.material, name, None))}
        self.textures = {
            MAPS.index(name): upload(texture, name in ("texture", "emissive_texture")) for name, texture in maps.items()
        }
        needs = Needs(
            {pr.UnlitMaterial: "unlit", pr.StandardMaterial: "standard"}.get(type(self.material), "lambert"),
            tuple(maps),
            geometry.colors is not None,
            self.material.alpha_cutoff is not None,
            shot.shadow_map > 0,
            self.material.glsl() if isinstance(self.material, pr.ShaderMaterial) else "",
            shot.options.get("outputs", ("color",)),
        )
        self.uniforms = {}
        if needs.model == "standard":
            self.uniforms["finish"] = np.float32([self.material.metallic, self.material.roughness])
        columns = {"mvp": 16, "turn": 9, "model": 12, "tint": 4, "number": 1}
        self.table = np.zeros(len(nodes), [(name, "f4", (width,)) for name, width in columns.items()])
        self.table["tint"] = [(*getattr(each, "color", (1, 1, 1))[:3], each.opacity) for each in materials]
        self.table["number"][:, 0] = [numbers[node] for node in nodes]
        self.buffer, self.vertices = gl.buffer(self.table.tobytes()), {}
        self.indices = None if self.mode == gl.POINTS else gl.buffer(np.uint32(geometry.indices))
        self.colors = self.bound(program(color_stages, needs))
        self.depths = shot.depth_first and self.bound(program(depth_stages, False))
        self.sun_depths = shot.shadow_map and self.bound(program(depth_stages, True))

    def bound(self, shader):
        """The shader with the attributes that it reads."""
        gl, read, inputs = context(), set(shader), []
        for name in ("position", "normal", "uv", "color", "tangent"):
            if name in read:
                rows = getattr(self.nodes[0].geometry, f"{name}s")
                if name not in self.vertices:
                    self.vertices[name] = gl.buffer(np.float32(rows))
                inputs.append((self.vertices[name], f"{rows.shape[1]}f", name))
        names = self.table.dtype.names
        layout = " ".join(f"{self.table[name].shape[1]}{'f' if name in read else 'x4'}" for name in names)
        inputs.append((self.buffer, f"{layout}/i", *(name for name in names if name in read)))
        return gl.vertex_array(shader, inputs, self.indices)

    def pose(self, view_projection):
        worlds = pr.world_matrices(self.nodes)
        self.table["mvp"] = (view_projection @ worlds).transpose(0, 2, 1).reshape(-1, 16)
        self.table["turn"] = np.linalg.inv(worlds[:, :3, :3]).reshape(-1, 9)
        self.table["model"] = worlds[:, :3].reshape(-1, 12)

    def draw(self, array, uniforms):
        gl = context()
        for name, value in (uniforms | self.uniforms).items():
            if uniform := array.program.get(name, None):
                uniform.write(value)
        for unit, texture in self.textures.items():
            texture.use(unit)
        gl.enable_only(self.flags)
        gl.point_size = self.point_size
        array.render(self.mode, instances=len(self.nodes))


class Mesa:
    def __init__(self, shot):
        gl, self.shot = context(), shot
        outputs, samples = shot.options.get("outputs", ("color",)), shot.options.get("samples", 0)
        nodes, calls = [node for node in shot.scene.traverse() if isinstance(node, (pr.Mesh, pr.Lines, pr.Points))], {}
        for node in nodes:
            calls.setdefault(shared_state(node), []).append(node)
        numbers, upload = {node: number for number, node in enumerate(nodes, 1)}, functools.cache(uploaded)
        self.calls = [Instances(alike, numbers, shot, upload) for alike in calls.values()]

        def targets(count):
            formats = [(*FORMATS[name][:2], SRGB8_ALPHA8 if name == "color" else None) for name in outputs]
            return [gl.texture(shot.size, n, dtype=kind, samples=count, internal_format=f) for n, kind, f in formats]

        depths = gl.depth_renderbuffer(shot.size, samples=samples)
        self.target, self.depth_target = gl.framebuffer(targets(samples), depths), gl.framebuffer([], depths)
        self.result = gl.framebuffer(targets(0)) if samples else self.target
        self.arrays = {name: np.empty((*shot.size[::-1], FORMATS[name][0]), FORMATS[name][2]) for name in outputs}
        self.uniforms, self.textures = {}, {}
        if shot.sky is not None:
            self.add_sky()
        if shot.shadow_map:
            self.add_shadows()
        self.advance()

    def add_sky(self):
        size = mesa_lighting.SIDE, mesa_lighting.SIDE, mesa_lighting.ROUGHNESSES
        stack = context().texture3d(size, 4, mesa_lighting.blurred_sky(self.shot.sky), dtype="f4")
        stack.repeat_x = stack.repeat_y = stack.repeat_z = False
        self.textures["blurred_sky"], self.uniforms["sky_terms"] = stack, mesa_lighting.sky_terms(self.shot.sky)

    def add_shadows(self):
        gl, side = context(), self.shot.shadow_map
        self.textures["sun_depths"] = depths = gl.depth_texture((side, side))
        depths.filter, self.sun_target = (gl.LINEAR, gl.LINEAR), gl.framebuffer([], depths)
        matrix, width = mesa_lighting.sun_view(self.shot.scene)
        self.uniforms.update(sun_view=np.float32(matrix.T.ravel()), sun_texel=np.float32([width / side]))

    def advance(self):
        shot = self.shot
        shot.advance()
        pr.set_poses(shot.spinning, rotations=shot.turns)
        top_row_first = np.diag([1, -1, 1, 1]) @ shot.camera.projection_matrix(shot.size[0] / shot.size[1])
        for call in self.calls:
            call.pose(top_row_first @ shot.camera.view_matrix)
        if shot.sky is not None:
            self.uniforms["eye"] = np.float32(shot.camera.position)

    def draw(self):
        gl = context()
        gl.enable_direct(FRAMEBUFFER_SRGB)
        gl.front_face, gl.depth_func = "cw", "<="
        gl.blend_func = gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA
        for call in self.calls:
            call.buffer.write(call.table.view("u1"))
        if self.shot.shadow_map:
            self.sun_target.use()
            self.sun_target.clear()
            for call in self.calls:
                call.draw(call.sun_depths, self.uniforms)
        self.target.use()
        self.target.clear(alpha=1)
        if self.shot.depth_first:
            self.depth_target.use()
            for call in self.calls:
                call.draw(call.depths, {})
            self.target.use()
        for name, texture in self.textures.items():
            texture.use(SAMPLERS.index(name))
        for call in self.calls:
            call.draw(call.colors, self.uniforms)
        if self.result is not self.target:
            gl.copy_framebuffer(self.result, self.target)
        for place, (name, array) in enumerate(self.arrays.items()):
            self.result.read_into(array, components=FORMATS[name][0], attachment=place, dtype=FORMATS[name][1])
        return self.arrays


def differences(mesa):
    """How the two renderers' frames differ, in words; nothing if they agree.

    Each output must match on 99% of the drawn pixels, and colour matches within three levels. Where shadows, blurred
    reflections or thin lines leave more room than that, the shot gives a bound on colour's mean error instead.
    """
    theirs, ours, bound = mesa.draw(), mesa.shot.draw(), mesa.shot.mean_error
    drawn = theirs["color"][..., :3].any(-1).sum()
    errors = np.abs(theirs["color"].astype(np.int16) - ours.color).max(-1)
    wrong = {"color": errors > 3} if bound is None else {}
    for name in theirs.keys() - {"color"}:
        wrong[name] = ~np.isclose(theirs[name][..., 0], getattr(ours, name), rtol=1e-3)
    shares = {name: mask.sum() / drawn for name, mask in wrong.items()}
    found = [f"{name} on {share:.1%} of pixels" for name, share in shares.items() if share > 0.01]
    if bound is not None and errors.sum() > bound * drawn:
        found.append(f"color by {errors.sum() / drawn:.2f} levels on average")
    return found
