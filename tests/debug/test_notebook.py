"""Nodes and `view` in a real JupyterLab, which this test starts on the loopback address, in Chromium."""

import io
import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from externals import browser_named

CELLS = [
    """import pyraster as pr
box = pr.shapes.box()
mesh = pr.Mesh(pr.Geometry(box.positions, box.indices, colors=abs(box.normals)), pr.UnlitMaterial())
mesh""",
    "view = pr.view(mesh, pr.PerspectiveCamera(position=(0, 0, 4)), 320, 240)\nview",
]


def test_a_node_is_a_picture_unless_it_draws_nothing():
    with Image.open(io.BytesIO(pr.Mesh(pr.shapes.box(), pr.UnlitMaterial("red"))._repr_png_())) as picture:
        assert picture.getpixel((240, 180)) == (255, 0, 0, 255)
    assert pr.Scene()._repr_png_() is None and pr.PerspectiveCamera()._repr_png_() is None


@pytest.fixture
def notebook_url(tmp_path):
    pytest.importorskip("jupyterlab")
    cells = [
        {"cell_type": "code", "source": each, "metadata": {}, "outputs": [], "execution_count": None} for each in CELLS
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    (tmp_path / "a.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4})
    )
    folders = {f"JUPYTER{name}_DIR": str(tmp_path / "state") for name in ("_RUNTIME", "_CONFIG", "_DATA")}
    folders |= {"IPYTHONDIR": str(tmp_path / "state")}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    options += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *options, "--LabApp.extension_manager=readonly"]
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders, stderr=log) as server,
    ):
        try:
            facts = eventually(
                lambda: [path.read_text() for path in tmp_path.glob("state/jpserver-*.json") if path.stat().st_size]
            )
            yield "{url}lab/tree/a.ipynb?token={token}".format(**json.loads(facts[0]))
        finally:
            server.terminate()


def eventually(find):
    deadline = time.monotonic() + 90
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def test_a_view_orbits_zooms_and_resets(notebook_url):
    with browser_named("chromium") as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 1200})
        page.set_default_timeout(90_000)
        page.goto(notebook_url)
        page.wait_for_function(
            "() => window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        node, cell = page.locator(".jp-Cell-outputArea").nth(0), page.locator(".jp-Cell-outputArea").nth(1)
        assert node.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 480
        view = cell.locator("img:visible").first

        def area_of(channel):
            """Of the face that has this colour, in pixels."""
            pixels = np.asarray(Image.open(io.BytesIO(view.screenshot())).convert("RGB")).astype(int)
            return int((2 * pixels[..., channel] - pixels.sum(-1) > 150).sum())

        def shows_front():
            return area_of(2) == pytest.approx(
                (120 / np.tan(np.radians(pr.PerspectiveCamera().fov / 2)) / 3.5) ** 2, rel=0.05
            )

        eventually(shows_front)
        assert cell.locator("img:visible").count() == 1
        box = view.bounding_box()
        page.mouse.move(box["x"] + 100, box["y"] + 120)
        page.mouse.down()
        page.mouse.move(box["x"] + 220, box["y"] + 120, steps=6)  # half the height is a quarter turn
        page.mouse.up()
        eventually(lambda: area_of(2) < 50 and area_of(0) > 4000)
        before = area_of(0)
        page.mouse.wheel(0, -200)
        eventually(lambda: area_of(0) > 1.3 * before)
        page.keyboard.press("r")
        eventually(shows_front)
