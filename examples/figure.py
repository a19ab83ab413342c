"""A mesh coloured by a field and cut open, with edges, a label and a colour bar."""

import pyraster as pr

ring = pr.shapes.torus(1, 0.45, 128, 64)
ring.update(attributes={"heat": 340 + 25 * ring.positions[:, 0] + 40 * ring.positions[:, 1]})
mesh = pr.Mesh(ring, pr.ScalarMaterial("heat", "inferno", clip_planes=[(0.5, 0, -1, 0.3)], cap_color="silver"))
pr.Edges(mesh, width=1.5)
mesh.add(pr.Label("hottest", position=(1.24, 0.38, 0), offset=(10, -70)))
camera = pr.PerspectiveCamera(25).fit(mesh, 16 / 10, direction=(0.1, -0.7, -1), margin=0.15)
bar = pr.effects.ColorBar(mesh, "T (K)", size=16)
pr.render(mesh, camera, 800, 500, samples=8, background="white", effects=[bar]).save("figure.png", dpi=200)
