from pyraster.differentiable.operands import Floats, Integers

def nothing_peeled(images: int, width: int, height: int) -> Floats: ...
def draw(
    pos: Floats,
    vertices: Floats,
    tri: Integers,
    ranges: Integers,
    rast: Floats,
    rast_db: Floats | None,
    peeled: Floats | None,
    threads: int,
) -> None: ...
