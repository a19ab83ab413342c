# shellcheck shell=sh disable=SC2034
# What the platform checks share. They run in the project's root.
root="$PWD"
out="$root/build/platforms"
pythons="${PYTHONS:-3.11 3.12 3.13 3.14}"
export CCACHE_NOHASHDIR=1 CYTHON_CACHE_DIR="$root/build/cython-cache" PIP_DISABLE_PIP_VERSION_CHECK=true
unset PYTHONPATH

# The core is all that needs no browser, simulator, PyTorch or cluster.
core_tests="tests/differentiable tests/effects tests/geometry tests/images tests/materials tests/math tests/released
    tests/rendering tests/scene tests/shading"
core_test_packages="hypothesis imageio-ffmpeg matplotlib opencv-python-headless pytest pytest-xdist scipy trimesh"

# same NAME PYTHON...: fails unless that Python draws the expected bytes.
same() {
    name="$1"
    shift
    "$@" tests/support/kernel_scenes.py >"$out/$name.drawn"
    diff --strip-trailing-cr "$out/expected" "$out/$name.drawn"
    echo "$name: the same bytes"
}

# conda FOLDER ARGUMENTS...: makes an environment from conda-forge, once.
conda() {
    [ -d "$1" ] || micromamba create --quiet --yes --channel conda-forge --prefix "$@" >/dev/null
}

# choose_builder VERSION: sets $builder to a Python of that version, with the tools that build a wheel.
choose_builder() {
    conda "$out/python$1" "python=$1" pip
    builder="$out/python$1/bin/python"
    "$builder" -m pip install --quiet --root-user-action ignore build "setuptools>=77" "Cython>=3.1" "numpy>=2"
}

# build_wheel SETTINGS...: builds from a fresh sdist with those environment variables, into $out/source/dist.
build_wheel() {
    rm -rf "$out/source" "$out/sdist"
    mkdir "$out/source"
    {
        python -m build --no-isolation --sdist --outdir "$out/sdist" &&
            tar -xf "$out"/sdist/*.tar.gz --strip-components 1 -C "$out/source" &&
            env "$@" "$builder" -m build --no-isolation --wheel "$out/source"
    } >"$out/build.log" 2>&1 || { tail -n 60 "$out/build.log"; exit 1; }
}
