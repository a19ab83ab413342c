"""Builds a URDF file's tree of links, and the joints that move them."""

from __future__ import annotations

import math
from xml.etree.ElementTree import Element

import numpy as np

from pyraster.errors import LoadError
from pyraster.io.limits import WholeFileError
from pyraster.io.robot import MOVING, ONE_AXIS, Joint, Mimic, Robot
from pyraster.io.source import Source
from pyraster.io.urdf import elements
from pyraster.io.urdf.visuals import Visuals
from pyraster.math.vector3 import Floats
from pyraster.scene.transform import Transform

_UNLIMITED = (-math.inf, math.inf)


def read(source: Source) -> Robot:
    if source.is_part:
        raise LoadError("it is a robot, and not a mesh")
    document = elements.parse(source.file.read())
    elements.refuse_xacro(document)
    links = _by_name(document, "link", source)
    if not links:
        raise LoadError("its <robot> has no <link>")
    robot = Robot()
    robot.links = {name: Transform(name=name) for name in links}
    joints = _Joints(robot, source)
    for name, element in _by_name(document, "joint", source).items():
        try:
            joints.add(name, element)
        except WholeFileError as error:
            raise LoadError(f"joint {name!r}: {error}") from None
        except LoadError as error:
            source.warn(f"joint {name!r} is left out: {error}")
    joints.finish()
    Visuals(document, source).add_to(robot.links, links)
    return robot


def _by_name(document: Element, tag: str, source: Source) -> dict[str, Element]:
    named: dict[str, Element] = {}
    for element in document.findall(tag):
        name = element.get("name")
        if name is None:
            source.warn(f"a <{tag}> has no name, and is left out")
        elif named.setdefault(name, element) is not element:
            source.warn(f"{tag} {name!r} is defined again, and only the first is read")
    return named


class _Joints:
    def __init__(self, robot: Robot, source: Source) -> None:
        self._robot, self._source = robot, source
        self._holders: dict[str, str] = {}  # the joint above each link, both by name
        self._mimics: dict[str, tuple[str, Mimic]] = {}  # for each mimic joint, the name of the one that it follows

    def add(self, name: str, element: Element) -> None:
        robot, kind = self._robot, element.get("type", "").strip().lower()
        child = _link_name(element, "child")
        if child not in robot.links:
            raise LoadError(f"its child {child!r} is not a link")
        if self._holders.setdefault(child, name) != name:
            raise WholeFileError(f"its child {child!r} also hangs from {self._holders[child]!r}, but URDF holds a tree")
        link = robot.links[child]
        try:
            self._hang(name, link, _link_name(element, "parent"))
            elements.place(link, element)
        except WholeFileError:
            raise
        except LoadError as error:  # to draw the links below in the wrong place would mislead
            link.visible = False
            self._warn(name, f"link {child!r} and all below it are hidden, because {error}")
        if kind not in MOVING:
            if kind != "fixed":
                self._warn(name, f"it is fixed, because its type is {kind!r} and not one of {', '.join(MOVING)}")
            return
        joint = Joint(name, kind, link, self._axis(name, kind, element), self._limits(name, kind, element))
        if (mimic := element.find("mimic")) is not None and mimic.get("joint") and kind in ONE_AXIS:
            factors = elements.number(mimic, "multiplier", 1), elements.number(mimic, "offset", 0)
            self._mimics[name] = mimic.get("joint", ""), Mimic(joint, *factors)
        else:
            robot.joints[name] = joint

    def _hang(self, name: str, link: Transform, parent: str) -> None:
        if parent not in self._robot.links:  # often "world"
            self._warn(name, f"its parent {parent!r} is not a link, so it hangs from the robot's origin")
        try:
            self._robot.links.get(parent, self._robot).add(link)
        except ValueError:
            loop = f"it closes a loop from {parent!r} back to {link.name!r}, but URDF holds a tree"
            raise WholeFileError(loop) from None

    def finish(self) -> None:
        """Hands each mimic joint to the joint that drives it, through any other mimic joints, and poses them all."""
        robot = self._robot
        for link in robot.links.values():
            if link.parent is None:
                robot.add(link)
        followers: dict[str, list[Mimic]] = {}
        for followed, mimic in self._mimics.values():
            followers.setdefault(followed, []).append(mimic)
        for driver in robot.joints.values():
            if driver.type in ONE_AXIS:
                chain = [Mimic(driver, 1, 0)]
                for leader, factor, shift in chain:
                    for joint, multiplier, offset in followers.pop(leader.name, ()):
                        chain.append(Mimic(joint, factor * multiplier, shift * multiplier + offset))
                driver._mimics = chain[1:]
                driver._set(0.0)
        for name, stranded in followers.items():
            for joint, _, offset in stranded:
                self._warn(joint.name, f"it stays still, because it mimics {name!r}, which no joint's value moves")
                joint._set(offset)

    def _axis(self, name: str, kind: str, element: Element) -> Floats:
        axis = np.array(elements.numbers(element.find("axis"), "xyz", 3, default=[1, 0, 0]), np.float64)
        if axis.any():
            axis /= np.abs(axis).max()
            return axis / math.hypot(*axis)
        if kind in (*ONE_AXIS, "planar"):
            self._warn(name, "its axis is 0 0 0, so X is used")
        return np.array([1.0, 0.0, 0.0])

    def _limits(self, name: str, kind: str, element: Element) -> tuple[float, float]:
        limit = element.find("limit")
        if kind not in ("revolute", "prismatic") or limit is None or not {"lower", "upper"} & limit.attrib.keys():
            return _UNLIMITED
        try:
            low, high = (_bound(limit, key) for key in ("lower", "upper"))
        except LoadError as error:
            self._warn(name, f"it has no limits, because {error}")
            return _UNLIMITED
        return (low, high) if low <= high else _UNLIMITED  # the other way round is how Bullet writes none

    def _warn(self, name: str, message: str) -> None:
        self._source.warn(f"joint {name!r}: {message}")


def _link_name(joint: Element, end: str) -> str:
    element = joint.find(end)
    if element is None or "link" not in element.attrib:
        raise LoadError(f'it has no <{end} link="..."/>')
    return element.attrib["link"]


def _bound(limit: Element, key: str) -> float:
    """Infinity is written as a word, or as the largest float."""
    text = limit.get(key, "")
    if text.lower().lstrip("+-") in ("inf", "infinity") or text.lower().endswith(("e+308", "e308", "e+38", "e38")):
        return -math.inf if text.startswith("-") else math.inf
    return elements.number(limit, key, 0)
