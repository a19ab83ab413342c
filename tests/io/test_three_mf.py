import io
import pickle
import zipfile

import numpy as np
import pytest

import pyraster as pr
from model_files import blank_png, zipped
from xml_models import PROPERTIES, model_part, square_object, three_mf

PLATE = square_object()
RED, GREEN, BLUE, WHITE, YELLOW, BLACK = (
    (255, 0, 0),
    (0, 255, 0),
    (0, 0, 255),
    (255, 255, 255),
    (255, 255, 0),
    (0, 0, 0),
)


@pytest.fixture
def plate(load):
    """The square, with attributes that may use the groups of `PROPERTIES`."""
    return lambda *attributes, **more: load(
        "a.3mf", three_mf(model_part(PROPERTIES + square_object(*attributes, **more)))
    )


@pytest.mark.parametrize(
    ("unit", "metres"), [("millimeter", 0.001), ("inch", 0.0254), ("micron", 1e-6), ("foot", 0.3048)]
)
def test_lengths_are_in_metres_and_z_is_up(load, unit, metres):
    item = '<item objectid="1" transform="0 2 0 -1 0 0 0 0 1 10 20 30"/>'
    model = load("a.3mf", three_mf(model_part(PLATE, item, unit)))
    np.testing.assert_allclose(model.bounds / metres, [[9, 20, 30], [10, 22, 30]], rtol=1e-6)
    assert (model.up_axis, model.children[0].name) == ("z", "plate")


def test_components_may_be_in_other_parts(load):
    components = "".join(
        f'<component objectid="1" p:path="/3D/Objects/b.model" transform="1 0 0 0 1 0 0 0 1 0 0 {z}"/>' for z in (1, 2)
    )
    main = model_part(f'<object id="1" name="pair"><components>{components}</components></object>')
    model = load("a.3mf", three_mf(main, {"3D/Objects/b.model": model_part(PLATE, "")}))
    first, second = model.find("pair").children
    assert first.geometry is second.geometry
    assert model.bounds.tolist() == [[0, 0, 1], [1, 1, 2]]


@pytest.mark.parametrize(
    ("owner", "name", "color"),
    [
        ('pid="2" pindex="1"', "blue", (0, 0, 1, 128 / 255)),
        ('pid="3" pindex="1"', None, (0, 0.502886, 0, 1)),
        ('pid="4" pindex="0"', None, (0.75, 0, 0.25, 0.75 + 0.25 * 128 / 255)),
    ],
    ids=["base material", "colour, whose alpha does not count", "composite"],
)
def test_the_colour_of_an_object(plate, owner, name, color):
    material = plate(owner=owner).children[0].material
    assert (material.name, material.color) == (name, pytest.approx(color, abs=1e-6))


def test_colours_by_triangle_and_by_corner(plate):
    by_face = plate('p1="1"', "", owner='pid="2" pindex="0"').children[0].geometry
    assert by_face.face_colors[:, :3].tolist() == [[0, 0, 1], [1, 0, 0]]
    by_corner = plate('pid="3" p1="0" p2="0" p3="1"', 'pid="3" p1="1"').children[0].geometry
    assert by_corner.colors[by_corner.indices, 0].tolist() == [[1, 1, 0], [0, 0, 0]]
    assert [mesh.material.name for mesh in plate('pid="2" p1="0"', "").find("plate").children] == [None, "red"]


@pytest.mark.parametrize(
    ("group", "expected"),
    [(5, [[RED, GREEN], [BLUE, WHITE]]), (6, [[RED, YELLOW], [BLUE, YELLOW]]), (7, [[RED, GREEN], [BLACK, YELLOW]])],
    ids=["texture", "mix", "multiply"],
)
def test_textures_and_layers(plate, picture, group, expected):
    model = plate(f'pid="{group}" p1="0" p2="1" p3="2"', f'pid="{group}" p1="0" p2="2" p3="3"')
    colors = picture(pickle.loads(pickle.dumps(model)))
    assert np.array_equal(colors[..., :3] > 128, np.array(expected) > 0)
    assert (colors[..., 3] == 255).all()


