"""A tree of nodes."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.compat.pyrender import _boxes
from pyraster.compat.pyrender._fields import Array, Field, Named, color
from pyraster.compat.pyrender.camera import Camera
from pyraster.compat.pyrender.light import DirectionalLight, Light, PointLight, SpotLight
from pyraster.compat.pyrender.mesh import Mesh
from pyraster.compat.pyrender.node import Node


class _NodeSet:
    """A scene's nodes that hold one kind of object. Scripts are handed `listed` itself, and may take nodes out."""

    def __init__(self, slot: str, kind: type) -> None:
        self._slot, self._kind = slot, kind
        self.listed: set[Node] = set()
        self.known: set[Node] = set()  # all that were ever put in `listed` and still belong there

    def take_in(self, nodes: Iterable[Node]) -> None:
        """Lists those of `nodes` that are new and of the kind, and drops those that now hold something else."""
        self.drop({node for node in self.known if not self._belongs(node)})
        new = set(filter(self._belongs, nodes)) - self.known
        self.listed |= new
        self.known |= new

    def drop(self, nodes: set[Node]) -> None:
        self.listed -= nodes
        self.known -= nodes

    def _belongs(self, node: Node) -> bool:
        return isinstance(getattr(node, self._slot), self._kind)


def _holding(slot: str, kind: type) -> tuple[property, property]:
    """The set of a scene's objects of one kind, and the scene's own set of their nodes."""

    def nodes(scene: Scene) -> set[Node]:
        own = scene._node_sets.setdefault(kind, _NodeSet(slot, kind))
        own.take_in(scene._parents)
        return own.listed

    return property(lambda scene: {getattr(node, slot) for node in nodes(scene)}), property(nodes)


