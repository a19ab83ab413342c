"""Fuzzes the shader validator, from generated programs: `python fuzz/programs.py -max_total_time=600`.

A program must be refused with a ShaderError, or stay within its memory and draw. Arguments go to libFuzzer. See
readers.py for how to guide it through the compiled modules.
"""

import random
import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

with atheris.instrument_imports(include=["shader_programs"]):
    import shader_programs

STEPS = [sign * size * unit for sign in (1, -1) for size in (1, 2, 3, 4, 16) for unit in (1, shader_programs.PACKET)]
EXTREMES = [0, -1, -2, 2**31 - 1, 2**31 - shader_programs.PACKET, -(2**31)]


def words_of(data):
    return np.frombuffer(data, np.int32, len(data) // 4)


def mutate(data, max_size, seed):
    """Changed bytes seldom leave an offset near its bounds, so most turns nudge, swap or replace one word instead."""
    rng, words = random.Random(seed), words_of(data).astype(np.int64)
    if not len(words) or rng.random() < 0.2:
        return atheris.Mutate(data, max_size)
    place = rng.randrange(len(words))
    words[place] = rng.choice([words[place] + rng.choice(STEPS), rng.choice(words), rng.choice(EXTREMES)])
    return words.astype(np.int32).tobytes()


def main(*options):
    with tempfile.TemporaryDirectory() as corpus:
        for seed in range(16):
            Path(corpus, str(seed)).write_bytes(shader_programs.generated(seed).tobytes())
        arguments = [sys.argv[0], "-timeout=20", *options, corpus]
        atheris.Setup(arguments, lambda data: shader_programs.is_accepted(words_of(data)), custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
