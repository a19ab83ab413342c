"""Writes api.md from the public names, their signatures and their docstrings: `make api`."""

import ast
import dis
import inspect
import re
import sys
from collections.abc import Iterator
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
    if inspect.isclass(function):
        owners = [cls for name in ("__init__", "__new__") for cls in function.__mro__[:-1] if name in vars(cls)]
        if issubclass(function, BaseException) or not owners:
            return ""
        owner = owners[0]
        stub = Path(sys.modules[owner.__module__].__file__).with_name(owner.__module__.rpartition(".")[2] + ".pyi")
        if stub.exists():  # a compiled class keeps no signature
            [body] = [
                node.body for node in ast.parse(stub.read_text()).body if vars(node).get("name") == owner.__name__
            ]
            [arguments] = [node.args for node in body if vars(node).get("name") in ("__init__", "__new__")]
            for argument in arguments.args + arguments.kwonlyargs:
                argument.annotation = None
            return f"({ast.unparse(arguments).partition(', ')[2]})"
    listed = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in listed]))


def prose(thing: Any) -> list[str]:
    """A docstring's paragraphs, with its arguments as a list and without its examples."""
    paragraphs = []
    for paragraph in inspect.cleandoc(thing.__doc__ or "").split("\n\n"):
        if paragraph.startswith("Returns:"):
            paragraphs.append(" ".join(paragraph.split()).replace("Returns:", "*Returns*:", 1))
        elif paragraph.startswith(("Args:", "Attributes:")):
            items = re.split(r"\n {4}(?=\S)", paragraph)[1:]
            paragraphs.append("\n".join(re.sub(r"^([^:]+):", r"- *\1*:", " ".join(item.split())) for item in items))
        elif paragraph and not paragraph.startswith((">>>", " ", f"{getattr(thing, '__name__', '')}(")):
            paragraphs.append(" ".join(paragraph.split()))
    return paragraphs


def table(rows: dict[str, Any]) -> str:
    """Names with nothing to say of them share the last row."""
    described, bare = ["| Name | Meaning |", "|---|---|"], []
    for name, thing in rows.items():
        text = " ".join(prose(thing)) if inspect.isroutine(thing) or inspect.isdatadescriptor(thing) else ""
        if is_ours(type(thing)) and thing.__doc__ == type(thing).__doc__:
            text = ""
        call = f"`{name}{parameters(thing) if callable(thing) else ''}`"
        if text and not text.startswith("Alias for field"):
            described.append(f"| {call} | {' '.join(text.split()).replace('|', '&#124;')} |")
        else:
            bare.append(call)
    if len(described) == 2:
        return f"Has {', '.join(bare)}."
    return "\n".join(described + [f"| {', '.join(bare)} | |"] * bool(bare))


def entry(name: str, thing: Any, is_callable: bool = True) -> Iterator[str]:
    yield f"### {name}"
    base = next(base for base in thing.__mro__[1:] if is_listed(base)) if inspect.isclass(thing) else object
    if is_callable:
        yield f"`pr.{name}{parameters(thing)}`" + ("" if base in (object, tuple) else f", a kind of `{base.__name__}`")
    yield from prose(thing)
    if inspect.isclass(thing) and (members := own_members(thing)):
        yield table({f".{member}": getattr(thing, member, None) for member in members})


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
        if short := {f"{name}.{member}": thing for member, thing in members.items() if member not in long}:
            yield table(short)
        for member in long:
            yield from entry(f"{name}.{member}", members[member])


def page() -> str:
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
