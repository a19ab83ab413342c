"""The frame debugger's page, opened from a file in Chromium and in Firefox."""

import re

import numpy as np
import pytest

import pyraster as pr
from externals import browser_named, launch
from pyraster import shading as sl

NAME = '</script><img src=x onerror="document.title=1"><!-- $data & "é\u2028'
SPACES = ("model", "world", "view", "clip", "ndc", "screen")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with browser_named(request.param) as launched:
        yield launched


@pytest.fixture
def expect():
    return pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a capture's page, and fails if that raises an error or asks for another file."""
    page, troubles, path = browser.new_page(viewport={"width": 1400, "height": 900}), [], tmp_path / "frame.html"
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text) if message.type == "error" else None)
    page.on(
        "request",
        lambda request: None if request.url.startswith((path.as_uri(), "data:")) else troubles.append(request.url),
    )

    def opened(captured):
        captured.save(path)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    page.close()
    assert troubles == []


def click(page, captured, x, y):
    box = page.locator("#picture").bounding_box()
    across, down = (x + 0.5) / captured.frame.width, (y + 0.5) / captured.frame.height
    page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])
    page.wait_for_selector("#pixel-title:has-text(',')")


def type_number(page, field, number):
    page.press(field, "Control+a")
    page.keyboard.type(str(number))


def type_pixel(page, x, y):
    type_number(page, "#x", x)
    type_number(page, "#y", y)
    page.wait_for_selector(f"#pixel-title:text-is('Pixel {x}, {y}')")
    return page.locator("#fragments li").all_text_contents()


def choose(page, name):
    page.fill("#search", name)
    page.locator("#tree button").first.click()
    page.wait_for_selector(f"#selection:has-text('{name}')")


def small_capture():
    scene = pr.Scene()
    arm = scene.add(pr.Transform(scale=(2, 1, 1), name="arm"))
    arm.add(pr.Mesh(pr.shapes.box(), rotation=pr.Quaternion.from_euler("z", 0.7), name=NAME))
    scene.add(pr.Mesh(pr.shapes.plane(), pr.UnlitMaterial(opacity=0.5), position=(0, 0, 2), name="glass"))
    scene.add(pr.Points([(0, 0, 9), (1, 1, 9)], name="lost"))
    return pr.capture(scene, pr.PerspectiveCamera(position=(0, 0, 5)), 130, 70)


def test_a_click_lists_what_pixel_does(opened, expect):
    captured = small_capture()
    page = opened(captured)
    click(page, captured, 66, 33)
    assert page.text_content("#pixel-title") == "Pixel 66, 33"
    fragments = captured.pixel(66, 33)
    assert [each.outcome for each in fragments] == ["blended", "won", "lost"]
    texts = page.locator("#fragments li").all_text_contents()
    for text, each in zip(texts, fragments, strict=True):
        assert text.startswith(f"{each.outcome}{each.node.name}triangle {each.triangle}, depth {each.depth:.7g}bary")
        assert f"{each.barycentric[1]:.2f} {each.barycentric[2]:.2f}colour" in text and text.endswith(each.reason)
    assert "colour #ffffff, alpha 0.50" in texts[0]
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#pixel-title")).to_have_text("Pixel 65, 33")
    click(page, captured, 2, 2)
    expect(page.locator("#pixel-note")).to_contain_text("Nothing covers it")


def test_the_keyboard_picks_pixels_and_gets_its_arrows_back(opened, expect):
    page = opened(small_capture())
    page.evaluate("addEventListener('keydown', event => { window.wasTaken = event.defaultPrevented })")
    page.focus("#viewport")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator("#pixel-title")).to_have_text("Pixel 75, 35")
    assert page.evaluate("wasTaken") and page.input_value("#x") == "75"
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowDown")
    assert not page.evaluate("wasTaken") and page.text_content("#pixel-title") == "Pixel 75, 35"


