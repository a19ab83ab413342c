"""Prints the first table of docs/performance.md, and with a path draws its chart.

The renderers take turns in short bursts, so that a machine whose speed drifts favours neither.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

import everyday_scenes
import mesa
import pyraster as pr
import scenes
from pyraster._native import runtime

KINDS = {"plain": scenes, "everyday": everyday_scenes}
TURNS, BURST_SECONDS = 7, 0.1


def burst(renderer, isa=None):
    if isa:
        runtime.use_isa(isa)
    times = []
    while sum(times) < BURST_SECONDS:
        renderer.advance()
        start = time.perf_counter()
        renderer.draw()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def chart(ratios):
    scale, height = 480 / max(ratios.values()), 26 * len(ratios) + 50
    bars = "".join(
        f'<text x="92" y="{y + 14}" text-anchor="end">{name}</text>'
        f'<rect x="100" y="{y}" width="{ratio * scale:.0f}" height="19" fill="#2f6fb5"/>'
        f'<text x="{106 + ratio * scale:.0f}" y="{y + 14}">{ratio:.1f}x</text>'
        for y, (name, ratio) in zip(range(14, height, 26), ratios.items(), strict=False)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}" style="font: 13px sans-serif">'
        f'<rect width="640" height="{height}" fill="white"/>{bars}'
        f'<path d="M{100 + scale:.0f} 8V{height - 30}" stroke="#d9622b" stroke-width="2"/>'
        f'<text x="{100 + scale:.0f}" y="{height - 14}" fill="#d9622b">llvmpipe\'s speed</text></svg>\n'
    )


def compare(kind, name, isas, pictures):
    """Prints a row, and gives the ratio for each instruction set."""
    ours = kind.shot(name)
    theirs = mesa.Mesa(ours)
    runtime.use_isa(isas[0])
    differences = mesa.differences(theirs)
    if pictures:
        pictures.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.hstack([ours.frame.color, theirs.arrays["color"]])[..., :3]).save(pictures / f"{name}.png")
    if differences:
        sys.exit(f"the two pictures of {name} differ: {', '.join(differences)}")
    turns = [[burst(theirs), *(burst(ours, isa) for isa in isas)] for _ in range(TURNS)]
    ratios = [statistics.median(turn[0] / turn[i + 1] for turn in turns) for i in range(len(isas))]
    milliseconds = (statistics.median(turn[i] for turn in turns) * 1e3 for i in (0, 1))
    times = [f"{each:,.0f} ms" if each >= 100 else f"{each:.3g} ms" for each in milliseconds]
    print_row([name, kind.SCENES[name].__doc__.rstrip("."), "{}x{}".format(*ours.size), *times], ratios)
    return ratios


def print_row(cells, ratios):
    print(f"| {' | '.join([*cells, *(f'{ratio:.1f}x' for ratio in ratios)])} |", flush=True)


def print_mean(label, rows):
    if rows:
        print_row([f"**Geometric mean, {label}**", *[""] * 4], map(statistics.geometric_mean, zip(*rows, strict=True)))


def main():
    names = [name for kind in KINDS.values() for name in kind.SCENES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chart", nargs="?", type=Path)
    parser.add_argument("--scenes", nargs="+", choices=names, default=names, metavar="NAME")
    parser.add_argument("--pictures", type=Path, help="a folder for each pair of pictures, pyraster's on the left")
    arguments = parser.parse_args()
    if not mesa.context():
        sys.exit(mesa.MISSING)
    isas, ratios = pr.system_info()["available_isas"][::-1], {}
    print(f"| Scene | Load | Size | llvmpipe | pyraster | {' | '.join(isas)} |\n|{'---|' * (5 + len(isas))}")
    for label, kind in KINDS.items():
        rows = {name: compare(kind, name, isas, arguments.pictures) for name in kind.SCENES if name in arguments.scenes}
        print_mean(label, rows.values())
        ratios |= rows
    print_mean("all", ratios.values())
    if arguments.chart:
        arguments.chart.write_text(chart({name: each[0] for name, each in ratios.items()}))


if __name__ == "__main__":
    main()
