"""The XML of a URDF file, and the numbers in its attributes."""

from __future__ import annotations

import math
import re
from xml.etree.ElementTree import Element

from pyraster.errors import LoadError
from pyraster.io.xml_files import read_xml
from pyraster.math.quaternion import Quaternion
from pyraster.scene.transform import Transform

_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_BEFORE_DECLARATION = re.compile(rb"\A(?:\xef\xbb\xbf)?(\s+)(<\?xml[^>]*>)")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_SUBSTITUTION = re.compile(r"\$\{|\$\((?:arg|eval) ")
_OPTIONAL_VARIABLE = re.compile(r"\$\(optenv \w+ ([^)]*)\)")  # left in by old Xacro; its default is used
_LARGEST = 1e30  # as for a geometry's positions
_DRAWN = ("link", "joint", "material")  # the rest of a file is for simulators and controllers


def parse(data: bytes) -> Element:
    """The `robot` element. Prefixes need no declaration, as for the parser that ROS uses."""
    # That parser also takes any bytes in a comment, and comments before the XML declaration. Lines keep their numbers.
    data = _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), data)
    data = _BEFORE_DECLARATION.sub(rb"\2\1", data)
    robot = read_xml(data, keep_prefixes=True)
    if robot.tag != "robot":
        raise LoadError(f"a URDF file holds a <robot>, and this one holds a <{robot.tag}>")
    return robot


def refuse_xacro(robot: Element) -> None:
    """An expanded file may still declare the prefix, so only macros and substitutions count."""
    drawn = [element for child in robot if child.tag in _DRAWN for element in child.iter()]
    if any(element.tag.startswith("xacro:") for element in (*robot, *drawn)) or any(
        _SUBSTITUTION.search(value) for element in drawn for value in element.attrib.values()
    ):
        raise LoadError(
            "it is a Xacro template, which has to be expanded first: run `xacro robot.urdf.xacro -o robot.urdf`, "
            "with the command from ROS or from `pip install xacro`"
        )


def numbers(element: Element | None, key: str, *counts: int, default: list[float] | None = None) -> list[float]:
    """An attribute that has one of `counts` numbers, the greatest first. Without a default it is required.

    Numbers after a whole vector are passed over, as Bullet and yourdfpy pass over them.
    """
    text = "" if element is None else element.get(key, "").strip()
    if not text and default is not None:
        return default
    if optional := _OPTIONAL_VARIABLE.fullmatch(text):
        text = optional[1]
    words = [word.rstrip(",.") for word in text.split()]  # as in "0, 0, 1" and "1.57."
    words = words[: counts[0]] if counts[0] > 1 else words
    values = [float(word) if _NUMBER.fullmatch(word) else math.nan for word in words]
    if len(values) not in counts or not all(abs(value) <= _LARGEST for value in values):
        expected = "a number" if counts == (1,) else f"{counts[0]} numbers"
        tag = "" if element is None else f" of <{element.tag}>"
        raise LoadError(f"the {key}{tag} must be {expected} such as 0.5, found {text[:60]!r}")
    return values


def number(element: Element | None, key: str, default: float | None = None) -> float:
    return numbers(element, key, 1, default=None if default is None else [default])[0]


def place(node: Transform, owner: Element) -> None:
    """Gives the node the pose of the `origin` in `owner`. Roll, pitch and yaw are about the fixed X, Y and Z."""
    position, angles = (numbers(owner.find("origin"), key, 3, default=[0, 0, 0]) for key in ("xyz", "rpy"))
    node.position, node.rotation = position, Quaternion.from_euler("xyz", angles)