@pytest.mark.parametrize(
    ("part", "count", "message"),
    [
        (model_part(PLATE, '<item objectid="1"/><item objectid="8"/>'), 2, "no <object> with the id 8"),
        (model_part(PLATE, '<item objectid="1"/><item objectid="1" p:path="/../house.mtl"/>'), 2, "not in the archive"),
        (model_part(PLATE, '<item objectid="1" transform="1 0 0"/>'), 2, "transform .* expected 12 numbers"),
        (model_part(PLATE.replace('v3="3"', 'v3="4"')), 1, "refers to vertex 4"),
        (model_part(PLATE.replace('x="0.0" y="1.0"', 'x="NaN" y="1.0"')), 1, "vertex 3 .* not finite"),
        (model_part(square_object('pid="8" p1="0"')), 2, "property group 8"),
        (model_part(PROPERTIES + square_object('pid="2" p1="2"')), 2, "property 2, but has only 2"),
        (model_part(PROPERTIES.replace("A%20B", "gone") + square_object('pid="5" p1="0"')), 2, "gone.png"),
        (model_part(PLATE.replace("</mesh>", "<b:beamlattice/></mesh>")), 2, "<beamlattice> in the object 'plate'"),
        (model_part(square_object('paint_color="8"')), 2, "painted in a slicer"),
        (model_part(PLATE, unit="cubit"), 2, "'cubit'"),
    ],
    ids=range(11),
)
def test_a_broken_part_costs_that_part_and_one_warning(load, part, count, message):
    with pytest.warns(pr.PyrasterWarning, match=message) as caught:
        assert load("a.3mf", three_mf(part)).triangle_count == count
    assert len(caught) == 1


@pytest.mark.parametrize(
    "data",
    [
        three_mf(model_part(PLATE).encode("utf-16")),
        three_mf(model_part(PLATE.replace("1.0", "1,0")).encode("utf-8-sig")),
        zipped({"3D\\3dmodel.model": model_part(PLATE)}),
    ],
    ids=["utf-16", "decimal commas", "backslashes and no relationships"],
)
def test_as_programs_save_it(data):
    assert pr.load(io.BytesIO(data), format="3mf").bounds.tolist() == [[0, 0, 0], [1, 1, 0]]


def packed_with_bzip2():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("3D/3dmodel.model", model_part(PLATE))
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"no archive", "not the zip archive"),
        (three_mf(model_part(PLATE))[:-30], "truncated"),
        (three_mf(model_part(PLATE)[:-30]), "truncated"),
        (zipped({"a.txt": ""}), "no 3D model part"),
        (three_mf(model_part(PLATE, "")), "has no item"),
        (three_mf(model_part('<object id="1"/>')), "have no triangles"),
        (three_mf(model_part('<object id="1"><components><component objectid="1"/></components></object>')), "itself"),
        (three_mf(model_part(PLATE).replace("<model", '<!DOCTYPE m [<!ENTITY e "e">]><model')), "XML entities"),
        (packed_with_bzip2(), "other than deflate"),
    ],
    ids=range(9),
)
def test_refusals_name_the_cause(load, data, message):
    with pytest.raises(pr.LoadError, match=message):
        load("a.3mf", data)


def test_instances_elements_and_textures_count_against_the_budget(load):
    pairs = "".join(
        f'<object id="{n + 1}"><components>' + f'<component objectid="{n}"/>' * 2 + "</components></object>"
        for n in range(1, 40)
    )
    assert load("a.3mf", three_mf(model_part(PLATE + pairs, '<item objectid="4"/>'))).triangle_count == 16
    textured = model_part(PROPERTIES + square_object('pid="5" p1="0"'))
    for data in (
        three_mf(model_part(PLATE + pairs, '<item objectid="40"/>')),
        three_mf(model_part(PLATE + "<a/>" * 5000)),
        three_mf(textured, {"3D/Maps/a b.png": blank_png(600, 600)}),
    ):
        with pytest.raises(pr.LimitError, match="max_decoded_bytes"):
            load("a.3mf", data, max_decoded_bytes=1_000_000)


@pytest.mark.parametrize("name", ["cube_gears_prod_req", "multiprop-opaque", "pyramid_vertexcolor"])
def test_public_models_have_all_their_triangles(models, name):
    with zipfile.ZipFile(path := models / "3mf" / f"{name}.3mf") as archive:
        count = sum(archive.read(each).count(b"<triangle ") for each in archive.namelist() if each.endswith(".model"))
    assert pr.load(path).triangle_count == count
