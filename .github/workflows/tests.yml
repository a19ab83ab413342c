name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 60
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # PyTorch without CUDA
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  core:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.12", "3.13", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install Clang for MinGW
        if: runner.os == 'Windows'
        run: |
          C:/msys64/usr/bin/pacman --sync --needed --noconfirm mingw-w64-clang-x86_64-clang
          echo "CC=C:/msys64/clang64/bin/clang.exe" >> "$GITHUB_ENV"
      - name: Build and test
        run: |
          . .ci/platforms.d/common.sh
          # shellcheck disable=SC2086
          python -m pip install . $core_test_packages
          # shellcheck disable=SC2086
          python -m pytest --numprocesses=auto $core_tests
