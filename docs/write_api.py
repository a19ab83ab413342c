"""Writes api.md from the public names, their signatures and their docstrings: `make api`."""

import dis
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pyraster as pr

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """\
# API reference

Every public name, with `import pyraster as pr`. Whatever is not listed here or in a compatible layer is private,
whether or not it starts with an underscore. A class lists only what it adds to its base, and `**options` are its base's
keywords. `make api` writes this page from the source."""
# By the part of the package that a name comes from.
SECTIONS = {
    "Rendering": ("rendering", "_native"),
    "Nodes, cameras and lights": ("scene",),
    "Geometry and rotations": ("geometry", "math"),
    "Materials": ("materials", "images"),
    "Files": ("io",),
    "Debugging": ("debug",),
    "Errors": ("errors",),
}


def is_ours(thing: Any) -> bool:
    return inspect.isclass(thing) and thing.__module__.startswith("pyraster")


def is_listed(cls: type) -> bool:
    return getattr(pr, cls.__name__, None) is cls or cls.__module__ == "builtins"


def lineage(thing: Any) -> list[str]:
    """Sorts a class after its base, and functions before classes."""
    return [cls.__name__ for cls in reversed(getattr(thing, "__mro__", ())) if is_listed(cls)]


def assigned_attributes(cls: type) -> list[str]:
    code = getattr(vars(cls).get("__init__"), "__code__", None)
    return [each.argval for each in dis.get_instructions(code) if each.opname == "STORE_ATTR"] if code else []


def unlisted_results(thing: Any, seen: set[type]) -> Iterator[type]:
    """The classes that users get from a function or a class without ever naming them."""
    if inspect.isclass(thing):
        members = own_members(thing).values()
        hints = [hint for name, hint in inspect.get_annotations(thing).items() if not name.startswith("_")]
    else:
        members, hints = [thing], []
    hints += [getattr(getattr(member, "fget", member), "__annotations__", {}).get("return") for member in members]
    for word in re.findall(r"\w+", str(hints)):
        cls = vars(sys.modules[thing.__module__]).get(word)
        if is_ours(cls) and not is_listed(cls) and cls not in seen:
            seen.add(cls)
            yield cls
            yield from unlisted_results(cls, seen)


def own_members(cls: type) -> dict[str, Any]:
    """Those of private bases count as the class's own, unless a public base has them too."""
    base = next(base for base in cls.__mro__[1:] if is_listed(base))
    owners = [owner for owner in reversed(cls.__mro__) if owner not in base.__mro__ and is_ours(owner)]
    members = {name: None for owner in owners for name in inspect.get_annotations(owner)}
    members |= {name: None for owner in owners for name in assigned_attributes(owner)}
    members |= {name: member for owner in owners for name, member in vars(owner).items()}
    return {name: member for name, member in members.items() if not name.startswith("_") and not hasattr(base, name)}


def parameters(function: Any) -> str:
    """A constructor keeps its `**options`, which would fill the page if they were spelt out."""
    if inspect.isclass(function):
        if issubclass(function, BaseException) or (function.__init__, function.__new__) == (
            object.__init__,
            object.__new__,
        ):
            return ""
        function = function.__init__ if inspect.isfunction(function.__init__) else function
    listed = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in listed]))


def result_type(thing: Any) -> str:
    """What a function returns or a property holds, in words that need no imports."""
    function = getattr(thing, "fget", None) or getattr(thing, "func", thing)
    hint = getattr(function, "__annotations__", {}).get("return") if inspect.isroutine(function) else None
    if not isinstance(hint, str) or hint in ("None", "Any"):
        return ""
    hint = re.sub(r"NDArray\[np\.(\w+)(\[Any\])?\]", r"\1 array", hint.replace("NDArray[Any]", "array"))
    return " → " + hint.replace("Floats", "float64 array").replace(" |", " or").replace("[", "\\[")


def prose(thing: Any) -> list[str]:
    """A docstring's paragraphs, with its arguments as a list and without its examples."""
    paragraphs = []
    for paragraph in inspect.cleandoc(thing.__doc__ or "").split("\n\n"):
        if paragraph.startswith(("Returns:", "Raises:")):
            paragraphs.append(re.sub(r"^\w+", r"*\g<0>*", " ".join(paragraph.split())))
        elif paragraph.startswith(("Args:", "Attributes:")):
            items = re.split(r"\n {4}(?=\S)", paragraph)[1:]
            paragraphs.append("\n".join(re.sub(r"^([^:]+):", r"- *\1*:", " ".join(item.split())) for item in items))
        elif paragraph and not paragraph.startswith((">>>", " ")):
            paragraphs.append(" ".join(paragraph.split()))
    return paragraphs


