# The quick part of `make lint`. It uses that target's tools, so the two never disagree on versions.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, pyi]
      - id: cython-lint
        name: cython-lint
        entry: .venv/bin/cython-lint
        language: system
        types: [cython]
      - id: clang-format
        name: clang-format
        entry: .venv/bin/clang-format -i
        language: system
        types: [c]
