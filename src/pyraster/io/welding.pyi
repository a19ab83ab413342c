from typing import Any, Self, final

from numpy.typing import NDArray

@final
class Welder:
    def __new__(cls, count: int) -> Self: ...
    def weld(
        self, corners: NDArray[Any], first: NDArray[Any] | None = None, second: NDArray[Any] | None = None
    ) -> tuple[NDArray[Any], NDArray[Any]]: ...

def shared_normals(positions: NDArray[Any], corners: NDArray[Any], slots: NDArray[Any], count: int) -> NDArray[Any]: ...
