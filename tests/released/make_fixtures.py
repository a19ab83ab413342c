"""Wrote the files beside it, with release 0.1.0 (commit d41a2bf) on the path. They are never written again.

A later release that stores something new gets a folder and a script of its own.
"""

import json
import pickle
import sys

import numpy as np

import pyraster as pr
import released_objects as objects
from released_interface import interface
from released_objects import HERE


def write_model():
    sys.path.append(str(HERE.parent / "support"))
    from model_files import everything_gltf

    (HERE / "model.glb").write_bytes(everything_gltf().glb())


def main():
    if (HERE / "interface.json").exists():
        raise SystemExit("the fixtures exist: they stand for what users stored, so later code must not replace them")
    write_model()
    (HERE / "pickles").mkdir()
    for name, make in objects.PICKLES.items():
        (HERE / "pickles" / f"{name}.pickle").write_bytes(pickle.dumps(make(), protocol=4))
    objects.frame().save(HERE / "frame.npz")
    objects.batch().save(HERE / "batch.npz")
    scene = objects.scene()
    depths = {camera.name: objects.draw(scene, camera.name).depth for camera in objects.cameras()}
    np.savez_compressed(HERE / "depths.npz", **depths)
    for name, settings in objects.DATASETS.items():
        pr.dataset.generate(objects.make_sample, 3, HERE / "datasets" / name, **settings)
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in sorted(interface().items())]
    (HERE / "interface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
