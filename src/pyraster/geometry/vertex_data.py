"""One checked, unchanging set of a geometry's arrays, and what is derived from it for drawing."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks, _color, _memory
from pyraster._native.runtime import default_thread_count
from pyraster._ranges import is_within
from pyraster.errors import LimitError
from pyraster.geometry.clusters import Clusters
from pyraster.geometry.layouts import Layouts
from pyraster.geometry.tangent_space import mikktspace
from pyraster.geometry.vertex_normals import vertex_normals

MAX_COUNT = 1 << 30  # of vertices, and of primitives
MAX_COORDINATE = 1e30  # leaves float32 room for sums and differences
WIDTHS = {"normals": 3, "tangents": 4, "uvs": 2, "uvs2": 2}
SHADER_NAMES = {"normal": "normals", "tangent": "tangents", "uv": "uvs", "uv2": "uvs2", "color": "colors"}


class Features(NamedTuple):
    """All that a material's shader depends on."""

    corners: int
    has_normals: bool
    has_tangents: bool
    has_uvs2: bool
    has_face_colors: bool
    color_width: int  # 0 without colours
    is_translucent: bool
    attributes: tuple[tuple[str, int], ...]  # names and widths
    is_spheres: bool = False  # points that are shaded as spheres


T = TypeVar("T")


class _Derived(Generic[T]):
    """A cached property. Python 3.11's own holds a lock, which a fork from another thread would leave held for ever."""

    def __init__(self, compute: Callable[[Arrays], T]) -> None:
        self._compute = compute

    def __get__(self, arrays: Arrays, owner: type) -> T:
        value = arrays.__dict__[self._compute.__name__] = self._compute(arrays)
        return value


