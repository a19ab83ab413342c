"""Shows `inspect.signature` the keywords that a constructor hands on as `**options`."""

from __future__ import annotations

import inspect
import re
import sys
from collections import ChainMap


class FullSignature:
    """A class's `__signature__`. It replaces `**options: Unpack[Keywords]` by each key of that TypedDict."""

    def __get__(self, instance: object, owner: type) -> inspect.Signature | None:
        """None lets `inspect` answer as usual, for a user's subclass that has a `**` of its own."""
        makers = [cls for cls in owner.__mro__[:-1] if "__init__" in vars(cls)]
        listed = list(_parameters(makers[0]).values())
        if not listed or listed[-1].kind is not inspect.Parameter.VAR_KEYWORD:
            return inspect.Signature(listed)
        last = listed.pop()
        unpacked = re.fullmatch(r"Unpack\[(\w+)\]", str(last.annotation))
        if not unpacked or not makers[0].__module__.startswith("pyraster."):
            return None
        inherited = ChainMap(*map(_parameters, makers[1:]))
        names = getattr(sys.modules[makers[0].__module__], unpacked[1]).__annotations__
        return inspect.Signature([*listed, *(inherited[name].replace(kind=last.KEYWORD_ONLY) for name in names)])


def _parameters(cls: type) -> dict[str, inspect.Parameter]:
    """Of its own constructor. A compiled class has them at the top of its docstring."""
    init = vars(cls)["__init__"]
    if not inspect.isfunction(init):
        return dict(inspect.signature(cls).parameters)
    return dict(list(inspect.signature(init).parameters.items())[1:])
