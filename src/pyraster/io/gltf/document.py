"""The container of a glTF file: its JSON, its buffers and the views into them."""

from __future__ import annotations

import base64
import json
import struct
from urllib.parse import unquote_to_bytes

from pyraster.errors import LoadError
from pyraster.io.gltf import compression, material_extensions
from pyraster.io.gltf.entry import Entry
from pyraster.io.limits import FileLimitError, WholeFileError
from pyraster.io.source import Source

_SUPPORTED = {
    *compression.MESHOPT,
    compression.BASISU,
    compression.DRACO,
    *material_extensions.EXTENSIONS,
    material_extensions.SPECULAR_GLOSSINESS,
    material_extensions.VARIANTS,
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
}
_WIDENING = 4  # a stored byte may become a float32


class Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._binary: bytes | None = None
        text = self._read_chunks() if source.peek(4) == b"glTF" else source.file.read()
        try:
            self.root = Entry(json.loads(text.decode("utf-8-sig", "replace").rstrip("\0"), strict=False), "")
        except (ValueError, RecursionError) as error:
            raise LoadError(f"it is neither GLB nor valid JSON in UTF-8: {error}") from None
        asset = self.root.child("asset")
        if (version := asset.text("version")).partition(".")[0] != "2" or asset.text("minVersion", "2.0") != "2.0":
            raise asset.error(f"this is glTF {asset.text('minVersion', version)}, and only 2.0 can be read")
        self._required = set(self.root.texts("extensionsRequired"))
        if unsupported := self._required - _SUPPORTED:
            raise LoadError(f"it requires extensions that are not supported: {', '.join(sorted(unsupported))}")
        if unsupported := set(self.root.texts("extensionsUsed")) - _SUPPORTED:
            source.warn(
                f"it is drawn without these extensions, which are not supported: {', '.join(sorted(unsupported))}"
            )
        lights = self.root.extension("KHR_lights_punctual")
        self._tables = {"lights": lights.children("lights") if lights else []}
        self._data: dict[Entry, memoryview] = {}  # of buffers, and of compressed views
        self._buffer_files: set[str] = set()
        self._free_bytes = _WIDENING * source.size  # how much more `reserve` allows outside the budget

    def _read_chunks(self) -> bytes:
        file, size = self.source.file, self.source.size
        if size < 20:
            raise LoadError(f"byte {size}: the file ends inside the GLB header")
        _, version, length = struct.unpack("<4sII", file.read(12))
        if version != 2:
            raise LoadError(f"byte 4: this is GLB version {version}, and only 2 can be read")
        if length > size:
            raise LoadError(f"byte 8: the header declares {length} bytes, but the file has {size}: it is truncated")
        chunks, offset = dict[bytes, bytes](), 12
        while offset + 8 <= length and len(chunks) < 2:
            chunk_length, kind = struct.unpack("<I4s", file.read(8))
            if offset + 8 + chunk_length > size:
                raise LoadError(f"byte {offset}: a chunk of {chunk_length} bytes runs past the end of the file")
            chunks.setdefault(kind, file.read(chunk_length))
            offset += 8 + chunk_length
        if b"JSON" not in chunks:
            raise LoadError("byte 16: the first chunk of a GLB file must be JSON")
        self._binary = chunks.get(b"BIN\0")
        return chunks[b"JSON"]

    def table(self, name: str) -> list[Entry]:
        """One of the lists at the top level. An entry is the same object each time, so it can key a cache."""
        if name not in self._tables:
            self._tables[name] = self.root.children(name)
        return self._tables[name]

    def lookup(self, owner: Entry, index: int, table: str) -> Entry:
        entries = self._tables.get(table) or self.table(table)
        if index >= len(entries):
            raise owner.error(f"it refers to {table}[{index}], but there are only {len(entries)}")
        return entries[index]

    def follow(self, owner: Entry, key: str, table: str) -> Entry:
        return self.lookup(owner, owner.integer(key), table)

    def reserve(self, what: str, size: int) -> None:
        """Accounts for an array. Only what the stored data cannot explain, as when it is reused, costs the budget."""
        free = min(size, self._free_bytes)
        self._free_bytes -= free
        self.source.budget.spend(what, size - free)

    def compressed(self, owner: Entry, extension: str) -> Entry | None:
        """The extension's entry, unless its decoder is not installed and the file offers plain data as well."""
        entry = owner.extension(extension)
        return entry if entry and (extension in self._required or compression.installed(extension)) else None

    def fetch(self, owner: Entry, size: int | None = None) -> bytes:
        """What the entry's URI holds or names."""
        uri = owner.text("uri")
        try:
            if uri[:5].lower() == "data:":
                header, _, payload = uri.partition(",")
                data = unquote_to_bytes(payload)
                return base64.b64decode(data + b"==") if header.lower().endswith(";base64") else data
            return self.source.read_uri(uri, size)
        except FileLimitError:
            raise
        except (LoadError, ValueError) as error:
            raise owner.error(str(error)) from None

    def view(self, view: Entry) -> memoryview:
        packed = None
        if "extensions" in view:
            packed = next(filter(None, [self.compressed(view, name) for name in compression.MESHOPT]), None)
        if packed is None:
            return self._slice(view)
        if view not in self._data:
            self._data[view] = compression.decode_meshopt(packed, self._slice(packed), self.source.budget)
            self._free_bytes += _WIDENING * len(self._data[view])
        return self._data[view]

    def _slice(self, view: Entry) -> memoryview:
        data = self._buffer(self.follow(view, "buffer", "buffers"))
        start = view.integer("byteOffset", 0)
        stop = start + view.integer("byteLength")
        if stop > len(data):
            raise view.error(f"it ends at byte {stop}, but its buffer has only {len(data)}")
        return data[start:stop]

    def _buffer(self, buffer: Entry) -> memoryview:
        if buffer not in self._data:
            length = buffer.integer("byteLength")
            data = self.fetch(buffer, length) if "uri" in buffer else self._binary
            if data is None:
                raise buffer.error("it has no uri, and the file has no binary chunk")
            if len(data) < length:
                found = f"it declares {length} bytes, but only {len(data)} are there"
                raise WholeFileError(f"{buffer.place}: {found}: it is truncated")
            self._data[buffer] = memoryview(data)
            if (uri := buffer.text("uri", "data:")) not in self._buffer_files and not uri.startswith("data:"):
                self._buffer_files.add(uri)
                self._free_bytes += _WIDENING * len(data)
        return self._data[buffer]
