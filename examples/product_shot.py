"""A scent bottle of glass and brass beside a lacquered jar, in the studio, with their shadows on a clear ground."""

import pyraster as pr

brass = pr.StandardMaterial("#f2c879", metallic=1, roughness=0.22)
glass = pr.StandardMaterial("#e2f6f2", transmission=1, roughness=0.06, thickness=0.35, side="front")
lacquer = pr.StandardMaterial("#8c1226", roughness=0.5, clearcoat=1, clearcoat_roughness=0.04)
lying = pr.Quaternion.from_euler("x", -90, degrees=True)

scene = pr.Scene(background="#f3f0ea", environment=pr.Environment.studio(shadows=True))
scene.add(pr.Mesh(pr.shapes.plane(30, 30), pr.ShadowCatcher(), rotation=lying))

bottle = scene.add(pr.Transform(position=(-0.35, 0, 0.5)))
bottle.add(pr.Mesh(pr.shapes.sphere(0.62, 96, 64), glass, position=(0, 0.66, 0)))
bottle.add(pr.Mesh(pr.shapes.torus(0.3, 0.06, 96, 32), brass, position=(0, 0.06, 0)))
bottle.add(pr.Mesh(pr.shapes.cylinder(0.14, 0.22, 64), brass, position=(0, 1.35, 0)))
bottle.add(pr.Mesh(pr.shapes.sphere(0.2, 64, 48), lacquer, position=(0, 1.6, 0)))

jar = scene.add(pr.Transform(position=(0.35, 0, -0.9)))
jar.add(pr.Mesh(pr.shapes.cylinder(0.7, 0.7, 128), lacquer, position=(0, 0.35, 0)))
jar.add(pr.Mesh(pr.shapes.torus(0.68, 0.06, 128, 32), brass, position=(0, 0.7, 0)))
jar.add(pr.Mesh(pr.shapes.sphere(0.68, 128, 64), lacquer, position=(0, 0.72, 0), scale=(1, 0.4, 1)))
jar.add(pr.Mesh(pr.shapes.sphere(0.1), brass, position=(0, 1.07, 0)))

camera = pr.PerspectiveCamera(22, position=(0.6, 2.5, 6.4)).look_at((0.1, 0.72, 0))
pr.render(scene, camera, 800, 500, samples=8, tone_mapping="neutral").save("product_shot.png")
