"""Lets a compatible layer answer to the name of the package that it stands in for."""

import sys


def install_as(alias: str, package: str) -> None:
    """Covers the modules of `package` that have been imported."""
    if sys.modules.get(alias, sys.modules[package]) is not sys.modules[package]:
        raise RuntimeError(f"{alias} itself has been imported already: call install() before that")
    for name, module in list(sys.modules.items()):
        if f"{name}.".startswith(f"{package}."):
            sys.modules[alias + name.removeprefix(package)] = module
