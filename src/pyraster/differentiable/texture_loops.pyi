from pyraster.differentiable.operands import Floats

def look_up(
    levels: list[Floats],
    uv: Floats,
    uv_da: Floats | None,
    bias: Floats | None,
    mode: tuple[int, int],
    out: Floats,
    threads: int,
) -> None: ...
def look_up_backward(
    levels: list[Floats],
    uv: Floats,
    uv_da: Floats | None,
    bias: Floats | None,
    mode: tuple[int, int],
    grad_out: Floats,
    grad_levels: list[Floats] | None,
    grad_uv: Floats | None,
    grad_uv_da: Floats | None,
    grad_bias: Floats | None,
    threads: int,
) -> None: ...
def halve(fine: Floats, coarse: Floats, is_backward: bool, threads: int) -> None: ...
