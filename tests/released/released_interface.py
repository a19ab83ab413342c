"""The public interface as plain data, and what a later one breaks of it."""

import argparse
import contextlib
import importlib
import inspect
from unittest import mock

import pyraster as pr
import released_objects
from pyraster.cli import main
from pyraster.compat import pyrender

MODULES = {"pyraster": pr, "pyraster.compat.pyrender": pyrender}
for _name in ("conventions", "dataset", "helpers", "matrices", "shading", "shapes"):
    MODULES[f"pyraster.{_name}"] = getattr(pr, _name)
# pyrender's users import from its submodules too.
PYRENDER_SUBMODULES = (
    "camera constants light material mesh node offscreen primitive renderer sampler scene texture viewer"
)
RESULTS = "capture draw finding fragment instance point_cloud stats uniforms vertex_trace"


def parameters(function):
    """`positional` and `keywords` list each name as "name" or "name=default". None if there is no signature."""
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    found = {"positional": [], "keywords": [], "stars": []}
    for each in listed:
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            found["stars"].append("*" if each.kind == each.VAR_POSITIONAL else "**")
        elif each.name != "self":
            text = each.name if each.default is each.empty else f"{each.name}={each.default!r}"
            found["keywords" if each.kind == each.KEYWORD_ONLY else "positional"].append(text)
    return found


def constructor(cls):
    """With the keywords that `**options` hands to the base classes."""
    found = parameters(cls.__init__ if inspect.isfunction(cls.__init__) else cls)
    bases = [base for base in cls.__mro__ if inspect.isfunction(vars(base).get("__init__"))][1:]
    if found and "**" in found["stars"] and bases:
        inherited = constructor(bases[0])
        own = {text.partition("=")[0] for text in found["positional"] + found["keywords"]}
        found["keywords"] += [text for text in inherited["keywords"] if text.partition("=")[0] not in own]
        found["stars"] = [star for star in found["stars"] if star == "*" or star in inherited["stars"]]
    return found


def members(owner, name):
    """Of a class, or of an object. What Python's own base classes provide is left out."""
    cls = owner if inspect.isclass(owner) else type(owner)
    foreign = [base for base in cls.__mro__ if not base.__module__.startswith("pyraster")]
    found = {}
    for member in dir(owner):
        if not member.startswith("_") and not any(hasattr(base, member) for base in foreign):
            value = getattr(cls, member, None)
            if inspect.isroutine(value):
                found[f"{name}.{member}"] = parameters(value) or {}
            elif isinstance(value, int):
                found[f"{name}.{member}"] = {"value": int(value)}
            else:
                found[f"{name}.{member}"] = {"settable": True} if is_settable(value) else {}
    return found


def is_settable(member):
    return isinstance(member, property) and member.fset is not None


def names():
    found = {}
    for path, module in MODULES.items():
        for member in module.__all__:
            name, value = f"{path}.{member}", getattr(module, member)
            if inspect.isclass(value):
                bases = [base.__name__ for base in value.__mro__[1:-1]]
                bases = [base for base in bases if base in module.__all__ or base in ("Exception", "UserWarning")]
                found[name] = {**(constructor(value) or {}), "bases": bases}
                found |= members(value, name)
            else:
                found[name] = parameters(value) or {} if callable(value) else {}
    found[f"{pyrender.__name__}.install"] = parameters(pyrender.install)
    for path in ("pyraster.dataset", "pyraster.shading"):  # these two can be named in an import statement
        found[f"import {importlib.import_module(path).__name__}"] = {}
    for part in PYRENDER_SUBMODULES.split():
        module = importlib.import_module(f"{pyrender.__name__}.{part}")
        for member, value in vars(module).items():
            if member in pyrender.__all__ and getattr(value, "__module__", None) == module.__name__:
                found[f"{module.__name__}.{member}"] = {}
    for result in RESULTS.split():
        value = (released_objects.VALUES | released_objects.UNPICKLABLE)[result]()
        found[f"result {result}"] = {"positional": list(getattr(value, "_fields", ()))}
        found |= members(value, f"result {result}")
    return found


def flags():
    stop = mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit)
    with stop as parse, contextlib.suppress(SystemExit):
        main([])
    return dict(_flags_of(parse.call_args.args[0], "pyraster"))


def _flags_of(parser, command):
    for place, action in enumerate(action for action in parser._actions if not action.option_strings):
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from _flags_of(subparser, f"{command} {name}")
        else:
            yield f"{command} argument {place}", {"count": action.nargs}
    for flag, action in parser._option_string_actions.items():
        entry = {"count": action.nargs, "default": str(action.default), "alone": str(action.const)}
        yield f"{command} {flag}", entry | {"choices": sorted(action.choices or ()), "required": action.required}


def interface():
    return names() | flags()


def breaks(promised, actual):
    """What a program written for `promised` would trip over. Additions are allowed."""
    for name, old in promised.items():
        if (new := actual.get(name)) is None:
            yield f"{name} is gone"
            continue
        arguments = new.get("positional", []) + new.get("keywords", [])
        for key, value in old.items():
            if key == "positional":
                kept = len(new.get(key, [])) >= len(value) and all(map(_accepts, value, new.get(key, [])))
            elif key == "keywords":
                known = value + old["positional"]
                needs_more = any("=" not in text and text not in known for text in arguments)
                kept = not needs_more and all(any(_accepts(each, text) for text in arguments) for each in value)
            elif key == "choices":
                kept = not new[key] or (value and set(value) <= set(new[key]))
            elif key in ("bases", "stars"):
                kept = set(value) <= set(new.get(key, ()))
            else:
                kept = new.get(key) == value
            if not kept:
                yield f"{name}: {key} was {value}, and is now {arguments if key == 'keywords' else new.get(key)}"


def _accepts(old, new):
    """A required argument may gain a default."""
    return old in (new, new.partition("=")[0])
