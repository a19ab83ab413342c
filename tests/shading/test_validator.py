import numpy as np
import pytest

import pyraster as pr
from pyraster.shading.program import PACKET, Instruction, Program
from shader_programs import generated, is_accepted

SCALARS = 8 * PACKET


def program(**changes):
    lists = dict.fromkeys(("hoisted", "fills", "body", "constants"), ())
    sizes = {"lane_registers": 8, "uniform_count": 0, "output": 0, "uses_builtins": False, "uses_draw": False}
    return Program(**{**lists, **sizes, **changes})


def body(*instruction):
    return {"body": (Instruction(*instruction),)}


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"output": 5}, "register out of range"),
        ({"lane_registers": 2**31 - 1}, "too many registers"),
        ({"uniform_count": 2**31 - 1}, "too many uniforms"),
        (body("jump", 0, ()), "unknown operation"),
        (body("add", 0, (0,)), "number of operands"),
        (body("add", 1, (0, 0)), "within a register"),
        (body("add", 0, (-PACKET, 0)), "register out of range"),
        (body("add", SCALARS, (0, 0)), "register out of range"),
        (body("add", 0, (0, SCALARS + PACKET)), "uniform out of range"),
        (body("add", 0, (SCALARS, SCALARS)), "not hoisted"),
        (body("dot2", 0, (0, SCALARS, 0, 0)), "mixed factors"),
        (body("normalize", 0, (6 * PACKET,)), "register out of range"),
        (body("normalize", 0, (2 * PACKET,)), "overwrites its input"),
        (body("normalize", 0, (SCALARS,)), "uniform operand"),
        (body("sample_level", 0, (4 * PACKET, 6 * PACKET)), "wrong texture"),
        ({"hoisted": (Instruction("abs", 0, (SCALARS,)),)}, "uniform out of range"),
        ({"fills": (Instruction("abs", 0, (SCALARS,)),)}, "only a copy"),
    ],
)
def test_a_faulty_program_is_refused(changes, fault):
    with pytest.raises(pr.ShaderError, match=fault):
        program(**changes)


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_program_is_refused_or_stays_in_its_memory(seed):
    words, rng, outcomes = generated(seed), np.random.default_rng(seed), set()
    assert is_accepted(words)
    for _ in range(400):
        damaged = words.copy()
        place = rng.integers(len(words))
        damaged[place] = rng.choice(
            [*(words[place] + np.array([1, -1, PACKET, -PACKET, 9 * PACKET])), -2, 2**31 - 1, -(2**31)]
        )
        outcomes.add(is_accepted(damaged))
    assert outcomes == {False, True}
