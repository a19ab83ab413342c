"""Run by a Python that has PyTorch3D: draws a soft silhouette and its gradient for each line of input.

The settings are those of PyTorch3D's tutorial on fitting a mesh to silhouettes. On the CPU it uses one thread.
"""

import sys

import numpy as np
import torch
from pytorch3d import renderer, structures

SIGMA = 1e-4


def main(path):
    mesh = np.load(path)
    settings = renderer.RasterizationSettings(int(mesh["size"]), np.log(1 / 1e-4 - 1) * SIGMA, faces_per_pixel=50)
    rotation, translation = renderer.look_at_view_transform(eye=[mesh["eye"].tolist()])
    camera = renderer.FoVPerspectiveCameras(fov=45, R=rotation, T=translation)
    draw = renderer.MeshRenderer(renderer.MeshRasterizer(camera, settings), renderer.SoftSilhouetteShader())
    for _ in sys.stdin:
        points = torch.tensor(mesh["points"], requires_grad=True)
        area = draw(structures.Meshes([points], [torch.tensor(mesh["tri"]).long()]))[..., 3].sum()
        area.backward()
        print(area.item(), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
