"""What to install for each optional feature."""

# As in pyproject.toml. The advice names the packages themselves, which works however this one was installed.
EXTRAS = {
    "dask": ["dask[distributed]>=2024.1"],
    "draco": ["DracoPy>=2"],
    "ktx2": ["opengl_basisu>=0.1.0a2"],
    "matplotlib": ["matplotlib>=3.6"],
    "meshopt": ["meshopt>=0.1"],
    "mujoco": ["mujoco>=3.12"],
    "notebook": ["jupyter_rfb>=1"],
    "torch": ["torch>=2"],
    "trimesh": ["trimesh>=4.6", "lxml", "networkx", "pycollada"],
    "video": ["imageio-ffmpeg>=0.5"],
    "view": ["pygame-ce>=2.4"],
}


def install_advice(extra: str) -> str:
    """Completes a sentence such as "MP4 needs ..."."""
    packages = " ".join(name if name.isalnum() else f'"{name}"' for name in EXTRAS[extra])
    return f"the {extra} extra: pip install {packages}"
