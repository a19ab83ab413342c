from typing import Any, final

from numpy.typing import DTypeLike, NDArray

@final
class Column:
    def take(self, dtype: DTypeLike) -> NDArray[Any]: ...