def test_the_winner_is_listed_behind_any_glass_and_near_depths_differ(opened):
    scene, sheet = pr.Scene(), pr.shapes.plane()
    for number in range(30):
        scene.add(pr.Mesh(sheet, pr.UnlitMaterial(opacity=0.05), position=(0, 0, -2 - number * 2e-5)))
    scene.add(pr.Mesh(sheet, pr.UnlitMaterial("#336699"), position=(0, 0, -3), name="wall"))
    texts = type_pixel(opened(pr.capture(scene, pr.OrthographicCamera(), 20, 20)), 12, 11)
    assert "depth 2bary" in texts[0] and "depth 2.00002bary" in texts[1]
    assert texts[-2] == "25 not on this page" and re.match("wonwall.*colour #336699, alpha 1.00", texts[-1])


def test_every_pixel_of_a_large_frame_is_there_and_can_be_zoomed(opened):
    hair = pr.Lines([(-959.5 + 1001, -540, -1), (-959.5 + 1001, 540, -1)], colors="red", name="hair")
    page = opened(pr.capture(hair, pr.OrthographicCamera(1080), 1920, 1080))
    assert page.eval_on_selector("#picture", "image => image.decode().then(() => image.naturalWidth)") == 1920
    assert [len(type_pixel(page, x, 777)) for x in (1000, 1002, 1001)] == [0, 0, 1]
    for _ in range(5):
        page.click("#zoom-in")
    picture, viewport, marker = (page.locator(name).bounding_box() for name in ("#picture", "#viewport", "#marker"))
    assert picture["width"] == 8 * 1920 and marker["x"] - picture["x"] == 8 * 1001
    assert viewport["x"] < marker["x"] < viewport["x"] + viewport["width"]
    assert page.eval_on_selector("#picture", "image => getComputedStyle(image).imageRendering") == "pixelated"


def test_names_stay_text_and_shear_is_marked(opened):
    page = opened(small_capture())
    assert page.title() == "pyraster frame" and page.locator("img").count() == 1
    assert page.locator("#tree li:has(.sheared)").all_text_contents() == [f"Mesh{NAME}shearedfinding"]
    assert page.locator("#tree li:has(.cause)").all_text_contents() == ["Transformarmcauses shear"]
    assert page.locator("#findings .code").all_text_contents() == ["behind-camera", "sheared"]


def test_views_and_spaces(opened):
    page, sources = opened(small_capture()), set()
    for name in ("picture", "depth", "normal", "id", "overdraw"):
        page.get_by_role("button", name=name, exact=True).click()
        sources.add(page.get_attribute("#picture", "src"))
        assert page.eval_on_selector("#picture", "image => image.decode().then(() => image.naturalWidth)") == 130
    assert len(sources) == 5
    page.locator("#tree button", has_text="glass").click()
    page.wait_for_selector("#selection:has-text('glass')")
    assert page.eval_on_selector_all("canvas", "all => all.map(each => each.dataset.space)") == list(SPACES)
    assert all(has_color(page, space, "--inside") and has_color(page, space, "--x") for space in SPACES)
    assert all(has_color(page, space, "--frustum") for space in SPACES[1:])


def has_color(page, space, variable):
    script = """(canvas, variable) => {
        const hex = getComputedStyle(canvas).getPropertyValue(variable);
        const bytes = canvas.getContext("2d").getImageData(0, 0, 480, 360).data;
        const isNear = (i, k) => Math.abs(bytes[i + k] - parseInt(hex.substr(1 + 2 * k, 2), 16)) < 6;
        return bytes.some((_, i) => i % 4 == 0 && bytes[i + 3] > 100 && isNear(i, 0) && isNear(i, 1) && isNear(i, 2));
    }"""
    return page.eval_on_selector(f"[data-space={space}]", script, variable)


