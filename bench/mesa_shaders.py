"""llvmpipe's shaders, put together from only the lines that a draw needs."""

from typing import NamedTuple

from scenes import AMBIENT, SUN, TOWARD_SUN

# A material's textures, by the names of its settings. Each has the texture unit of its place here.
MAPS = ("texture", "normal_texture", "metallic_roughness_texture", "occlusion_texture", "emissive_texture")
SAMPLERS = (*(f"{name}_" for name in MAPS), "blurred_sky", "sun_depths")

HEAD = f"""#version 330
    const vec3 to_sun = vec3{tuple(TOWARD_SUN.tolist())};
    uniform sampler2D {", ".join(SAMPLERS[:-2])}; uniform sampler3D blurred_sky; uniform sampler2DShadow sun_depths;
    uniform vec3 eye, sky_terms[9]; uniform vec2 finish; uniform mat4 sun_view; uniform float sun_texel;
"""
ATTRIBUTES = """
    in vec3 position, normal, color; in vec2 uv; in vec4 tangent;
    in mat4 mvp; in mat3 turn; in mat3x4 model; in vec4 tint; in float number;
    #define WORLD (vec4(position, 1) * model)
"""

# The metallic-roughness model of glTF 2.0, appendix B, under the sky. It sets `light`, and leaves the sun to SUNLIGHT.
SKYLIGHT = """
    vec3 v = normalize(eye - world), mirrored = reflect(-v, n), f0 = mix(vec3(.04), base, metal);
    vec3 matt = base * (.96 - .96 * metal);
    float nv = max(abs(dot(n, v)), 1e-4), gloss = 1. - rough;
    mirrored /= dot(abs(mirrored), vec3(1));
    vec2 folded = mirrored.y < 0. ? (1. - abs(mirrored.zx)) * sign(mirrored.xz) : mirrored.xz;
    vec3 reflection = texture(blurred_sky, vec3(folded * .5 + .5, rough)).rgb;
    vec3 irradiance = sky_terms[0] + n.x * (sky_terms[1] + n.x * sky_terms[4] + n.y * sky_terms[5])
        + n.y * (sky_terms[2] + n.y * sky_terms[6] + n.z * sky_terms[7]) + n.z * (sky_terms[3] + n.x * sky_terms[8]);
    // Karis 2014, "Physically based shading on mobile".
    float fit = gloss * min(gloss * gloss, exp2(-9.28 * nv)) + .0425 - .0275 * rough;
    float white = max(1.04 * fit + .022 * rough - .04, 0.), a = rough * rough;
    // The energy that one bounce loses, as in csrc/shade/lobes.h.
    float lost = a * a * (.239 + 5.182 * a * nv) / (nv * (nv - 1.711 * a) + a * a * (2.986 + 5.461 * nv) + 1e-9);
    vec3 once = f0 * (1. - lost - white) + white;
    // What a rough metal's later bounces add, to first order.
    vec3 light = once * reflection + (matt + once * f0 * (metal * lost)) * irradiance;
"""
SUNLIGHT = """
    vec3 h = normalize(v + to_sun);
    float nl = max(dot(n, to_sun), 0.), nh = max(dot(n, h), 0.), alpha2 = rough * rough * rough * rough;
    float spread = 1. + nh * nh * (alpha2 - 1.), grazing = 1. - dot(h, v), squared = grazing * grazing;
    float schlick = squared * squared * grazing;
    vec2 smith = vec2(nl, nv) * sqrt(mix(vec2(nv * nv, nl * nl), vec2(1), alpha2));
    float highlight = alpha2 / max(2. * spread * spread * (smith.x + smith.y), 1e-12);
    light += sun * nl * (matt * (1. - schlick) + mix(f0, vec3(1), schlick) * highlight);
"""
# Four bilinear comparisons cover 3x3 texels. pyraster's filter covers 4x4.
SHADOW = "sun *= .25 * ({});".format(
    " + ".join(f"textureOffset(sun_depths, in_sun, ivec2({x}, {y}))" for x in (0, -1) for y in (0, -1))
)


