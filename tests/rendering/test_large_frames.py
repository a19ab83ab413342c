"""A frame that the caches cannot hold is written another way, and must come out the same."""

import numpy as np
import pytest

import pyraster as pr
from kernel_scenes import OUTPUTS


@pytest.mark.parametrize("width", [704, 701])
@pytest.mark.parametrize("has_image", [False, True])
def test_all_outputs_together_equal_each_alone(width, has_image, each_isa):
    background = np.random.default_rng(0).integers(0, 256, (501, width, 4), np.uint8) if has_image else "teal"
    ring, camera = pr.Mesh(pr.shapes.torus()), pr.PerspectiveCamera(position=(1, 0, 4))

    def draw(outputs):
        return pr.render(ring, camera, width, 501, outputs=outputs, background=background)

    for together in each_isa(lambda: draw(OUTPUTS)):
        assert sum(getattr(together, name).nbytes for name in OUTPUTS) > 24 << 20
        for name in OUTPUTS:
            assert np.array_equal(getattr(together, name), getattr(draw(name), name)), name


@pytest.mark.parametrize("height", [66, 131], ids=["cached", "streamed"])
@pytest.mark.parametrize("has_image", [False, True])
def test_long_runs_of_empty_tiles_are_all_written(height, has_image):
    width, columns = 4101, [0, 700, 2047, 2048, 4100]  # the longest run is 2,048 pixels
    image = np.random.default_rng(0).integers(1, 256, (height, width, 4), np.uint8)
    scene, outputs = pr.Scene(background=image if has_image else "#102030"), [n for n in OUTPUTS if n != "linear"]
    for x in columns:
        place = (x + 0.5 - width / 2, height / 2 - 0.5, 0)
        scene.add(pr.Mesh(pr.shapes.plane(), pr.UnlitMaterial("white"), position=place))
    camera = pr.OrthographicCamera(height, position=(0, 0, 5))
    frame = pr.render(scene, camera, width, height, outputs=outputs)
    for name in outputs:
        getattr(frame, name)[:] = 77
    pr.render(scene, camera, width, height, outputs=outputs, out=frame, threads=3)

    empty = np.ones((height, width), bool)
    empty[0, columns] = False
    assert (frame.color[empty] == (image[empty] if has_image else (16, 32, 48, 255))).all()
    assert (frame.color[~empty] == 255).all() and (frame.depth[~empty] == 5).all()
    for name in outputs[1:]:
        assert (getattr(frame, name)[empty] == (-1 if name == "triangle" else 0)).all(), name
