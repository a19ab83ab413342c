"""Builds the Cython modules, and the vector kernels once for each instruction set."""

import os
import platform
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

RUNTIME = "pyraster._native.runtime"  # the one module that links the C code
SHARED = "pyraster._native.cython_support"  # Cython writes it: the memoryview code that all modules share
HEADERS = sorted(path.as_posix() for path in Path("csrc").rglob("*.h"))
JOBS = os.cpu_count() or 1

# Fusing a multiply with an add would change the bytes from one instruction set to the next.
FLAGS = ["-std=gnu11", "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing", "-fvisibility=hidden", "-g0"]
C_FLAGS = ["-O3", "-fno-wrapv", "-Wall", "-Wextra", "-Wno-psabi"]
LAST_FLAGS = os.environ.get("PYRASTER_CFLAGS", "").split()  # unlike CFLAGS, these override ours
LINK_FLAGS = []
if sys.platform == "darwin":  # a universal build could not give each half its own kernels
    os.environ.setdefault("ARCHFLAGS", f"-arch {platform.machine()}")
elif sysconfig.get_platform().startswith("win"):  # also when cross-compiling
    FLAGS.append("-DMS_WIN64")
    LINK_FLAGS += ["-static", "-pthread"]
INSTRUCTION_SETS = {"baseline": []}
if os.environ.get("ARCHFLAGS", sysconfig.get_platform()).endswith(("x86_64", "amd64")):
    INSTRUCTION_SETS["avx2"] = ["-mavx2", "-mbmi", "-mpopcnt"]
    if "-DPR_NO_AVX512" not in LAST_FLAGS:
        INSTRUCTION_SETS["avx512"] = [*INSTRUCTION_SETS["avx2"], "-mavx512f", "-mavx512vl", "-mavx512bw", "-mavx512dq"]


class BuildWithKernels(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or JOBS
        if sys.platform == "win32":  # MSVC has no vector extensions; CC names a Clang for MinGW
            self.compiler = "mingw32"

    def build_extension(self, ext: Extension) -> None:
        if ext.name == RUNTIME:
            jobs = [(source, "baseline") for source in sorted(Path("csrc").glob("*.c"))]
            jobs += [(source, isa) for source in sorted(Path("csrc").glob("*/*.c")) for isa in INSTRUCTION_SETS]
            with ThreadPoolExecutor(JOBS) as pool:
                ext.extra_objects = list(pool.map(self.compile_c, *zip(*jobs, strict=True)))
            ext.depends += ext.extra_objects
        super().build_extension(ext)

    def compile_c(self, source: Path, isa: str) -> str:
        folder = str(Path(self.build_temp, isa))
        [target] = self.compiler.object_filenames([str(source)], output_dir=folder)
        newest = max(Path(path).stat().st_mtime for path in [source, *HEADERS])
        if self.force or not Path(target).exists() or Path(target).stat().st_mtime < newest:
            strict = ["-Werror"] if os.environ.get("PYRASTER_WERROR") else []
            flags = [*FLAGS, *C_FLAGS, *INSTRUCTION_SETS[isa], *strict, *LAST_FLAGS]
            self.compiler.compile([str(source)], folder, [("PR_ISA", isa)], ["csrc"], extra_postargs=flags)
        return target


def extension(name: str, source: Path) -> Extension:
    """The pipeline's small matrix loops gain from the unrolling of -O3."""
    return Extension(
        name,
        [source.as_posix()],
        include_dirs=["csrc", numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_23_API_VERSION")],
        extra_compile_args=[
            *FLAGS,
            "-O3" if name.split(".")[1] in ("raster", "differentiable") else "-O2",
            *LAST_FLAGS,
        ],
        extra_link_args=list(LINK_FLAGS),
        depends=list(HEADERS),
    )


MODULES = {".".join(path.with_suffix("").parts[1:]): path for path in sorted(Path("src").rglob("*.pyx"))}
MODULES[SHARED] = Path("cython_support.c")

if __name__ == "__main__":  # Cython's worker processes import this file, unless they are forked
    setup(
        cmdclass={"build_ext": BuildWithKernels},
        ext_modules=cythonize(
            [extension(name, source) for name, source in MODULES.items()],
            shared_utility_qualified_name=SHARED,
            build_dir="build/cython",
            cache="CYTHON_CACHE_DIR" in os.environ,
            nthreads=JOBS if sys.platform == "linux" else 0,
            include_path=["src"],
            compiler_directives={
                "language_level": 3,
                "cdivision": True,
                "auto_pickle": False,
                "show_performance_hints": False,
            },
        ),
    )