def documented_names(cls: type) -> dict[str, str]:
    """The arguments and attributes that the docstrings of a class and its bases describe, each with its entry."""
    found = {}
    for owner in reversed(cls.__mro__):
        for section in re.findall(r"^(?:Args|Attributes):((?:\n .*)+)", inspect.getdoc(owner) or "", re.MULTILINE):
            for item in re.split(r"\n {4}(?=\S)", section)[1:]:
                names, _, text = " ".join(item.split()).partition(": ")
                found = dict.fromkeys(re.findall(r"`(\w+)`", text), f"See `{names}`.") | found
                found |= dict.fromkeys(names.split(", "), text)
    return found


def own_text(thing: Any) -> str:
    is_described = inspect.isroutine(thing) or inspect.isdatadescriptor(thing) or isinstance(thing, cached_property)
    if not is_described or thing.__doc__ == type(thing).__doc__ or str(thing.__doc__).startswith("Alias for field"):
        return ""
    return " ".join(" ".join(prose(thing)).split())


def table(rows: dict[str, tuple[Any, str]]) -> str:
    lines = ["| Name | Meaning |", "|---|---|"]
    for name, (thing, text) in rows.items():
        call = f"`{name}{parameters(thing) if callable(thing) else ''}`{result_type(thing)}"
        lines.append(f"| {call} | {text.replace('|', '&#124;')} |")
    return "\n".join(lines)


def members_of(cls: type) -> Iterator[str]:
    """A table, without the attributes that the class's own docstring has just described."""
    documented, rows, above = documented_names(cls), {}, []
    for name in own_members(cls):
        member = getattr(cls, name, None)
        if text := own_text(member):
            rows[f".{name}"] = member, text
        elif name in documented and re.search(rf"`{name}`|\b{name}(, \w+)*: ", cls.__doc__ or ""):
            above.append(f"`.{name}`")
        else:
            rows[f".{name}"] = member, documented.get(name, "")
    if above:
        yield f"Has {', '.join(above)}, as above."
    if rows:
        yield table(rows)


def entry(name: str, thing: Any, is_callable: bool = True) -> Iterator[str]:
    yield f"### {name}"
    base = next(base for base in thing.__mro__[1:] if is_listed(base)) if inspect.isclass(thing) else object
    if is_callable:
        kind = "" if base in (object, tuple) else f", a kind of `{base.__name__}`"
        yield f"`pr.{name}{parameters(thing)}`{result_type(thing)}{kind}"
    yield from prose(thing)
    if inspect.isclass(thing):
        yield from members_of(thing)


def blocks() -> Iterator[str]:
    yield INTRODUCTION
    public = {name: getattr(pr, name) for name in pr.__all__}
    modules = {name: public.pop(name) for name in pr.__all__ if inspect.ismodule(public[name])}
    seen: set[type] = set()
    for title, parts in SECTIONS.items():
        yield f"## {title}"
        names = [name for name, thing in public.items() if thing.__module__.split(".")[1] in parts]
        for name in sorted(names, key=lambda name: lineage(public[name])):
            yield from entry(name, public[name])
            for result in unlisted_results(public.pop(name), seen):
                yield from entry(f"{result.__name__}, as a result", result, is_callable=False)
    if public:
        raise SystemExit(f"no section takes {', '.join(public)}")
    for name, module in modules.items():
        yield f"## pr.{name}"
        yield prose(module)[0]
        members = {member: getattr(module, member) for member in module.__all__}
        long = [member for member, thing in members.items() if inspect.isclass(thing) or "Args:" in str(thing.__doc__)]
        if short := [member for member in members if member not in long]:
            constants = {"pi": "The number 3.14159..."}
            texts = {member: constants.get(member) or own_text(members[member]) for member in short}
            yield table({f"{name}.{member}": (members[member], text) for member, text in texts.items()})
        for member in long:
            yield from entry(f"{name}.{member}", members[member])


def page() -> str:
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
