"""What `diagnose` gives, and the words that its checks share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from pyraster.scene.transform import Transform


@dataclass(frozen=True)
class Finding:
    """A likely mistake.

    Attributes:
        code: The kind of mistake, such as "behind-camera".
        node: The node that it is about.
        message: The numbers, and the fix.
        instance: A row of an `InstancedMesh`'s matrices if it is about that instance, and otherwise None.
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
