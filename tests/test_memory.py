"""A loop over scenes keeps a bounded amount of memory, whatever the scenes hold."""

import gc
import pickle
import weakref

import numpy as np
import pytest

import pyraster as pr
from isolation import in_own_process, memory_in_use, on_linux, unsanitized
from pyraster.compat import pyrender
from pyraster.scene.deformer import Deformer, Skin

MB = 1 << 20


def image(side=2048):
    return np.full((side, side, 4), 255, np.uint8)


def holding(node, **options):
    scene = pr.Scene(**options)
    scene.add(node)
    return scene


def box(material=None):
    return pr.Mesh(pr.shapes.box(), material)


def animated():
    model = pr.Model()
    track = pr.Track(model.add(box()), "position", np.arange(100_000), np.ones((100_000, 3, 3)), "cubic")
    model.animations.append(pr.Animation([track]))
    return model


def deformed(targets, skin):
    mesh = box()
    mesh._deformer = Deformer(1 << 20, targets, skin)
    return holding(mesh)


def shader(uniforms):
    return pr.ShaderMaterial(lambda v, u: None, lambda f, u: None, uniforms)


def many_small_textures():
    scene, geometry = pr.Scene(), pr.shapes.box()
    for _ in range(300):
        scene.add(pr.Mesh(geometry, pr.UnlitMaterial(texture=image(100))))
    return scene


HOLDERS = {  # each holds more than 8 MB
    "texture": lambda: holding(box(pr.UnlitMaterial(texture=image()))),
    "small textures": many_small_textures,
    "environment": lambda: holding(box(), environment=pr.Environment(np.ones((700, 1400, 3), np.float32))),
    "background": lambda: holding(box(), background=image()),
    "indices": lambda: holding(pr.Mesh(pr.Geometry(np.eye(3), np.zeros((1 << 20, 3), np.uint32)))),
    "instances": lambda: holding(pr.InstancedMesh(pr.shapes.box(), None, np.tile(np.eye(4), (70_000, 1, 1)))),
    "animation": animated,
    "morph targets": lambda: deformed([{"positions": np.ones((1 << 20, 3), np.float32)}], None),
    "skin": lambda: deformed([], Skin(np.ones((1 << 20, 4), "u2"), np.ones((1 << 20, 4), "f4"), np.eye(4)[None])),
    "uniforms": lambda: holding(box(shader({f"u{i}": np.ones((4096, 4)) for i in range(70)}))),
}


def most_alive(make, count=24):
    references, most = [], 0
    for _ in range(count):
        references.append(weakref.ref(make()))
        most = max(most, sum(reference() is not None for reference in references))
    return most


@in_own_process
def test_dropped_scenes_are_freed_whatever_they_hold():
    gc.set_threshold(10**9)  # so that only pyraster starts a collection
    for name, make in HOLDERS.items():
        # The limit is 64 MiB over 1.25 times the scene being built and the one before it.
        assert most_alive(make) <= 64 / 8 + 3, name
        if name != "uniforms":
            stored = pickle.dumps(make())
            assert most_alive(lambda stored=stored: pickle.loads(stored)) <= 64 / 8 + 3, f"{name}, unpickled"


@in_own_process
def test_a_process_with_many_objects_is_searched_less_often():
    gc.set_threshold(10**9)
    generations = []
    gc.callbacks.append(lambda phase, about: generations.append(about["generation"]))

    def full_collections():
        generations.clear()
        for _ in range(200):
            _scene = HOLDERS["texture"]()  # it outlives the making of the next, so a young collection cannot free it
        return generations.count(2)

    usual, crowd = full_collections(), [[] for _ in range(3_000_000)]
    assert 0 < full_collections() < usual / 2
    assert most_alive(HOLDERS["texture"], 100) * 8 < 1.25 * 128 * (len(crowd) + 500_000) / 2**20


@in_own_process
def test_a_disabled_collector_is_left_alone():
    gc.disable()
    assert most_alive(HOLDERS["texture"], 12) == 12


def draw_natively():
    scene = holding(box(pr.StandardMaterial(texture=image())))
    pr.render(scene, width=16, height=16)
    return scene


def draw_with_pyrender():
    texture = pyrender.Texture(source=image(1400), source_channels="RGBA")
    material = pyrender.MetallicRoughnessMaterial(baseColorTexture=texture)
    scene = pyrender.Scene()
    scene.add(pyrender.Mesh([pyrender.Primitive(np.eye(3), texcoord_0=np.zeros((3, 2)), material=material)]))
    scene.add(pyrender.PerspectiveCamera(1))
    pyrender.OffscreenRenderer(16, 16).render(scene)
    return scene


@on_linux
@unsanitized
@pytest.mark.parametrize("draw", ["draw_natively", "draw_with_pyrender"])
@in_own_process
def test_textured_scenes_in_turn_stay_under_300_mb(draw):
    for _ in range(12):
        _kept_until_the_next = globals()[draw]()
        assert memory_in_use()[1] < 300 * MB