def test_each_view_has_a_key_in_its_own_colours(opened):
    captured = small_capture()
    page, frame = opened(captured), captured.frame

    def key(view):
        page.get_by_role("button", name=view, exact=True).click()
        script = (
            "all => all.map(each => [each.parentNode.textContent, each.style.background.match(/\\d+/g).map(Number)])"
        )
        return dict(page.eval_on_selector_all("#legend .swatch", script))

    assert key("depth")["3"] == frame.preview("depth")[35, 65, :3].tolist() and frame.depth[35, 65] == pytest.approx(3)
    assert key("normal")["+Z"] == frame.preview("normal")[35, 65, :3].tolist()
    assert key("id")["2 glass"] == frame.preview("instance")[35, 65, :3].tolist()


def bent(v, u):
    return u.mvp @ sl.vec4(v.position + sl.sin(v.position.yzx), 1), {}


@pytest.mark.parametrize("kind", ["plain", "shader", "lens"])
def test_a_vertex_shows_the_numbers_of_its_trace(opened, kind):
    material = pr.ShaderMaterial(bent, lambda f, u: sl.vec3(1)) if kind == "shader" else None
    mesh = pr.Mesh(pr.shapes.box((1, 2, 14)), material, position=(5e5 + 0.3, 0.1, 0), rotation=(1, 2, 3, 20))
    camera = pr.PerspectiveCamera(far=9, position=(5e5, 0.4, 4))
    if kind == "lens":
        camera = pr.CalibratedCamera([[90, 0, 60], [0, 90, 40], [0, 0, 1]], 120, 80, distortion=(0.1, 0, 0, 0))
        camera.position = (5e5, 0.4, 4)
        camera.look_at((5e5, 0, 0))
    page, traced = opened(pr.capture(mesh, camera, 120, 80)), pr.trace(mesh, camera, 120, 80)
    for vertex in 0, 1, 6, 23:
        type_number(page, "#vertex", vertex)
        assert page.text_content("#vertex-numbers") == traced.describe(vertex)
    page.locator("#vertex").blur()
    canvas = page.locator("[data-space=world]")
    x, y = (
        float(part) * canvas.bounding_box()["width"] / 480 for part in canvas.get_attribute("data-marked").split(",")
    )
    canvas.click(position={"x": 2, "y": 2})
    canvas.click(position={"x": x, "y": y})
    assert (traced.model[int(page.input_value("#vertex"))] == traced.model[23]).all()


def test_an_edge_that_passes_behind_the_eye_is_cut_and_not_dropped(opened):
    page = opened(pr.capture(pr.Lines([(0.2, -0.3, -5), (0.2, -0.3, 5)]), pr.PerspectiveCamera(), 64, 64))
    reds = """canvas => canvas.getContext("2d").getImageData(0, 0, 480, 360).data.filter(
        (red, i, bytes) => i % 4 == 0 && red > 200 && bytes[i + 1] < 60 && bytes[i + 3] > 100).length"""
    assert page.eval_on_selector("[data-space=screen]", reds) > 400  # the x axis has about 250


