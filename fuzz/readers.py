"""Fuzzes one reader, from the files that the tests generate: `python fuzz/readers.py obj -max_total_time=600`.

Any outcome but a picture or a LoadError is a finding. Further arguments go to libFuzzer. To guide it through the
compiled readers too, build with CC=clang and CFLAGS=-fsanitize=address,fuzzer-no-link, and run with
PYTHONMALLOC=malloc and the asan_with_fuzzer.so of atheris in LD_PRELOAD.
"""

import contextlib
import io
import json
import random
import re
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

import model_files
import pyraster as pr
import robot_files
import xml_models

with atheris.instrument_imports(include=["pyraster.io"]):
    from pyraster.io import collada, gltf, loading, obj, off, ply, stl, three_mf, urdf  # noqa: F401

SEED_SUFFIXES = {
    "gltf": (".gltf", ".glb"),
    "mtl": (),
    **{name: (f".{name}",) for name in ("3mf", "dae", "obj", "off", "ply", "stl", "urdf")},
}
ODD_VALUES = [
    None,
    True,
    "",
    "VEC4",
    "\ud800",
    [],
    {},
    *range(-1, 7),
    0.5,
    255,
    5121,
    5125,
    2**31,
    2**64,
    1e308,
    1e-320,
]


def load(target, folder, data):
    if target == "mtl":
        (folder / "house.mtl").write_bytes(data)
        target, data = "obj", model_files.OBJ
    elif target == "3mf":  # changed bytes in the archive would only fail its checksums
        data = xml_models.three_mf(data)
    try:
        model = loading.load(io.BytesIO(data), root=folder, format=target)
    except pr.LoadError:
        return
    # A pose whose numbers overflow is refused when it is taken up.
    with contextlib.suppress(ValueError):
        if isinstance(model, pr.Robot):
            model.set_joints({name: joint.value + 0.3 for name, joint in model.joints.items()})
        for animation in model.animations:
            animation.apply(0.3)
        assert pr.render(model, None, 8, 8).color.shape == (8, 8, 4)


def mutate_json(data, max_size, seed):
    """Changed bytes seldom leave valid JSON, so most turns replace or remove one of its values instead."""
    rng = random.Random(seed)
    try:
        containers = [document := json.loads(data)]
    except (ValueError, RecursionError):
        return atheris.Mutate(data, max_size)
    places = []
    for container in containers:
        if isinstance(container, (dict, list)):
            keys = list(container if isinstance(container, dict) else range(len(container)))
            places += [(container, key) for key in keys]
            containers += [container[key] for key in keys]
    if not places or rng.random() < 0.2:
        return atheris.Mutate(data, max_size)
    container, key = rng.choice(places)
    if rng.random() < 0.15:
        del container[key]
    else:
        container[key] = json.loads(json.dumps(rng.choice(ODD_VALUES if rng.random() < 0.8 else containers)))
    return json.dumps(document).encode()[:max_size]


def mutate_attributes(data, max_size, seed):
    """As for JSON: most turns give one XML attribute or text another's value, or an odd one."""
    rng, values = random.Random(seed), list(re.finditer(rb'(?<==")[^"]*|(?<=>)[^<]+', data))
    if not values or rng.random() < 0.3:
        return atheris.Mutate(data, max_size)
    odd = " ".join(ascii(rng.choice([*ODD_VALUES, 1e30, -1e30])) for _ in range(rng.choice([0, 1, 3, 4]))).encode()
    start, end = rng.choice(values).span()
    return (data[:start] + rng.choice([odd, rng.choice(values)[0]]) + data[end:])[:max_size]


MUTATORS = {"gltf": mutate_json, **dict.fromkeys(("3mf", "dae", "urdf"), mutate_attributes)}


def xml_samples():
    texts = {"arm.urdf": robot_files.EVERYTHING, "a.dae": xml_models.textured_dae(), "b.dae": xml_models.skinned_dae()}
    for group in range(2, 8):
        square = xml_models.square_object(f'pid="{group}" p1="0" p2="0" p3="0"')
        texts[f"{group}.3mf"] = xml_models.model_part(xml_models.PROPERTIES + square)
    return {name: text.encode() if isinstance(text, str) else text for name, text in texts.items()}


def main(target, *options):
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", pr.PyrasterWarning)
    with tempfile.TemporaryDirectory() as scratch:
        folder, corpus = Path(scratch, "root"), Path(scratch, "corpus")
        folder.mkdir()
        corpus.mkdir()
        model_files.write_companions(folder)
        robot_files.write_meshes(folder)
        samples = model_files.samples() | xml_samples()
        seeds = {name: data for name, data in samples.items() if name.endswith(SEED_SUFFIXES[target])}
        for name, data in (seeds or {"house.mtl": model_files.MTL}).items():
            (corpus / name).write_bytes(data)
        mutator = {"custom_mutator": MUTATORS[target]} if target in MUTATORS else {}
        atheris.Setup(
            [sys.argv[0], "-timeout=20", *options, str(corpus)], lambda data: load(target, folder, data), **mutator
        )
        atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in SEED_SUFFIXES:
        sys.exit(f"usage: {sys.argv[0]} {'|'.join(SEED_SUFFIXES)} [libFuzzer options]")
    main(*sys.argv[1:])
