"""What `diagnose` gives, and the words that its checks share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from pyraster.scene.transform import Transform


@dataclass(frozen=True)
class Finding:
    """A likely mistake. `code` names its kind, and `message` gives the numbers and the fix.

    `instance` is a row of an `InstancedMesh`'s matrices if the finding is about that one, and else None.
    """

    code: str
    node: Transform
    message: str
    instance: int | None = None

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


def vector(values: Iterable[float]) -> str:
    """A component that is only rounding error, beside the others, is shown as zero."""
    numbers = list(values)
    noise = 1e-6 * max(map(abs, numbers))
    return f"({', '.join(f'{number if abs(number) > noise else 0:.5g}' for number in numbers)})"
