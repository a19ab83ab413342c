"""Commits the five classic mistakes, has each one named, and then mends it. Writes classic_mistakes.png."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import pyraster as pr
from pyraster import matrices
from pyraster import shading as sl

WIDTH, HEIGHT, CAPTION = 200, 160, 24


def studio(*meshes, near=0.1):
    scene = pr.Scene(background="white", ambient=0.25)
    scene.add(pr.DirectionalLight(intensity=0.8, direction=(-1, -2, -1.5)))
    for mesh in meshes:
        scene.add(mesh)
    return scene, pr.PerspectiveCamera(35, near=near, position=(2, 2, 4)).look_at((0, 0, 0))


def matrix_order(wrong):
    """A plank should spin where it stands. In the wrong order it orbits the origin, and is sheared too."""
    box, move, stretch = pr.shapes.box(), matrices.translation((0.9, 0, 0)), matrices.scaling((1, 0.3, 0.5))

    def pose(degrees):
        turn = matrices.rotation_y(math.radians(degrees))
        return stretch @ turn @ move if wrong else move @ turn @ stretch

    plank = pr.Mesh(box, pr.LambertMaterial("peru"), name="plank")
    plank.matrix = pose(225)
    outline = pr.Edges(pr.Mesh(box)).creases()
    earlier = [pr.Lines(outline.transformed(pose(degrees))) for degrees in (0, 75, 150)]
    return studio(plank, *earlier, pr.Points([(0, 0, 0)], colors="black", size=5, shape="round"))


def no_depth_test(wrong):
    ball = pr.Mesh(pr.shapes.sphere(0.6), pr.LambertMaterial("gold"), position=(0.3, 0.2, 0.9), name="ball")
    material = pr.LambertMaterial("steelblue", side="front", depth_test=not wrong)
    return studio(ball, pr.Mesh(pr.shapes.box(), material, position=(-0.4, 0, -0.6), name="crate"))


def no_view_projection(wrong):
    def vertex(v, u):
        return (u.model if wrong else u.mvp) @ sl.vec4(v.position, 1.0), {"normal": v.normal}

    material = pr.ShaderMaterial(vertex, lambda f, u: 0.4 + 0.35 * f.normal)
    return studio(pr.Mesh(pr.shapes.box(), material, scale=1.4, name="cube"))


def near_and_far(wrong):
    """Nearly all of the depth buffer's levels lie just behind a tiny near, so the poster and the wall share some."""
    wall = pr.Mesh(pr.shapes.plane(2.6, 1.8), pr.LambertMaterial("silver"), name="wall")
    poster = pr.Mesh(pr.shapes.plane(1.4, 1.1), pr.LambertMaterial("crimson"), position=(0, 0, 0.04), name="poster")
    return studio(poster, wall, near=8e-6 if wrong else 0.1)


def reversed_culling(wrong):
    box, material = pr.shapes.box(1.4), pr.LambertMaterial(side="back" if wrong else "front")
    box.update(colors=0.4 + 0.35 * box.normals)
    return studio(pr.Mesh(box, material, name="cube"))


MISTAKES = matrix_order, no_depth_test, no_view_projection, near_and_far, reversed_culling


def panel(mistake, wrong):
    scene, camera = mistake(wrong)
    findings = pr.diagnose(scene, camera, WIDTH, HEIGHT, depth_bits=24)
    print(f"{mistake.__name__}, {'committed' if wrong else 'mended'}:", *findings or ["no findings"], "", sep="\n")
    picture = Image.new("RGB", (WIDTH, HEIGHT + CAPTION), "white")
    picture.paste(pr.render(scene, camera, WIDTH, HEIGHT, samples=8, depth_bits=24).to_pil())
    caption = ", ".join(finding.code for finding in findings) or "mended"
    place = WIDTH / 2, HEIGHT + CAPTION / 2
    ImageDraw.Draw(picture).text(place, caption, "black", ImageFont.load_default(14), anchor="mm")
    return np.asarray(picture)


def sheet():
    columns = [np.vstack([panel(mistake, True), panel(mistake, False)]) for mistake in MISTAKES]
    return Image.fromarray(np.hstack(columns))


if __name__ == "__main__":
    sheet().save("classic_mistakes.png")