class Arrays:
    """A frame holds one of these, so an update from another thread cannot change what it reads."""

    def __init__(
        self,
        corners: int,
        values: dict[str, Any],
        layouts: Layouts | None = None,
        is_smooth: bool = False,
        wants_tangents: bool = False,
    ) -> None:
        self.corners, self.values = corners, values
        self.is_smooth = is_smooth  # the normals follow the faces
        self.wants_tangents = wants_tangents  # MikkTSpace's, which are worked out when it is first drawn
        self.makes_tangents = wants_tangents and "normals" in values and "uvs" in values
        self.layouts = layouts or Layouts(
            values["positions"], values["indices"]
        )  # shared while the indices stay the same
        self.prepared: dict[bool, Clusters] = {}
        _memory.watch_arrays(values)
        colors = [values[name] for name in ("colors", "face_colors") if name in values]
        self.features = Features(
            corners,
            "normals" in values,
            "tangents" in values or self.makes_tangents,
            "uvs2" in values,
            "face_colors" in values,
            max((rows.shape[1] for rows in colors), default=0),
            any(rows.shape[1] == 4 and bool((rows[:, 3] < 1).any()) for rows in colors),
            tuple((name, rows.shape[1]) for name, rows in sorted(values.get("attributes", {}).items())),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        values = {**self.values, "normals": "smooth"} if self.is_smooth else self.values
        return checked, (self.corners, {**values, "tangents": "mikktspace"} if self.wants_tangents else values)

    def clusters(self, ordered: bool, threads: int) -> Clusters:
        """`ordered` keeps the primitives in the user's order, for materials that draw one over another."""
        if ordered not in self.prepared:
            layout = self.layouts.layout(self.values["positions"], ordered, threads)
            self.prepared[ordered] = Clusters(layout, self.values, threads)
            _memory.watch(self, self.prepared[ordered].nbytes, ordered)
        return self.prepared[ordered]

    def attribute(self, name: str) -> NDArray[np.float32] | None:
        """The rows behind a vertex shader's input."""
        rows = self.values.get(SHADER_NAMES[name]) if name in SHADER_NAMES else self.values["attributes"].get(name)
        return rows

    def remembered(self, kind: str, key: Hashable, make: Callable[[], T], most: int) -> T:
        """What `make` gives, kept with the arrays. When `most` of one kind are kept, they are all dropped."""
        kept: dict[Hashable, T] = self.__dict__.setdefault(kind, {})
        if (value := kept.get(key)) is None:
            if len(kept) >= most:
                kept.clear()
            value = kept[key] = make()
        return value

    def scalars(self, name: str) -> NDArray[np.float32]:
        """(N, 1): the attribute that a ScalarMaterial shows."""
        rows: NDArray[np.float32] | None = self.values["attributes"].get(name)
        if rows is None:
            known = ", ".join(map(repr, self.values["attributes"])) or "none"
            raise ValueError(
                f"a ScalarMaterial shows the attribute {name!r}, but the geometry has {known}: call"
                f" geometry.update(attributes={{{name!r}: values}})"
            )
        if rows.shape[1] != 1:
            raise ValueError(
                f"a ScalarMaterial needs one number for each vertex, but {name!r} has {rows.shape[1]}: show one of"
                " them, or their length"
            )
        return rows

    def scalar_range(self, name: str) -> tuple[float, float]:
        rows = self.scalars(name)
        return self.remembered(
            "range", name, lambda: (float(rows.min()), float(rows.max())) if len(rows) else (0, 0), 16
        )

    @_Derived
    def drawn_positions(self) -> NDArray[Any]:
        positions = self.values["positions"]
        used = np.zeros(len(positions), bool)
        used[self.values["indices"]] = True
        drawn = positions.view() if used.all() else positions[used]
        _memory.watch_arrays(drawn)
        return _checks.read_only(drawn)

    @_Derived
    def with_tangents(self) -> tuple[Arrays, NDArray[np.uint32]]:
        """The same triangles with MikkTSpace's tangents, and each vertex's row here. A mirror seam splits vertices."""
        old = self.values
        rows, indices, tangents = mikktspace(old["positions"], unit(old["normals"]), old["uvs"], old["indices"])
        tangents[:, :3] = unit(tangents[:, :3])
        is_split = len(rows) > len(old["positions"])
        values = self.selected(rows) | {"indices": indices} if is_split else dict(old)
        values["tangents"] = tangents.astype(np.float32)
        return Arrays(3, values, None if is_split else self.layouts), rows

    @_Derived
    def unwelded(self) -> Arrays:
        """Each corner as a vertex of its own that carries its face's normal and colour, as a vertex shader needs."""
        values = self.selected(self.values["indices"].ravel())
        values["indices"] = np.arange(len(values["positions"]), dtype=np.uint32).reshape(-1, self.corners)
        if "normals" not in values and self.corners == 3:
            values["normals"] = np.repeat(unit(face_normals(self.values)).astype(np.float32), 3, axis=0)
        if "face_colors" in values:
            colors = np.ones((len(values["positions"]), 4), np.float32)
            for rows in (
                np.repeat(values.pop("face_colors"), self.corners, axis=0),
                values.get("colors", colors[:, :0]),
            ):
                colors[:, : rows.shape[1]] *= rows
            values["colors"] = colors
        return Arrays(self.corners, values)

    def selected(self, vertices: NDArray[Any]) -> dict[str, Any]:
        """The values, with these rows of each array that has one a vertex."""
        values = dict(self.values)
        names = ("positions", "colors", "source_vertices", *WIDTHS)
        values.update({name: values[name][vertices] for name in names if name in values})
        values["attributes"] = {name: rows[vertices] for name, rows in values["attributes"].items()}
        return values


def face_normals(values: Mapping[str, Any]) -> NDArray[np.float64]:
    """Twice the area long."""
    a, b, c = (values["positions"][corner].astype(np.float64) for corner in values["indices"].T)
    return np.cross(b - a, c - a)


def unit(vectors: NDArray[Any]) -> NDArray[np.float64]:
    """The zero vector stays zero."""
    lengths = np.sqrt(np.square(vectors, dtype=np.float64).sum(-1, keepdims=True))
    result = np.zeros(vectors.shape)
    np.divide(vectors, lengths, out=result, where=lengths > 0)
    return result


def checked(corners: int, given: Mapping[str, Any], base: Arrays | None = None, copy: bool = True) -> Arrays:
    """The arrays of `base` with those given in their place. None removes one."""
    values = dict(base.values) if base else {"attributes": {}}
    if "positions" in given:
        values["positions"] = _positions(given["positions"], copy)
    count = len(values["positions"])
    same_topology = base is not None and "indices" not in given and count == len(base.values["positions"])
    if not same_topology:
        values["indices"] = _indices(given.get("indices", values.get("indices")), corners, count, copy)
    lengths = {**dict.fromkeys((*WIDTHS, "colors"), count), "face_colors": len(values["indices"])}
    is_smooth = _asks_for_smooth(given["normals"], corners) if "normals" in given else bool(base and base.is_smooth)
    if is_smooth:
        del lengths["normals"]
    wants_tangents = (
        _asks_for_tangents(given["tangents"]) if "tangents" in given else bool(base and base.wants_tangents)
    )
    if wants_tangents:
        del lengths["tangents"]
        values.pop("tangents", None)
    for name, length in lengths.items():
        if name not in given:
            _check_length(name, values.get(name), length)
        elif given[name] is None:
            values.pop(name, None)
        elif name in WIDTHS:
            values[name] = _checks.array(name, given[name], (length, WIDTHS[name]), dtype=np.float32, copy=copy)
        else:
            values[name] = _color.rows(name, given[name], length)
    if given.get("source_vertices") is not None:  # only readers and edits give these
        values["source_vertices"] = np.asarray(given["source_vertices"], np.uint32).reshape(count)
    elif len(values.get("source_vertices", ())) != count:
        values.pop("source_vertices", None)
    if "attributes" in given:
        values["attributes"] = _attributes(given["attributes"], values["attributes"], count)
    for name, rows in values["attributes"].items():
        _check_length(f"attributes[{name!r}]", rows, count)
    if is_smooth and not (base and base.is_smooth and same_topology and "positions" not in given):
        ranges = base.layouts.index_ranges() if base and same_topology else None
        values["normals"] = vertex_normals(values["positions"], values["indices"], default_thread_count(), ranges)
    return Arrays(
        corners, values, base.layouts if base and same_topology else None, is_smooth, wants_tangents and corners == 3
    )


def _asks_for_smooth(normals: object, corners: int) -> bool:
    if not isinstance(normals, str):
        return False
    if normals != "smooth":
        raise ValueError(f"normals must be an (N, 3) array, 'smooth', or None for flat faces, got {normals!r}")
    if corners != 3:
        raise ValueError("normals='smooth' needs triangles, and this geometry holds points or lines")
    return True


def _asks_for_tangents(tangents: object) -> bool:
    if isinstance(tangents, str) and tangents != "mikktspace":
        raise ValueError(f"tangents must be an (N, 4) array, 'mikktspace' or None, got {tangents!r}")
    return isinstance(tangents, str)


def _check_length(name: str, rows: NDArray[Any] | None, length: int) -> None:
    if rows is not None and len(rows) != length:
        raise ValueError(f"{name} has {len(rows)} rows where there are now {length}: update it too, or pass None")


def _check_count(name: str, value: object) -> None:
    if isinstance(value, np.ndarray) and value.ndim and len(value) > MAX_COUNT:
        raise LimitError(f"{name} may have {MAX_COUNT:,} rows, got {len(value):,}: split the geometry")


def _positions(value: Any, copy: bool) -> NDArray[Any]:
    _check_count("positions", value)
    if isinstance(value, (list, tuple)) and not value:
        value = np.empty((0, 3))
    dtype = np.float32 if getattr(value, "dtype", None) == np.float32 else np.float64
    return _checks.array("positions", value, (None, 3), dtype=dtype, copy=copy, limit=MAX_COORDINATE)


def _indices(value: Any, corners: int, count: int, copy: bool) -> NDArray[np.uint32]:
    if value is None:
        if count % corners:
            raise ValueError(f"positions must have a multiple of {corners} rows when there are no indices, got {count}")
        return np.arange(count, dtype=np.uint32).reshape(-1, corners)
    _check_count("indices", value)
    try:
        given = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"indices must be a rectangular array of shape (N, {corners})") from error
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"indices must hold integers, got {given.dtype}")
    if not (given.shape[1:] == (corners,) or (given.ndim == 1 and given.size % corners == 0)):
        raise ValueError(f"indices must have shape (N, {corners}) or ({corners} * N,), got {given.shape}")
    given = given.reshape(-1, corners)
    if not is_within(given, 0, count - 1):
        row, column = np.argwhere((given < 0) | (given >= count))[0]
        raise ValueError(f"indices must be from 0 to {count - 1}, got {given[row, column]} in row {row}")
    return given.astype(np.uint32, order="C", copy=copy)


def _attributes(given: Any, before: dict[str, Any], count: int) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise TypeError(f"attributes must map names to arrays, got {type(given).__name__}")
    attributes = dict(before)
    for name, value in given.items():
        if not isinstance(name, str) or not name.isidentifier() or name in ("position", *SHADER_NAMES):
            raise ValueError(f"attributes must be named by identifiers that are not built in, got {name!r}")
        if value is None:
            attributes.pop(name, None)
            continue
        shapes = [(count,), *((count, width) for width in range(1, 5))]
        rows = _checks.array(f"attributes[{name!r}]", value, *shapes, dtype=np.float32)
        attributes[name] = rows if rows.ndim == 2 else rows[:, None]
    return attributes