class Needs(NamedTuple):
    """All that a draw's shaders depend on."""

    model: str  # "unlit", "lambert" or "standard"
    maps: tuple
    has_colors: bool
    is_cut_out: bool
    has_shadows: bool
    pattern: str  # statements that multiply `base`
    outputs: tuple


def stages(position, varyings, body, results=()):
    """Each varying or result is a declaration with its value."""

    def declared(way):
        return "".join(f"{'flat ' * name.startswith('flat')}{way} {name.removeprefix('flat ')};" for name in varyings)

    passed = "".join(f"{name.split()[-1]} = {value};" for name, value in varyings.items())
    targets = "".join(f"layout(location = {i}) out {name};" for i, (name, _) in enumerate(results))
    written = "".join(f"{name.split()[-1]} = {value};" for name, value in results)
    return {
        "vertex_shader": f"""{HEAD} {ATTRIBUTES} {declared("out")} invariant gl_Position;
            void main() {{ gl_Position = {position}; {passed} }}""",
        "fragment_shader": f"{HEAD} {declared('in')} {targets} void main() {{ {body} {written} }}",
    }


def depth_stages(from_sun):
    return stages("sun_view * vec4(WORLD, 1)" if from_sun else "mvp * vec4(position, 1)", {}, "")


def color_stages(needs):
    varyings, body = {"flat vec4 paint": "tint"}, "vec3 base = paint.rgb;"
    if needs.maps:
        varyings["vec2 st"] = "uv"
    if "texture" in needs.maps:
        body += f"vec4 texel = texture(texture_, st); {'if (texel.a < .5) discard;' * needs.is_cut_out}"
        body += "base *= texel.rgb;"
    if needs.has_colors:
        varyings["vec3 rgb"] = "color"
        body += "base *= rgb;"
    if needs.pattern:
        varyings["vec3 place"] = "position"
        body += needs.pattern
    if needs.model != "unlit":
        varyings["vec3 facing"] = "turn * normal"
        body += f"vec3 n = normalize(facing); float sun = {SUN}; {'if (!gl_FrontFacing) n = -n;' * needs.is_cut_out}"
    if needs.has_shadows:
        varyings["vec3 in_sun"] = (
            "(sun_view * vec4(WORLD + sun_texel * (2. * normalize(turn * normal) + to_sun), 1)).xyz * .5 + .5"
            " + vec3(vec2(.5) / textureSize(sun_depths, 0), 0)"
        )
        body += SHADOW
    if needs.model == "standard":
        body += standard(needs.maps, varyings)
    else:
        body += f"vec3 light = base{f' * ({AMBIENT} + sun * max(dot(n, to_sun), 0.))' * (needs.model == 'lambert')};"
    if "instance" in needs.outputs:
        varyings["flat int id"] = "int(number)"
    results = {
        "color": ("vec4 to_color", "vec4(light, paint.a)"),
        "depth": ("float to_depth", "1. / gl_FragCoord.w"),
        "instance": ("int to_instance", "id"),
    }
    return stages("mvp * vec4(position, 1)", varyings, body, [results[name] for name in needs.outputs])


def standard(maps, varyings):
    """Adds to `varyings`, and gives the statements that set `light`."""
    varyings["vec3 world"] = "WORLD"
    body = "float metal = finish.x, rough = finish.y;"
    if "metallic_roughness_texture" in maps:
        body += "vec4 both = texture(metallic_roughness_texture_, st); metal *= both.b; rough *= both.g;"
    if "normal_texture" in maps:
        varyings["vec4 along"] = "vec4(vec4(tangent.xyz, 0) * model, tangent.w)"
        body += """vec3 bump = 2. * texture(normal_texture_, st).xyz - 1., t = normalize(along.xyz);
            n = normalize(bump.x * t + bump.y * along.w * cross(n, t) + bump.z * n);"""
    body += SKYLIGHT + "light *= texture(occlusion_texture_, st).r;" * ("occlusion_texture" in maps)
    return body + SUNLIGHT + "light += texture(emissive_texture_, st).rgb;" * ("emissive_texture" in maps)
