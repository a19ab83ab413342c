from pyraster.differentiable.operands import Floats, Integers

def position_gradients(
    pos: Floats,
    tri: Integers,
    rast: Floats,
    grad_rast: Floats | None,
    grad_rast_db: Floats | None,
    grad_pos: Floats,
    threads: int,
) -> bool: ...
def interpolate_attributes(
    attr: Floats,
    rast: Floats,
    tri: Integers,
    rast_db: Floats | None,
    derived: Integers,
    out: Floats,
    out_da: Floats,
    threads: int,
) -> bool: ...
def attribute_gradients(
    attr: Floats,
    rast: Floats,
    tri: Integers,
    rast_db: Floats | None,
    derived: Integers,
    grad_out: Floats | None,
    grad_out_da: Floats | None,
    grad_attr: Floats | None,
    grad_rast: Floats | None,
    grad_rast_db: Floats | None,
    threads: int,
) -> bool: ...
