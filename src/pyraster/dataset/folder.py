"""The files of a dataset. docs/datasets.md is the specification; a change of meaning needs a new VERSION."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster._files import atomic_write, remove_unfinished
from pyraster.dataset.records import file_names, is_sound
from pyraster.dataset.settings import Settings
from pyraster.rendering.frame import Frame
from pyraster.rendering.saving import save_arrays

FORMAT, VERSION = "pyraster-dataset", 1

_PARTS = ("images", "arrays", "samples")


def encoded(value: Any, indent: int | None = None) -> bytes:
    separators = (",", ": " if indent else ":")
    return json.dumps(value, allow_nan=False, indent=indent, separators=separators, default=_plain).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise TypeError(f"a {type(value).__name__} has no form in JSON")


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()  # workers have their own working directories
        self.manifest = self.path / "dataset.json"
        self.annotations = self.path / "annotations.json"

    def claim(self, settings: Settings) -> None:
        """Starts a dataset, or makes sure that the one here has these settings."""
        wanted = {"format": FORMAT, "version": VERSION, **settings.as_json()}
        if self.manifest.exists():
            self._compare(wanted)
        else:
            if taken := [name for name in (*_PARTS, self.annotations.name) if (self.path / name).exists()]:
                raise ValueError(f"folder must be new or a dataset, but {self.path} has {taken[0]} and no dataset.json")
            self.path.mkdir(parents=True, exist_ok=True)
            with atomic_write(self.manifest, durable=True) as file:  # the one file that a rerun cannot replace
                file.write(encoded(wanted, indent=2) + b"\n")
        for part in _PARTS:
            (self.path / part).mkdir(exist_ok=True)

    def settings(self) -> Settings:
        """Those that the dataset was made with."""
        if not self.manifest.is_file():
            raise ValueError(f"folder must be one that generate made, but {self.path} has no dataset.json")
        try:
            return Settings.from_json(self._read_manifest())
        except (KeyError, TypeError) as error:
            raise ValueError(f"{self.manifest} is damaged ({error!r}): restore it") from None

    def _read_manifest(self) -> dict[str, Any]:
        try:
            found = json.loads(self.manifest.read_bytes())
        except ValueError as error:
            raise ValueError(f"{self.manifest} is damaged ({error}): restore it, or use another folder") from None
        if not isinstance(found, dict) or found.get("format") != FORMAT:
            raise ValueError(f"{self.manifest} was not written by pyraster: use another folder")
        if found.get("version") != VERSION:
            raise ValueError(
                f"{self.path} has format version {found.get('version')}, and this pyraster writes version {VERSION}: "
                "upgrade pyraster, or use another folder"
            )
        return found

    def _compare(self, wanted: dict[str, Any]) -> None:
        found, wanted = {"amodal": False, **self._read_manifest()}, {"amodal": False, **wanted}
        if changes := [f"{k}={found.get(k)!r} (now {now!r})" for k, now in wanted.items() if found.get(k) != now]:
            raise ValueError(
                f"{self.path} was made with {', '.join(changes)}: pass the same to resume, or use another folder"
            )

    def write(self, index: int, frame: Frame, outputs: list[str], record: dict[str, Any]) -> None:
        """The record goes last, and with the other files' sizes, so it vouches for them even after a power cut."""
        files = file_names(index, outputs)
        if "image" in files:
            frame.save(self.path / files["image"])
        if "arrays" in files:
            arrays = {name: frame[name] for name in outputs if name != "color"}
            save_arrays(self.path / files["arrays"], arrays)
        sized = {kind: {"path": name, "bytes": (self.path / name).stat().st_size} for kind, name in files.items()}
        with atomic_write(self._record_path(index)) as file:
            file.write(encoded({"index": index, "files": sized, **record}) + b"\n")

    def write_rays(self, directions: NDArray[np.float64]) -> str:
        """Returns their path in the folder. It follows from their bytes, so the samples of one sensor share a file."""
        name = f"rays/{directions.shape[0]}-{hashlib.sha256(directions.tobytes()).hexdigest()[:32]}.npy"
        if not (self.path / name).exists():
            (self.path / "rays").mkdir(exist_ok=True)
            with atomic_write(self.path / name, durable=True) as file:
                np.save(file, directions)
        return name

    def _record_path(self, index: int) -> str:
        return f"{self.path}/samples/{index:08}.json"

    def record(self, index: int) -> Any:
        return json.loads(Path(self._record_path(index)).read_bytes(), parse_constant=_refuse)

    def has(self, index: int, settings: Settings) -> bool:
        """Whether the sample's record is sound, and its files have the sizes that it gives."""
        try:
            record = self.record(index)
            return is_sound(record, index, settings) and all(
                (self.path / file["path"]).stat().st_size == file["bytes"] for file in record["files"].values()
            )
        except (FileNotFoundError, NotADirectoryError, ValueError, RecursionError):
            return False

    def missing(self, count: int, settings: Settings) -> bytearray:
        """1 for each sample that is absent, incomplete or damaged."""
        flags = bytearray([1]) * count
        for index in self._recorded():
            if index < count:
                flags[index] = not self.has(index, settings)
        return flags

    def extent(self) -> int:
        """One more than the highest index that has a record."""
        return max(self._recorded(), default=-1) + 1

    def _recorded(self) -> Iterator[int]:
        with os.scandir(self.path / "samples") as entries:
            for entry in entries:
                if (stem := entry.name.removesuffix(".json")).isdecimal():
                    yield int(stem)

    def sweep(self) -> None:
        """Removes what killed workers were writing."""
        for part in (".", *_PARTS):
            remove_unfinished(self.path / part)
