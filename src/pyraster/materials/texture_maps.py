"""A built-in material's maps, interleaved so that one look-up reads all those that are sampled alike.

An image's texels stay in the atlas where they were first put, and other materials read them there. So swapping one map
converts that map alone, and an image that many materials share is stored once. The filtering of a channel does not
depend on its neighbours in the atlas, so no picture depends on what was drawn before.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from pyraster.materials.texture import Texture
from pyraster.materials.texture_image import RGBA, Conversion, Pixels, store
from pyraster.shading.texels import Atlas

# The channels that the shader reads of each map that holds data. The other maps hold colours.
_DATA_CHANNELS = {
    **dict.fromkeys(("normal_texture", "clearcoat_normal_texture", "anisotropy_texture"), (0, 1, 2)),
    **dict.fromkeys(("occlusion_texture", "clearcoat_texture", "transmission_texture", "iridescence_texture"), (0,)),
    **dict.fromkeys(("clearcoat_roughness_texture", "thickness_texture", "iridescence_thickness_texture"), (1,)),
    **dict.fromkeys(("specular_texture", "sheen_roughness_texture"), (3,)),
    "metallic_roughness_texture": (1, 2),
}
_MOST_CHANNELS = 12  # of an atlas


class Read(NamedTuple):
    """Where a shader finds one map."""

    name: str
    leader: str  # the map whose look-up reads this one too
    width: int  # the channels that the look-up gives
    places: tuple[int | None, ...]  # of this map's red, green, blue and alpha among them; None for 1


class _Need(NamedTuple):
    pixels: Pixels
    conversion: Conversion
    channels: tuple[int, ...]


def place_maps(
    maps: Mapping[str, Texture], threads: int = 1, *, hides_clear: bool = False
) -> tuple[tuple[Read, ...], dict[str, Atlas]]:
    """Builds any missing atlases. Returns how to read each map that can be decoded, and each leader's atlas.

    `hides_clear` says that the material shows nothing where its colour map has no alpha.
    """
    needs = {name: _need(name, texture, hides_clear) for name, texture in maps.items() if texture._pixels.summary()}
    groups: dict[Hashable, list[_Need]] = {}
    for name, need in needs.items():
        summary = need.pixels.summary()
        if summary and not need.pixels.find(need.conversion, need.channels):
            # A map with alpha stays alone, because cut-outs and shadows read it without the others.
            is_alone = summary.is_float or need.channels == RGBA
            key = name if is_alone else (summary.height, summary.width, maps[name]._sampling())
            groups.setdefault(key, []).append(need)
    for group in groups.values():
        _store_group(group, threads)

    reads = []
    leaders: dict[tuple[Atlas, Hashable], str] = {}
    for name, need in needs.items():
        stored = need.pixels.find(need.conversion, need.channels)
        assert stored is not None
        leader = leaders.setdefault((stored.atlas, maps[name]._sampling()), name)
        places = tuple(stored.places[channel] if channel in need.channels else None for channel in RGBA)
        reads.append(Read(name, leader, stored.atlas.channels, places))
    return tuple(reads), {name: atlas for (atlas, _), name in leaders.items()}


def is_srgb(name: str) -> bool:
    """Whether a map's image is sRGB by default. Alpha is linear either way, so a map in alpha can share a colour's."""
    return _DATA_CHANNELS.get(name, (3,)) == (3,)


def _need(name: str, texture: Texture, hides_clear: bool) -> _Need:
    has_alpha = name == "texture" and not texture._pixels.is_opaque()
    channels = _DATA_CHANNELS.get(name, RGBA if has_alpha else RGBA[:3])
    summary = texture._pixels.summary()
    premultiplies = has_alpha and hides_clear and summary is not None and summary.has_clear
    return _Need(texture._pixels, texture._conversion(is_srgb(name))._replace(premultiplies=premultiplies), channels)


def _store_group(group: list[_Need], threads: int) -> None:
    """Fills one atlas after another, each with as many whole maps as it holds."""
    while missing := [need for need in group if not need.pixels.find(need.conversion, need.channels)]:
        if len({need[:2] for need in missing}) == 1:  # an atlas has at least four channels, so keep them all
            missing = [missing[0]._replace(channels=RGBA)]
        channels: dict[tuple[Pixels, Conversion, int], None] = {}
        for pixels, conversion, used in missing:
            if len(joined := channels | {(pixels, conversion, each): None for each in used}) <= _MOST_CHANNELS:
                channels = joined
        store(list(channels), threads)
