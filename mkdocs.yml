site_name: pyraster
site_description: A fast 3D renderer for Python that needs no GPU, driver or display
site_dir: build/site
use_directory_urls: false
strict: true
hooks: [docs/site_pages.py]
exclude_docs: |
  *.py
  __pycache__/
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: |
  examples/
  LICENSE.md

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey}
plugins:
  - search: {separator: '[\s\-_.,()]+'}
markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.superfences

nav:
  - Start:
      - Overview: index.md
      - Tutorial: tutorial.md
      - gallery.md
      - comparison.md
  - Scenes:
      - conventions.md
      - scene-graph.md
      - shear.md
      - materials.md
      - lights.md
      - shaders.md
      - cameras.md
      - files.md
  - Tasks:
      - figures.md
      - datasets.md
      - robots.md
      - simulators.md
      - differentiable.md
      - debugging.md
      - pyrender.md
  - Reference:
      - api.md
      - command-line.md
      - limits.md
      - performance.md
      - CHANGELOG.md
  - Working on pyraster:
      - CONTRIBUTING.md
      - architecture.md
      - development.md