def test_every_node_of_a_large_scene_can_be_found(opened, expect):
    scene, box = pr.Scene(), pr.shapes.box(0.02)
    for number in range(3000):
        scene.add(pr.Mesh(box, position=(number % 60 / 30 - 1, number // 60 / 30 - 1, 0), name=f"brick {number}"))
    shelf = scene.add(pr.Transform(scale=(1, 3, 1), name="shelf"))
    shelf.add(pr.Transform(rotation=(0, 0, 1, 2), name="empty group"))
    poses = [np.eye(4), np.eye(4), pr.matrices.scaling((1, 2, 1)) @ pr.matrices.rotation_z(0.6)]
    scene.add(pr.InstancedMesh(box, None, pr.matrices.translation((0, 1, 0)) @ poses, name="crowd " + "long" * 200))
    page = opened(pr.capture(scene, pr.OrthographicCamera(3, position=(0, 0, 1)), 300, 300))
    expect(page.locator("#tree li:has(.finding)")).to_contain_text("long" * 200)
    assert page.evaluate(
        "['left', 'right'].every(id => (el = document.getElementById(id)).scrollWidth <= el.clientWidth)"
    )

    page.locator("#findings li:has-text('sheared instances') button").click()
    expect(page.locator("#selection")).to_contain_text("long [2]")
    choose(page, "brick 2987")
    assert page.locator("canvas").count() == 6 and "12 triangles" in page.text_content("#counts")
    choose(page, "empty group")
    assert "shelf has the uneven scale (1, 3, 1)" in page.text_content("#shear")
    page.click("#shear button")
    expect(page.locator("#selection")).to_have_text("shelf")
    assert page.locator("#matrices tr").nth(1).text_content() == "0300"
    assert "brick 2987" in type_pixel(page, 206, 86)[0]


def test_a_findings_text_can_be_selected(opened):
    page = opened(small_capture())
    text = page.locator("#findings div").first
    text.hover(position={"x": 1, "y": 5})
    page.mouse.down()
    text.hover(position={"x": text.bounding_box()["width"] - 2, "y": text.bounding_box()["height"] - 5})
    page.mouse.up()
    assert "is behind the camera" in page.evaluate("getSelection().toString()")


def test_on_a_phone_a_taps_answer_is_in_view(opened):
    captured = small_capture()
    page = opened(captured)
    page.set_viewport_size({"width": 360, "height": 640})
    page.wait_for_function("() => document.getElementById('picture').clientWidth < 360")
    click(page, captured, 66, 33)
    answer = page.locator("#fragments li").first.bounding_box()
    assert 0 <= answer["y"] <= 641 - answer["height"] and page.evaluate("document.documentElement.scrollWidth") <= 360


def test_it_follows_the_theme(browser, tmp_path):
    small_capture().save(tmp_path / "frame.html")
    greens = []
    for scheme, firefox_override in ("light", 1), ("dark", 0):
        preferences = {"layout.css.prefers-color-scheme.content-override": firefox_override}
        with launch(browser.browser_type, firefox_user_prefs=preferences) as themed:
            page = themed.new_page(color_scheme=scheme)
            page.goto((tmp_path / "frame.html").as_uri())
            greens.append(int(page.evaluate("getComputedStyle(document.body).backgroundColor").split(",")[1]))
    assert greens[0] > 200 and greens[1] < 50


def test_a_figure_with_caps_and_edges(opened):
    poses = [pr.matrices.translation((x, 0, 0)) for x in (-1, 1)]
    crowd = pr.InstancedMesh(
        pr.shapes.box(), pr.LambertMaterial(clip_planes=(0, 0, -1, 0), cap_color="red"), poses, name="pair"
    )
    pr.Edges(crowd)
    captured = pr.capture(crowd, pr.OrthographicCamera(4, position=(0, 0, 3)), 40, 40)
    assert captured.findings == [] and [draw.instance for draw in captured.draws[:4]] == [0, 0, 1, 1]
    assert type_pixel(opened(captured), 31, 22)[0].startswith("wonpair [1] (cap)")


def test_an_empty_scene(opened):
    assert "0 draws" in opened(pr.capture(pr.Scene(), None, 8, 8)).text_content("#summary")


def test_a_big_scene_gives_a_bounded_page(opened, tmp_path):
    rng, scene = np.random.default_rng(0), pr.Scene()
    ball = pr.shapes.sphere(0.1, 8, 6)
    for place in rng.uniform(-1, 1, (2500, 3)):
        scene.add(pr.Mesh(ball, position=place, name="x" * 1000))
    scene.add(pr.Mesh(pr.shapes.sphere(1, 400, 300), name="dense"))
    captured = pr.capture(scene, None, 1300, 900)
    page = opened(captured)
    assert (tmp_path / "frame.html").stat().st_size < 8e6
    click(page, captured, 650, 450)
    x, y = map(int, page.text_content("#pixel-title").removeprefix("Pixel ").split(","))
    assert f"triangle {captured.pixel(x, y)[0].triangle}," in page.locator("#fragments li").first.text_content()
    assert "not listed" in page.text_content("#tree")


def test_only_html_is_written(tmp_path):
    with pytest.raises(ValueError, match=r"\.html"):
        small_capture().save(tmp_path / "frame.png")
