"""A frame, with all that went into it."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks
from pyraster._files import atomic_write
from pyraster.debug.diagnosis import examine
from pyraster.debug.draws import Draw
from pyraster.debug.fragments import Fragment, fragments_at
from pyraster.debug.page.html_file import document
from pyraster.debug.page.node_table import NodeTable
from pyraster.debug.shot import Shot
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.transform import Transform


class Capture:
    """Made by `capture`. It stays as it is when the scene changes.

    Attributes:
        frame: The picture, with depth, normals and ids.
        findings: As `diagnose` gives them.
    """

    def __init__(self, shot: Shot, depth_bits: int | None) -> None:
        self._shot = shot
        self._draws: list[Draw] = []
        self.frame = shot.render("color", "depth", "normal", "instance")
        self.findings = examine(shot, depth_bits)
        self._tree = NodeTable(shot)

    @property
    def draws(self) -> list[Draw]:
        """One for each mesh or instance that is not hidden, in traversal order, and after it those of its caps."""
        self._draws = self._draws or [Draw(self._shot, index) for index in range(len(self._shot.nodes))]
        return self._draws

    @property
    def overdraw(self) -> NDArray[np.int32]:
        """(H, W): how many fragments each pixel has, before the depth test."""
        return np.ascontiguousarray(self._shot.columns["count"])

    def pixel(self, x: int, y: int) -> list[Fragment]:
        """Every fragment at column `x` and row `y`: those that show, front to back, and then the others by depth."""
        x, y = _checks.integer("x", x, 0, self._shot.width - 1), _checks.integer("y", y, 0, self._shot.height - 1)
        return fragments_at(self._shot, x, y)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a page that needs no other file: the picture's views, the tree, the spaces and each pixel."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"path must end in .html, got {os.fspath(path)!r}: for the picture, use frame.save()")
        text = document(self._shot, self.frame, self._tree, self.findings)
        with atomic_write(path) as file:
            file.write(text.encode())

    def __repr__(self) -> str:
        return f"<Capture {self._shot.width}x{self._shot.height}: {len(self._shot.nodes):,} draws>"


def capture(
    scene: Transform,
    camera: Camera | None = None,
    width: int | None = None,
    height: int | None = None,
    *,
    depth_bits: int | None = None,
) -> Capture:
    """Draws a frame as `render` does, with one sample a pixel, and keeps what became of every draw and fragment.

    `depth_bits` is for the findings, as in `diagnose`.

    >>> [fragment.outcome for fragment in capture(Mesh(shapes.box())).pixel(400, 300)]
    ['won', 'lost']
    """
    return Capture(Shot(scene, camera, width, height), depth_bits)
