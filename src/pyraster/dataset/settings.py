"""All that a dataset's bytes depend on, beside the user's function."""

from __future__ import annotations

import hashlib
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pyraster import _checks
from pyraster.rendering.attachments import OUTPUTS
from pyraster.rendering.options import checked_options
from pyraster.scene.scene import parse_background
from pyraster.scene.transform import Transform

Categories: TypeAlias = Iterable[str] | Mapping[str, int] | Mapping[int, str]

_DEFAULTS: dict[str, Any] = {
    "width": None,
    "height": None,
    "outputs": ("color", "depth", "instance"),
    "samples": 1,
    "tone_mapping": "none",
    "exposure": 1,
    "background": None,
}


class Settings(NamedTuple):
    seed: int
    tag: str | None
    categories: dict[int, str] | None
    options: dict[str, Any]  # for `render`
    amodal: bool = False

    def as_json(self) -> dict[str, Any]:
        """Equal for settings that mean the same, however they were written."""
        background = self.options["background"]
        if isinstance(background, np.ndarray):
            background = {"shape": list(background.shape), "sha256": hashlib.sha256(background.data).hexdigest()}
        elif isinstance(background, tuple):
            background = list(background)
        categories = None if self.categories is None else listed(self.categories)
        own = {"seed": self.seed, "tag": self.tag, "categories": categories, **self.options, "background": background}
        return own | {"amodal": True} if self.amodal else own

    @classmethod
    def from_json(cls, stored: Any) -> Settings:
        """A background image stays as its description."""
        names = None if stored["categories"] is None else {each["id"]: each["name"] for each in stored["categories"]}
        options = {name: stored[name] for name in _DEFAULTS}
        return cls(stored["seed"], stored["tag"], names, options, stored.get("amodal", False))


def listed(categories: dict[int, str]) -> list[dict[str, Any]]:
    return [{"id": number, "name": name} for number, name in sorted(categories.items())]


def checked_settings(
    seed: int, tag: str | None, categories: Categories | None, options: dict[str, Any], amodal: bool
) -> Settings:
    if unknown := options.keys() - _DEFAULTS:
        raise TypeError(f"the render options are {', '.join(_DEFAULTS)} and threads, got {', '.join(sorted(unknown))}")
    options = {**_DEFAULTS, **options}
    options["background"] = parse_background(options["background"])
    checked = checked_options(Transform(), None, **options)
    options.update(
        {side: options[side] and int(options[side]) for side in ("width", "height")},
        outputs=[*(name for name in OUTPUTS if name in checked.outputs), *sorted(checked.shader_outputs)],
        samples=checked.samples,
        exposure="auto" if checked.exposure is None else checked.exposure,
    )
    return Settings(
        _checks.integer("seed", seed, 0),
        None if tag is None else _checks.instance("tag", tag, str),
        None if categories is None else _names_by_id(categories),
        options,
        _checks.boolean("amodal", amodal),
    )


def _names_by_id(categories: Any) -> dict[int, str]:
    if isinstance(categories, (str, bytes, set, frozenset)) or not isinstance(categories, Iterable):
        raise TypeError(
            f"categories must be a list of names, whose order gives their ids, or a dict of names and ids, "
            f"got {reprlib.repr(categories)}"
        )
    given = categories.items() if isinstance(categories, Mapping) else enumerate(categories, 1)
    pairs = [pair[::-1] if isinstance(pair[0], str) else pair for pair in given]
    names = {
        _checks.integer("each id in categories", number, 0): str(_checks.instance("each name in categories", name, str))
        for number, name in pairs
    }
    if len(set(names.values())) < len(pairs):
        raise ValueError(f"categories must not repeat a name or an id, got {reprlib.repr(pairs)}")
    return names