class Scene(Named, _boxes.Bounded):
    """By default the background is white and there is no ambient light."""

    bg_color = Field(color(1.0, 1.0, 1.0, 1.0))
    ambient_light = Field(color(0.0, 0.0, 0.0))
    cameras, camera_nodes = _holding("camera", Camera)
    point_lights, point_light_nodes = _holding("light", PointLight)
    spot_lights, spot_light_nodes = _holding("light", SpotLight)
    directional_lights, directional_light_nodes = _holding("light", DirectionalLight)
    # Private in pyrender, but scripts use them.
    _point_light_nodes, _spot_light_nodes = point_light_nodes, spot_light_nodes
    _directional_light_nodes = directional_light_nodes

    def __init__(
        self,
        nodes: Iterable[Node] | None = None,
        bg_color: ArrayLike | None = None,
        ambient_light: ArrayLike | None = None,
        name: str | None = None,
    ) -> None:
        self.name, self.bg_color, self.ambient_light = name, bg_color, ambient_light
        self.clear()
        listed = [_checks.instance("each of nodes", node, Node) for node in nodes or ()]
        children = {child for node in listed for child in node.children}
        for node in listed:
            if node not in children:
                self.add_node(node)

    def clear(self) -> None:
        """Removes every node."""
        self._parents: dict[Node, Node | None] = {}  # each comes after its parent
        self._mesh_nodes: set[Node] = set()
        self._main_camera_node: Node | None = None
        self._node_sets.clear()

    @functools.cached_property
    def _node_sets(self) -> dict[type, _NodeSet]:
        """Those that a script has asked for."""
        return {}

    def _lights_taken_out(self) -> set[Node]:
        """The nodes that a script has removed from a set of lights, which then give no light."""
        sets = [each for kind, each in self._node_sets.items() if kind is not Camera]
        return {node for each in sets for node in each.known - each.listed}

    @property
    def light_nodes(self) -> set[Node]:
        return {node for node in self._parents if node.light} - self._lights_taken_out()

    @property
    def lights(self) -> set[Light]:
        return {node.light for node in self.light_nodes if node.light}

    @property
    def nodes(self) -> set[Node]:
        return set(self._parents)

    @property
    def mesh_nodes(self) -> set[Node]:
        """The scene's own set: a node that is taken out of it is not drawn."""
        return self._mesh_nodes

    @property
    def meshes(self) -> set[Mesh]:
        return {node.mesh for node in self._mesh_nodes if node.mesh}

    @property
    def main_camera_node(self) -> Node | None:
        """The one that is rendered from: by default the first with a camera."""
        return self._main_camera_node or next((node for node in self._parents if node.camera), None)

    @main_camera_node.setter
    def main_camera_node(self, node: Node) -> None:
        self._main_camera_node = self._member("main_camera_node", node)

    @property
    def bounds(self) -> Array:
        return _boxes.around(_boxes.corners(n.mesh.bounds, self.get_pose(n)) for n in self._mesh_nodes if n.mesh)

    def add(
        self,
        obj: Mesh | Light | Camera,
        name: str | None = None,
        pose: ArrayLike | None = None,
        parent_node: Node | None = None,
        parent_name: str | None = None,
    ) -> Node:
        """Puts an object in a new node, and returns that. `pose` is relative to the parent."""
        slots: dict[str, Any] = {kind.__name__.lower(): obj for kind in (Mesh, Light, Camera) if isinstance(obj, kind)}
        if not slots:
            hint = ": use add_node for a Node, and Mesh.from_trimesh for a Trimesh"
            raise TypeError(f"obj must be a Mesh, a Light or a Camera, got {type(obj).__name__}{hint}")
        if parent_node is None and parent_name is not None:
            found = self.get_nodes(name=parent_name)
            if len(found) != 1:
                raise ValueError(
                    f"parent_name must be the name of one node, but {len(found)} are named {parent_name!r}"
                )
            [parent_node] = found
        node = Node(name, matrix=pose, **slots)
        self.add_node(node, parent_node)
        return node

    def add_node(self, node: Node, parent_node: Node | None = None) -> None:
        """Adds a node and its descendants."""
        if parent_node is not None:
            self._member("parent_node", parent_node)
        added: dict[Node, Node | None] = {}
        pending = [(_checks.instance("node", node, Node), parent_node)]
        for each, parent in pending:
            if each in self._parents or each in added:
                raise ValueError("node, or one of its descendants, is already in the scene")
            added[each] = parent
            pending += [(child, each) for child in each.children]
        self._parents.update(added)
        self._mesh_nodes.update(each for each in added if each.mesh)
        for own in self._node_sets.values():
            own.take_in(added)
        if parent_node is not None and node not in parent_node.children:
            parent_node.children.append(node)

    def remove_node(self, node: Node) -> None:
        """Removes a node and its descendants."""
        parent = self._parents[self._member("node", node)]
        if parent is not None and node in parent.children:
            parent.children.remove(node)
        del self._parents[node]
        removed = {node}
        for each, above in list(self._parents.items()):
            if above in removed:
                removed.add(each)
                del self._parents[each]
        self._mesh_nodes -= removed
        for own in self._node_sets.values():
            own.drop(removed)
        if self._main_camera_node in removed:
            self._main_camera_node = None

    def has_node(self, node: Node) -> bool:
        return node in self._parents

    def get_nodes(
        self, node: Node | None = None, name: str | None = None, obj: Any = None, obj_name: str | None = None
    ) -> set[Node]:
        """The nodes that match all that is given."""

        def matches(each: Node) -> bool:
            held = [thing for thing in (each.mesh, each.light, each.camera) if thing]
            return (
                node in (None, each)
                and name in (None, each.name)
                and obj in (None, *held)
                and obj_name in (None, *(thing.name for thing in held))
            )

        return set(filter(matches, self._parents))

    def get_pose(self, node: Node) -> Array:
        """In the world."""
        pose, above = self._member("node", node).matrix, self._parents[node]
        while above is not None:
            pose, above = above.matrix @ pose, self._parents[above]
        return pose

    def set_pose(self, node: Node, pose: ArrayLike) -> None:
        """Relative to the node's parent."""
        self._member("node", node).matrix = pose

    def _member(self, name: str, node: Node) -> Node:
        if node not in self._parents:
            raise ValueError(f"{name} must be a Node that is in the scene, got {node!r}")
        return node

    @staticmethod
    def from_trimesh_scene(
        trimesh_scene: Any, bg_color: ArrayLike | None = None, ambient_light: ArrayLike | None = None
    ) -> Scene:
        """Each of the scene's meshes, in a root node."""
        scene = Scene(bg_color=bg_color, ambient_light=ambient_light)
        meshes = {name: Mesh.from_trimesh(each) for name, each in trimesh_scene.geometry.items()}
        for frame in trimesh_scene.graph.nodes_geometry:
            pose, name = trimesh_scene.graph[frame]
            scene.add(meshes[name], pose=np.asarray(pose))
        return scene
