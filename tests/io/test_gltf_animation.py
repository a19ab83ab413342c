import pickle

import numpy as np
import pytest

import pyraster as pr
from model_files import Gltf, bending_gltf, everything_gltf

BENT = [[0, 0, 0], [1, 1, 0], [-1, 1, 0]]  # the middle corner is halfway from (1, 0) to (1, 2)


def posed(model):
    mesh = model.find("shape")
    return mesh.transform_points(mesh._deformer(mesh).positions)


@pytest.mark.parametrize(
    ("interpolation", "values", "x"),
    [("LINEAR", [0, 4], 1), ("STEP", [0, 4], 0), ("CUBICSPLINE", [9, 0, 1, 0, 4, 9], 2 * 9 / 64 + 4 * 5 / 32)],
)
def test_interpolation(load, interpolation, values, x):
    gltf = Gltf()
    gltf.animate(0, "translation", [0, 2], [[value, 0, 0] for value in values], interpolation, "slide")
    model = load("a.glb", gltf.glb())
    [animation] = model.animations
    animation.apply(0.5)
    assert (animation.name, animation.duration, model.bounds[0, 0]) == ("slide", 2, pytest.approx(x))


def test_skinning_moves_vertices_and_normals(load):
    model = load("a.glb", bending_gltf().glb())
    model.animations[0].apply(1)
    np.testing.assert_allclose(posed(model), BENT, atol=1e-6)
    np.testing.assert_allclose(model.bounds, [[-1, 0, 0], [1, 1, 0]], atol=1e-6)
    mesh = model.find("shape")
    np.testing.assert_allclose(mesh._deformer(mesh).normals, [[1, 0, 0], [0.5**0.5, 0.5**0.5, 0], [0, 1, 0]], atol=1e-6)


def test_a_skin_follows_the_model_and_ignores_its_own_node(load):
    gltf = bending_gltf()
    gltf.node |= {"translation": [7, 0, 0], "scale": [2, 3, 4]}
    model = load("a.glb", gltf.glb())
    model.position, model.scale = (5e6, 0, 0), 0.5
    model.animations[0].apply(1)
    np.testing.assert_allclose(posed(model) - model.position, np.multiply(BENT, 0.5), atol=1e-6)


def test_morph_weights_come_from_the_mesh_the_user_and_the_animation(load):
    gltf = Gltf()
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor([offset] * 3)} for offset in ([4, 0, 0], [0, 0, 8])]
    gltf.json["meshes"][0] |= {"weights": [0.5, 0], "primitives": [gltf.primitive] * 2}
    gltf.animate(0, "weights", [0, 1], [0, 0, 1, 0.5])
    model = load("a.glb", gltf.glb())
    assert model.bounds[0].tolist() == [2, 0, 0]
    model.find("shape").children[0].morph_weights = (0, -1)
    assert model.bounds[0].tolist() == [0, 0, -8]
    model.animations[0].apply(0.5)
    assert model.bounds[0].tolist() == [2, 0, 2]


@pytest.mark.parametrize("duplicate", [lambda model: model.copy(), lambda model: pickle.loads(pickle.dumps(model))])
def test_a_duplicate_moves_alone(load, duplicate):
    model = load("a.glb", everything_gltf().glb())
    rest, twin = posed(model), duplicate(model)
    twin.animations[0].apply(1)
    np.testing.assert_allclose(posed(twin), BENT, atol=1e-6)
    assert np.array_equal(posed(model), rest)
    assert twin.cameras == [twin.find("eye")]


def test_a_joint_that_the_skin_lacks(load):
    gltf = bending_gltf()
    gltf.json["skins"][0]["joints"].pop()
    with pytest.warns(pr.PyrasterWarning, match=r"uses joint 1, but skins\[0\] has 1"):
        load("a.glb", gltf.glb())


def test_another_geometry_under_a_skin_is_refused(load):
    model = load("a.glb", bending_gltf().glb())
    model.find("shape").geometry = pr.shapes.box()
    with pytest.raises(ValueError, match="are for 3 vertices"):
        posed(model)
